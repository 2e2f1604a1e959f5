import { concatBytes } from '../../../../io/index.js';
import type { EntryRecord } from '../../trace/records.js';
import { endOf, isInside, listIn, type Range, type Read } from '../../trace/trace.js';
import { mayMeasure, sumOf, surprise } from '../evidence.js';
import type { Explainer } from '../explainer.js';
import { groupColumns } from '../numbers/group-numbers.js';
import type { EntryState } from '../state.js';
import { extentOf, type PartKind } from '../survey/parts.js';
import { SAMPLES_OF_EACH_KIND } from '../survey/samples.js';
import { secondTables } from '../survey/second-tables.js';
import { LONGEST_FOOTER, type Section } from '../survey/sections.js';
import { bytesAt, integerAt, type NumberSlot, rowsOf, type Slot, type Strip, slotIn } from '../survey/slots.js';
import { loneStrip } from '../survey/strips.js';
import type { Usage } from '../survey/usage.js';
import { judgeColumn, judgeLoneField, type Leftover, openFields } from './leftovers.js';
import { areTimes, isSpread, isText, looksRandom } from './looks.js';

/** What starts this early is the file's header, and no table. */
const LONGEST_HEADER = 32;
const LONGEST_PADDED_TAIL = 2 ** 17;
const LONGEST_SIGNATURE = 1024;
const LARGEST_SECTOR = 2048;
/** Folders' numbers that are smaller or rounder than this, taken together, are counts or flags. */
const TELLING_BITS = 16;
/** The lengths of common checksums, digests and signatures. */
const DIGEST_LENGTHS = [4, 8, 16, 20, 32, 64, 128, 256, 512];

/**
 * Judges every field that is still open: in the strips of each record (`columns`), and in the `others`. What only may
 * be explained is accepted last, so that an edit which would change it is refused.
 */
export function findLeftovers(explainer: Explainer, kinds: PartKind[], columns: Strip[], others: Strip[]): Leftover[] {
  const { usage, archive, claims, little, samples } = explainer;
  const isOwn = (slot: Slot): boolean => !columns.includes(slot.strip) || isInRecord(slot, kinds);
  const empties = archive.entries.filter(({ size }) => size === 0).slice(0, SAMPLES_OF_EACH_KIND);
  // A game has to find entries with no names by something, and has no use for a second checksum.
  const areFoundByHash =
    samples.every(({ entry }) => entry.origin.nameReads.length === 0) &&
    claims.rules.some(
      (rule) => (rule.kind === 'checksum' && rule.coversContent) || (rule.kind === 'range' && rule.isOfData),
    );
  const leftovers = [...columns, ...others]
    .filter(({ mayBeAnything }) => !mayBeAnything)
    .flatMap((strip) => openFields(usage.trace, strip, (slot) => claims.isOpen(slot) && isOwn(slot)))
    .flatMap((slot): Leftover | [] => {
      const numbers = explainer.numbersIn(slot.strip);
      if (slot.strip.samples.length === 0) return judgeLoneField(slot, numbers, little, archive) ?? [];
      const whenEmpty = new Set(empties.flatMap(({ entry }) => bytesAt(slot.place(entry.origin))?.join() ?? []));
      const leftover = judgeColumn(slot, numbers, little, whenEmpty);
      const isKey = leftover?.dependsOn === 'anything' && slot.hint !== 'checksum' && areFoundByHash;
      return isKey ? { ...leftover, dependsOn: 'name', look: 'a hash of the name' } : (leftover ?? []);
    });
  leftovers.push(...chunkLeftovers(usage, samples), ...groupLeftovers(explainer));
  claims.acceptDoubts(explainer.uncertain.filter(({ slot }) => !slot.strip.mayBeAnything && isOwn(slot)));
  return leftovers;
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

/** Judges a section that nothing explains: it may be a table of something like sizes, or a signature. */
export function tailLeftover(explainer: Explainer, section: Section, hasPointer: boolean): Leftover | undefined {
  const { usage, archive, samples, alignment, little } = explainer;
  const [table] = secondTables(section, archive, samples, alignment);
  for (const slot of table && samples.length > 3 ? openFields(usage.trace, table, () => true) : []) {
    const leftover = judgeColumn(slot, explainer.numbersIn(table), little, new Set());
    if (leftover?.look === 'a size or a sum') return leftover;
  }
  const rows = table?.rows.length === section.length && section.start > LONGEST_HEADER ? rowsOf(table) : [];
  const mayBeExplained = explainer.uncertain.some(
    ({ slot }) => 'section' in slot.strip && slot.strip.section === section,
  );
  const signature = mayBeExplained ? undefined : signatureIn(explainer, section, hasPointer);
  if (signature || !(mayBeExplained || (rows.length > 2 && !isText(concatBytes(rows))))) return signature;
  const slot = slotIn(usage.trace, loneStrip(section, [], section.statement), 0, section.length);
  return { slot, dependsOn: 'count', look: 'a table with a number for each entry' };
}

function signatureIn({ usage, archive }: Explainer, section: Section, hasPointer: boolean): Leftover | undefined {
  // A short footer is judged field by field.
  if (section.area !== 'back' || (section.length <= LONGEST_FOOTER && !hasPointer)) return undefined;
  // Padding may come before it.
  const padding = section.length > LONGEST_PADDED_TAIL ? 0 : (bytesAt(section) as Uint8Array).findIndex(Boolean);
  const start = section.start + (padding < 4 ? 0 : padding);
  const length = endOf(section) - start;
  const isDigests = DIGEST_LENGTHS.some((each) => [each, each * archive.entries.length].includes(length));
  const isSignature = !hasPointer && length <= LONGEST_SIGNATURE && length % 16 === 0;
  const head = { ...section, start, length: Math.min(length, 32) };
  if (!(isDigests || isSignature) || !looksRandom(bytesAt(head) as Uint8Array)) return undefined;
  const slot = slotIn(usage.trace, loneStrip(head, [], section.statement), 0, head.length);
  return { slot, dependsOn: 'content', look: 'a signature' };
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
    const slot = slotIn(usage.trace, loneStrip(reads[0], [reads[0]], statement), 0, reads[0].length);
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
    const isRandom = hasMembers && cells.every((cell) => cell.length >= 4 && looksRandom(cell) && !isText(cell));
    if (slot.hint === 'checksum' || (!slot.hint && distinct > 1 && isRandom && !isTimeColumn(cells)))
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
