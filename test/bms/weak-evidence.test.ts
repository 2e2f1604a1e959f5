import { crc32 } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import {
  type ArchiveFacts,
  type Design,
  ENTRY_FIELDS,
  type EntryFacts,
  SECRET_ENTRY_FIELD,
  withExtraFields,
} from './layouts/extra-fields.js';
import { filler } from './layouts/index.js';
import { ARCHIVE, BASIC, contents, join, type Member, padded, place, roundUp, u32, xored } from './layouts/layout.js';
import { put, update } from './update.js';

const membersOf = (lengths: number[]): Member[] =>
  lengths.map((length, index) => ({ name: `f${index}.bin`, content: filler(length, index * 2 + 1) }));
const resized = (members: Member[], length: number) => members.with(1, { ...members[1], content: filler(length, 21) });

const MEMBERS = membersOf([301, 517, 1003, 222, 777]);
const GROW = put(resized(MEMBERS, 5003));
const SAME_SIZE = put(resized(MEMBERS, 517));
const ADD = { put: { 'f5.bin': filler(503, 23) } };
const REMOVE = { remove: ['f1.bin'] };
const RENAME = { rename: [['f1.bin', 'f1xx.bin']] };

const sum = (bytes: Buffer) => bytes.reduce((total, byte) => total + byte, 0);
const xor = (bytes: Buffer) => bytes.reduce((total, byte) => total ^ byte, 0);
const ofArchive = (width: number, value: (facts: ArchiveFacts) => number, variable = 'DUMMY') => ({
  archiveField: { variable, width, value },
});
const ofEntry = (width: number, value: (facts: EntryFacts) => number, variable = 'DUMMY') => ({
  entryField: { variable, width, value },
});

/** The layout's reader throws on a stale field. */
async function edited(design: Design, changes, members = MEMBERS) {
  const { script, build, read } = withExtraFields('', design);
  return read(await update(script, build(members), changes));
}

async function expectRefusal(edit: Promise<unknown>, reason: RegExp) {
  await expect(edit).rejects.toMatchObject({
    code: 'refused',
    message: expect.stringMatching(new RegExp(`${reason.source}.*game.bms line \\d+`)),
    hint: expect.stringContaining('--force'),
  });
}

describe('a small number that may be a count of sectors', () => {
  const sectors = ofEntry(2, ({ content }) => Math.ceil(content.length / 2048));

  it.each<[string, Design]>([
    ['of the file', ofArchive(4, ({ file }) => Math.ceil(file.length / 512))],
    ['of each entry, in an archive of such sectors', { ...sectors, alignment: 2048, reading: 'skipped' }],
    ['of each entry, in a list of its own', { ...sectors, alignment: 2048, entryPlace: 'second table' }],
    ['of each entry, in bytes', { ...ofEntry(4, ({ content }) => roundUp(content.length, 2048)), reading: 'skipped' }],
    ['of each entry, where all fit into one', { ...sectors, reading: 'dummy' }],
    [
      'of the file, in an archive of such sectors',
      { ...ofArchive(4, ({ file }) => file.length / 2048), alignment: 2048 },
    ],
    ['of a buffer for the largest entry', ofArchive(4, ({ members }) => roundUp(members[1].content.length, 2048))],
    ['before each entry', ofEntry(4, ({ offset }) => Math.floor(offset / 2048))],
  ])('stops only an edit that would change it: %s', async (_, design) => {
    await expectRefusal(edited(design, GROW), /holds \d+, which may be .* by chance/);
    expect(await edited(design, SAME_SIZE)).toEqual(resized(MEMBERS, 517));
  });

  it.each<[string, Design]>([
    ['a low version', ofArchive(4, () => 3)],
    ['a named version', ofArchive(4, () => 6, 'VERSION')],
    ['a byte of flags in each row', ofEntry(1, () => 1)],
    ['a named flag, in an archive of sectors', { ...ofEntry(4, () => 1, 'FLAGS'), alignment: 2048 }],
    ['a byte of flags', ofArchive(1, () => 0x53)],
  ])('is not seen in %s', async (_, design) => expect(await edited(design, GROW)).toEqual(resized(MEMBERS, 5003)));
});

