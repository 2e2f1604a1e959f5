import { describe, expect, test } from 'vitest';
import { guessLayout, loadScript, openArchive, updateArchive } from '../../src/index.js';
import { openArchiveFile } from '../../src/node/index.js';
import { bytesOf, noise } from '../support/bytes.js';
import { sandbox } from '../support/cli.js';
import { sha256 } from '../support/samples.js';
import { byCommand } from './command.js';
import { dice, files, number, png, wav } from './contents.js';
import { inventVariedFormat } from './habits.js';
import { givesContents, guessAndList, specimenOf, verdict } from './judge.js';
import { buildArchive, inventFormat } from './layouts.js';

/** A plain format, with some choices changed. */
const formatWith = (choices) => ({
  kind: 'pairs',
  place: 'start',
  names: 'fixed',
  scrambling: 'none',
  alignment: 1,
  offsetBytes: 4,
  sizeBytes: 4,
  nameBytes: 32,
  lengthBytes: 2,
  countBytes: 4,
  isCounted: true,
  magic: Buffer.from('TEST'),
  reserved: 0,
  key: Buffer.from([0x5a, 0xc3, 0x17]),
  fields: ['name', 'offset', 'size'],
  ...choices,
});
const SMALL = { most: 24 };
const PACKED = ['name', 'offset', 'size', 'unpacked'];

const LAYOUTS = {
  'a table at the start': {},
  'a table behind a pointer': { place: 'pointer', big: true },
  'a table before a footer': { place: 'footer', isRelative: true },
  'an index in a second file': { place: 'beside' },
  'counted names': { names: 'counted' },
  'terminated names after their numbers': { names: 'terminated', fields: ['offset', 'size', 'name'] },
  'a pool of names': { names: 'pool', fields: ['nameAt', 'offset', 'size'] },
  'offsets behind an array of names': { isAllParallel: true },
  'parallel arrays in no order': { isAllParallel: true, isShuffled: true, fields: ['offset', 'size', 'name'] },
  'parallel arrays': { names: 'apart', isParallel: true, fields: ['offset', 'size'] },
  '64-bit and 16-bit fields at odd places': {
    offsetBytes: 8,
    sizeBytes: 2,
    fields: ['byte', 'name', 'offset', 'size'],
  },
  'shuffled entries in sectors': { alignment: 2048, inSectors: true, isShuffled: true },
  'ends for sizes': { kind: 'ends', fields: ['name', 'offset', 'end'] },
  'sizes alone': { kind: 'sizes', alignment: 4, fields: ['name', 'size'] },
  'offsets alone': { kind: 'offsets', fields: ['offset', 'name'] },
  records: { kind: 'records', names: 'terminated', fields: ['name', 'size'] },
  'tagged chunks': { kind: 'records', names: 'tag', isCounted: false, big: true, fields: ['name', 'size'] },
  'records with 16-bit sizes behind long names': {
    kind: 'records',
    sizeBytes: 2,
    nameBytes: 56,
    fields: ['name', 'size'],
  },
  'padded records with 16-bit sizes and terminated names': {
    kind: 'records',
    names: 'terminated',
    sizeBytes: 2,
    big: true,
    alignment: 4,
    fields: ['size', 'name'],
  },
  'padded chunks with 16-bit sizes before their tags': {
    kind: 'records',
    names: 'tag',
    sizeBytes: 2,
    alignment: 16,
    fields: ['size', 'name'],
  },
  '16-bit sizes alone': { kind: 'sizes', sizeBytes: 2, codec: 'zlib', fields: ['name', 'unpacked', 'size'] },
  'zlib entries': { codec: 'zlib', fields: PACKED },
  'LZ4 entries': { codec: 'lz4', fields: PACKED },
  'a compressed table': { place: 'pointer', scrambling: 'zlib' },
  'a table under a key': { scrambling: 'xor' },
};

async function contentsOf(archive) {
  const contents = [];
  for (const entry of archive.entries) contents.push(sha256(await archive.read(entry)));
  return contents;
}

