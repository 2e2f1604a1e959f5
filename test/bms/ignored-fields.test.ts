import { describe, expect, it } from 'vitest';
import { planUpdate } from '../../src/archive/plan.js';
import { scriptFormat } from '../../src/bms/index.js';
import { MemorySource, Source } from '../../src/io/index.js';
import { openArchive } from '../../src/library/open.js';
import {
  ARCHIVE_FIELDS,
  type Design,
  ENTRY_FIELDS,
  SECRET_ARCHIVE_FIELD,
  SECRET_ENTRY_FIELD,
  withExtraFields,
} from './layouts/extra-fields.js';
import { filler } from './layouts/index.js';
import { ARCHIVE, BASIC, contents, join, type Member, place, Reader, u32 } from './layouts/layout.js';
import { put, update } from './update.js';

const MEMBERS: Member[] = [301, 517, 1003, 222, 777].map((length, index) => ({
  name: `${'abcde'.slice(index)}.bin`,
  content: filler(length, index * 2 + 1),
}));
const EDITED = MEMBERS.with(1, { ...MEMBERS[1], content: filler(5003, 21) });
const READINGS = ['named', 'dummy', 'skipped'] as const;
const PLACES = ['row', 'before the data', 'row', 'after the data', 'second table'] as const;

async function edited(design: Design, options = {}) {
  const { script, build, read } = withExtraFields('', design);
  return read(await update(script, build(MEMBERS), put(EDITED), options));
}

/** Each field is tried in one of the ways to hide it, which change from field to field. */
const varied = (index: number): Design => ({
  reading: READINGS[index % 3],
  entryPlace: PLACES[index % 5],
  archivePlace: index % 4 === 3 ? 'footer' : 'header',
  bigEndian: index % 7 === 2,
  alignment: index % 4 === 1 ? 16 : 1,
});

describe('a field that the script ignores or skips', () => {
  it.each(Object.entries(ENTRY_FIELDS).map(([name, entryField], index) => ({ name, entryField, ...varied(index) })))(
    'stays right for each entry: $name, $entryPlace',
    async (design) => expect(await edited(design)).toEqual(EDITED),
  );

  it.each(
    Object.entries(ARCHIVE_FIELDS).map(([name, archiveField], index) => ({ name, archiveField, ...varied(index) })),
  )('stays right for the archive: $name, $archivePlace', async (design) =>
    expect(await edited(design)).toEqual(EDITED),
  );

  it('stays right where one checksum covers another', async () => {
    const design = { entryField: ENTRY_FIELDS['SHA-1'], archiveField: ARCHIVE_FIELDS['CRC-32 of the table'] };
    expect(await edited(design)).toEqual(EDITED);
  });

  it.each([
    [{ entryField: SECRET_ENTRY_FIELD, reading: 'dummy' }, /looks like a checksum.*line 10: `get DUMMY long`/],
    [{ archiveField: SECRET_ARCHIVE_FIELD, reading: 'named' }, /looks like a checksum.*line 5: `get CHECK long`/],
    [{ archiveField: SECRET_ARCHIVE_FIELD, archivePlace: 'footer' }, /skips at offset \d+ looks like a checksum/],
  ] as [Design, RegExp][])(
    'is refused by line if it looks like an unknown checksum, unless forced: %#',
    async (design, message) => {
      await expect(edited(design)).rejects.toMatchObject({
        code: 'refused',
        message: expect.stringMatching(message),
        hint: expect.stringContaining('--force'),
      });
      await expect(edited(design, { force: true })).rejects.toThrow(/is stale/);
    },
  );

  it.each([
    ['ID', 'random', [0x9e3779b1, 0x1c6ef372, 0xdaa66d2b, 0x78dde6e4, 0x1715609d]],
    ['DUMMY', 'times', [1_300_000_017, 1_299_100_003, 1_410_770_421, 1_300_000_555, 1_287_654_321]],
    ['DUMMY', 'sorted hashes', [0x1715609d, 0x1c6ef372, 0x78dde6e4, 0x9e3779b1, 0xdaa66d2b]],
    ['DUMMY', 'flags', [1, 0x8000, 3, 1, 0x8002]],
  ])('is left alone if it does not depend on content: %s, %s', async (variable, _, values) => {
    expect(await edited({ entryField: { variable, width: 4, value: ({ index }) => values[index] } })).toEqual(EDITED);
  });
});

