import { converterFor, formatOfEntry, GrafsError, type JobOptions, Meter } from 'grafs';
import type { Listing, Place, Recognised } from '../protocol.js';
import { openPlace } from './places.js';

export async function list(place: Place): Promise<Listing> {
  const { archive } = await openPlace(place);
  const { entries, directory } = archive;
  const [sizes, storedSizes, offsets] = [0, 1, 2].map(() => new Float64Array(entries.length));
  const damage = new Map<number, string>();
  entries.forEach((entry, index) => {
    sizes[index] = entry.size;
    storedSizes[index] = entry.storedSize;
    offsets[index] = entry.offset;
    const reason = archive.damage(entry);
    if (reason) damage.set(index, reason);
  });
  const failure = directory.failure ? [`The list is incomplete: ${directory.failure.message}`] : [];
  return {
    format: archive.format.title,
    isWritable: directory.write !== undefined && !directory.failure,
    size: archive.source.size,
    notes: [...archive.notes, ...failure],
    paths: entries.map((entry) => entry.path).join('\n'),
    sizes,
    storedSizes,
    offsets,
    damage,
  };
}

/** Which of the dropped files are archives. */
export async function survey(_: undefined, job: JobOptions): Promise<Recognised[]> {
  const files = await openPlace([]);
  const meter = new Meter('looking for archives', files.archive.entries.length, job);
  const found: Recognised[] = [];
  for (const { path, source } of files.archive.entries) {
    try {
      const format = (await formatOfEntry(files, path))?.title;
      if (format) found.push({ path, format, isModel: (await converterFor(source)) !== undefined });
    } catch (error) {
      // A file that cannot be read says so when it is selected.
      if (!(error instanceof GrafsError)) throw error;
    }
    await meter.add(1);
  }
  return found;
}

/** The indices of numbers, or of the lines of a text, in ascending order. Digits in text count as numbers. */
export function sort(values: string | Float64Array): Uint32Array {
  const keys = typeof values === 'string' ? naturalKeys(values) : values;
  return new Uint32Array(keys.length)
    .map((_, index) => index)
    .sort((a, b) => (keys[a] < keys[b] ? -1 : keys[a] > keys[b] ? 1 : a - b));
}

/** Comparing padded keys is several times faster than a numeric Intl.Collator. */
function naturalKeys(lines: string): string[] {
  return lines
    .toLowerCase()
    .replace(/\d+/g, (digits) => digits.padStart(10, '0'))
    .split('\n');
}
