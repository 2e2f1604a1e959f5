import { Resource } from '../../assets/godot/resource.js';
import { GrafsError, latin1Text } from '../../io/index.js';
import { type Measure, NO, type Peek } from '../peek.js';

/** Where `count` pieces end that each have their size before them. */
function afterSized(file: Peek, start: number, count: number, bytesOf = (size: number): number => size): number {
  let at = start;
  for (let piece = 0; piece < count && at <= file.room; piece++) at += 4 + (bytesOf(file.little(at)) || NO);
  return at;
}

function tlg(file: Peek): number {
  if (file.byte(3) === 0x30) {
    const end = 15 + file.little(11);
    return file.text(15, 3) === 'TLG' ? (file.text(end, 4) === 'tags' ? afterSized(file, end + 4, 1) : end) : NO;
  }
  const channels = file.byte(11);
  if (file.byte(3) === 0x36)
    return afterSized(file, afterSized(file, 27, 1), channels * Math.ceil(file.little(19) / 8), (bits) =>
      Math.ceil((bits & 0x3fffffff) / 8),
    );
  const blocks = Math.ceil(file.little(16) / file.little(20));
  let at = 24 + 4 * blocks;
  for (let part = 0; part < blocks * channels && at <= file.room; part++) at = afterSized(file, at + 1, 1);
  return at;
}

/** Bits a pixel of Godot 4's formats in their order, or with a minus bytes a block. Godot 3 has four more before ETC. */
const GODOT_SIZES = [
  ...[8, 16, 8, 16, 24, 32, 16, 16, 32, 64, 96, 128, 16, 32, 48, 64, 32, -8, -16, -16, -8, -16, -16, -16, -16],
  ...[-8, -8, -8, -16, -16, -8, -16, -8, -16, -16, -16, -16],
];
const FIRST_ETC = 25;

function godotPixelBytes(unit: number, width: number, height: number, hasMipmaps: boolean): number {
  let bytes = 0;
  for (let level = 0; level <= (hasMipmaps ? Math.log2(Math.max(width, height)) : 0); level++) {
    const [across, down] = [width, height].map((side) => Math.max(side >> level, 1));
    bytes += unit < 0 ? Math.ceil(across / 4) * Math.ceil(down / 4) * -unit : (across * down * unit) / 8;
  }
  return bytes || NO;
}

function godot3Texture(file: Peek): number {
  const [format, flags] = [file.byte(16), file.byte(18)];
  if (flags & 0x30) return afterSized(file, 24, file.little(20));
  const unit = format < FIRST_ETC ? GODOT_SIZES[format] : format < FIRST_ETC + 4 ? NO : GODOT_SIZES[format - 4];
  return 20 + godotPixelBytes(unit, file.little(4, 2), file.little(8, 2), (flags & 0x80) !== 0);
}

function godot4Texture(file: Peek): number {
  const [storage, mipmaps] = [file.little(36), file.little(44)];
  if (storage > 0) return afterSized(file, 52, storage === 3 ? 1 : mipmaps + 1);
  return 52 + godotPixelBytes(GODOT_SIZES[file.little(48)], file.little(40, 2), file.little(42, 2), mipmaps > 0);
}

const LARGEST_RESOURCE = 2 ** 26;
const MOST_RESOURCE_ENDS = 4;

/** A resource ends with its signature again. Its content may hold those letters too, so it has to read up to there. */
function godotResource(file: Peek): number {
  if (file.little(12) > 9 || file.little(24) > 256) return NO;
  for (let [at, ends] = [file.find(0x52, 28), 0]; at < LARGEST_RESOURCE; at = file.find(0x52, at + 1)) {
    if (file.big(at) !== 0x52535243) continue;
    const bytes = file.bytes(0, at);
    try {
      if (new Resource(bytes, bytes).main.end <= at) return at + 4;
    } catch (error) {
      if (!(error instanceof GrafsError)) throw error;
    }
    if (++ends === MOST_RESOURCE_ENDS) break;
  }
  return NO;
}

