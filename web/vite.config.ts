import { defaultClientConditions, defineConfig, type Plugin } from 'vite';
import { licenses } from './licenses.js';
import { offline } from './offline.js';

/** The page may reach nothing but its own files. The development server needs more, so only builds get this. */
const PAGE_POLICY = [
  "default-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src blob: data: 'self'",
  'media-src blob:',
  'connect-src blob: data:',
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

const pagePolicy: Plugin = {
  name: 'page-policy',
  apply: 'build',
  transformIndexHtml: () => [{ tag: 'meta', attrs: { 'http-equiv': 'Content-Security-Policy', content: PAGE_POLICY } }],
};

/** glTF-Transform names these in a class that is never used here. */
const UNUSED = ['node:fs', 'node:path'];

const credits = licenses();

export default defineConfig({
  base: './',
  plugins: [pagePolicy, credits.collect(), credits.emit, offline()],
  resolve: { conditions: ['grafs-source', ...defaultClientConditions] },
  worker: {
    format: 'es',
    plugins: () => [credits.collect()],
    rolldownOptions: {
      external: UNUSED,
      // Safari runs a worker's first module again if another imports it, so the code that they share lies elsewhere.
      output: {
        codeSplitting: { groups: [{ name: 'core', tags: ['$initial'], test: (id) => !/worker.main\.ts$/.test(id) }] },
      },
    },
  },
  build: {
    outDir: '../dist/web',
    rolldownOptions: { external: UNUSED },
    emptyOutDir: true,
    target: ['chrome123', 'firefox120', 'safari17.5'],
    reportCompressedSize: false,
    // three.js and the installer page's template are large chunks, each loaded when it is first needed.
    chunkSizeWarningLimit: 2500,
  },
});
