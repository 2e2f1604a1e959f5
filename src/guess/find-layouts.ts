import { type Draft, type Layout, totalBits } from './layout.js';
import { xorView } from './scrambled.js';
import { ColumnSearch } from './search/columns.js';
import { Drafts } from './search/drafts.js';
import { searchFixedRows } from './search/fixed-rows.js';
import { searchNamedRows } from './search/named-rows.js';
import { tablePlaces } from './search/places.js';
import { searchRecords } from './search/records.js';
import { contentClues } from './settle/clues.js';
import { rangesOf } from './settle/entries.js';
import { findPacking } from './settle/packing.js';
import { withParallelSizes } from './settle/parallel.js';
import { settleRecords } from './settle/records.js';
import { settleTable } from './settle/table.js';
import type { Subject } from './subject.js';

/** The evidence from which a layout is believed. Searches of ordinary files find layouts with up to about this much. */
export const BELIEVED_BITS = 40;
/** How much of it must be about where the entries are. The rest may only show that there are rows. */
const PLACING_BITS = 16;
const LEAST_COVERAGE = 0.7;
const UNPACKED_LAYOUTS = 4;

/** What accounts for more of the file is better, unless the other has far more evidence. */
export const rankOf = (layout: Layout): number => totalBits(layout) * layout.coverage ** 3;

export function isBelievable(layout: Layout): boolean {
  const placing = totalBits({ clues: layout.clues.filter(({ isOfRows }) => !isOfRows) });
  return layout.coverage >= LEAST_COVERAGE && rankOf(layout) >= BELIEVED_BITS && placing >= PLACING_BITS;
}

export function findDrafts(subject: Subject, reads: number): Draft[] {
  const { effort } = subject.table;
  const drafts = new Drafts();
  const share = (part: number): number => effort.spent + reads * part;
  const places = tablePlaces(subject);
  const named = new ColumnSearch(subject, drafts);
  searchNamedRows(subject, places, named, share(0.1));
  named.finish(share(0.1));
  if (subject.table === subject.data) searchRecords(subject, drafts, reads * 0.2);
  searchFixedRows(subject, places, drafts, reads * 0.6);

  return drafts.all();
}

/** The layouts that a search with about this many reads finds in a subject, the best first. */
export async function findLayouts(subject: Subject, reads: number): Promise<Layout[]> {
  const drafts = findDrafts(subject, reads);
  const layouts = settleAll(drafts, subject.table.effort.spent + reads * 0.2).sort((a, b) => rankOf(b) - rankOf(a));
  for (const layout of layouts.slice(0, UNPACKED_LAYOUTS)) {
    if (layout.coverage < LEAST_COVERAGE || rankOf(layout) < Math.max(BELIEVED_BITS, rankOf(layouts[0])) / 2) continue;
    await lookIntoEntries(layout);
  }
  return layouts.sort((a, b) => rankOf(b) - rankOf(a));
}

function settleAll(found: Draft[], limit: number): Layout[] {
  const parallel = found
    .filter(({ kind }) => kind === 'offsets')
    .slice(0, 3)
    .flatMap((draft) => withParallelSizes(draft) ?? []);
  const layouts: Layout[] = [];
  const settled = new Map<Draft['kind'], number>();
  let highest = 0;
  for (const draft of [...parallel, ...found]) {
    // The best of each kind is always settled, as one kind's promise says little about another's.
    const before = settled.get(draft.kind) ?? 0;
    const isSpent = draft.subject.table.effort.spent > limit;
    if ((before >= 3 && isSpent) || (before >= 1 && draft.promise + 150 < highest / 3)) continue;
    settled.set(draft.kind, before + 1);
    const layout = draft.kind === 'records' ? settleRecords(draft) : settleTable(draft);
    if (layout) layouts.push(layout);
    if (layout) highest = Math.max(highest, rankOf(layout));
  }
  return layouts;
}

/** Adds whether the entries are under the table's key, and how they are packed. */
async function lookIntoEntries(layout: Layout): Promise<void> {
  const { scrambling } = layout.subject;
  let { data } = layout.subject;
  if (scrambling?.kind === 'xor') {
    const ranges = rangesOf(layout.entries);
    const view = xorView(data, scrambling.key);
    const [plain, unscrambled] = [data, view].map((region) => totalBits({ clues: contentClues(region, ranges) }));
    layout.isDataScrambled = unscrambled > plain + 8;
    if (layout.isDataScrambled) data = view;
    if (layout.isDataScrambled) layout.clues.push({ bits: unscrambled - plain, text: 'the key also fits the entries' });
  }
  layout.packing = await findPacking(layout, data);
  if (!layout.packing) return;
  const { codec, unpacked, size } = layout.packing;
  const text = `${unpacked} of ${unpacked} entries tried unpack with ${codec.replace('_noerror', '')}${size ? ' to their stated size' : ''}`;
  layout.clues.push({ bits: unpacked * (size ? 14 : 6), text });
}
