import { zipSync } from 'fflate';
import { commit, withWorkspace } from '../../../src/commit/index.js';
import { readFile } from '../../../src/files/index.js';
import { installMod, listBackups, MemoryFileSystem, Mod, uninstallMod } from '../../../src/index.js';
import { concatBytes, MemorySource } from '../../../src/io/index.js';
import { openArchive } from '../../../src/library/open.js';
import { decodeDelta } from '../../../src/merge/vcdiff/decode.js';
import { encodeDelta } from '../../../src/merge/vcdiff/encode.js';
import { createMod } from '../../../src/mods/create.js';
import { openGameFolder, Tree } from '../../../src/road/index.js';
import { buildArf, filesFrom } from '../../support/builders.js';
import { bytesOf, noise } from '../../support/bytes.js';

const ORIGINAL = new MemorySource(noise(2000));
const text = (first, last) => `${first}\nsecond\nthird\n${last}\n`;
const game = (config, more = {}) =>
  new MemoryFileSystem([['a.arf', buildArf(filesFrom({ 'a.cfg': config, 'b.bin': noise(200), ...more }))]]);

let modFiles: Record<string, Uint8Array> | undefined;

/** The unpacked files of a mod that has to be merged. */
async function loadModFiles() {
  const games = [game(text('first', 'last')), game(text('FIRST', 'last'), { 'copy.bin': noise(200) })];
  const [original, edited] = await Promise.all(games.map(async (files) => new Tree(await openGameFolder(files))));
  const zip = await openArchive((await createMod(original, edited, { name: 'm' })).file);
  modFiles = {};
  for (const entry of zip.entries) modFiles[entry.path] = await zip.read(entry);
  return modFiles;
}

const modTarget = (name, file) => ({
  name,
  seeds: async () => [(await loadModFiles())[file]],
  async run(input) {
    const files = game(text('first', 'patched'));
    const mod = await Mod.open(zipSync({ ...(modFiles ?? (await loadModFiles())), [file]: input }, { level: 0 }));
    await installMod(files, mod);
    await uninstallMod(files, mod.manifest.name);
  },
});

export default [
  {
    name: 'vcdiff',
    seeds: () => [
      concatBytes([...encodeDelta(ORIGINAL, new MemorySource(bytesOf(noise(900), 'new', noise(2000), 'end')))]),
    ],
    run: (input) => [...decodeDelta(ORIGINAL, new MemorySource(input), 2 ** 20)],
  },
  modTarget('mod-manifest', 'manifest.json'),
  modTarget('mod-line-patch', '2.json'),
  {
    name: 'backup-ledger',
    async seeds() {
      const files = game('old');
      await withWorkspace(files, {}, (workspace) => commit(workspace, { writes: new Map([['a.arf', ORIGINAL]]) }));
      return [await readFile(files, '.grafs-backups.json')];
    },
    run: (input) =>
      listBackups(
        new MemoryFileSystem([
          ['a.arf', ORIGINAL],
          ['.grafs-backups.json', input],
        ]),
        '',
      ),
  },
];
