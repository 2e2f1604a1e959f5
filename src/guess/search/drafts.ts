import type { Draft } from '../layout.js';
import { findInlineNames, namesBits } from '../names.js';
import { type Column, type Rows, type Slot, slotsOf } from '../rows.js';
import type { Subject } from '../subject.js';

const KEPT_OF_EACH_KIND = 14;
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
    const cost = choiceBits(draft);
    draft.chainBits -= cost;
    draft.promise -= cost;
    if (draft.promise + MOST_NAME_PROMISE <= this.bar(draft.kind)) return;
    const named = namePromise(draft.rows, draft.first, draft.count, [draft.offset, draft.size]);
    const isLone = draft.kind === 'offsets' || draft.kind === 'sizes';
    // With no name in it, a long row that holds one number is more likely several rows, or no table.
    draft.promise += named - (isLone && named < 6 ? 2 * Math.max(Math.log2(draft.rows.period / 12), 0) : 0);
    if (draft.promise <= this.bar(draft.kind)) return;
    const kept = this.byKind.get(draft.kind) ?? [];
    const twin = kept.findIndex((other) => isSame(other, draft));
    if (twin >= 0 && kept[twin].promise >= draft.promise) return;
    kept.splice(twin >= 0 ? twin : kept.length, 1, draft);
    this.byKind.set(draft.kind, kept.sort((a, b) => b.promise - a.promise).slice(0, KEPT_OF_EACH_KIND));
    if (draft.chainBits > CONCLUSIVE_BITS && coverage > 0.9) this.isConclusive = true;
  }

  /** The most promising first. */
  all(): Draft[] {
    return [...this.byKind.values()].flat().sort((a, b) => b.promise - a.promise);
  }
}

const MOST_NAME_PROMISE = 16;

/** The rarer a shape of row, the more shapes were tried to reach it, and the more it has to show. */
function choiceBits({ rows, offset, size, count, subject, kind }: Draft): number {
  const narrowness = (slot: Column | undefined): number => {
    if (!slot || slot.bytes >= 4) return slot?.type.mask ? 3 : 0;
    return slot.bytes === 2 && (subject.data.size < 2 ** 16 || (slot === size && offset?.bytes === 4)) ? 2 : 5;
  };
  const length = Math.max(Math.log2(rows.period / (rows.coding ? 12 : 32)), 0) * (rows.coding ? 2 : 1);
  const fewness = kind === 'pairs' ? 6 * Number(count < 3) : 2 * Math.max(5 - count, 0);
  return narrowness(offset) + narrowness(size) + length + fewness;
}

function namePromise(rows: Rows, first: number, count: number, slots: (Slot | undefined)[]): number {
  const sample = [...new Set([0, 0.3, 0.6, 1].map((share) => first + Math.round(share * (count - 1))))];
  const names = rows.coding ? { kind: 'varying' as const, rows } : findInlineNames(rows, sample, slotsOf(rows, slots));
  return names ? Math.min(namesBits(names, sample) * 0.6, MOST_NAME_PROMISE) : 0;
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
