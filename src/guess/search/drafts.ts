import type { Draft } from '../layout.js';
import { findInlineNames, namesBits } from '../names.js';
import { asWord, type Column, type Rows, range, type Slot, sampleOf, slotsOf, spanOf, valueAt } from '../rows.js';
import type { Subject } from '../subject.js';

const KEPT_OF_EACH_KIND = 14;
const MOST_KIN = 5;
const CONCLUSIVE_BITS = 400;

/** Keeps the most promising drafts. Each kind has its own places, as their evidence is not alike until they are settled. */
export class Drafts {
  private readonly byKind = new Map<Draft['kind'], Draft[]>();
  /** One draft is so good that a longer search would be wasted. */
  isConclusive = false;

  /** The promise that a draft of this kind needs in order to be kept. */
  bar(kind: Draft['kind']): number {
    return this.byKind.get(kind)?.[KEPT_OF_EACH_KIND - 1]?.promise ?? 4;
  }

  /** Adds what the rows' names promise, and keeps the draft if it is among the best. */
  offer(draft: Draft, coverage = 0): void {
    if ((draft.kind !== 'records' || draft.rows.coding) && !fitsRow(draft)) return;
    if (draft.kind !== 'records' && isNeedlesslyNarrow(draft, draft.first, draft.count)) return;
    const cost = choiceBits(draft);
    draft.chainBits -= cost;
    draft.promise += placePromise(draft) - cost;
    if (draft.promise + MOST_NAME_PROMISE <= this.bar(draft.kind)) return;
    const named = namePromise(draft.rows, draft.first, draft.count, [draft.offset, draft.size]);
    const isLone = draft.kind === 'offsets' || draft.kind === 'sizes';
    // With no name in it, a long row that holds one number is more likely several rows, or no table.
    draft.promise += named - (isLone && named < 6 ? 2 * Math.max(Math.log2(draft.rows.period / 12), 0) : 0);
    if (draft.promise <= this.bar(draft.kind)) return;
    const kept = this.byKind.get(draft.kind) ?? [];
    // Records can be read with many a period and padding, which must leave room for other records.
    const kin = kept.filter((other) => isKin(other, draft));
    const weakest = kin.length >= MOST_KIN ? kin[MOST_KIN - 1] : undefined;
    const twin = kept.indexOf((kin.find((other) => isSame(other, draft)) ?? weakest) as Draft);
    if (twin >= 0 && kept[twin].promise >= draft.promise) return;
    kept.splice(twin >= 0 ? twin : kept.length, 1, draft);
    this.byKind.set(draft.kind, kept.sort((a, b) => b.promise - a.promise).slice(0, KEPT_OF_EACH_KIND));
    if (draft.chainBits > CONCLUSIVE_BITS && coverage > 0.9) this.isConclusive = true;
  }

  /** The most promising first. */
  of(kind: Draft['kind']): readonly Draft[] {
    return this.byKind.get(kind) ?? [];
  }

  /** The most promising first. */
  all(): Draft[] {
    return [...this.byKind.values()].flat().sort((a, b) => b.promise - a.promise);
  }
}

const MOST_NAME_PROMISE = 16;

type Numbers = Pick<Draft, 'rows' | 'offset' | 'size'>;

/** Whether the numbers, with a name's length, fit into one row without overlapping. */
function fitsRow({ rows, offset, size }: Numbers): boolean {
  const slots = slotsOf(rows, [offset, size]).sort((a, b) => a.at - b.at);
  const [low, high] = spanOf(rows, slots);
  const isApart = slots.every(({ at }, index) => index === 0 || at >= slots[index - 1].at + slots[index - 1].bytes);
  return isApart && high - low <= rows.period;
}

/** Whether 32 bits with no mask would read the same in these rows, which is then found as well. */
export function isNeedlesslyNarrow(numbers: Numbers, first: number, count: number): boolean {
  const sample = sampleOf(range(first, first + count), 200);
  const readsSame = (narrow: Column | undefined): boolean => {
    if (!narrow || (narrow.bytes >= 4 && narrow.type.mask === 0) || narrow.bytes === 1) return false;
    const whole = asWord(narrow);
    const crossesName = narrow.rows.coding !== undefined && whole.at < 0 && whole.at + 4 > 0;
    if (crossesName || !fitsRow({ ...numbers, [narrow === numbers.offset ? 'offset' : 'size']: whole })) return false;
    return sample.every((row) => valueAt(whole, row) === valueAt(narrow, row));
  };
  return readsSame(numbers.offset) || readsSame(numbers.size);
}

