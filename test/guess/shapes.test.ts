import { deflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { codecs } from '../../src/codecs/index.js';
import { loadScript, openArchive, updateArchive } from '../../src/index.js';
import { bytesOf, noise } from '../support/bytes.js';
import { guessAt } from './command.js';
import { dice, files, number } from './contents.js';

const word = (value) => number(value, 4);
const zeros = (length) => Buffer.alloc(length);
const field = (name, bytes = 16) => name.padEnd(bytes, '\0');
const padded = (bytes, step) => bytesOf(bytes, zeros((step - (bytes.length % step)) % step));
const lz4 = await codecs.load('lz4');
await lz4.loadEncoder?.();

/** Where each of some bodies starts if they follow each other from `start`, and last where they end. */
function placesOf(bodies, start) {
  const places = [start];
  for (const { length } of bodies) places.push(places.at(-1) + length);
  return places;
}

/** A header, a row for each member, and what `bodyOf` stores for each. */
function tabled(members, header, rowOf, bodyOf = ({ content }) => content) {
  const bodies = members.map(bodyOf);
  const rowsAt = (places) => bytesOf(...members.map((member, index) => rowOf(member, places[index], index)));
  const start = bytesOf(header).length + rowsAt(placesOf(bodies, 2 ** 20)).length;
  return bytesOf(header, rowsAt(placesOf(bodies, start)), ...bodies);
}

/** Slots with up to `most` free ones before each that is in use. */
function slotted(members, most, slotOf) {
  const roll = dice(most);
  const free = members.map(() => roll.int(0, most));
  const { length } = slotOf(members[0], 0);
  const rowOf = (member, at, index) => bytesOf(zeros(length * free[index]), slotOf(member, at));
  return tabled(members, word(free.reduce((total, each) => total + each, members.length)), rowOf);
}

const counted = (members) => bytesOf('PACK', word(members.length));

const SHAPES = {
  'offsets and nothing else': (members) => tabled(members, number(members.length, 2), (_, at) => word(at)),
  'offsets from the end of the table': (members) =>
    tabled(members, number(members.length, 2), (_, at) => word(at - 2 - 4 * members.length)),
  'sizes and nothing else': (members) => tabled(members, word(members.length), ({ content }) => word(content.length)),
  'offsets with flags in their top bits': (members) =>
    tabled(members, counted(members), (_, at, index) => word(at + (index % 3) * 2 ** 30)),
  'offsets among many free slots': (members) => slotted(members, 30, (_, at) => word(at)),
  'offsets and sizes among many free slots': (members) =>
    slotted(members, 200, ({ content }, at) => bytesOf(word(at), word(content.length))),
  'offsets that count from their own place': (members) =>
    tabled(members, counted(members), ({ name, content }, at, index) =>
      bytesOf(field(name), word(at - (8 + 24 * index + 16)), word(content.length)),
    ),
  'offsets to padded entries that state their size': (members) =>
    tabled(
      members,
      counted(members),
      (_, at) => word(at),
      ({ content }) => padded(bytesOf(word(7), word(content.length), content), 16),
    ),
  'offsets to headers that the sizes leave out': (members) =>
    tabled(
      members,
      counted(members),
      ({ name, content }, at) => bytesOf(field(name), word(at), word(content.length)),
      ({ content }) => bytesOf('BLCK', word(content.length + 2 ** 31), content),
    ),
  'a stored size for packed entries only': (members) => {
    const packed = members.map((member, index) => ({
      ...member,
      stream: index % 2 ? deflateSync(member.content) : undefined,
    }));
    return tabled(
      packed,
      counted(members),
      ({ name, content, stream }, at) =>
        bytesOf(field(name), word(at), word(content.length), word(stream?.length ?? 0)),
      ({ content, stream }) => stream ?? content,
    );
  },
  'names that start with a drive': (members) =>
    tabled(members, counted(members), ({ name, content }, at) =>
      bytesOf(field(`N:\\${name}`, 32), word(at), word(content.length)),
    ),
  'names that start with a scheme': (members) =>
    tabled(members, counted(members), ({ name, content }, at) =>
      bytesOf(field(`res://${name}`, 32), word(at), word(content.length)),
    ),
  'a packed table with no unpacked size': (members) => {
    const places = placesOf(
      members.map(({ content }) => content),
      8,
    );
    const rows = members.map(({ name, content }, index) =>
      bytesOf(field(name, 64), word(places[index]), word(content.length)),
    );
    const table = lz4.encode(bytesOf(...rows), { name: 'lz4' });
    return bytesOf('PACK', word(places.at(-1)), ...members.map(({ content }) => content), word(table.length), table);
  },
  'offsets that count from the end of a wrapper': (members) => {
    const contents = members.map(({ content }) => content);
    const places = placesOf(contents, 96);
    const rows = contents.map(({ length }, index) => bytesOf(word(places[index]), word(length)));
    const header = bytesOf(field('Levels', 64), word(places.at(-1)), word(members.length));
    return bytesOf(field('Wrapped', 128), padded(header, 96), ...contents, ...rows);
  },
  'records whose size includes their name': (members) =>
    bytesOf(
      ...members.map(({ name, content }) => bytesOf(word(name.length + 1 + content.length), name, '\0', content)),
    ),
  'records with a size of their own and one of their content': (members) =>
    members.reduce((file, { name, content }) => {
      const label = padded(bytesOf(file, zeros(8), name, '\0'), 64).subarray(file.length + 8);
      return bytesOf(file, word(8 + label.length + content.length), word(content.length), label, content);
    }, zeros(16)),
  'records whose names are padded to a place in the file': (members) =>
    members.reduce(
      (file, { name, content }) => bytesOf(padded(bytesOf(file, word(content.length), name, '\0'), 4), content),
      bytesOf('PACK'),
    ),
  'records with a mark after the last': (members) =>
    bytesOf(
      'PACK',
      ...members.map(({ name, content }) => bytesOf(field(name), word(content.length), content)),
      zeros(1),
    ),
};

/** Bytes with no signature or text, so that only the structure can give the entries away. */
function membersOf(seed) {
  const roll = dice(seed);
  return files(roll, roll.int(14, 24), 15, 4000, { only: ['bin'] }).map(({ name, content }) => ({
    name,
    content: bytesOf(content, roll.bytes(300), zeros(200), '!'),
  }));
}

const openGuessed = async (bytes) => openArchive(bytes, { format: await loadScript(guessAt(bytes).layout.script) });

async function contentsOf(archive) {
  const contents = [];
  for (const entry of archive.entries) contents.push(Buffer.from(await archive.read(entry)));
  return contents;
}

const contentsIn = (members) => members.map(({ content }) => Buffer.from(content));

describe.each(Object.entries(SHAPES))('%s', (_, build) => {
  test('is found, and its script reads another archive and repacks as the format would', async () => {
    const [members, others] = [membersOf(1), membersOf(2)];
    const format = await loadScript(guessAt(build(members)).layout.script);
    const archive = await openArchive(build(members), { format });
    expect(await contentsOf(archive)).toEqual(contentsIn(members));
    expect(await contentsOf(await openArchive(build(others), { format }))).toEqual(contentsIn(others));

    const grown = members.with(2, { ...members[2], content: bytesOf(members[2].content, noise(4096)) });
    const edited = await updateArchive(archive, { put: [[archive.entries[2].path, grown[2].content]] });
    expect(Buffer.compare(edited.archive.read(), build(grown))).toBe(0);
  });
});

test('a count that equals the length of the header is not taken for a pointer too', () => {
  const members = membersOf(5).slice(0, 12);
  const archive = tabled(members, bytesOf('PACK', word(1), word(12)), ({ content }, at) =>
    bytesOf(word(at), word(content.length)),
  );
  expect(guessAt(archive).layout.script).toMatch(/^math TABLE = 12$/m);
});

test('zeros after a table are the start of the first entry, where the offsets count from there', async () => {
  const members = membersOf(6).map(({ content }) => ({ content: bytesOf(zeros(2), content) }));
  const bytes = SHAPES['offsets from the end of the table'](members);
  const archive = await openGuessed(bytes);
  expect(await contentsOf(archive)).toEqual(contentsIn(members));
});

test.each([1, 2, 3])(
  'chunks start at their tags, though they could be moved to end with the file (%i)',
  async (seed) => {
    const chunks = membersOf(seed).map(({ content }) => bytesOf('@TAB', word(content.length), content));
    const places = placesOf(chunks, 0);
    const rows = chunks.map(({ length }, index) => bytesOf(word(places[index]), word(length)));
    const archive = await openGuessed(bytesOf(counted(chunks), ...rows, noise(900, seed), ...chunks, noise(80)));
    expect(await contentsOf(archive)).toEqual(chunks.map((chunk) => Buffer.from(chunk)));
  },
);

test('a stored size of all ones marks a plain entry', async () => {
  const members = membersOf(1);
  const bytes = tabled(
    members.map((member, index) => ({ ...member, stream: index % 5 ? deflateSync(member.content) : undefined })),
    counted(members),
    ({ content, stream }, at) => bytesOf(word(at), word(content.length), word(stream?.length ?? 2 ** 32 - 1)),
    ({ content, stream }) => stream ?? content,
  );
  expect(await contentsOf(await openGuessed(bytes))).toEqual(contentsIn(members));
});

test('the first row is kept where its hash reads as the start of the second name', async () => {
  const members = membersOf(11);
  const bytes = tabled(members, counted(members), ({ name, content }, at, index) =>
    bytesOf(name, '\0', word(at), word(content.length), index === 0 ? 'aX9k' : word(index)),
  );
  expect((await openGuessed(bytes)).entries.map(({ path }) => path)).toEqual(members.map(({ name }) => name));
});

test('sizes are found behind many that are zero', () => {
  const members = [...Array(200).fill({ content: zeros(0) }), ...membersOf(7)];
  const { layout } = guessAt(tabled(members, counted(members), ({ content }) => word(content.length)));
  expect(layout.summary).toMatch(`${members.length} entries: a little-endian table of sizes at 0x8`);
});

test('records with nothing but a size end where the header points', async () => {
  const members = [...membersOf(8), ...membersOf(9)].map(({ content }, index) => ({
    content: noise(content.length, index),
  }));
  const records = bytesOf(...members.map(({ content }) => bytesOf(word(content.length), content)));
  const header = padded(bytesOf(word(256), word(256 + records.length), word(records.length)), 256);
  const bytes = bytesOf(header, records, word(40), noise(40), word(30), noise(300));
  const archive = await openGuessed(bytes);
  expect(await contentsOf(archive)).toEqual(contentsIn(members));
});

test("a zero in the header is not taken for the place of the first entry's name", async () => {
  const members = membersOf(10);
  const names = members.map(({ name }) => bytesOf(name, '\0'));
  const nameAt = placesOf(names, 24 + 20 * members.length);
  const at = placesOf(
    members.map(({ content }) => content),
    nameAt.at(-1),
  );
  const rows = members.map(({ content }, index) =>
    bytesOf(word(64), word(content.length), word(at[index]), word(index), word(nameAt[index])),
  );
  const header = bytesOf('PACKAGE\0', word(members.length), zeros(12));
  const bytes = bytesOf(header, ...rows, ...names, ...members.map(({ content }) => content));
  const archive = await openGuessed(bytes);
  expect(archive.entries.map(({ path }) => path)).toEqual(members.map(({ name }) => name));
});

test('entries of one size in sectors are found by their names', () => {
  const members = membersOf(3).map(({ name }, index) => ({ name, content: noise(2500, index) }));
  const rows = members.map(({ name }, index) => bytesOf(field(name, 32), word(1 + 2 * index), word(2500)));
  const { layout } = guessAt(
    bytesOf(padded(bytesOf(...rows), 2048), ...members.map(({ content }) => padded(content, 2048))),
  );
  expect(layout.summary).toMatch(`${members.length} entries: a little-endian table of offsets and sizes at 0x0`);
});

test('chunks that a table groups into entries are not listed by themselves', () => {
  const chunk = ({ content }) => bytesOf('DATA', word(content.length), content);
  const groups = membersOf(4).map((_, index) => bytesOf(...membersOf(index).slice(0, 3).map(chunk)));
  const table = dice(4).shuffled(placesOf(groups, 8).slice(0, -1));
  const { layout } = guessAt(bytesOf('PACK', word(1), ...groups, ...table.flatMap((at) => [noise(4, at), word(at)])));
  expect(layout).toBeUndefined();
});
