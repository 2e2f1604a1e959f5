import { folderOf, MemorySource, openArchive, updateArchive, verifyArchive } from '../../../src/index.js';
import { buildGameMaker } from '../../formats/games/computer.js';
import { ENROLMENTS } from '../../formats/games/enrolments.js';
import { buildMpq } from '../../formats/games/mpq.js';
import { bytesOf, noise } from '../../support/bytes.js';

const filesNamed = (name) =>
  [1, 2, 3].map((size, index) => ({
    name: name(index),
    content: bytesOf(noise(size * 5, size), 'x'.repeat(size * 20)),
  }));

/** Reads everything and then edits, since the writers follow the same offsets. */
async function exercise(bytes, options, newName) {
  const archive = await openArchive(bytes, options);
  await verifyArchive(archive);
  const [first, second, third] = archive.entries;
  // Most of GameMaker's chunks cannot change in size.
  const size = archive.format.id.startsWith('gamemaker') ? Math.min(second?.size ?? 0, 999) : 70;
  if (second) await updateArchive(archive, { put: [[second.path, noise(size, 9)]] });
  if (!archive.operations.includes('add')) return;
  const rename = third ? [[third.path, newName(4)]] : [];
  await updateArchive(
    archive,
    { put: [[newName(3), noise(30)]], remove: first ? [first] : [], rename },
    { force: true },
  );
}

const gameMaker = (recordSize) =>
  buildGameMaker({ textures: [noise(40), noise(9)], sounds: [noise(5), noise(8)], recordSize });
const chunkOf = (file, tag) => file.subarray(Buffer.from(file).indexOf(tag) + 8);

export default [
  ...[...new Set(ENROLMENTS.map(({ id }) => id))].map((format) => {
    const versions = ENROLMENTS.filter(({ id }) => id === format);
    const built = versions.map(({ build, name }) => build(filesNamed(name)));
    // An archive of several files is mutated in the one that is opened.
    const files = built.map((one) => (one instanceof Uint8Array ? [['', one]] : Object.entries(one)));
    const folder = folderOf(files[0].slice(1).map(([path, bytes]) => [path, new MemorySource(bytes, path)]));
    return {
      name: format,
      seeds: () => files.map(([[, bytes]]) => bytes),
      run: (input) => exercise(input, { format, folder, names: [0, 1, 2].map(versions[0].name) }, versions[0].name),
    };
  }),
  {
    name: 'blizzard-mpq-listed',
    seeds: () =>
      [true, false].map((secret) =>
        buildMpq(
          filesNamed((index) => `f${index}`),
          { described: true, secret },
        ),
      ),
    run: (input) => exercise(input, { format: 'blizzard-mpq' }, (index) => `f${index}`),
  },
  {
    name: 'gamemaker-data',
    seeds: () => [gameMaker(8)],
    run: (input) => exercise(input, { format: 'gamemaker-data' }),
  },
  ...['TXTR', 'AUDO'].map((name) => ({
    name: `gamemaker-${name.toLowerCase()}`,
    seeds: () => [8, 28].map((size) => chunkOf(gameMaker(size), name)),
    run: (input) => exercise(input, { format: 'gamemaker-assets', name }),
  })),
];
