import type { EntryRecord } from '../../trace/records.js';
import { endOf, isInside, listIn, type Range, type Read } from '../../trace/trace.js';
import { mayMeasure, sumOf, surprise } from '../evidence.js';
import type { Explainer } from '../explainer.js';
import { groupColumns } from '../numbers/group-numbers.js';
import type { EntryState } from '../state.js';
import { extentOf, type PartKind } from '../survey/parts.js';
import { SAMPLES_OF_EACH_KIND } from '../survey/samples.js';
import { bytesAt, integerAt, type NumberSlot, type Slot, type Strip } from '../survey/slots.js';
import { loneSlot } from '../survey/strips.js';
import type { Usage } from '../survey/usage.js';
import { judgeColumn } from './columns.js';
import { type Leftover, openFields } from './leftovers.js';
import { judgeLoneField } from './lone-fields.js';
import { areTimes, correlation, isSpread, isText, thresholdFor } from './looks.js';

const LARGEST_SECTOR = 2048;
/** Folders' numbers that are smaller or rounder than this, taken together, are counts or flags. */
const TELLING_BITS = 16;

/**
 * Judges every field that is still open: in the strips of each record (`columns`), and in the `others`. What only may
 * be explained is accepted last, so that an edit which would change it is refused.
 */
export function findLeftovers(explainer: Explainer, kinds: PartKind[], columns: Strip[], others: Strip[]): Leftover[] {
  const { usage, archive, claims, little, samples } = explainer;
  const isOwn = (slot: Slot): boolean => !columns.includes(slot.strip) || isInRecord(slot, kinds);
  const empties = archive.entries.filter(({ size }) => size === 0).slice(0, SAMPLES_OF_EACH_KIND);
  const leftovers = [...columns, ...others]
    .filter(({ mayBeAnything }) => !mayBeAnything)
    .flatMap((strip) => openFields(usage.trace, strip, (slot) => claims.isOpen(slot) && isOwn(slot)))
    .flatMap((slot): Leftover | [] => {
      const numbers = explainer.numbersIn(slot.strip);
      if (slot.strip.samples.length === 0) return judgeLoneField(slot, numbers, little, archive) ?? [];
      const whenEmpty = new Set(empties.flatMap(({ entry }) => bytesAt(slot.place(entry.origin))?.join() ?? []));
      const leftover = judgeColumn(slot, numbers, little, archive, whenEmpty);
      const isKey = leftover?.dependsOn === 'anything' && isLookupKey(explainer, slot);
      return isKey ? { ...leftover, dependsOn: 'name', look: 'a hash of the name' } : (leftover ?? []);
    });
  leftovers.push(...chunkLeftovers(usage, samples), ...groupLeftovers(explainer), ...growingRows(explainer, kinds));
  claims.acceptDoubts(explainer.uncertain.filter(({ slot }) => !slot.strip.mayBeAnything && isOwn(slot)));
  return leftovers;
}

/**
 * A game has to find entries with no names by something. An unknown hash is that key if it starts the row and the
 * script calls it a hash, or if the content has a checksum already.
 */
function isLookupKey({ samples, claims }: Explainer, { strip, hint }: Slot): boolean {
  if (hint === 'checksum' || samples.some(({ entry }) => entry.origin.nameReads.length > 0)) return false;
  const [first] = strip.samples[0].entry.origin.reads;
  return (
    (hint === 'hash' && strip.reads[0] === first) ||
    claims.rules.some(
      (rule) => (rule.kind === 'checksum' && rule.coversContent) || (rule.kind === 'range' && rule.isOfData),
    )
  );
}

/** False for skipped bytes next to a record that are rather the next one's, or a section's. */
function isInRecord({ strip, place }: Slot, kinds: PartKind[]): boolean {
  return strip.samples.slice(0, 3).every(({ entry: { origin } }) => {
    const range = place(origin) as Range;
    const isOwn = (kind: PartKind): boolean =>
      kind.hasMore || kind.parts.some((part) => part.record === origin && isInside(range, extentOf(part)));
    return origin.reads.some((read) => isInside(range, read)) || kinds.some(isOwn);
  });
}

