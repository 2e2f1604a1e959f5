import { structureBits } from './keys.js';
import { type Clue, type Draft, type Layout, rankOf, totalBits } from './layout.js';
import { objectionTo } from './objections.js';
import { outcounts, supersedes } from './prefer.js';
import type { Region } from './region.js';
import { best, Rows, sampleOf } from './rows.js';
import { xorView } from './scrambled.js';
import { ColumnSearch } from './search/columns.js';
import { Drafts } from './search/drafts.js';
import { searchFixedRows } from './search/fixed-rows.js';
import { searchNamedRows } from './search/named-rows.js';
import { tablePlaces } from './search/places.js';
import { searchRecords } from './search/records.js';
import { haveExtensions } from './settle/clues.js';
import { contentEvidence } from './settle/content.js';
import { rangesOf } from './settle/entries.js';
import { beginWithNames, findEntryHeader, withoutHeaders } from './settle/entry-headers.js';
import { knownEntry } from './settle/known-files.js';
import { findPacking } from './settle/packing.js';
import { withOwnSizes, withParallelOffsets, withParallelSizes } from './settle/parallel.js';
import { settleRecords } from './settle/records.js';
import { settleTable } from './settle/table.js';
import type { Range, Subject } from './subject.js';
import { BELIEVED_BITS, FIRM_CHAIN_BITS } from './thresholds.js';

/** How much of a layout's evidence must be about where the entries are. The rest may only show that there are rows. */
const PLACING_BITS = 16;
/** With this much for its rows alone, a layout has found the table. */
const KNOWN_ROWS_BITS = 18;
const LEAST_COVERAGE = 0.75;
const UNPACKED_LAYOUTS = 4;
const COMPARED_LAYOUTS = 10;

export function isBelievable(layout: Layout): boolean {
  const placing = totalBits(layout, ({ isOfRows }) => !isOfRows);
  return (
    !layout.objection &&
    layout.coverage >= LEAST_COVERAGE &&
    rankOf(layout) >= BELIEVED_BITS &&
    placing >= PLACING_BITS - (isNamedAndCounted(layout) ? 5 : 0)
  );
}

/** With as many file names as a field says, it is an archive, and only the column is left in doubt. */
function isNamedAndCounted({ stop, names, entries, kind }: Layout): boolean {
  return (
    kind === 'offsets' && stop.kind === 'count' && stop.count.terms.length > 0 && haveExtensions(names, entries.rows)
  );
}

export function findDrafts(subject: Subject, reads: number): Draft[] {
  const { effort } = subject.table;
  const drafts = new Drafts();
  const share = (part: number): number => effort.spent + reads * part;
  const places = tablePlaces(subject);
  // The numbers after a name may be its own or the next one's, and both readings fit all rows but one.
  const named = new ColumnSearch(subject, drafts, { encores: 5, isThorough: true });
  searchNamedRows(subject, places, named, share(0.18));
  named.finish(share(0.12) + 700 * named.longestRun);
  // Names in fields of a fixed size can pass for ones that vary.
  drafts.isConclusive = false;
  if (subject.table === subject.data) searchRecords(subject, drafts, reads * 0.2);
  searchFixedRows(subject, places, drafts, reads * 0.6);
  new ColumnSearch(subject, drafts).pairUp(share(0.05) + 500_000);
  return drafts.all();
}

/** The layouts that a search with about this many reads finds in a subject, the best first. */
export async function findLayouts(subject: Subject, reads: number): Promise<Layout[]> {
  const drafts = findDrafts(subject, reads);
  const settled = settleAll(drafts, subject.table.effort.spent + reads * 0.2);
  const layouts = [...settled, ...otherPairsInRows(settled, reads * 0.1)].sort((a, b) => rankOf(b) - rankOf(a));
  // The entries of the true layout may show nothing until they are unpacked, so the best of each kind is looked into.
  const hopeOf = (layout: Layout): number => rankOf({ ...layout, clues: withoutStrangeness(layout) });
  const hopeful = [...layouts].sort((a, b) => hopeOf(b) - hopeOf(a));
  const isBestOfKind = (layout: Layout): boolean => hopeful.find(({ kind }) => kind === layout.kind) === layout;
  const closest = hopeful.filter(
    (layout, index) =>
      layout.coverage >= LEAST_COVERAGE &&
      hopeOf(layout) >= BELIEVED_BITS / 2 &&
      (isBestOfKind(layout) || (index < UNPACKED_LAYOUTS && hopeOf(layout) >= hopeOf(hopeful[0]) / 2)),
  );
  for (const layout of closest) await lookIntoEntries(layout);
  for (const layout of layouts.filter(isBelievable)) layout.objection = await objectionTo(layout);
  return withoutSuperseded(layouts.sort((a, b) => rankOf(b) - rankOf(a)));
}

const withoutStrangeness = ({ clues }: Layout): Clue[] => clues.filter(({ isOfStrangeness }) => !isOfStrangeness);

export function withoutSuperseded(layouts: Layout[]): Layout[] {
  const believed = layouts.filter(isBelievable).slice(0, COMPARED_LAYOUTS);
  const rivals = layouts.slice(0, COMPARED_LAYOUTS);
  const gives = (layout: Layout): boolean =>
    believed.some((other) => supersedes(other, layout)) || rivals.some((other) => outcounts(other, layout));
  return layouts.filter((layout) => !believed.includes(layout) || !gives(layout));
}

