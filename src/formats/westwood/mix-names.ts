import { crc32 } from '#platform/crc32';
import { alignUp, bytes, concatBytes, latin1Bytes, latin1Text, record, u32, viewOf } from '../../io/index.js';
import { asciiUpper } from '../common/stored-items.js';

/** `classic` is the hash of Tiberian Dawn and Red Alert, and `crc` that of Tiberian Sun and Red Alert 2. */
export type HashKind = 'classic' | 'crc';
export const HASH_KINDS: readonly HashKind[] = ['classic', 'crc'];

/** Names are Latin-1 here. */
export function hashName(name: string, kind: HashKind): number {
  const padded = new Uint8Array(alignUp(name.length, 4));
  padded.set(latin1Bytes(asciiUpper(name)));
  if (kind === 'crc') {
    const rest = name.length % 4;
    if (rest > 0) padded.fill(padded[name.length - rest], name.length)[name.length] = rest;
    return crc32(padded);
  }
  let hash = 0;
  for (let at = 0; at < padded.length; at += 4)
    hash = (((hash << 1) | (hash >>> 31)) + viewOf(padded).getUint32(at, true)) >>> 0;
  return hash;
}

/** XCC Mixer adds an entry that lists the names of the others. */
export const DATABASE_NAME = 'local mix database.dat';
const DATABASE_SIGNATURE = 'XCC by Olaf van der Spek\x1a\x04\x17\x27\x10\x19\x80\0';
const DatabaseHeader = record({ signature: bytes(32), size: u32, type: u32, version: u32, game: u32, count: u32 });

export function parseDatabase(content: Uint8Array): string[] {
  const text = latin1Text(content);
  return text.startsWith(DATABASE_SIGNATURE) ? text.slice(DatabaseHeader.size).split('\0').filter(Boolean) : [];
}

/** `game` is XCC's number for it, or the old database, which has that. */
export function encodeDatabase(names: readonly string[], game: number | Uint8Array): Uint8Array {
  const list = latin1Bytes(names.map((name) => `${name}\0`).join(''));
  const fields = {
    signature: latin1Bytes(DATABASE_SIGNATURE),
    size: DatabaseHeader.size + list.length,
    count: names.length,
  };
  const header =
    typeof game === 'number' ? DatabaseHeader.encode({ ...fields, game }) : DatabaseHeader.encode(fields, game);
  return concatBytes([header, list]);
}

const each = (stems: string, extension: string): string[] => stems.split(' ').map((stem) => `${stem}.${extension}`);
const withExpansion = (stems: string): string => `${stems} ${stems.replace(/\S+/g, '$&md')}`;

/** The files that the games' own archives are built around. One match also tells which hash an archive has. */
export const USUAL_NAMES: readonly string[] = [
  DATABASE_NAME,
  ...each(
    withExpansion('rules art ai sound theme battle mission eva ui mpmodes temperat snow urban keyboard tutorial'),
    'ini',
  ),
  ...each('firestrm artfs aifs aftrmath mplayer', 'ini'),
  ...each(
    withExpansion(
      'cache conquer local audio cameo generic isogen isotemp isosnow isourb load neutral snow tem sno urb',
    ),
    'mix',
  ),
  ...each(
    'general hires lores speech sounds scores temperat interior desert winter allies russian sidec01 sidec02',
    'mix',
  ),
  ...each('temperat snow interior desert winter unittem unitsno isotem isosno anim cameo palette mousepal', 'pal'),
  ...each('mouse pips shadow clock mcv harv e1 e2 e3 fact', 'shp'),
  ...each('8point 6point 3point', 'fnt'),
  ...each('ra2 ra2md', 'csf'),
  ...['conquer.eng', 'audio.idx', 'audio.bag', 'voxels.vpl'],
];
