import type { Draft } from '../layout.js';
import { asWord, type Column, column, freeAddresses, Rows, range, sampleOf, valueAt } from '../rows.js';
import { isAllOnes } from '../settle/entries.js';
import { fitOnce, overlapsIn, type PairSearch, SAMPLED_ROWS } from './partners.js';
import type { Run } from './run.js';
import { fitPairs } from './tiling.js';

// Other readings of a draft's rows, which are too costly or too rare to try for every run.

/** Every second or third row of a table passes for one too. This tries the same columns in the rows between. */
export function draftWithShorterRows(search: PairSearch, draft: Draft): void {
  const { rows, first, count, offset, size, sizeIsEnd = false, offsetUnit, sizeUnit } = draft;
  if (rows.coding || !offset || size?.rows !== rows) return;
  for (const parts of [2, 3, 4].filter((each) => rows.period % each === 0)) {
    const shorter = Rows.evenlySpaced(rows.region, rows.period / parts, rows.head(first));
    const [offsets, sizes] = [offset, size].map(({ at, type }) => column(shorter, at, type));
    const run: Run = { column: offsets, from: 0, to: (count - 1) * parts + 1, filled: count, role: 'scattered' };
    if (Math.abs(offset.at - size.at) < shorter.period)
      fitOnce(search, run, offsets, sizes, sizeIsEnd, offsetUnit / sizeUnit);
  }
}

/** Where only packed entries have a stored size, neither it nor the unpacked size beside it fits all rows. */
export function draftWithPlainSizes({ subject, drafts }: PairSearch, draft: Draft): void {
  const { rows, first, count, offset, size: read, sizeIsEnd, offsetUnit, sizeUnit } = draft;
  if (!offset || read?.rows !== rows || read.bytes > 4 || sizeIsEnd || draft.plainSize) return;
  // With all ones in some rows, only the low half of a size may have fitted.
  const size = read.bytes < 4 ? asWord(read) : read;
  const sample = sampleOf(range(first, first + count), 200).filter((row) => valueAt(offset, row) > 0);
  const isBlank = (each: Column, row: number): boolean =>
    valueAt(each, row) === 0 || isAllOnes(each, valueAt(each, row));
  const run: Run = { column: offset, from: first, to: first + count, filled: count, role: 'scattered' };
  for (const at of freeAddresses(rows, [offset, size], 4).filter((each) => [4, 8].includes(Math.abs(each - size.at)))) {
    const other = { ...size, at };
    for (const [packed, plainSize] of [
      [size, other],
      [other, size],
    ]) {
      const stored = sample.filter((row) => isBlank(packed, row) && !isBlank(plainSize, row)).length;
      const shrunk = sample.filter(
        (row) => !isBlank(packed, row) && valueAt(packed, row) < valueAt(plainSize, row),
      ).length;
      if (stored === 0 || shrunk === 0 || stored + shrunk < sample.length * 0.7) continue;
      const found = fitPairs(
        subject,
        { offset, size: packed, plainSize, isEnd: false, ratio: offsetUnit / sizeUnit },
        run,
      );
      if (found && found.draft.joints > draft.joints) drafts.offer(found.draft, found.coverage);
    }
  }
}

/** For sizes that add up to the data, tries the field on either side as an offset that counts from its own place. */
export function draftWithSelfRelative({ subject, drafts }: PairSearch, run: Run): void {
  const { column: size } = run;
  for (const at of subject.isOneSpace && size.bytes === 4 ? [size.at - 4, size.at + 4] : []) {
    const offset = { ...size, at, isSelfRelative: true };
    const rows = range(run.from, Math.min(run.to, run.from + SAMPLED_ROWS));
    const [pieces, plain] = [offset, { ...size, at }].map((each) =>
      rows.map((row) => ({ offset: valueAt(each, row), size: valueAt(size, row) })),
    );
    // Plain offsets can be read in this way too, with a row's length between their entries.
    const fits = !overlapsIn(pieces, 1, 0) && overlapsIn(plain, 1, 0);
    const found = fits ? fitPairs(subject, { offset, size, isEnd: false, ratio: 1 }, run) : undefined;
    if (found) drafts.offer(found.draft, found.coverage);
  }
}