function settleAll(found: Draft[], limit: number): Layout[] {
  const parallel = found
    .filter(({ kind }) => kind === 'offsets')
    .slice(0, 6)
    .flatMap((draft) => withOwnSizes(draft) ?? withParallelSizes(draft) ?? []);
  const bestSizes = found.filter(({ kind }) => kind === 'sizes').slice(0, 2);
  parallel.push(...bestSizes.flatMap((draft) => withParallelOffsets(draft) ?? []));
  const layouts: Layout[] = [];
  const settled = new Map<Draft['kind'], number>();
  let highest = 0;
  for (const draft of [...parallel, ...found]) {
    // The best of each kind is always settled, as one kind's promise says little about another's.
    const before = settled.get(draft.kind) ?? 0;
    const isSpent = draft.subject.table.effort.spent > limit;
    if ((before >= 3 && isSpent) || (before >= 1 && draft.promise + 150 < highest / 3)) continue;
    settled.set(draft.kind, before + 1);
    for (const each of bestSizes.includes(draft) ? [draft, ...withOtherAlignments(draft)] : [draft]) {
      const layout = each.kind === 'records' ? settleRecords(each) : settleTable(each);
      if (layout) layouts.push(layout);
      if (layout) highest = Math.max(highest, rankOf(layout));
    }
  }
  const bestOf = (wanted: Draft['kind']): Layout | undefined =>
    best(
      layouts.filter(({ kind }) => kind === wanted),
      rankOf,
    );
  const [bySizes, byOffsets] = [bestOf('sizes'), bestOf('offsets')];
  // The draft of the true sizes may promise little, and show its worth only once it is settled.
  const isNew = bySizes && !bestSizes.some(({ size }) => size === bySizes.size);
  const paired = isNew ? withParallelOffsets(bySizes) : undefined;
  // The last offset may seem to be the end only because its entry is short.
  const open = byOffsets?.hasEndRow ? { ...byOffsets, hasEndRow: false, count: byOffsets.count + 1 } : undefined;
  return layouts.concat([paired, open].flatMap((draft) => (draft && settleTable(draft)) ?? []));
}

/** Names, a count and a pointer may leave no doubt of the rows, though the wrong numbers in them were picked. */
function otherPairsInRows(layouts: readonly Layout[], reads: number): Layout[] {
  const rowBits = (layout: Layout): number => totalBits(layout, ({ isOfRows }) => isOfRows);
  const known = best(
    layouts.filter(({ kind }) => kind !== 'records'),
    rowBits,
  );
  if (!known || rowBits(known) < KNOWN_ROWS_BITS || layouts.some(({ chainBits }) => chainBits >= FIRM_CHAIN_BITS))
    return [];
  const { subject, rows, first, count, lead } = known;
  const own = rows.coding ? rows : Rows.evenlySpaced(rows.region, rows.period, rows.start(0, lead));
  const drafts = new Drafts();
  new ColumnSearch(subject, drafts).pairAll(own, [first, first + count], [4, 3, 2], subject.table.effort.spent + reads);
  return drafts
    .of('pairs')
    .slice(0, 5)
    .flatMap((draft) => settleTable(draft) ?? []);
}

/** A sum of sizes cannot tell a little padding from a longer header. The entries' content can. */
function withOtherAlignments(draft: Draft): Draft[] {
  const others = draft.promise > 18 ? [1, 4, 16].filter((alignment) => alignment !== draft.alignment) : [];
  return others.map((alignment) => ({
    ...draft,
    alignment,
    chainBits: draft.chainBits - (alignment > draft.alignment ? 2.5 : 0),
  }));
}

/** Adds whether the entries are under the table's key, what headers they have, and how they are packed. */
async function lookIntoEntries(layout: Layout): Promise<void> {
  const { scrambling } = layout.subject;
  let { data } = layout.subject;
  if (scrambling?.kind === 'xor') {
    const view = xorView(data, scrambling.key);
    const sample = sampleOf(rangesOf(layout.entries), 20);
    const [plain, unscrambled] = [data, view].map((region) => plainnessOf(region, sample));
    layout.isDataScrambled = unscrambled > 1.5 * plain + 16;
    if (layout.isDataScrambled) data = view;
    if (layout.isDataScrambled)
      layout.clues.push({
        bits: contentEvidence(view, sample, 0).signedBits / 2,
        text: 'the key also fits the entries',
      });
  }
  takeOffHeaders(layout, data);
  layout.packing = await findPacking(layout, data);
  if (!layout.packing) return;
  const { codec, unpacked, size } = layout.packing;
  const text = `${unpacked} of ${unpacked} entries tried unpack with ${codec.replace('_noerror', '')}${size ? ' to their stated size' : ''}`;
  layout.clues = [...withoutStrangeness(layout), { bits: unpacked * (size ? 14 : 6), text }];
}

function takeOffHeaders(layout: Layout, data: Region): void {
  const { kind, entries, names, alignment } = layout;
  if (kind !== 'offsets' && kind !== 'records') return;
  const header = beginWithNames(data, names, entries)
    ? { kind: 'name' as const }
    : findEntryHeader(data, rangesOf(entries), kind === 'offsets' ? alignment : 1);
  // A record has a header already. What follows that is the file's own, unless it varies as a name does.
  const inner = header && (kind === 'offsets' || header.kind !== 'fixed') && withoutHeaders(data, entries, header);
  if (inner) Object.assign(layout, { header, entries: inner });
}

/** How much some entries look like files as they are: by their signatures, and by the zeros and text at their start. */
function plainnessOf(data: Region, ranges: Range[]): number {
  const bitsOf = ([start, end]: Range): number =>
    Math.max(
      knownEntry(data, start, end - start)?.bits ?? 0,
      structureBits(data.read(start, Math.min(end - start, 256))) / 32,
    );
  return ranges.reduce((total, each) => total + bitsOf(each), 0);
}
