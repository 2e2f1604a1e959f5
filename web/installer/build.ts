import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { Plugin, RolldownOptions } from 'rolldown';
import license from 'rollup-plugin-license';

/** The program is in the page as gzip and base64, which is smaller, and safe from the HTML parser. */
const LOADER = `
const packed = Uint8Array.from(atob(document.getElementById('program').textContent), (each) => each.charCodeAt(0));
new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream('gzip'))).blob().then((code) => {
  const src = URL.createObjectURL(new Blob([code], { type: 'text/javascript;charset=utf-8' }));
  document.body.append(Object.assign(document.createElement('script'), { src }));
});
`;

const notices = [readFileSync('LICENSE', 'utf8')];

const page: Plugin = {
  name: 'installer-page',
  generateBundle: {
    order: 'post',
    handler(_, bundle) {
      const [[name, program]] = Object.entries(bundle);
      delete bundle[name];
      const parts: Record<string, string> = {
        PROGRAM: gzipSync((program as { code: string }).code).toString('base64'),
        LOADER,
        LOADER_HASH: `sha256-${createHash('sha256').update(LOADER).digest('base64')}`,
        LICENSES: notices.join('\n\n').replace(/[&<@]/g, (character) => `&#${character.charCodeAt(0)};`),
      };
      const template = readFileSync('web/installer/page.html.in', 'utf8');
      const source = template.replace(/%([A-Z_]+)%/g, (_, part) => parts[part]);
      this.emitFile({ type: 'asset', fileName: 'installer.html', source });
    },
  },
};

/** Builds the page that `grafs mod create --installer` fills in. */
export const installerBuild: RolldownOptions = {
  input: 'web/installer/main.ts',
  platform: 'browser',
  // glTF-Transform names these in a class that is never used here.
  external: ['node:fs', 'node:path'],
  resolve: { conditionNames: ['grafs-source', 'browser', 'import', 'default'] },
  transform: { define: { 'import.meta': '{}' } },
  plugins: [
    license({
      thirdParty: (packages) => {
        for (const { name, license, licenseText } of packages) notices.push(`${name}\n${licenseText ?? license}`);
      },
    }),
    page,
  ],
  output: { dir: 'dist/installer', format: 'iife', codeSplitting: false, minify: true, comments: false },
};