/** What it is worth that the rows start where a field points, or just after a short header. */
export function placePromise({ subject, rows, first, offset, size, kind }: Draft): number {
  if (kind === 'records') return 0;
  const { at } = (offset ?? size) as Column;
  const start = rows.coding ? Math.min(rows.head(first), rows.position(first, at)) : rows.position(first, at);
  return subject.pointsNear(start, rows.period + 4) ? 6 : start < rows.period + 40 ? 3 : 0;
}

/** The rarer a shape of row, the more shapes were tried to reach it, and the more it has to show. */
function choiceBits({ rows, offset, size, count, subject, kind }: Draft): number {
  const narrowness = (slot: Column | undefined): number => {
    if (!slot || slot.bytes >= 4) return slot?.type.mask ? 3 : 0;
    return slot.bytes === 2 && (subject.data.size < 2 ** 16 || (slot === size && offset?.bytes === 4)) ? 2 : 5;
  };
  const length = Math.max(Math.log2(rows.period / (rows.coding ? 12 : 32)), 0) * (rows.coding ? 2 : 1);
  const fewness = kind === 'pairs' ? 6 * Number(count < 3) : 2 * Math.max(5 - count, 0);
  const lengthType = rows.coding?.length?.type;
  const mixedOrder = Number(lengthType && lengthType.bytes > 1 ? lengthType.big !== (offset ?? size)?.type.big : false);
  const distance = Number(lengthType !== undefined && rows.coding?.length?.at !== -lengthType.bytes);
  return narrowness(offset) + narrowness(size) + length + fewness + mixedOrder + distance;
}

function namePromise(rows: Rows, first: number, count: number, slots: (Slot | undefined)[]): number {
  const sample = [...new Set([0, 0.3, 0.6, 1].map((share) => first + Math.round(share * (count - 1))))];
  const names = rows.coding ? { kind: 'varying' as const, rows } : findInlineNames(rows, sample, slotsOf(rows, slots));
  return names ? Math.min(namesBits(names, sample) * 0.6, MOST_NAME_PROMISE) : 0;
}

/** Whether the same numbers place the last entry in both. */
function isKin(a: Draft, b: Draft): boolean {
  const placeOf = ({ first, count }: Draft, each?: Column): number | undefined =>
    each?.rows.position(first + count - 1, each.at);
  const isPaddedAlike = a.kind !== 'records' || a.alignment > 1 === b.alignment > 1;
  return isPaddedAlike && placeOf(a, a.offset) === placeOf(b, b.offset) && placeOf(a, a.size) === placeOf(b, b.size);
}

function isSame(a: Draft, b: Draft): boolean {
  const key = ({ rows, first, count, offset, size, offsetUnit, alignment, pads, hasEndRow }: Draft): string => {
    const columns = [offset, size].map(
      (each) => each && `${rows.position(first, each.at)}:${each.bytes}:${each.type.big}`,
    );
    return [
      rows.period,
      rows.coding && rows.head(first),
      count,
      offsetUnit,
      alignment,
      pads,
      hasEndRow,
      ...columns,
    ].join();
  };
  return a.count === b.count && a.rows.period === b.rows.period && key(a) === key(b);
}

/** What it is worth that some field, or the bytes just before the rows, give their number or size. */
export function countPromise(subject: Subject, rows: Rows, first: number, count: number, big: boolean): number {
  const bits = countBits(count);
  const [field] = subject.fieldsWith(count).filter(({ type }) => type.bytes > 1 && type.big === big);
  const [sizeField] = rows.coding ? [] : subject.fieldsWith(count * rows.period);
  return Math.max(
    field ? bits - field.doubt : 0,
    sizeField ? bits - sizeField.doubt - 1 : 0,
    hasCountBefore(rows, first, count, big) ? bits - 3 : 0,
  );
}

/** Small numbers are everywhere, so a match with one says less. */
export function countBits(count: number): number {
  return Math.min(5 + Math.log2(count), 14);
}

function hasCountBefore(rows: Rows, first: number, count: number, big: boolean): boolean {
  const { region } = rows;
  const [low, next] = [count & 0xff, (count >> 8) & 0xff];
  for (let at = rows.head(first) - 24; at < rows.head(first); at++)
    if (region.byte(at) === low && region.byte(at + (big ? -1 : 1)) === next) return true;
  return false;
}

/** What it is worth that two places are only `slack` apart, where entries are about `scale` long. */
export function closenessBits(slack: number, scale: number): number {
  return slack < 0 ? 0 : Math.min(Math.max(Math.log2(scale / (slack + 1)), 0), 12);
}
