import { chmodSync } from 'node:fs';
import { defineConfig, type Plugin } from 'rolldown';
import license from 'rollup-plugin-license';
import { installerBuild } from './web/installer/build.ts';

/**
 * Finding a file costs as much as reading 10 kB of code, so what loads together is one chunk. Each takes in what it
 * imports and no earlier one has. Workers need the core, and every command what opens an archive.
 */
const GROUPS = {
  core: /rolldown.runtime|src.(io.(?!file-types|blob)|archive.(content|paths|progress)|node.(file-source|system-errors))/,
  opening: /src.((library|node).open|cli.options|formats.common.blank-checksums)/,
  fileTypes: /src.io.file-types/,
  inflating: /src.codecs.(compression.deflate\.|platform.crc32)/,
  batches: /src.(road.jobs.batch|node.jobs.(sink|serialized-batch))/,
  extracting: /src.node.extract.many/,
};
const GLTF = 'assets/model/gltf/transform';

const GETTER = /Object\.defineProperty\(exports,("[\w$]+"),\{enumerable:!0,get:function\(\)\{return ([\w$]+)\}\}\)/g;

/**
 * Chunks export through getters, and V8 inlines no call through one, which costs a hot loop up to half its speed.
 * Our own modules never reassign an export, so plain values mean the same. A library's may, and stay as they are.
 */
const plainExports: Plugin = {
  name: 'plain-exports',
  generateBundle(_, bundle) {
    for (const chunk of Object.values(bundle)) {
      if (chunk.type !== 'chunk' || chunk.moduleIds.some((id) => id.includes('node_modules'))) continue;
      chunk.code = chunk.code.replace(GETTER, 'exports[$1]=$2');
    }
  },
};

const DYNAMIC_IMPORT = /Promise\.resolve\(\)\.then\(\(\)=>require\(("[^"]+")\)\)/g;

/** The catalogues hold hundreds of imports, and a function for each would be parsed at every start. */
const shortImports: Plugin = {
  name: 'short-imports',
  generateBundle(_, bundle) {
    for (const chunk of Object.values(bundle)) {
      if (chunk.type !== 'chunk' || chunk.dynamicImports.length === 0) continue;
      const code = chunk.code.replace(DYNAMIC_IMPORT, '$$import($1)');
      chunk.code = `${code}\nfunction $import(path){return Promise.resolve(path).then(require)}`;
    }
  },
};

// `tsc` builds the library. This runs after it.
export default defineConfig([
  // The command line and the worker are CommonJS, which Node starts in about half the time of modules.
  {
    input: { grafs: 'src/cli/main.ts', worker: 'src/node/jobs/worker.ts', hasher: 'src/node/hash-worker.ts' },
    platform: 'node',
    resolve: { conditionNames: ['grafs-source', 'node', 'import', 'default'] },
    plugins: [
      license({ thirdParty: { output: 'dist/cli/THIRD-PARTY-LICENSES.txt' } }),
      plainExports,
      shortImports,
      { name: 'executable', writeBundle: () => chmodSync('dist/cli/grafs.cjs', 0o755) },
    ],
    output: {
      dir: 'dist/cli',
      cleanDir: true,
      format: 'cjs',
      entryFileNames: '[name].cjs',
      chunkFileNames: 'chunks/[name]-[hash].cjs',
      comments: false,
      // Less text to scan at each start. The names of functions and classes stay, for stack traces.
      minify: { compress: true, mangle: { toplevel: false } },
      codeSplitting: { groups: Object.entries(GROUPS).map(([name, test]) => ({ name, test })) },
    },
  },
  {
    input: `src/${GLTF}.ts`,
    external: /^node:/,
    plugins: [license({ thirdParty: { output: 'dist/lib/THIRD-PARTY-LICENSES.txt' } })],
    output: { file: `dist/lib/${GLTF}.js`, comments: { jsdoc: false } },
  },
  installerBuild,
]);
