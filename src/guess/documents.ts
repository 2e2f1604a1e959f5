import { type Layout, rankOf } from './layout.js';
import { nameAt } from './names.js';
import { sampleOf } from './rows.js';
import { areFileNames, areReadable, haveExtensions } from './settle/clues.js';
import { usualSizeOf } from './settle/entries.js';
import { knownEntry } from './settle/known-files.js';
import type { Range } from './subject.js';
import { isTag, textAt } from './text.js';
import { ANONYMOUS_BITS, FIRM_CHAIN_BITS, SNUG_BITS, SURE_BITS } from './thresholds.js';

/** Most of a document's own parts are smaller than this, and most files are larger. */
const STRUCTURE_BYTES = 128;
const WORD_BYTES = 32;
const LONGEST_RECORD_HEADER = 300;
const MANY_NAMES = 32;
const MANY_ENTRIES = 64;

/**
 * Many a document has an index of its own parts, or is a chain of them. Where no names, signatures or streams show files,
 * the entries must be as large as files are, and one column alone must be counted and leave nothing else in the file.
 */
export function isDocument(layout: Layout, ranges: readonly Range[]): boolean {
  const { kind, names, entries, rows, isExact, chainBits } = layout;
  const sample = sampleOf(ranges, 24);
  // Text can be cut into pieces as long as words by any of the small numbers in it.
  if (kind !== 'pairs' && layout.subject.data.size < WORD_BYTES * ranges.length) return true;
  const hasExtensions = haveExtensions(names, entries.rows);
  if (ranges.length < 3 && !hasExtensions) return true;
  if (showsFiles(layout, sample) || isWholeFile(layout, ranges.length, usualSizeOf(ranges))) return false;
  const hasNames = areFileNames(names, rows, entries.rows);
  const isSlight = rankOf(layout) < ANONYMOUS_BITS;
  const isSmall =
    sample.filter(([start, end]) => end - start < STRUCTURE_BYTES).length > sample.length / 2 &&
    !hasExtensions &&
    !(hasNames && ranges.length >= MANY_NAMES);
  if (ranges.length < 5 && !hasExtensions && isSlight) return true;
  if (kind === 'pairs' || layout.hasOwnSizes) return isSmall && !isExact && chainBits < FIRM_CHAIN_BITS;
  if (!names && isSlight) return true;
  if (kind === 'records') return isChainOfParts(layout, ranges, isSmall);
  return isUncounted(layout) || isSmall || !(isExact || hasNames || isNamedApart(layout));
}

function showsFiles(layout: Layout, sample: readonly Range[]): boolean {
  const { subject, packing, names, entries } = layout;
  const known = sample.filter(([start, end]) => (knownEntry(subject.data, start, end - start)?.bits ?? 0) > 6).length;
  const isNamed = haveExtensions(names, entries.rows) && sample.length >= 5 && rankOf(layout) >= ANONYMOUS_BITS;
  return (packing?.unpacked ?? 0) > 1 || known >= Math.max(sample.length / 8, 2) || isNamed;
}

/** Whether the file is nothing but the table and its entries, and those are large or many. A loose fit needs larger ones. */
function isWholeFile(layout: Layout, count: number, usualSize: number): boolean {
  const { kind, entries, isExact, names, fitBits = 0, stopBits } = layout;
  // A few sizes among zeros are a header's own fields.
  const isHeader = kind === 'sizes' && count < 12 && count < entries.rows.length * 0.7;
  if (!isExact || count < 4 || isHeader || (!names && usualSize < WORD_BYTES)) return false;
  if (fitBits < SNUG_BITS) return usualSize >= 8 * STRUCTURE_BYTES;
  return (
    usualSize >= 2 * STRUCTURE_BYTES ||
    count >= (names || (kind === 'sizes' && stopBits >= 10) ? MANY_NAMES / 2 : MANY_ENTRIES)
  );
}

function isChainOfParts(layout: Layout, ranges: readonly Range[], isSmall: boolean): boolean {
  const { subject, names, entries, rows, tableRange, alignment, dataAt } = layout;
  const isReadable = areReadable(names, entries.rows);
  const isTagged = tableRange[1] + alignment > subject.data.size && isReadable;
  const isFine = entries.sizes.filter((size) => size < 2 * STRUCTURE_BYTES).length > ranges.length / 3;
  const labels = new Set(names ? sampleOf(entries.rows, 16).map((row) => nameAt(names, row)) : []);
  // Text inside the entries names a database's records as well as it does files.
  const isInHeader = names?.kind !== 'fixed' || names.slot.at < (dataAt?.[0] ?? 0);
  const isLabelled = isInHeader && isReadable && labels.size > 3;
  if (isFine && (!names || (ranges.length > 8 && !isLabelled))) return true;
  if (isUncounted(layout) && (names ? ranges.length < 8 && !haveExtensions(names, entries.rows) : !hasTags(layout)))
    return true;
  const hasLongHeaders = rows.period > LONGEST_RECORD_HEADER && !haveExtensions(names, entries.rows);
  return rankOf(layout) < 2 * SURE_BITS && ((isSmall && !isTagged) || hasLongHeaders);
}

const isUncounted = ({ stop }: Layout): boolean => stop.kind === 'count' && stop.count.terms.length === 0;

const hasTags = ({ rows, entries }: Layout): boolean =>
  sampleOf(entries.rows, 8).every((row) => isTag(textAt(rows.region, rows.head(row) - 4, 4)));

/** Whether there is a row of its own with a name for each entry. Strings in a pool name much else than files. */
const isNamedApart = ({ names, entries }: Layout): boolean =>
  names !== undefined && names.kind !== 'pool' && entries.rows.length >= 6 && areReadable(names, entries.rows);
