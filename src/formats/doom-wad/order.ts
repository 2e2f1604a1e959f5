import type { Item, RawEntry } from '../../archive/index.js';
import { GrafsError, MemorySource, NO_BYTES } from '../../io/index.js';
import { type Address, addressOf, findRange, lastMarker, MAP_LUMPS, mapEnd, RANGE_LETTERS, upper } from './address.js';
import type { Place } from './places.js';

const MAP_MARKER = /^(E\dM\d+|MAP\d\d)$/;
/** A sprite's four letters, then a frame and an angle, once or twice. */
const SPRITE_FRAME = /^.{4}([A-\]][0-8]){1,2}$/;
const FLAT_BYTES = 64 * 64;

type Addition<E extends RawEntry> = Address & { item: Item<E> };

const isMapLump = ({ lump, range }: Address): boolean => !range && MAP_LUMPS.includes(lump);

/** A renamed lump stays in its map or range, so its new path may name that, but no other. */
export function withLumpName<E extends RawEntry>(item: Item<E>, places: Map<E, Place<E>>): Item<E> {
  if (item.operation !== 'rename') return item;
  const { lump, map, range } = addressOf(item.name);
  const place = places.get(item.entry);
  const folder = upper(place?.folder ?? '');
  if ((map && map !== folder) || (range && range !== RANGE_LETTERS.get(folder))) {
    throw new GrafsError('refused', `"${item.entry.name}" cannot move to "${item.name}" by a rename`, {
      hint: 'To rename a map, rename its marker, such as MAP01. To move a lump, remove it and add it under the new path.',
    });
  }
  return { ...item, name: lump };
}

/** The items in the order of the new table: each added lump where the game looks for it, with any markers it needs. */
export function arrangeLumps<E extends RawEntry>(items: readonly Item<E>[], isIwad: boolean): Item<E>[] {
  // Lumps copied from another WAD come in that WAD's order, with their markers.
  const isPlaced = ({ entry, storedName }: Item<E>): boolean => entry !== undefined || storedName !== undefined;
  const kept = items.filter(isPlaced);
  const added = items.filter((item) => !isPlaced(item)).map((item) => ({ item, ...addressOf(item.name) }));
  const list = new LumpList(kept, isIwad);
  requireMarkersInOrder(added.map(({ lump }) => lump));
  const keepsGivenOrder = listsWholeMaps(added);
  const waiting: Addition<E>[] = [];
  for (const addition of added) {
    const { item, lump, map } = addition;
    // A map lump waits, because its marker may be among the added lumps.
    if (isMapLump(addition) && (map || !keepsGivenOrder)) waiting.push(addition);
    else {
      const range = addition.range ?? list.evidentRange(lump, item.content?.size);
      list.insert(range ? list.rangeEnd(range) : list.items.length, { ...item, name: lump });
    }
  }
  waiting.sort((a, b) => a.ordinal - b.ordinal || MAP_LUMPS.indexOf(a.lump) - MAP_LUMPS.indexOf(b.lump));
  for (const addition of waiting) {
    list.insert(list.placeInMap(addition, addition.item.name), { ...addition.item, name: addition.lump });
  }
  return list.items;
}

/** Whether each map lump with no folder comes in a run after its marker, as in the record of an extracted WAD. */
function listsWholeMaps(added: readonly Addition<RawEntry>[]): boolean {
  let run: string[] | undefined;
  return added.every((addition) => {
    const { lump, map, item } = addition;
    if (map) return true;
    if (!isMapLump(addition)) {
      run = MAP_MARKER.test(lump) || item.content?.size === 0 ? [] : undefined;
      return true;
    }
    const fits = run?.length === 0 ? MAP_LUMPS.slice(0, 2).includes(lump) : run !== undefined && !run.includes(lump);
    run?.push(lump);
    return fits;
  });
}

