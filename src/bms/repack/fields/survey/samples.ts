import type { EntryRecord } from '../../trace/records.js';
import type { EntryState } from '../state.js';

export const SAMPLES_OF_EACH_KIND = 8;

/** The smallest entries, which are quick to hash, those that are edited, and some from all over the archive. */
export function pickSamples(traced: EntryState[], isEdited: (entry: EntryState) => boolean): EntryState[] {
  // A record may refer to its neighbours, so a sample needs them in the trace.
  const entries = traced.filter(({ rank }, at) =>
    [-1, 1].every((side) => (traced[at + side]?.rank ?? rank + side) === rank + side),
  );
  const filled = entries.filter(({ size }) => size > 0);
  const all = filled.length > 0 ? filled : entries;
  const smallest = all.filter(({ size }) => size >= 8).sort((a, b) => a.size - b.size);
  const spread = Array.from(
    { length: SAMPLES_OF_EACH_KIND + 1 },
    (_, step) => all[Math.round((step * (all.length - 1)) / SAMPLES_OF_EACH_KIND)],
  );
  const chosen = [smallest, all.filter(isEdited)].flatMap((list) => list.slice(0, SAMPLES_OF_EACH_KIND));
  return [...new Set([...chosen, ...spread])].filter(Boolean).sort((a, b) => a.index - b.index);
}

/** The records of the samples, of their neighbours in the listing and in the file, and of the file's first and last. */
export function neighbourhoodOf(samples: EntryState[], entries: EntryState[]): EntryRecord[] {
  const inFile = entries.toSorted((a, b) => a.offset - b.offset);
  const around = (list: EntryState[], at: number): EntryState[] => list.slice(Math.max(at - 1, 0), at + 2);
  const near = samples.flatMap((sample) => [
    ...around(entries, entries.indexOf(sample)),
    ...around(inFile, inFile.indexOf(sample)),
  ]);
  return [...new Set([...near, ...inFile.slice(0, 1), ...inFile.slice(-1)].map(({ entry }) => entry.origin))];
}