describe('a constant that equals the size of the data', () => {
  const members = ['a', 'b'].map((name) => ({ name, content: Buffer.alloc(1024, name) }));
  const edit = async (variable: string, options = {}) => {
    const { offsets, data } = place(contents(members), 4 + BASIC.size(members));
    const files = { [ARCHIVE]: join(u32(2048), BASIC.build(members, offsets), data) };
    const changes = { put: { b: filler(99, 1) } };
    return (await update(`get ${variable} long\n${BASIC.script()}`, files, changes, options))[ARCHIVE].readUInt32LE();
  };

  it('is told from it by its name', async () => {
    expect([await edit('BLOCK_SIZE'), await edit('DATA_SIZE')]).toEqual([2048, 1024 + 99]);
  });

  it('is not rewritten on that one coincidence', async () => {
    await expect(edit('DUMMY')).rejects.toThrow(/holds 2048, which may be .* by chance; game.bms line 1/);
    expect(await edit('DUMMY', { force: true })).toBe(2048);
  });
});

describe('bytes that the script does not account for', () => {
  // Together they are too long to be a table of five rows, which saves trying every way to read them as one.
  const hidden = [0, 1].map((index) => ({ name: `hidden${index}`, content: filler(900, 31 + index * 2) }));
  const all = [...MEMBERS, ...hidden];
  const { offsets, data } = place(contents(all), 4 + BASIC.size(all));
  const files = { [ARCHIVE]: join(u32(MEMBERS.length), BASIC.build(all, offsets), data) };
  const script = BASIC.script().replace('get FILES long', 'get FILES long\nget ALL_FILES long');

  it('stay where they are if one lies behind each entry', async () => {
    const others = MEMBERS.map((_, index) => ({ name: `hidden${index}`, content: filler(40, 31 + index * 2) }));
    const every = [...MEMBERS, ...others];
    const laid = place(contents(MEMBERS.flatMap((member, index) => [member, others[index]])), 4 + BASIC.size(every));
    const starts = [0, 1].flatMap((side) => MEMBERS.map((_, index) => laid.offsets[index * 2 + side]));
    const archive = join(u32(MEMBERS.length), BASIC.build(every, starts), laid.data);
    const result = (await update(script, { [ARCHIVE]: archive }, put(EDITED)))[ARCHIVE];
    expect(BASIC.read(new Reader(result, 4), result)).toEqual([...EDITED, ...others]);
  });

  it('stay where they are, update after update', async () => {
    let result = files;
    for (const length of [5003, 6000, 10])
      result = await update(script, result, { put: { 'bcde.bin': filler(length, 3) } });
    const found = BASIC.read(new Reader(result[ARCHIVE], 4), result[ARCHIVE]);
    expect(found).toEqual(all.with(1, { ...all[1], content: filler(10, 3) }));
  });
});

it('refuses to take 32-bit offsets past 2 GiB', async () => {
  class Zeros extends Source {
    fill(target: Uint8Array) {
      target.fill(0);
    }
  }
  const { offsets, data } = place(contents(MEMBERS), BASIC.size(MEMBERS));
  const source = new MemorySource(join(BASIC.build(MEMBERS, offsets), data), ARCHIVE);
  const archive = await openArchive(source, { format: scriptFormat(BASIC.script()) });
  const large = new Zeros('large', 2 ** 30 + 99);
  const changes = { put: { 'abcde.bin': large, 'bcde.bin': large, 'cde.bin': large } };
  await expect(planUpdate(archive, changes)).rejects.toThrow(/past 2 GiB.*line \d/);
});
