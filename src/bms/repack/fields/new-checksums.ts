import { equalBytes, MemorySource, NO_BYTES, type Source } from '../../../io/index.js';
import type { Patch } from '../layout/assemble.js';
import type { Destination, Range } from '../trace/trace.js';
import type { Analysis } from './analysis.js';
import type { CurrentEntry, Rebase } from './state.js';
import { bytesAt } from './survey/slots.js';

/** A patch for the analysed file, or for one entry's copy of a record in it. */
export interface NewChecksum {
  patch: Patch;
  entry?: CurrentEntry | undefined;
}

/** A checksum of zero beside content means that the writer computed none. */
export function isUnset(place: Range, { origin }: CurrentEntry, { contents }: Analysis): boolean {
  return contents.sizeOf(origin) > 0 && place.length > 2 && !bytesAt(place)?.some(Boolean);
}

/** The checksums of contents and names that an edit changes. They are the same however the archive is laid out. */
export async function newChecksums(
  analysis: Analysis,
  { entries }: Rebase,
  wanted: ReadonlyMap<Destination, Source>,
): Promise<NewChecksum[]> {
  const found: NewChecksum[] = [];
  const contentOf = async ({ destination, origin }: CurrentEntry): Promise<Source> =>
    wanted.get(destination as Destination) ?? (await analysis.contents.of(origin));
  const note = (place: Range, bytes: Uint8Array, entry?: CurrentEntry): void => {
    if (!equalBytes(bytes, bytesAt(place) ?? NO_BYTES)) found.push({ patch: { ...place, bytes }, entry });
  };
  for (const rule of analysis.rules) {
    if (rule.kind === 'contents') {
      const contents: Source[] = [];
      for (const entry of entries) contents.push(await contentOf(entry));
      note(rule.slot.place() as Range, rule.sum(contents));
    }
    if (rule.kind !== 'checksum') continue;
    for (const entry of entries) {
      const hasNewName = rule.coversName && (entry.isAdded || entry.isRenamed);
      const hasNewContent = rule.coversContent && wanted.has(entry.destination as Destination);
      const place = hasNewName || hasNewContent ? rule.slot.place(entry.origin) : undefined;
      if (!place || (rule.coversContent && isUnset(place, entry, analysis))) continue;
      const content = rule.coversContent ? await contentOf(entry) : new MemorySource(NO_BYTES);
      note(place, rule.sum(rule.input(entry, content)), entry);
    }
  }
  return found;
}