describe.each(Object.entries(LAYOUTS))('%s', (_, choices) => {
  const format = formatWith(choices);

  test('is found, and its script reads another archive of the format', async () => {
    const [first, second] = [await buildArchive(format, 1, SMALL), await buildArchive(format, 2, SMALL)];
    const { files: given, truth } = specimenOf(first);
    const { layout, listed } = await guessAndList(given, byCommand);
    expect(verdict(listed, truth)).toBe('exact');
    const box = sandbox({ ...specimenOf(second).files, 'game.bms': layout.script });
    const archive = await openArchiveFile(box.path('game.dat'), { script: box.path('game.bms') });
    expect(await contentsOf(archive)).toEqual(second.entries.map(({ content }) => sha256(content)));
    archive.close();
  });
});

test.each([
  'a table at the start',
  'a table behind a pointer',
  'a table before a footer',
  'a pool of names',
  'shuffled entries in sectors',
  'sizes alone',
  'offsets alone',
  'records',
  'zlib entries',
  'a compressed table',
  'a table under a key',
])('a guessed script repacks a grown entry: %s', async (name) => {
  const { data, entries } = await buildArchive(formatWith(LAYOUTS[name]), 1, SMALL);
  const format = await loadScript((await guessAndList({ 'game.dat': data }, byCommand)).layout.script);
  const archive = await openArchive(data, { format });
  const grown = Buffer.concat([entries[1].content, noise(5000)]);
  const edited = await updateArchive(archive, { put: [[archive.entries[1].path, grown]] });
  const expected = entries.map(({ content }, index) => sha256(index === 1 ? grown : content));
  expect(await contentsOf(await openArchive(edited.archive.read(), { format }))).toEqual(expected);
});

test.each([1, 2, 3, 4, 5, 6])('the invented format %i is found', async (seed) => {
  const { files: given, truth } = specimenOf(await buildArchive(inventFormat(seed), seed));
  expect(verdict((await guessAndList(given, byCommand)).listed, truth)).toBe('exact');
});

test.each([
  ['an index under a key, beside data that starts with a known file', inventFormat, 3000],
  ['a table of long names under a key', inventFormat, 3063],
  ['a short table under a key, before a footer', inventFormat, 4012],
  ['an index beside entries that pass for records', inventFormat, 3037],
  ['padded records with a field for the name', inventFormat, 3040],
  ['a table of shuffled entries with 24-bit sizes', inventFormat, 4001],
  ['a table of shuffled entries with 16-bit sizes far from their offsets', inventFormat, 5031],
  ['a compressed table with rows of an unusual size', inventFormat, 4018],
  ['sizes alone, with names between them and the data', inventFormat, 6014],
  ['starts and ends on a coarse grid', inventFormat, 6023],
  ['shuffled entries in sectors with 24-bit sizes', inventFormat, 6032],
  ['offsets alone to entries that show nothing until they are unpacked', inventFormat, 6038],
  ['padded records whose names can be entered late', inventFormat, 6069],
  ['padded records whose packed data shows a signature', inventFormat, 20020],
  ['records whose counted names pass for records too', inventFormat, 20172],
  ['packed entries that did not shrink', inventFormat, 3087],
  ['a short column of sizes before content of small numbers', inventFormat, 7017],
  ['data behind the two sizes of a packed table', inventFormat, 41110],
  ['shuffled entries whose unpacked sizes fit their sectors too', inventFormat, 61013],
  ['names behind a hash that reads as text', inventFormat, 61015],
  ['records whose padding could be a longer header', inventFormat, 61066],
  ['offsets from the end of a header, with the table last', inventFormat, 61109],
  ['offsets behind zeros that pass for empty rows', inventFormat, 61053],
  ['a first entry whose own size leads to the second record', inventFormat, 61147],
  ['a first entry whose chunks lead to the second record', inventFormat, 72192],
  ['a list of names that could be padded', inventFormat, 63039],
  ['ends that pass for offsets', inventFormat, 63291],
  ['a first name behind a number that reads as a sign', inventFormat, 65010],
  ['a last entry so short that its offset passes for the end', inventFormat, 65270],
  ['wide names in a fixed field', inventVariedFormat, 62167],
  ['starts and ends that also fit every other row', inventVariedFormat, 26],
  ['gzip entries that follow each other', inventVariedFormat, 33],
  ['an array of ends, behind names that are padded with spaces', inventVariedFormat, 55],
  ['plain entries of a table under a key', inventVariedFormat, 83],
  ['a count before rows that passes for a row', inventVariedFormat, 106],
  ['a table under a key, behind a first entry of a known type', inventVariedFormat, 164],
  ['records after a header that passes for one', inventVariedFormat, 165],
  ['a table that is packed with no header', inventVariedFormat, 214],
  ['records that are aligned in the file', inventVariedFormat, 259],
  ['a small first entry at a base', inventVariedFormat, 266],
  ['an index of entries that state their own sizes', inventVariedFormat, 308],
])('%s: the entries and their content are right', async (_, invent, seed) => {
  const { files: given, truth, contents } = specimenOf(await buildArchive(invent(seed), seed));
  const { layout, listed } = await guessAndList(given, byCommand);
  expect(verdict(listed, truth)).toBe('exact');
  expect(await givesContents(given, layout.script, contents)).toBe(true);
});