/** A folder with no record lists `S_END` before `S_START`, and does not say what lay between them. */
function requireMarkersInOrder(added: readonly string[]): void {
  added.forEach((name, index) => {
    const letter = /^(.+)_END$/.exec(name)?.[1].replace(/^(.)\1$/, '$1');
    if (!letter || lastMarker(added, letter, 'START', index) >= 0) return;
    if (lastMarker(added, letter, 'START', added.length) < 0) return;
    throw new GrafsError('refused', `nothing says which lumps belong in the range that ${name} ends`, {
      hint: 'Update the original WAD instead, or delete the markers and use the folders sprites, flats and patches.',
    });
  });
}

class LumpList<E extends RawEntry> {
  readonly items: Item<E>[];
  private readonly names: string[];
  private readonly isIwad: boolean;
  private readonly sprites: Set<string>;
  private readonly hasFlats: boolean;
  /** The ranges that are known to have their markers. */
  private readonly ranges = new Set<string>();

  constructor(items: Item<E>[], isIwad: boolean) {
    this.items = items;
    this.names = items.map(({ name }) => upper(name));
    this.isIwad = isIwad;
    const [start, end] = findRange(this.names, 'S') ?? [0, 0];
    this.sprites = new Set(this.names.slice(start + 1, end).map((name) => name.slice(0, 4)));
    this.hasFlats = findRange(this.names, 'F') !== undefined;
  }

  insert(index: number, item: Item<E>): void {
    this.items.splice(index, 0, item);
    this.names.splice(index, 0, item.name);
  }

  /** The range for a lump that came with no folder: a new frame of a sprite that is there, or a flat by its size. */
  evidentRange(lump: string, size: number | undefined): string | undefined {
    if (SPRITE_FRAME.test(lump) && this.sprites.has(lump.slice(0, 4))) return 'S';
    return this.hasFlats && size === FLAT_BYTES ? 'F' : undefined;
  }

  /** Where a range's end marker is, after adding its markers if it has none. */
  rangeEnd(letter: string): number {
    const exists = this.ranges.has(letter) || findRange(this.names, letter);
    this.ranges.add(letter);
    if (exists) return lastMarker(this.names, letter, 'END', this.names.length);
    // In a patch, single letters would hide the game's own range from the original engine. Only F_END must stay single.
    const prefix = !this.isIwad && 'SFP'.includes(letter) ? letter + letter : letter;
    this.addMarker(`${prefix}_START`);
    return this.addMarker(letter === 'F' ? 'F_END' : `${prefix}_END`);
  }

  placeInMap(address: Address, path: string): number {
    const { lump, map } = address;
    if (map === undefined) return this.placeInOnlyMap(address, path);
    const marker = this.names.lastIndexOf(map);
    return this.placeAfter(marker < 0 ? this.addMarker(map) : marker, lump);
  }

  /** With no folder to name the map, only one may fit: one that lacks the lump, and would list it under this path. */
  private placeInOnlyMap({ lump, ordinal }: Address, path: string): number {
    const { names } = this;
    const lacking: { marker: number; ordinal: number }[] = [];
    let seen = 0;
    names.forEach((name, marker) => {
      if (name === lump) seen++;
      const isMarker = MAP_MARKER.test(name) || (!MAP_LUMPS.includes(name) && MAP_LUMPS.includes(names[marker + 1]));
      if (isMarker && !names.slice(marker, mapEnd(names, marker)).includes(lump)) {
        lacking.push({ marker, ordinal: seen + 1 });
      }
    });
    const fitting = lacking.filter((map) => map.ordinal === ordinal);
    if (fitting.length === 1) return this.placeAfter(fitting[0].marker, lump);
    if (lacking.length === 0 && ordinal === 1) return names.length;
    throw new GrafsError('refused', `nothing says which map "${path}" belongs to`, {
      hint: `Put it in a folder named after its map, as in MAP01/${lump}.`,
    });
  }

  private placeAfter(marker: number, lump: string): number {
    const rank = MAP_LUMPS.indexOf(lump);
    const end = mapEnd(this.names, marker);
    let index = marker + 1;
    while (index < end && MAP_LUMPS.indexOf(this.names[index]) <= rank) index++;
    return index;
  }

  private addMarker(name: string): number {
    this.insert(this.items.length, { operation: 'add', name, content: new MemorySource(NO_BYTES, name) });
    return this.items.length - 1;
  }
}
