import type { RawEntry } from '../../archive/index.js';

/** The engine finds a map's lumps by their distance from its marker, so this order is part of the format. */
export const MAP_LUMPS: readonly string[] = (
  'TEXTMAP THINGS LINEDEFS SIDEDEFS VERTEXES SEGS SSECTORS NODES SECTORS REJECT BLOCKMAP LEAFS LIGHTS MACROS ' +
  'BEHAVIOR SCRIPTS DIALOGUE ZNODES ENDMAP'
).split(' ');
/** Lumps of these kinds count only between the markers `S_START` and `S_END`, and so on. */
export const RANGE_LETTERS: ReadonlyMap<string, string> = new Map([
  ['SPRITES', 'S'],
  ['FLATS', 'F'],
  ['PATCHES', 'P'],
  ['COLORMAPS', 'C'],
  ['ACS', 'A'],
  ['TEXTURES', 'TX'],
  ['HIRES', 'HI'],
]);

/** What a path says: a lump's name, and the map or range that it is meant for. */
export interface Address {
  lump: string;
  map?: string;
  range?: string;
  /** Which repeat of the name a path such as `THINGS~2` stands for. */
  ordinal: number;
}

/** Only ASCII, as in the engine. */
export function upper(name: string): string {
  return name.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
}

export function addressOf(path: string): Address {
  const [stem, number = '1'] = upper(path).split(/~(\d+)$/);
  const [folder, ...steps] = stem.split('/');
  const ordinal = Number(number);
  // Some sprite frames have a backslash in their name, and so extract into a folder.
  const lump = steps.join('\\');
  const range = lump ? RANGE_LETTERS.get(folder) : undefined;
  if (range) return { lump, range, ordinal };
  return MAP_LUMPS.includes(lump) ? { lump, map: folder, ordinal } : { lump: stem.replaceAll('/', '\\'), ordinal };
}

/** Where the map whose marker is at `marker` ends. */
export function mapEnd(names: readonly string[], marker: number): number {
  let end = marker + 1;
  while (MAP_LUMPS.includes(names[end])) end++;
  return end;
}

/** The last marker at or before `from` of a range's start or end. Patch WADs double the letter. */
export function lastMarker(names: readonly string[], letter: string, side: 'START' | 'END', from: number): number {
  const [single, double] = [`${letter}_${side}`, `${letter}${letter}_${side}`];
  let at = from;
  while (at >= 0 && names[at] !== single && names[at] !== double) at--;
  return at;
}

/** The positions of the markers of the last range of a kind. */
export function findRange(names: readonly string[], letter: string): [start: number, end: number] | undefined {
  const end = lastMarker(names, letter, 'END', names.length);
  const start = lastMarker(names, letter, 'START', end);
  return start < 0 ? undefined : [start, end];
}

/** Finds the lump that a path such as `MAP02/THINGS` or `sprites/TROOA1` means. */
export function lumpFinder<E extends RawEntry>(entries: readonly E[]): (path: string) => E | undefined {
  let names: string[] | undefined;
  const groups = new Map<string, Map<string, E>>();
  const groupOf = ({ map, range }: Address): Map<string, E> => {
    names ??= entries.map(({ name }) => upper(name));
    const marker = map ? names.lastIndexOf(map) : -1;
    const [start, end] = range ? (findRange(names, range) ?? [0, 0]) : [marker, marker < 0 ? 0 : mapEnd(names, marker)];
    return new Map(entries.slice(start + 1, end).map((entry) => [upper(entry.name), entry]));
  };
  return (path) => {
    const address = addressOf(path);
    if (!address.map && !address.range) return undefined;
    const key = `${address.map}/${address.range}`;
    if (!groups.has(key)) groups.set(key, groupOf(address));
    return groups.get(key)?.get(address.lump);
  };
}
