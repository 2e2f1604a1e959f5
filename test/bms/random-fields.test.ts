import fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  ARCHIVE_FIELDS,
  DOUBTFUL_ARCHIVE_FIELDS,
  DOUBTFUL_ENTRY_FIELDS,
  ENTRY_FIELDS,
  withExtraFields,
} from './layouts/extra-fields.js';
import { filler } from './layouts/index.js';
import { put, update } from './update.js';

const oneOrNone = (fields) => fc.option(fc.constantFrom(...fields), { nil: undefined, freq: 3 });
const designs = fc.record({
  entryField: oneOrNone([...Object.values(ENTRY_FIELDS), ...DOUBTFUL_ENTRY_FIELDS]),
  archiveField: oneOrNone([...Object.values(ARCHIVE_FIELDS), ...DOUBTFUL_ARCHIVE_FIELDS]),
  entryPlace: fc.constantFrom('row', 'row', 'row', 'before the data', 'after the data', 'second table'),
  archivePlace: fc.constantFrom('header', 'header', 'footer'),
  reading: fc.constantFrom('named', 'dummy', 'skipped'),
  bigEndian: fc.boolean(),
  alignment: fc.constantFrom(1, 1, 1, 16, 2048),
});
const sizes = fc.uniqueArray(fc.noBias(fc.integer({ min: 20, max: 3000 })), { minLength: 5, maxLength: 12 });

/** Each gives the changes, and the members that the archive must have afterwards. */
const EDITS = {
  grow: (members) => resized(members, 5003),
  shrink: (members) => resized(members, 17),
  remove: (members) => [{ remove: [members[1].name] }, members.toSpliced(1, 1)],
  add(members) {
    const added = { name: 'new.bin', content: filler(5003, 99) };
    return [put([added]), [...members, added]];
  },
};

function resized(members, length) {
  const edited = members.with(1, { ...members[1], content: filler(length, 77) });
  return [put([edited[1]]), edited];
}

const byName = (members) => members.toSorted((a, b) => a.name.localeCompare(b.name));

it('keeps any two fields right or refuses, and mostly keeps them right', { timeout: 300_000 }, async () => {
  const outcomes = [];
  const property = fc.asyncProperty(
    designs,
    sizes,
    fc.constantFrom(...Object.keys(EDITS)),
    async (design, lengths, edit) => {
      const members = lengths.map((length, index) => ({
        name: `f${index}.bin`,
        content: filler(length, index * 2 + 1),
      }));
      const { script, build, read } = withExtraFields('', design);
      const [changes, wanted] = EDITS[edit](members);
      const files = await update(script, build(members), changes).catch((error) => {
        expect(error.code, error.stack).toBe('refused');
      });
      if (files) expect(byName(read(files))).toEqual(byName(wanted));
      outcomes.push(files !== undefined);
    },
  );
  await fc.assert(property, { numRuns: 150, endOnFailure: true });
  expect(outcomes.filter(Boolean).length / outcomes.length).toBeGreaterThan(0.75);
});