describe('a short checksum of the file', () => {
  it('stays right if it has two bytes, which are skipped', async () => {
    const design: Design = { ...ofArchive(2, ({ file }) => sum(file.subarray(10)) & 0xffff), reading: 'skipped' };
    expect(await edited(design, GROW)).toEqual(resized(MEMBERS, 5003));
  });

  it('stays right if it has one byte, a telling name, and covers all the rest', async () => {
    const design = ofArchive(1, ({ file }) => sum(file.subarray(9)) & 0xff, 'CHECKSUM');
    expect(await edited(design, GROW)).toEqual(resized(MEMBERS, 5003));
  });

  it.each<[string, Design]>([
    ['the rest', ofArchive(1, ({ file }) => -sum(file.subarray(9)) & 0xff)],
    ['the table, skipped', { ...ofArchive(1, ({ table }) => xor(table)), reading: 'skipped' }],
    ['the table, named', ofArchive(1, ({ table }) => xor(table), 'CHECKSUM')],
  ])('is not rewritten on the evidence of one byte: %s', (_, design) =>
    expectRefusal(edited(design, GROW), /looks like a checksum/),
  );

  it('is not seen in a list of equal numbers, which may be the lengths of the names', () => {
    const design: Design = { ...ofEntry(2, ({ name }) => name.length), entryPlace: 'second table' };
    return expectRefusal(edited(design, RENAME), /holds 6, which may be the name's length/);
  });
});

it.each([5003, 5008, 5013])('does not guess how a size is rounded: %i', async (length) => {
  // The old size is one short of a multiple of 16, so it may as well be rounded to 4.
  const members = membersOf([301, 517, 1003, 222, 4836]);
  const design = ofArchive(4, ({ file }) => roundUp(file.length, 16), 'TOTAL');
  await edited(design, put(resized(members, length)), members).then(
    (found) => expect(found).toEqual(resized(members, length)),
    (error) => expect(error.message).toMatch(/in more than one way/),
  );
});

it('keeps a field behind each entry that looks like padding, when one is removed', async () => {
  const width = ({ name }: EntryFacts) => [256, 64, 320, 640, 32][Number(name[1])];
  const design: Design = { ...ofEntry(2, width), entryPlace: 'after the data', alignment: 2048 };
  expect(await edited(design, REMOVE)).toEqual(MEMBERS.toSpliced(1, 1));
});

describe('a match by chance', () => {
  const numberOf = ({ name }: EntryFacts) => Number(name[1]);

  it.each(['ID', 'DUMMY'])('does not renumber ids that step as the rows do: %s', async (variable) => {
    const design = ofEntry(4, (entry) => 100 + numberOf(entry) * 6, variable);
    expect(await edited(design, REMOVE)).toEqual(MEMBERS.toSpliced(1, 1));
  });

  it("does not count an entry's end from the end of the file, though that gives a rounder constant", async () => {
    const design = ofEntry(4, ({ offset, content }) => offset + content.length + 7700 - 2948);
    expect(await edited(design, REMOVE)).toEqual(MEMBERS.toSpliced(1, 1));
  });
});

it('takes no new name beside an unknown checksum, which may cover the name', () =>
  expectRefusal(edited({ entryField: SECRET_ENTRY_FIELD }, RENAME), /looks like a checksum/));

it('gives a renamed entry a new checksum of its name and content', async () => {
  const design = { entryField: ENTRY_FIELDS['CRC-32 of the name and the content'] };
  expect(await edited(design, RENAME)).toEqual(MEMBERS.with(1, { ...MEMBERS[1], name: 'f1xx.bin' }));
});

it('moves no entry beside an unknown checksum, which may cover its offset', () => {
  const design = ofEntry(4, ({ offset, content }) => crc32(u32(content.length, 7, offset)), 'CRC');
  return expectRefusal(edited(design, REMOVE), /looks like a checksum/);
});

it('removes no entry where a list may have a number for each', () => {
  const design: Design = {
    ...ofEntry(2, ({ content }) => Math.ceil(content.length / 512)),
    entryPlace: 'second table',
  };
  return expectRefusal(edited(design, REMOVE), /(a number for each entry|by chance)/);
});

it('gives a new entry the upper half of a 64-bit number before its data', async () => {
  const design: Design = {
    ...ofEntry(8, ({ offset }) => offset),
    entryPlace: 'before the data',
    bigEndian: true,
    alignment: 16,
  };
  expect(await edited(design, ADD)).toEqual([...MEMBERS, { name: 'f5.bin', content: ADD.put['f5.bin'] }]);
});

describe('a pattern across records', () => {
  const edit = (archive: Buffer, changes, script = BASIC.script()) => update(script, { [ARCHIVE]: archive }, changes);

  it('is a running checksum: only the last entry can be removed', async () => {
    const running = ({ index }: EntryFacts) => crc32(join(contents(MEMBERS.slice(0, index + 1))));
    await expectRefusal(edited(ofEntry(4, running, 'CRC'), REMOVE), /a running checksum/);
    expect(await edited(ofEntry(4, running, 'CRC'), { remove: ['f4.bin'] })).toEqual(MEMBERS.slice(0, 4));
  });

  it('is a scrambled spare table: it takes no new name', async () => {
    const { offsets, data } = place(contents(MEMBERS), BASIC.size(MEMBERS));
    const table = BASIC.build(MEMBERS, offsets);
    const archive = join(table, data, xored(table.subarray(4), [0x5a]));
    for (const changes of [ADD, RENAME]) await expectRefusal(edit(archive, changes), /a scrambled copy of the name/);
  });

  it('is a spare table in an order of its own: the order must hold', async () => {
    const build = (members: Member[]) => {
      const { offsets, data } = place(contents(members), BASIC.size(members) + members.length * 4);
      return join(BASIC.build(members, offsets), u32(...offsets.slice(0, -1).reverse()), data);
    };
    await expectRefusal(edit(build(MEMBERS), ADD), /a second table's order/);
    expect((await edit(build(MEMBERS), GROW))[ARCHIVE]).toEqual(build(resized(MEMBERS, 5003)));
  });

  it.each(['first', 'every'])("is a bitmap with each entry's %s block: the blocks must stay", async (marked) => {
    const build = (members: Member[]) => {
      const { offsets, data, end } = place(contents(members), 128, 64);
      const bitmap = Buffer.alloc(16);
      for (let block = 2; block < end / 64; block++)
        if (marked === 'every' || offsets.includes(block * 64)) bitmap[block >> 3] |= 1 << (block & 7);
      return join(padded(join(BASIC.build(members, offsets), bitmap), 64), data);
    };
    await expectRefusal(edit(build(MEMBERS), GROW), /a bitmap of used blocks/);
    expect((await edit(build(MEMBERS), SAME_SIZE))[ARCHIVE]).toEqual(build(resized(MEMBERS, 517)));
  });
});