/** Rows in which the script skips more bytes the larger the entry is. Those are something for each of its blocks. */
function growingRows({ usage, contents }: Explainer, kinds: PartKind[]): Leftover[] {
  return kinds.flatMap(({ parts, hasMore, statement }): Leftover | [] => {
    const rows = hasMore ? parts.slice(0, 65) : [];
    const gaps = rows
      .slice(1)
      .map((next, at) => ({ ...rows[at], start: endOf(rows[at]), length: next.start - endOf(rows[at]) }));
    const lengths = gaps.map(({ length }) => length);
    const follows = (side: number): boolean =>
      correlation(
        lengths,
        gaps.map((_, at) => contents.sizeOf(rows[at + side].record)),
      ) > thresholdFor(gaps.length + 2);
    if (gaps.length < 2 || !(follows(0) || follows(1))) return [];
    const slot = loneSlot(usage.trace, gaps[0], statement);
    return { slot, dependsOn: 'content', look: 'a list of checksums or sizes' };
  });
}

/** The ignored fields that each chunk of an entry has. No rule covers them, so those that vary stand in the way. */
function chunkLeftovers(usage: Usage, samples: EntryState[]): Leftover[] {
  const columns = new Map<number, Read[]>();
  const repeated = new Set<number>();
  for (const { entry } of samples) {
    const seen = new Set<number>();
    for (const read of entry.origin.segments.length > 1 ? entry.origin.reads : []) {
      if (!usage.isIgnored(read)) continue;
      if (seen.has(read.statement)) repeated.add(read.statement);
      seen.add(read.statement);
      listIn(columns, read.statement).push(read);
    }
  }
  return [...repeated].flatMap((statement): Leftover | [] => {
    const reads = (columns.get(statement) as Read[]).slice(0, 64);
    const cells = reads.map((read) => bytesAt(read) ?? new Uint8Array(read.length));
    const slot = loneSlot(usage.trace, reads[0], statement, [reads[0]]);
    const distinct = new Set(cells.map((cell) => cell.join())).size;
    const isSize = reads.every(({ field }) =>
      usage.trace.segments.some((each) => each.decoded === field?.int || each.length === field?.int),
    );
    const isSuspect = slot.hint ? /checksum|hash|size/.test(slot.hint) : isSize || isSpread(cells, distinct);
    return distinct > 1 && isSuspect && !reads[0].field?.isCompared
      ? { slot, dependsOn: 'content', look: "a chunk's size or checksum" }
      : [];
  });
}

/** The checksums and sizes that each folder or other group of entries has, and that no rule explains. */
function groupLeftovers({ usage, claims }: Explainer): Leftover[] {
  return groupColumns(usage).flatMap(({ slots, hasMembers, groups }): Leftover | [] => {
    const cells = slots.slice(0, 64).map((slot) => bytesAt(slot.place()) ?? new Uint8Array(slot.length));
    const slot = slots.find((each, at) => claims.isOpen(each) && cells[at]?.some(Boolean));
    if (!slot || slot.read?.field?.isCompared) return [];
    const distinct = new Set(cells.map((cell) => cell.join())).size;
    const isRandom =
      hasMembers &&
      cells[0].length > 1 &&
      isSpread(cells, distinct) &&
      !cells.every(isText) &&
      slots.some(({ values }) => !slot.read?.field || values[0] >= 2 ** 14);
    if (
      slot.hint === 'checksum' ||
      ((!slot.hint || slot.hint === 'hash') && distinct > 1 && isRandom && !isTimeColumn(cells))
    )
      return { slot, dependsOn: 'content', look: 'a checksum' };
    if (!hasMembers || distinct === 1) return [];
    const look =
      slot.hint === 'size' && slot.values.some((value) => value > 255)
        ? "a folder's size"
        : mayMeasure(slot.hint) && likenessOf(slots, groups);
    return look ? { slot, dependsOn: 'content', look } : [];
  });
}

/** What a column is near to in every folder, if anything. */
function likenessOf(slots: NumberSlot[], groups: EntryRecord[][]): string | undefined {
  const folders = groups.flatMap((group, at) => {
    const data = group.flatMap(({ segments }) => segments);
    return data.length === 0
      ? []
      : {
          value: slots[at].values[0],
          start: data[0].start,
          size: sumOf(data, ({ length }) => length),
          span: endOf(data[data.length - 1]) - data[0].start,
        };
  });
  if (sumOf(new Set(folders.map(({ value }) => value)), surprise) < TELLING_BITS) return undefined;
  if (folders.every(({ value, size, span }) => value >= size / 2 && value <= Math.max(size, span) * 2 + LARGEST_SECTOR))
    return "a folder's size";
  return folders.every(({ value, start, span }) => Math.abs(value - start) <= Math.max(span, LARGEST_SECTOR))
    ? "a folder's offset"
    : undefined;
}

function isTimeColumn(cells: Uint8Array[]): boolean {
  return [true, false].some((little) => areTimes(cells.map((cell) => integerAt(cell, little))));
}
