import type { Draft, Entries, Layout, Names } from '../layout.js';
import { nameAt } from '../names.js';
import { type Column, type Rows, range, sampleOf, valueAt } from '../rows.js';
import { isUsualInName } from '../text.js';

type Settled = Pick<Layout, 'lead' | 'base' | 'names' | 'entries'>;

/**
 * In bits, how much a table differs from what people write. A search tries far more odd shapes than plain ones, so an odd
 * one fits by chance far more often.
 */
export function oddnessOf(draft: Draft, settled: Settled): number {
  const { rows, alignment } = draft;
  const { base, entries } = settled;
  const sample = sampleOf(entries.rows, 12);
  const offGrid = entries.offsets[0] % Math.min(alignment, 256) !== 0 && base !== 0;
  const misalignment = offGrid && alignment >= 16 ? Math.min(Math.log2(alignment), 8) : 0;
  const isFew = draft.kind !== 'pairs' && sample.length < 6;
  const shape = rows.coding ? cutNameBits(rows, sample) + 7 * Number(isFew) : rowBits(draft, settled, sample);
  const isNarrow = [draft.offset, draft.size].every((each) => !each || each.bytes < 4) && sample.length < 6;
  // Offsets that lead to pieces as small as rows are a file's index of its own structures.
  const isIndex =
    draft.kind === 'offsets' && sampleOf(entries.sizes, 12).filter((size) => size < 64).length > sample.length / 2;
  // A writer that counts in sectors aligns to them. Far coarser steps come from a field that is read at the wrong byte.
  const misreading = draft.offsetUnit > 1 && alignment >= 128 * draft.offsetUnit ? 12 : 0;
  // Narrow numbers that are read a byte early have a low byte of zero, and fit as long as the true ones are below 256.
  const isReadEarly =
    (draft.size?.bytes ?? 4) < 4 &&
    [draft.offset, draft.size].every((each) => each && sample.every((row) => valueAt(each, row) % 256 === 0));
  // Free slots at even distances are the other fields of longer rows.
  const steps = new Set(
    sampleOf(range(2, entries.rows.length), 12).map((index) => entries.rows[index] - entries.rows[index - 1]),
  );
  const striding = sample.length > 3 && steps.size === 1 && !steps.has(1) ? 20 : 0;
  const { offset, first, count } = draft;
  const isCounter =
    offset &&
    count > 3 &&
    valueAt(offset, first + count - 1) - valueAt(offset, first) <= count &&
    draft.offsetUnit > 1 &&
    new Set(sampleOf(range(first + 1, first + count), 12).map((row) => valueAt(offset, row) - valueAt(offset, row - 1)))
      .size === 1;
  return (
    shape +
    (isCounter ? 30 : 0) +
    (isReadEarly ? 60 : 0) +
    striding +
    misalignment +
    misreading +
    (alignment > 2 ** 14 ? 6 : 0) +
    (isNarrow ? 8 : 0) +
    (isIndex && base !== 0 ? 40 : 0)
  );
}

/** A blank row before the first passes for an entry, and moves every other one. This is what speaks for that. */
export function falseStartBits(draft: Draft, names: Names | undefined, { rows, sizes }: Entries): number {
  const { kind, offset, first, isZeroFree } = draft;
  if (kind === 'offsets' && !isZeroFree && [first, first + 1].every((row) => valueAt(offset as Column, row) === 0))
    return 8;
  if (sizes[0] === 0) return kind === 'sizes' ? 4 : 0;
  const isBlank = (row: number): boolean => names?.kind === 'fixed' && nameAt(names, row) === '';
  return isBlank(rows[0]) && !sampleOf(rows.slice(1), 8).some(isBlank) ? 15 : 0;
}

function rowBits({ rows, offset, size, first, kind }: Draft, { lead, names }: Settled, sample: number[]): number {
  const { period } = rows;
  const columns = [offset, size].filter((each): each is Column => each?.rows === rows);
  const grid = (each: Column): number => [4, 2, 1].find((step) => period % step === 0 && each.bytes % step === 0) ?? 1;
  const straddling = columns.filter((each) => (each.at - lead) % grid(each) !== 0).length;
  const isStartOdd = period % 2 === 0 && rows.start(first, lead) % 2 !== 0;
  if (names?.kind === 'fixed' && names.slot.rows === rows && isPadded(names, sample))
    return 1.5 * straddling + Number(isStartOdd);
  const length = Math.max(Math.log2(period / (kind === 'pairs' ? 24 : 12)), 0) * 2;
  const shorter = kind !== 'pairs' && hasShorterPeriod(columns[0], sample) ? 10 : 0;
  return length + 3 * straddling + 2 * Number(isStartOdd) + Number(period % 2 !== 0) + shorter;
}

/** Whether names fill their field or are padded to its end, as pieces that are cut from other text are not. */
function isPadded(names: Extract<Names, { kind: 'fixed' }>, sample: number[]): boolean {
  const { rows, at, bytes } = names.slot;
  const padded = sample.filter((row) => {
    const used = nameAt(names, row).length * (names.isWide ? 2 : 1);
    const start = rows.position(row, at) + used + 1;
    return bytes - used < 16 || rows.region.isFiller(start, start + 8);
  });
  return padded.length >= sample.length * 0.7;
}

/** Whether the rows are several of a table's true rows each, which shows in where their zeros are. */
function hasShorterPeriod({ rows, at }: Column, sample: number[]): boolean {
  const { period, region } = rows;
  const differences = (lag: number): number => {
    let count = 0;
    for (const row of sample.slice(0, 6))
      for (let place = rows.position(row, at), end = place + Math.min(period, 48); place < end; place++)
        count += Number((region.byte(place) === 0) !== (region.byte(place + lag) === 0));
    return count;
  };
  const own = differences(period);
  return range(4, period / 5 + 0.1).some((lag) => period % lag === 0 && differences(lag) <= own * 1.1);
}

/** With one byte too few between them, names all start with a number's last byte. With too many, they lose their start. */
export function cutNameBits(rows: Rows, sample: number[]): number {
  const { length, isWide } = rows.coding ?? {};
  if (isWide || (length && length.at === -length.type.bytes)) return 0;
  const bytesAt = (distance: number): number[] => sample.map((row) => rows.region.byte(rows.head(row) + distance));
  const cut = bytesAt(-1).filter(isUsualInName).length;
  const stray = bytesAt(0).filter((byte) => !/[\w./\\$]/.test(String.fromCharCode(byte))).length;
  return Math.max(cut - sample.length * 0.6, stray - sample.length * 0.4, 0) * 1.5 + stray + cut / 2;
}
