import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { quickbms, runQuickBms } from '../support/quickbms.js';
import { ARCHIVE_FIELDS, ENTRY_FIELDS, withExtraFields } from './layouts/extra-fields.js';
import { ALL_LAYOUTS, filler, MEMBERS } from './layouts/index.js';
import { ARCHIVE, BASIC, contents, join, type Layout, type Member, place, u32 } from './layouts/layout.js';
import { NAMED_LAYOUTS } from './layouts/named.js';
import { put, update } from './update.js';

/** Their readers expect something of each row by its index, which nothing in the archive shows to be a rule. */
const BOUND_TO_INDEX = /key in the row|flag bits|bit fields|passes over/;
const WITH_EXTRA_FIELDS = [
  ['CRC-32', 'row', 'CRC-32 of the table'],
  ['hash of the name', 'row', 'file size'],
  ['size and a header', 'before the data', 'CRC-32 of all, itself as zero'],
  ['offset', 'second table', 'data size'],
  ['SHA-1', 'after the data', 'table size'],
].map(([entry, entryPlace, archive]) =>
  withExtraFields(`${entry} and ${archive}`, {
    entryField: ENTRY_FIELDS[entry],
    entryPlace,
    archiveField: ARCHIVE_FIELDS[archive],
  } as never),
);
const LAYOUTS = [
  ...ALL_LAYOUTS.filter(({ name }) => !BOUND_TO_INDEX.test(name)),
  ...NAMED_LAYOUTS,
  ...WITH_EXTRA_FIELDS,
];

const byName = (members: Member[]) => members.toSorted((a, b) => (a.name < b.name ? -1 : 1));
const NAMES = ['a.bin', 'file1a.bin', 'file4xyz.bin', 'new.b'];

/** Up to one entry is removed, one renamed and one replaced, and up to two are added, all in one update. */
const changes = fc.record({
  order: fc.shuffledSubarray([0, 1, 2, 3, 4, 5], { minLength: 3, maxLength: 3 }),
  names: fc.shuffledSubarray(NAMES, { minLength: 3, maxLength: 3 }),
  sizes: fc.array(fc.oneof(fc.constant(0), fc.nat(2000)), { minLength: 3, maxLength: 3 }),
});

describe.each(LAYOUTS)('the records of $name', ({ script, build, read, differsFromQuickBms }: Layout) => {
  it('can be added, removed and renamed', async () => {
    const property = fc.asyncProperty(changes, async ({ order, names, sizes }) => {
      const [removed, renamed, replaced] = order.map((index) => MEMBERS[index]);
      const given = [replaced.name, names[1], names[2]].map((name, index) => ({
        name,
        content: filler(sizes[index], index),
      }));
      const edit = { ...put(given), remove: [removed.name], rename: [[renamed.name, names[0]]] };
      const files = await update(script, build(MEMBERS), edit);
      const expected = [
        ...MEMBERS.filter((_, index) => !order.includes(index)),
        { ...renamed, name: names[0] },
        ...given,
      ];
      expect(byName(read(files))).toEqual(byName(expected));
      if (!quickbms || differsFromQuickBms) return;
      const extracted = Object.entries(runQuickBms(script, files).files).map(([name, bytes]) => ({
        name,
        content: Buffer.from(bytes),
      }));
      expect(byName(extracted)).toEqual(byName(expected));
    });
    await fc.assert(property, { numRuns: Number(process.env.RUNS ?? 2) });
  });
});

