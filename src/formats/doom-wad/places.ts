import type { RawEntry } from '../../archive/index.js';
import { MAP_LUMPS, RANGE_LETTERS, upper } from './address.js';

const FOLDERS = new Map([...RANGE_LETTERS].map(([folder, letter]) => [letter, folder.toLowerCase()]));
const HINT_TYPES: Record<string, string> = { sprites: 'doom-sprite', flats: 'doom-flat', patches: 'doom-patch' };
const MARKER = /^(.+)_(START|END)$/;

/** A map, or a range such as the sprites. The game finds its lumps only by their place among its markers. */
export interface Place<E> {
  /** The map's name, or the folder that stands for the range. */
  folder: string;
  isMap: boolean;
  markers: E[];
  lumps: E[];
}

/** The place of each lump that has one, and of each marker. */
export function placesOf<E extends RawEntry>(entries: readonly E[]): Map<E, Place<E>> {
  const places = new Map<E, Place<E>>();
  let range: Place<E> | undefined;
  let map: Place<E> | undefined;
  entries.forEach((entry, index) => {
    const name = upper(entry.name);
    const [, letters, side] = MARKER.exec(name) ?? [];
    const folder = letters && FOLDERS.get(letters.replace(/^(.)\1$/, '$1'));
    const isMapLump = !range && MAP_LUMPS.includes(name);
    if (!isMapLump) map = undefined;
    if (folder && side === 'START' && folder !== range?.folder)
      range = { folder, isMap: false, markers: [], lumps: [] };
    const startsMap = !range && !isMapLump && MAP_LUMPS.includes(upper(entries[index + 1]?.name ?? ''));
    if (startsMap) map = { folder: name, isMap: true, markers: [], lumps: [] };
    const place = range ?? map;
    if (!place) return;
    places.set(entry, place);
    (folder || startsMap ? place.markers : place.lumps).push(entry);
    if (side === 'END' && folder === range?.folder) range = undefined;
  });
  return places;
}

/** Tells converters what a lump is: a flat has no header, so only its markers show that. */
export function hintLumps<E extends RawEntry>(places: Map<E, Place<E>>): void {
  for (const { folder, isMap, lumps } of new Set(places.values())) {
    const type = isMap ? undefined : HINT_TYPES[folder];
    const hint = type ? { type } : undefined;
    for (const lump of lumps) if (hint && lump.size > 0) lump.hint = hint;
  }
}

export function aliasOf<E extends RawEntry>(places: Map<E, Place<E>>, entry: E): string | undefined {
  const place = places.get(entry);
  const isMarker = place?.isMap ? place.markers[0] === entry : MARKER.test(upper(entry.name));
  return place && !isMarker ? `${place.folder}/${entry.name.replaceAll('\\', '/')}` : undefined;
}

/** The game loads a map only whole, and a sprite or flat only between its markers. */
export function withCompanions<E extends RawEntry>(places: Map<E, Place<E>>, entries: readonly E[]): E[] {
  const touched = new Set(entries.flatMap((entry) => places.get(entry) ?? []));
  return [
    ...entries,
    ...[...touched].flatMap(({ isMap, markers, lumps }) => (isMap ? [...markers, ...lumps] : markers)),
  ];
}
