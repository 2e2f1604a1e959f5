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
