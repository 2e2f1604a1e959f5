import type { RawEntry } from '../archive/index.js';
import { scriptFormat } from '../bms/index.js';
import { baseName, type Folder, GrafsError, MEMORY_SCRATCH, type Source, UTF8 } from '../io/index.js';
import { constant, type Layout } from './layout.js';
import { nameAt } from './names.js';
import { range, sampleOf } from './rows.js';
import { leftovers, rangesOf } from './settle/entries.js';

/** A file to guess at, with the files beside it. */
export interface Specimen {
  source: Source;
  folder: Folder;
}

/** What a script lists. Undefined if it fails. */
export async function runScript(
  script: string,
  { source, folder }: Specimen,
  signal?: AbortSignal,
): Promise<RawEntry[] | undefined> {
  const context = {
    fileName: baseName(source.name),
    folder,
    encoding: UTF8,
    names: [],
    scratch: MEMORY_SCRATCH,
    signal,
  };
  try {
    const { entries, failure } = await scriptFormat(script).read(source, context);
    return failure ? undefined : entries;
  } catch (error) {
    if (error instanceof GrafsError) return undefined;
    throw error;
  }
}

/** Whether a script lists the very entries that the search found. */
export function listsLayout(all: readonly RawEntry[], { entries: found, packing, names }: Layout): boolean {
  // A script leaves out the empty entries that are named as folders.
  const listed = all.filter(({ storedSize }) => storedSize > 0);
  const filled = (numbers: number[]): number[] => numbers.filter((_, index) => found.sizes[index] > 0);
  const entries = { rows: filled(found.rows), offsets: filled(found.offsets), sizes: filled(found.sizes) };
  const matches = ({ offset, storedSize }: RawEntry, index: number): boolean => {
    const skipped = offset - entries.offsets[index];
    return (skipped === 0 || skipped === packing?.skip) && storedSize + skipped === entries.sizes[index];
  };
  // A script drops a drive, keeps a scheme such as `res:`, and replaces the characters that a path cannot have.
  const letters = (name: string): string => name.replace(/^.*:|[^a-z\d]/gi, '');
  const hasName = (index: number): boolean => {
    const name = names ? nameAt(names, entries.rows[index]).trim() : '';
    // Other bytes are read in the user's encoding, and a name that ends like this is given an extension.
    return !/^[ -~]*\w$/.test(name) || letters(listed[index].name).endsWith(letters(name));
  };
  return (
    listed.length === entries.rows.length &&
    listed.every(matches) &&
    sampleOf(range(0, listed.length), 50).every(hasName)
  );
}

/** The same entries, with less for a script to get wrong: counted by a constant, or else without names that do not read. */
export function simplified(layout: Layout): Layout | undefined {
  const { stop, names, count, places } = layout;
  if (stop.kind !== 'count') return { ...layout, stop: { kind: 'count', count: constant(count) } };
  if (names?.kind !== 'fixed' || layout.header?.kind === 'name') return undefined;
  return { ...layout, names: undefined, places: new Map([...places].filter(([rows]) => rows === layout.size?.rows)) };
}

/** Whether what a script lists in a further file lies inside it, does not overlap, and leaves little of it. */
export function tilesFile(listed: readonly RawEntry[]): boolean {
  if (listed.length === 0 || listed.some(({ source, offset, storedSize }) => !source.has(offset, storedSize)))
    return false;
  const { size } = listed[0].source;
  const ranges = rangesOf({
    rows: [],
    offsets: listed.map(({ offset }) => offset),
    sizes: listed.map(({ storedSize }) => storedSize),
  });
  const largestGap = leftovers(ranges, size).reduce((most, [start, end]) => Math.max(most, end - start), 0);
  return (
    ranges.every(([start], index) => index === 0 || start >= ranges[index - 1][1]) &&
    largestGap <= size / 10 + 4096 + 600 * listed.length
  );
}
