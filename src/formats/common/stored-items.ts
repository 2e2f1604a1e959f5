import { type Edit, hasNewName, type Item, type RawEntry } from '../../archive/index.js';
import { type Encoding, latin1Text, type Source } from '../../io/index.js';

export const UNSIGNED_OFFSET_LIMIT: number = 2 ** 32 - 1;

/** An entry that remembers its name's bytes, since not every name survives being decoded and encoded again. */
export interface NamedEntry extends RawEntry {
  nameBytes: Uint8Array;
}

export type NamedItem<E extends RawEntry> = Item<E> & { nameBytes: Uint8Array };

/** An entry whose content is stored as it is. */
export function storedEntry(name: string, source: Source, offset: number, size: number): RawEntry {
  return { name, source, offset, storedSize: size, size };
}

export function namedEntry(
  nameBytes: Uint8Array,
  encoding: Encoding,
  source: Source,
  offset: number,
  size: number,
): NamedEntry {
  return { name: encoding.decode(nameBytes), source, offset, storedSize: size, size, nameBytes };
}

/** An item's new content, or else the bytes that its entry has in the old file. */
export function dataOf({ entry, content }: Item): Source {
  if (content) return content;
  const { source, offset, storedSize } = entry as RawEntry;
  return source.slice(storedSize === 0 ? 0 : offset, storedSize);
}

export function keepsNames({ items, removed }: Pick<Edit, 'items' | 'removed'>): boolean {
  return removed.length === 0 && !items.some(hasNewName);
}

export function changesNothing({ items, removed }: Pick<Edit, 'items' | 'removed'>): boolean {
  return removed.length === 0 && items.every(({ operation }) => operation === 'keep');
}

export const withBackslashes = (name: string): string => name.replaceAll('/', '\\');

/** Engines fold the case of ASCII letters only. */
export const asciiLower = (text: string): string => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
export const asciiUpper = (text: string): string => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase());

/** Gives each item the bytes of its name. `spell` turns a new name into the format's own manner. */
export function encodeNames<E extends NamedEntry>(
  items: readonly Item<E>[],
  encoding: Encoding,
  spell: (name: string) => string = (name) => name,
): NamedItem<E>[] {
  return items.map((item) => ({
    ...item,
    nameBytes: hasNewName(item) ? encoding.encode(spell(item.storedName ?? item.name)) : (item.entry as E).nameBytes,
  }));
}

/** Turns a name's bytes, as Latin-1 text, into what an engine compares. */
export type Collation = (name: string) => string;

export function compareText(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}

/** For engines that find a name by binary search. The default order is that of `stricmp`. */
export function sortByName<Named extends Item & { nameBytes: Uint8Array }>(
  items: Named[],
  collation: Collation = asciiLower,
): Named[] {
  if (!items.some(hasNewName)) return items;
  return items
    .map((item) => ({ item, key: collation(latin1Text(item.nameBytes)) }))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ item }) => item);
}

/** For formats that only some tools sort: sorts by the first of the collations that the old entries follow. */
export function sortLike<E extends NamedEntry>(
  entries: readonly E[],
  items: NamedItem<E>[],
  collations: readonly Collation[] = [asciiLower, asciiUpper],
): NamedItem<E>[] {
  if (!items.some(hasNewName)) return items;
  const followed = collations.find((collation) => {
    const keys = entries.map(({ nameBytes }) => collation(latin1Text(nameBytes)));
    return keys.every((key, index) => index === 0 || keys[index - 1] <= key);
  });
  return followed ? sortByName(items, followed) : items;
}

/** The separator of C strings, for joining with `concatBytes`. */
export const NUL: Uint8Array = Uint8Array.of(0);
