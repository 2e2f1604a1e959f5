import { HASH, hashText } from '../../codecs/compression/mpq/cipher.js';
import { FLAG } from '../../codecs/compression/mpq/spec.js';
import type { BlockRow, SlotRow } from './header.js';

// An MPQ stores only hashes of its names. Names here are Latin-1 text of their bytes, with backslashes.

export const LISTFILE = '(listfile)';
export const ATTRIBUTES = '(attributes)';

const each = (prefix: string, endings: string): string[] => endings.split(' ').map((ending) => prefix + ending);

/** What maps and replays hold, since many have no list of their own. */
export const USUAL_NAMES: readonly string[] = [
  LISTFILE,
  ATTRIBUTES,
  '(signature)',
  '(user data)',
  'staredit\\scenario.chk',
  ...each('war3map.', 'j lua w3e w3i wtg wct wts shd mmp wpm doo w3r w3c w3s w3u w3t w3a w3b w3d w3q w3h imp'),
  ...each('war3map', 'Units.doo Map.blp Map.tga Map.b00 Preview.tga Path.tga Misc.txt Skin.txt Extra.txt'),
  ...each('war3campaign.', 'w3f wts imp w3u w3t w3a w3b w3d w3q w3h'),
  ...each('scripts\\', 'war3map.j war3map.lua common.j blizzard.j'),
  ...each('replay.', 'details initData game.events message.events attributes.events tracker.events'),
];

export const parseListfile = (text: string): string[] => text.split(/[\r\n;]+/).filter(Boolean);

export const hashesOf = (name: string): Pick<SlotRow, 'hashA' | 'hashB'> => ({
  hashA: hashText(name, HASH.a),
  hashB: hashText(name, HASH.b),
});
export const slotKey = ({ hashA, hashB }: Pick<SlotRow, 'hashA' | 'hashB'>): string => `${hashA} ${hashB}`;

/** The name of a file that no list has. */
export const unknownName = (block: number): string => `File${String(block).padStart(8, '0')}.bin`;

/** A file's key comes from its name without the folders, and may depend on its place and size too. */
export function keyFor(nameKey: number, { offset, size, flags }: BlockRow): number {
  return flags & FLAG.keyFollowsPlace ? ((nameKey + offset) ^ size) >>> 0 : nameKey;
}

export const nameKeyOf = (name: string): number => hashText(name.slice(name.lastIndexOf('\\') + 1), HASH.key);

/** The inverse of `keyFor`. */
export function nameKeyFrom(key: number, { offset, size, flags }: BlockRow): number {
  return flags & FLAG.keyFollowsPlace ? ((key ^ size) - offset) >>> 0 : key;
}
