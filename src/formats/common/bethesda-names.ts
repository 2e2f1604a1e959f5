import { hasNewName, type Item } from '../../archive/index.js';
import { GrafsError } from '../../io/index.js';
import { grouped } from './grouped.js';

/** The games stream sound and read string tables straight from the archive, and fail if those are compressed. */
const NEVER_COMPRESSED = /\.(wav|xwm|fuz|mp3|ogg|wem|(dl|il)?strings)$/i;

export function mayCompress(name: string): boolean {
  return !NEVER_COMPRESSED.test(name);
}

/** A path as the games hash it: with ASCII letters in lower case, and backslashes. */
export function hashedForm(path: Uint8Array): Uint8Array {
  return path.map((byte) => (byte === 0x2f ? 0x5c : byte >= 0x41 && byte <= 0x5a ? byte + 0x20 : byte));
}

/** The games find a file by its hash alone, so a new name must not share one. */
export function refuseSharedHashes<Row extends { item: Item }>(rows: Row[], hashOf: (row: Row) => unknown): void {
  for (const group of grouped(rows, hashOf).values()) {
    if (group.length < 2 || !group.some(({ item }) => hasNewName(item))) continue;
    const names = `"${group[0].item.name}" and "${group[group.length - 1].item.name}"`;
    throw new GrafsError('refused', `${names} have the same hash, so the game would find only one`, {
      hint: 'Rename one of them.',
    });
  }
}

export function cannotAddNameless(name: string): GrafsError {
  return new GrafsError('unsupported', `"${name}" cannot be stored: this archive stores hashes, but no names`);
}

/** Bethesda's own packers store names in lower case. A name that was copied from an archive stays as it was. */
export function lowered({ name, storedName }: Item): string {
  return storedName === undefined ? name.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase()) : name;
}

export function hexName(hash: number | bigint, digits: number): string {
  return hash.toString(16).toUpperCase().padStart(digits, '0');
}
