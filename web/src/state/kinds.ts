import type { AssetKind } from 'grafs';
import { type Row, typeOf } from './rows.js';

export type Kind = Exclude<AssetKind, 'file'> | 'archive' | 'other';

/** Files that need no converter. The library knows the kinds of all others. */
const EXTENSIONS: Record<Exclude<Kind, 'other'>, string> = {
  picture: 'gif jpeg jpg png webp',
  model: 'anm caf glb',
  sound: 'flac mp3 ogg wav',
  text: 'bms cal cfg csv htm html ini json log lua md mtl po rpy svg txt xml',
  archive: 'arf ba2 big bsa cat grp img pak pck pk3 pk4 rgss3a rgssad rpa unity3d vpk wad xp3 zip',
};

const KINDS = new Map(
  Object.entries(EXTENSIONS).flatMap(([kind, list]) => list.split(' ').map((type) => [type, kind as Kind] as const)),
);

/** A guess from the name, good enough for an icon. Previews go by content. */
export function kindOf({ path, asset }: Pick<Row, 'path' | 'asset'>): Kind {
  return KINDS.get(typeOf(path)) ?? (asset === 'file' ? undefined : asset) ?? 'other';
}

/** Whether the preview is all that there is to see of it. */
export function isAsset(row: Row): boolean {
  return !['archive', 'other'].includes(kindOf(row));
}
