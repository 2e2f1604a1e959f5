import { type Directory, hasNewName, type Item, type RawEntry } from '../../archive/index.js';
import { FILE_TYPE_HEAD_BYTES, fileTypeOf } from '../../io/file-types.js';
import { GrafsError, latin1Text, type Source } from '../../io/index.js';

// Names for entries that an archive knows only by a number, a hash or a key.

/** The files of the Nintendo DS start with a tag, often spelt backwards, and a byte order mark. */
const NITRO_HEADER = /^([A-Z0-9]{4})(?:\xff\xfe|\xfe\xff)/;

/** The extension, without its dot, that stored content calls for. */
export function sniffExtension(source: Source, offset: number, size: number): string {
  const length = Math.min(size, FILE_TYPE_HEAD_BYTES);
  if (length <= 0 || !source.has(offset, length)) return 'bin';
  const head = source.read(offset, length);
  const tag = NITRO_HEADER.exec(latin1Text(head))?.[1].toLowerCase();
  if (tag) return tag.endsWith('n') ? [...tag].reverse().join('') : tag;
  return fileTypeOf(head)?.extension ?? 'bin';
}

export const hex32 = (value: number): string => value.toString(16).toUpperCase().padStart(8, '0');

export const hashedName = (hash: number, extension: string): string => `0x${hex32(hash)}.${extension}`;

/** The hash that a name such as `0x1A2B3C4D.bin` spells out. */
export function hashInName(name: string): number | undefined {
  const digits = /^0x([0-9a-f]{8})(?:\.\w+)?$/i.exec(name)?.[1];
  return digits === undefined ? undefined : Number.parseInt(digits, 16);
}

export const numberedName = (number: number, extension: string): string =>
  `${String(number).padStart(5, '0')}.${extension}`;

/** The number that a name such as `00012.bin` spells out. */
export function numberInName(name: string): number | undefined {
  const digits = /^(\d{1,10})(?:\.\w+)?$/.exec(name)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

type Identity = string | number | undefined;

/**
 * Lets every name with the same identity reach an entry, whatever extension it was given. `spelled` reads a name that
 * is the identity written out, and `hashed` computes that of a real name. Two real names never stand for each other.
 */
export function findingByIdentity<E extends RawEntry>(
  entries: readonly E[],
  spelled: (name: string) => Identity,
  hashed: (name: string) => Identity = () => undefined,
): Pick<Directory<E>, 'identity' | 'match'> {
  const identity = (name: string): Identity => spelled(name) ?? hashed(name);
  let byIdentity: Map<Identity, E> | undefined;
  return {
    identity: (name) => identity(name) ?? name,
    match(path) {
      byIdentity ??= new Map(entries.toReversed().map((entry) => [identity(entry.name), entry]));
      const entry = identity(path) === undefined ? undefined : byIdentity.get(identity(path));
      return entry && (spelled(path) ?? spelled(entry.name)) !== undefined ? entry : undefined;
    },
  };
}

/** Throws where a new name has the key of another entry. `noun` is what the format calls a key. */
export function requireDistinctKeys(items: readonly Item[], keys: readonly Identity[], noun: string): void {
  const holders = new Map<Identity, Item>();
  items.forEach((item, index) => {
    const other = holders.get(keys[index]);
    if (other && (hasNewName(item) || hasNewName(other))) {
      throw new GrafsError('refused', `"${other.name}" and "${item.name}" have the same ${noun}`, {
        hint: 'The game could find only one of them. Rename one.',
      });
    }
    holders.set(keys[index], item);
  });
}

export function requireNumber(name: string, title: string): number {
  const number = numberInName(name);
  if (number !== undefined) return number;
  throw new GrafsError('refused', `this ${title} archive stores no names, so the game could not find "${name}"`, {
    hint: `Name the file by its number, such as ${numberedName(12, 'bin')}.`,
  });
}

/** The items by number, for archives where an entry's number is its place, so that none may be skipped. */
export function inNumberedOrder<E extends RawEntry>(items: readonly Item<E>[], title: string): Item<E>[] {
  const numbered = items
    .map((item) => ({ item, number: requireNumber(item.name, title) }))
    .sort((a, b) => a.number - b.number);
  numbered.forEach(({ item, number }, place) => {
    if (number === place) return;
    throw new GrafsError('refused', `"${item.name}" would be entry ${place}, and the game finds entries by number`, {
      hint: 'Add and remove entries at the end only. To blank one in the middle, replace it with an empty file.',
    });
  });
  return numbered.map(({ item }) => item);
}