function godotCompressed(file: Peek): number {
  const blocks = Math.floor(file.little(12) / file.little(8)) + 1;
  let end = file.little(4) < 8 ? 16 + 4 * blocks : NO;
  for (let block = 0; block < blocks && end < file.room; block++) end += file.little(16 + 4 * block) || NO;
  return file.text(end, 4) === 'RSCC' ? end + 4 : NO;
}

/** The pool of strings comes last. A negative length is for UTF-16, and from version 2 on each has a count of uses. */
function locres(file: Peek): number {
  const [version, pool] = [file.byte(16), file.little(17, 8)];
  let at = version >= 1 && version <= 3 && pool > 24 ? pool + 4 : NO;
  for (let left = file.little(pool); left > 0 && at <= file.room; left--) {
    const length = file.little(at) | 0;
    at += 4 + (length < 0 ? -2 * length : length);
    if (file.byte(at - 1) !== 0) return NO;
    if (version >= 2) at += 4;
  }
  return at;
}

/** A RenderWare dictionary's chunk is filled by a count, its textures, and an extension. */
function textureDictionary(file: Peek): number {
  if (file.little(0) !== 0x16) return NO;
  let at = 28;
  for (let left = file.little(24, 2); left > 0; left--) {
    if (file.little(at) !== 0x15) return NO;
    at += 12 + file.little(at + 4);
  }
  if (file.little(at) === 3) at += 12 + file.little(at + 4);
  return at === 12 + file.little(4) ? at : NO;
}

/** A Quake II wall has no signature, but the offsets of its four levels follow from its sides. */
function wal(file: Peek): number {
  const [width, height] = [file.little(32), file.little(36)];
  if (![width, height].every((side) => side > 0 && side <= 4096 && side % 8 === 0)) return NO;
  let at = 100;
  for (let level = 0; level < 4; level++) {
    if (file.little(40 + 4 * level) !== at) return NO;
    at += (width >> level) * (height >> level);
  }
  return at;
}

/** A table of symbols and a tree of 13-bit links, then a root and a stream for each plane of each tile. */
function wvl(file: Peek): number {
  const [width, height, rootSide, tiles] = [0x1c, 0x20, 0x24, 0x28].map((at) => file.little(at));
  const isShaped = Number.isInteger(Math.log2(width / rootSide)) && rootSide <= width && height > 0 && height <= width;
  if (!isShaped || (tiles !== 1 && tiles !== 4)) return NO;
  const symbols = file.little(0x9c);
  const tree = 0xa0 + 4 * symbols;
  const nodes = file.little(tree, 2) & 0x1fff;
  if (nodes !== symbols - 1) return NO;
  let end = tree + Math.ceil((13 + 26 * nodes) / 8);
  for (let tile = 0; tile < tiles; tile++)
    for (const lengths of [0x5c, 0x6c, 0x7c]) end += 4 * rootSide * rootSide + file.little(lengths + 4 * tile);
  return end;
}

/** The translations come last, each with a zero after it. */
function gettext(file: Peek): number {
  const word = (at: number): number => (file.byte(0) === 0xde ? file.little(at) : file.big(at));
  const lastRow = word(16) + 8 * (word(8) - 1);
  const end = word(lastRow + 4) + word(lastRow);
  return word(8) > 0 && file.byte(end) === 0 ? Math.max(end + 1, word(24) + 4 * word(20)) : NO;
}

function csf(file: Peek): number {
  let at = 24;
  for (let label = 0; label < file.little(8); label++) {
    if (file.text(at, 4) !== ' LBL') return NO;
    for (at += 12 + file.little(at + 8); file.text(at + 1, 3) === 'RTS'; ) {
      const hasExtra = file.byte(at) === 0x57;
      at += 8 + 2 * file.little(at + 4);
      if (hasExtra) at += 4 + file.little(at);
    }
  }
  return at;
}

