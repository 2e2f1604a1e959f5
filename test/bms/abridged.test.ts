import { afterEach, describe, expect, it, vi } from 'vitest';
import { Recorder } from '../../src/bms/repack/trace/recorder.js';
import { ARCHIVE_FIELDS, ENTRY_FIELDS, withExtraFields } from './layouts/extra-fields.js';
import { ALL_LAYOUTS, filler } from './layouts/index.js';
import { ARCHIVE, BASIC, contents, join, type Layout, type Member, place, Reader } from './layouts/layout.js';
import { put, update } from './update.js';

const MEMBERS: Member[] = Array.from({ length: 240 }, (_, index) => ({
  name: `f${index}.bin`,
  content: filler(9 + ((index * 37) % 151), index),
}));
const GROWN = { ...MEMBERS[105], content: filler(777, 1) };
const EDITED = MEMBERS.with(105, GROWN);
const options = { limits: { tracedEntries: 100 } };

/** One has no room for so much data. In the other, each entry after the edit takes a pass of its own. */
const TOO_SMALL = /bit fields|cipher chain/;
const WITH_EXTRA_FIELDS = [
  // No entry here is long enough to show where a checksum stops.
  ...Object.entries(ENTRY_FIELDS)
    .filter(([name]) => !name.includes('first 256'))
    .map(([name, entryField], index) => {
      const entryPlace = (['row', 'before the data', 'after the data', 'second table'] as const)[index % 4];
      return withExtraFields(`${name}, ${entryPlace}`, { entryField, entryPlace });
    }),
  ...Object.entries(ARCHIVE_FIELDS).map(([name, archiveField]) => withExtraFields(name, { archiveField })),
];

afterEach(() => vi.restoreAllMocks());

describe('an archive with too many entries to trace them all', () => {
  it.each([...ALL_LAYOUTS.filter(({ name }) => !TOO_SMALL.test(name)), ...WITH_EXTRA_FIELDS])(
    'is repacked rightly: $name',
    async ({ script, build, read }: Layout) => {
      expect(read(await update(script, build(MEMBERS), put([GROWN]), options))).toEqual(EDITED);
    },
  );

  it('has few of its records followed, and the grown entry at its end', async () => {
    const finish = vi.spyOn(Recorder.prototype, 'finish');
    const { offsets, data } = place(contents(MEMBERS), BASIC.size(MEMBERS));
    const before = join(BASIC.build(MEMBERS, offsets), data);
    const after = (await update(BASIC.script(), { [ARCHIVE]: before }, put([GROWN]), options))[ARCHIVE];
    expect(BASIC.read(new Reader(after), after)).toEqual(EDITED);
    expect(after.subarray(before.length)).toEqual(GROWN.content);
    expect(finish.mock.results.map(({ value }) => value.entries.length < 100)).toEqual([true]);
  });
});