test('a first chunk that holds the places of the others is no entry', async () => {
  const chunk = (tag, body) => bytesOf(tag, number(body.length, 4), body);
  const members = files(dice(4), 8, 15, 4000).map(({ content }, index) => chunk(index % 2 ? 'PICT' : 'DATA', content));
  let at = 8 + 8 + 4 * members.length;
  const truth = members.map(({ length }) => {
    at += length;
    return [at - length + 8, length - 8];
  });
  const directory = chunk('INDX', bytesOf(...truth.map(([offset]) => number(offset - 8, 4))));
  const { listed } = await guessAndList({ a: bytesOf('PACK', number(at, 4), directory, ...members) }, byCommand);
  expect(verdict(listed, truth)).toBe('exact');
});

test('an end that is the last byte, not the one after it, gives whole files', async () => {
  const members = files(dice(3), 12, 15, 4000);
  let at = 4 + 24 * members.length;
  const truth = members.map(({ name, content }) => {
    at += content.length;
    return [at - content.length, content.length, name];
  });
  const rows = truth.map(([offset, size, name]) =>
    bytesOf(name.padEnd(16, '\0'), number(offset, 4), number(offset + size - 1, 4)),
  );
  const { listed } = await guessAndList({
    a: bytesOf(number(12, 4), ...rows, ...members.map(({ content }) => content)),
  });
  expect(verdict(listed, truth)).toBe('exact');
});

test.each([
  ['noise', noise(50_000), /random/],
  ['a picture', png(dice(1), 5000), /PNG/],
  ['text', Buffer.from('key = value\n'.repeat(500)), /text/],
  [
    'sounds with no table',
    bytesOf(noise(50), ...[1, 2, 3, 4, 5, 6].map((seed) => wav(dice(seed), 900 * seed))),
    /known files.*6 \(wav\)/,
  ],
  ['nothing', new Uint8Array(0), /empty/],
])('no layout is claimed in %s', async (_, bytes, seen) => {
  const guess = await guessLayout(bytes);
  expect(guess.layout).toBeUndefined();
  expect(guess.seen.join('\n')).toMatch(seen);
});

test('the command writes a script, exits with 1 for no layout, and never writes over an archive', async () => {
  const { data } = await buildArchive(formatWith({}), 1);
  const box = sandbox({ 'a.pac': data, 'b.pac': data, 'noise.bin': noise(3000) });
  expect(box.grafs('guess', 'a.pac', '-o', 'pac.bms')).toMatchObject({ status: 0, err: '' });
  expect(box.text('pac.bms')).toMatch(/^# Guessed by grafs from a.pac \(sure\)/);
  expect(box.grafs('guess', 'noise.bin')).toMatchObject({
    status: 1,
    out: '',
    err: expect.stringContaining('no layout'),
  });
  expect(box.grafs('guess', 'a.pac', '-o', 'b.pac', '--force').status).not.toBe(0);
  expect(box.read('b.pac')).toEqual(new Uint8Array(data));
});