describe('a change of records', () => {
  const basic = (members: Member[]) => {
    const { offsets, data } = place(contents(members), BASIC.size(members));
    return { [ARCHIVE]: join(BASIC.build(members, offsets), data) };
  };
  const added = { name: 'file2a.bin', content: filler(90, 1) };

  it('gives the file that the original writer would', async () => {
    const grown = await update(BASIC.script(), basic(MEMBERS), put([added]));
    expect(grown).toEqual(basic(MEMBERS.toSpliced(3, 0, added)));
    expect(await update(BASIC.script(), grown, { remove: [added.name] })).toEqual(basic(MEMBERS));
  });

  it('adds at the end of a table that is not sorted, and to one with a single row', async () => {
    for (const members of [[MEMBERS[5], MEMBERS[0], MEMBERS[2]], [MEMBERS[5]]])
      expect(await update(BASIC.script(), basic(members), put([added]))).toEqual(basic([...members, added]));
  });

  it('may remove every entry', async () => {
    expect(await update(BASIC.script(), basic(MEMBERS), { remove: MEMBERS.map(({ name }) => name) })).toEqual(
      basic([]),
    );
  });

  it('gives a new entry the next id, and leaves the others theirs', async () => {
    const layout = withExtraFields('', {
      entryField: { variable: 'ID', width: 4, value: ({ name }) => ({ z: 76 })[name[0]] ?? 70 + Number(name[4]) },
    });
    const members = [...MEMBERS.slice(1), { name: 'z.bin', content: filler(9, 1) }];
    const files = await update(layout.script, layout.build(MEMBERS), { ...put(members), remove: ['file0.bin'] });
    expect(layout.read(files)).toEqual(members);
  });

  it('stores the number that a script makes a name of', async () => {
    const script =
      'get FILES long\nfor i = 0 < FILES\nget ID long\nget OFFSET long\nget SIZE long\nstring NAME p "%08x.dat" ID\nlog NAME OFFSET SIZE\nnext i';
    const files = { [ARCHIVE]: join(u32(2, 0x1234, 28, 3, 0xabcd00, 31, 3), 'onetwo') };
    const result = await update(script, files, { put: { '00005678.dat': join('new!') } });
    expect(result[ARCHIVE]).toEqual(join(u32(3, 0x1234, 40, 3, 0x5678, 43, 4, 0xabcd00, 47, 3), 'onenew!two'));
  });

  it('takes no tag for an encrypted name, where the script numbers the entries', async () => {
    const script =
      'get FILES long\nfor i = 0 < FILES\ngetdstring TAG 4\nget FLAGS long\nget OFFSET long\nget SIZE long\nlog "" OFFSET SIZE\nnext i';
    const build = (...texts: string[]) =>
      join(
        u32(texts.length),
        texts.map((_, at) => ['FILE', u32(7, 4 + texts.length * 16 + at * 3, 3)]),
        texts,
      );
    const result = await update(
      script,
      { [ARCHIVE]: build('\0\0a', '\0\0b') },
      { put: { '00000002.dat': join('\0\0c') } },
    );
    expect(result[ARCHIVE]).toEqual(build('\0\0a', '\0\0b', '\0\0c'));
  });

  const secret = withExtraFields('', {
    entryField: { variable: 'NAME_HASH', width: 4, value: ({ name }) => filler(4, name.charCodeAt(4) * 2 + 1) },
  });
  const numbered = BASIC.script('', 'log i OFFSET SIZE');

  it.each([
    [
      'a name too long',
      BASIC.script(),
      basic(MEMBERS),
      put([{ ...added, name: 'much too long.bin' }]),
      /add "much too long.bin": its name takes 17 bytes, and the archive has room for 12; game.bms line 4/,
    ],
    [
      'an unknown hash of the name',
      secret.script,
      secret.build(MEMBERS),
      put([added]),
      /add "file2a.bin": .* a hash of the name .*`get NAME_HASH long`/,
    ],
    [
      'a folder that the script adds',
      BASIC.script('', 'string NAME p "data/%s" NAME\nlog NAME OFFSET SIZE'),
      basic(MEMBERS),
      put([added]),
      /adds a folder or an ending/,
    ],
    ['names that would shift', numbered, basic(MEMBERS.slice(1, 3)), { remove: ['0'] }, /would then list "1" as "0"/],
    [
      'a count that the script fixes',
      BASIC.script().replace('< FILES', '< 6'),
      basic(MEMBERS),
      put([added]),
      /add "file2a.bin".*list 6 entries instead of 7.*line 3/,
    ],
    [
      'a script with no loop',
      'get SIZE long\nlog "a.bin" 4 SIZE',
      { [ARCHIVE]: join(u32(3), 'abc') },
      { remove: ['a.bin'] },
      /remove "a.bin": the script does not read its record in a loop/,
    ],
  ])('is refused by name and line for %s', async (_, script, files, edit, message) => {
    await expect(update(script, files, edit)).rejects.toMatchObject({
      code: 'refused',
      message: expect.stringMatching(message),
    });
  });
});
