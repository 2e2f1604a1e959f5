import { readdirSync, statSync } from 'node:fs';
import fc from 'fast-check';
import { beforeAll, expect, test, vi } from 'vitest';
import { Project, projectJobs } from '../../src/index.js';
import { extractFiles, updateArchiveFile } from '../../src/node/index.js';
import { sandbox } from '../support/cli.js';
import { arfOf, BLUE, pcxOf, pngOf, RED } from './fixtures.js';

/** Node cannot read a Blob synchronously, as a browser's worker can, so these keep their bytes at hand. */
class ReadableFile extends File {
  constructor(bytes, name = '', options = {}) {
    super([bytes], name, options);
    this.held = bytes;
  }

  slice(start, end) {
    return new ReadableFile(this.held.slice(start, end));
  }
}

beforeAll(() => {
  class Reader {
    readAsArrayBuffer = ({ held }) => held.slice().buffer;
  }
  vi.stubGlobal('FileReaderSync', Reader);
});

const pcx = await pcxOf([...RED, ...BLUE]);
const blue = await pngOf(BLUE);
const original = (patch = {}) =>
  arfOf({
    'menu.txt': 'one\ntwo\nthree\nfour\nfive\n',
    'data.bin': 'data',
    'gfx/a.pcx': pcx,
    'gfx/twin.pcx': pcx,
    'gfx/twin.txt': 'twin',
    'inner.arf': arfOf({ 'deep.txt': 'deep', 'b.pcx': pcx }),
    ...patch,
  });

const EDITS = [
  ['menu.txt', 'ONE\ntwo\nthree\nfour\nfive\n'],
  ['data.bin', 'mine'],
  ['new/file.txt', 'new'],
  ['gfx/a.png', blue],
  ['gfx/twin.png', blue],
  ['inner.arf_files/deep.txt', 'deeper'],
  ['inner.arf_files/b.png', blue],
  ['inner.arf_files/added', 'added'],
  ['inner.arf', arfOf({ 'deep.txt': 'deep', 'b.pcx': pcx, own: 'own' })],
  ...['menu.txt~', 'menu.txt.bak', '.menu.txt.swp', '._menu.txt'].map((name) => [name, 'clutter']),
];
const PATCHES = [
  undefined,
  { 'menu.txt': 'one\ntwo\nthree\nfour\nFIVE\n' },
  { 'data.bin': 'DATA' },
  { 'patch.txt': 'patched' },
];

async function throughApp(box, folder) {
  const file = (path) =>
    new ReadableFile(box.read(path), path, { lastModified: Math.floor(statSync(box.path(path)).mtimeMs) });
  const { stage, save } = projectJobs();
  const project = new Project({ name: 'Files', files: [{ path: 'x.arf', file: file('x.arf') }], settings: {} });
  const files = folder.map((path) => ({ path, file: file(path) }));
  const { changes } = await stage(project, { place: ['x.arf'], files, into: '' }, {});
  for (const change of changes) change.content &&= new ReadableFile(new Uint8Array(await change.content.arrayBuffer()));
  project.setEdits({ changes, readers: new Map() });
  const { download } = await save(project, undefined, {});
  return download ? new Uint8Array(await download.blob.arrayBuffer()) : box.read('x.arf');
}

test('grafs update and the app make the same bytes of the same folder, or refuse it alike', async () => {
  const outcomes = new Set();
  const choices = [fc.subarray(EDITS), fc.constantFrom(...PATCHES), fc.boolean(), fc.boolean(), fc.boolean()];
  const property = fc.asyncProperty(...choices, async (edits, patch, convert, recursive, hasRecord) => {
    const box = sandbox({ 'x.arf': original() });
    const output = box.path('x.arf_files');
    for await (const { error } of extractFiles([box.path('x.arf')], {
      output,
      convert,
      recursive,
      record: hasRecord,
    })) {
      expect(error).toBeUndefined();
    }
    box.write(Object.fromEntries(edits.map(([path, content]) => [`x.arf_files/${path}`, content])));
    if (patch) box.write({ 'x.arf': original(patch) });
    const own = hasRecord ? readdirSync(box.path('x.arf_files/.grafs')).map((name) => `.grafs/${name}`) : [];
    const folder = [...box.list('x.arf_files'), ...own].map((path) => `x.arf_files/${path}`);

    const app = await throughApp(box, folder).catch(({ code, message }) => code ?? message);
    const command = await updateArchiveFile(box.path('x.arf'), { folder: output }).then(
      () => box.read('x.arf'),
      ({ code, message }) => code ?? message,
    );
    expect(app).toEqual(command);
    outcomes.add(typeof command === 'string' ? command : 'written');
  });
  await fc.assert(property, { numRuns: 60, seed: 12 });
  expect([...outcomes].sort()).toEqual(['conflict', 'written']);
});
