import type { Region } from '../region.js';
import type { Range, Subject } from '../subject.js';
import { isUsualInName } from '../text.js';

/** A header with titles and comments may be this long. */
export const HEAD_BYTES = 1100;
/** A count or a tag may lie between where a pointer leads and the first row. */
const PRELUDE_BYTES = 72;
const MOST_POINTERS = 40;
const SECTOR_STARTS = [2048, 4096];

/** Where a table's first row may start: in the head, behind a pointer, or where the names at the file's end begin. */
export function tablePlaces(subject: Subject): Range[] {
  const { table } = subject;
  const places: Range[] = [[0, HEAD_BYTES]];
  const add = (at: number, isLikely = false): void => {
    const covers = ([start, end]: Range): boolean => at >= start && at + PRELUDE_BYTES / 2 <= end;
    // The search of the head may tire before it gets this far, so the likeliest pointers into it have their own turn.
    const isNew = !places.slice(at > PRELUDE_BYTES / 2 && places.length < 4 ? 1 : 0).some(covers);
    if (at < table.size && isNew && (isLikely || looksStructured(table, at))) places.push([at, at + PRELUDE_BYTES]);
  };
  for (const at of subject.pointers.filter((each) => each > table.size / 2).slice(0, 2)) add(at, true);
  add(lastNamesStart(table) - PRELUDE_BYTES / 2);
  for (const at of pointerTargets(subject)) if (places.length <= MOST_POINTERS) add(at);
  for (const at of SECTOR_STARTS) add(at);
  return places;
}

/** The places that the fields of a header or footer may point to, the likeliest first. */
export function pointerTargets({ fields, table }: Pick<Subject, 'fields' | 'table'>): number[] {
  const targets = fields
    .filter(({ value, type }) => value < table.size && (type.bytes >= 4 || (type.bytes === 2 && table.size < 2 ** 17)))
    .flatMap(({ value, from }) => {
      const inSectors = value * 2048 < table.size && from === 'start' ? [value * 2048] : [];
      return from === 'end' ? [value, table.size - value - PRELUDE_BYTES / 2] : [value, ...inSectors];
    });
  return [...new Set(targets)].filter((at) => at >= 0);
}

/** The end of a region without the zeros that pad it. */
export function contentEnd(region: Region): number {
  let end = region.size;
  while (end > Math.max(region.size - 2 ** 16, 0) && region.byte(end - 1) === 0) end--;
  return end;
}

/** Numbers have zeros in their high bytes, where packed data has about one zero in 256. */
function looksStructured(region: Region, at: number): boolean {
  const bytes = region.read(at, 256 + PRELUDE_BYTES);
  const zeros = bytes.filter((byte) => byte === 0).length;
  return zeros >= Math.min(5, bytes.length / 40) && zeros < bytes.length;
}

const MOST_BYTES_BETWEEN_NAMES = 100;
const LONGEST_TABLE = 2 ** 24;

/** Walks back from the end for as long as names and numbers alternate. */
function lastNamesStart(region: Region): number {
  const end = contentEnd(region);
  let start = end;
  let [letters, lastZero] = [0, end];
  for (let at = end - 1; at >= Math.max(end - LONGEST_TABLE, 0); at--) {
    const byte = region.byte(at);
    // The zero after a wide letter does not end its name.
    const isInWideName = byte === 0 && isUsualInName(region.byte(at - 1)) && region.byte(at - 2) === 0;
    letters = isUsualInName(byte) ? letters + 1 : isInWideName ? letters : 0;
    if (byte === 0) lastZero = at;
    if (letters >= 5 && lastZero - at < 3 * MOST_BYTES_BETWEEN_NAMES) start = at;
    if (start - at > MOST_BYTES_BETWEEN_NAMES * (start === end ? 3 : 1)) break;
  }
  return start;
}
