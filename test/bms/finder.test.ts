import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scriptFinder } from '../../src/bms/finder/index.js';
import { folderOf, MemorySource } from '../../src/io/index.js';
import { identify, openArchive } from '../../src/library/open.js';
import { openScriptFolder } from '../../src/node/script-folder.js';
import { bytesOf, le32, noise } from '../support/bytes.js';
import { sandbox } from '../support/cli.js';
import { LAYOUTS, MEMBERS } from './layouts/index.js';

/** Scripts that run without failing on almost any file. */
const GREEDY = [
  'get SIZE asize\nfilexor 0x55\nlog "plain.bin" 0 SIZE',
  'get SIZE asize\nfor OFFSET = 16 < SIZE\nlog "" OFFSET 1\nnext OFFSET + 16',
  'get END asize\nfor OFFSET = 0 < END\ngoto OFFSET\nget SIZE byte\nxmath LEFT "END - OFFSET"\nif SIZE > LEFT || SIZE == 0\nbreak\nendif\nlog "" 0 SIZE\nmath OFFSET + SIZE\nnext',
  'for\nnext',
  'for\nlog "" 0 1\nnext',
  'putvarchr MEMORY_FILE 0x7fffffff 0\nfor\nnext',
  'idstring "\\x7fELF"\nlog "a" 0 8\nlog "b" 8 8',
  'not a script at all',
];
const findFormat = scriptFinder(
  [...GREEDY, ...LAYOUTS.map(({ script }) => script)].map((text, index) => ({
    text,
    options: { name: `${index}.bms` },
  })),
);

function optionsFor(files: Record<string, Uint8Array>) {
  const sources = Object.entries(files).map(([name, bytes]) => [name, new MemorySource(bytes, name)] as const);
  return [sources[0][1], { findFormat, folder: folderOf(sources) }] as const;
}

describe('finding a script', () => {
  // Many layouts share the signature ROWS. Three others check none, and hide their table or start as a sound does.
  const isHidden = /whole archive inside|a loop subtracts|skipped archive size, and/;
  const distinct = LAYOUTS.filter(({ script, name }) => !script.includes('"ROWS"') && !isHidden.test(name));
  it.each(distinct)('$name', async ({ build }) => {
    const archive = await openArchive(...optionsFor(build(MEMBERS)));
    for (const { name, content } of MEMBERS) expect(Buffer.from(await archive.read(name))).toEqual(content);
  });

  it('prefers, among scripts with one signature, the one that explains the file', async () => {
    for (const title of ['plain rows', 'sector numbers', 'a skipped MD5', 'chunks that each have a header']) {
      const archive = await openArchive(...optionsFor(LAYOUTS.find(({ name }) => name === title).build(MEMBERS)));
      expect(Buffer.from(await archive.read('file5.bin')), title).toEqual(MEMBERS[5].content);
    }
  });

  it('claims no ordinary file', async () => {
    const ordinary = [
      bytesOf('\x7fELF', noise(500)),
      bytesOf('Some text.\n'.repeat(99)),
      new Uint8Array(4096),
      bytesOf(le32(1), noise(99)),
    ];
    for (const bytes of ordinary) expect(await identify(...optionsFor({ 'a.dat': bytes }))).toBeUndefined();
    const property = fc.asyncProperty(fc.uint8Array({ minLength: 1, maxLength: 2000, size: 'max' }), async (bytes) => {
      expect(await identify(...optionsFor({ 'a.dat': bytes }))).toBeUndefined();
    });
    await fc.assert(property, { numRuns: 20 });
  });

  it('searches the .bms files below a folder', async () => {
    const [{ script, build }] = LAYOUTS;
    const box = sandbox({ 'notes.txt': script, 'deep/Right.BMS': script, 'wrong.bms': 'idstring "NOPE"' });
    const format = await identify(build(MEMBERS)['game.dat'], { findFormat: await openScriptFolder(box.root) });
    expect(format.title).toBe(box.path('deep/Right.BMS'));
    await expect(openScriptFolder(box.path('missing'))).rejects.toThrow('missing');
  });
});