/** Each table is its keys and its text. With a list of tables, all but the first have a name before them. */
function gxt(file: Peek): number {
  const last = file.text(0, 4) === 'TABL' ? file.little(4 + file.little(4)) : 0;
  const keys = file.text(last, 4) === 'TKEY' ? last : last + 8;
  const text = keys + 8 + file.little(keys + 4);
  return file.text(text, 4) === 'TDAT' ? text + 8 + file.little(text + 4) : NO;
}

/** Rows of slot, offset and length, then the slots, then an MD5. */
function renpyScript(file: Peek): number {
  let end = NO;
  for (let row = 10; file.little(row) > 0 && row < 46; row += 12) end = file.little(row + 4) + file.little(row + 8);
  return end + 16;
}

/** The length of a version 1 script, if a zlib stream that unpacks to `head` starts one. An MD5 follows the stream. */
export function oldRenpyScript(head: Uint8Array, streamLength: number, room: number): number | undefined {
  const start = latin1Text(head);
  const isScript = start.startsWith('\x80\x02}') && start.includes('version') && start.includes('crenpy.ast\n');
  return isScript && streamLength + 16 <= room ? streamLength + 16 : undefined;
}

function fuz(file: Peek): number {
  const sound = 12 + file.little(8);
  return file.text(sound, 4) === 'RIFF' ? sound + 8 + file.little(sound + 4) : NO;
}

/** A Wwise bank's events follow its sounds, in chunks that its reader has no need of. */
function soundBank(file: Peek): number {
  let at = 8 + file.little(4);
  while (/^(DIDX|DATA|HIRC|STID|STMG|ENVS|FXPR|INIT|PLAT)$/.test(file.text(at, 4))) at += 8 + file.little(at + 4);
  return at > 8 + file.little(4) ? at : NO;
}

export const ENGINE_ASSETS: Measure[] = [
  { magic: ['TLG5.0\0raw\x1a', 'TLG6.0\0raw\x1a', 'TLG0.0\0sds\x1a'], extension: 'tlg', lengthOf: tlg },
  { magic: ['GDST'], extension: 'stex', lengthOf: godot3Texture },
  { magic: ['GST2\x01\0\0\0'], extension: 'ctex', lengthOf: godot4Texture },
  { magic: ['RSRC\0\0\0\0'], extension: 'res', lengthOf: godotResource },
  { magic: ['RSCC'], extension: 'res', lengthOf: godotCompressed },
  { magic: ['\x0e\x14\x74\x75\x67\x4a\x03\xfc'], extension: 'locres', lengthOf: locres },
  { magic: ['\x01\0\0\0\x04\0\0\0'], at: 12, isHint: true, extension: 'txd', lengthOf: textureDictionary },
  { magic: ['\0\x64\0\0\0'], at: 39, isHint: true, extension: 'wal', lengthOf: wal },
  { magic: ['\0\x9c\0\0\0'], at: 3, isHint: true, extension: 'wvl', lengthOf: wvl },
  { magic: ['\xde\x12\x04\x95', '\x95\x04\x12\xde'], lengthOf: gettext },
  { magic: [' FSC\x03\0\0\0', ' FSC\x02\0\0\0'], extension: 'csf', lengthOf: csf },
  { magic: ['TKEY', 'TABL'], extension: 'gxt', lengthOf: gxt },
  {
    magic: ['VCCD\x01\0\0\0'],
    extension: 'dat',
    lengthOf: (file) => file.little(20) + file.little(8) * file.little(12),
  },
  { magic: ['RENPY RPC2'], extension: 'rpyc', lengthOf: renpyScript },
  { magic: ['BKHD'], extension: 'bnk', lengthOf: soundBank },
  { magic: ['FUZE\x01\0\0\0'], extension: 'fuz', lengthOf: fuz },
];
