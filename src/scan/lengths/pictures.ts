import { alignUp } from '../../io/index.js';
import { type Measure, NO, type Peek } from '../peek.js';

const isSide = (pixels: number): boolean => pixels > 0 && pixels <= 32768;

function png(file: Peek): number {
  if (file.text(12, 4) !== 'IHDR') return NO;
  for (let at = 8; file.hasTag(at + 4); at += 12 + file.big(at)) if (file.text(at + 4, 4) === 'IEND') return at + 12;
  return NO;
}

/** Segments have lengths, and a scan's coded data runs to the next marker. So a thumbnail's end is not taken for the end. */
function jpeg(file: Peek): number {
  let hasScan = false;
  for (let at = 2; file.byte(at) === 0xff; ) {
    const marker = file.byte(at + 1);
    if (marker === 0xd9) return hasScan ? at + 2 : NO;
    if (!(marker >= 0xc0) || marker === 0xd8) return NO;
    at += marker === 0xff ? 1 : 2 + file.big(at + 2, 2);
    if (marker !== 0xda) continue;
    hasScan = true;
    const isInData = (next: number): boolean => next === 0 || (next >= 0xd0 && next <= 0xd7);
    for (at = file.find(0xff, at); isInData(file.byte(at + 1)); ) at = file.find(0xff, at + 2);
  }
  return NO;
}

function gif(file: Peek): number {
  const paletteBytes = (flags: number): number => (flags & 0x80 ? 3 << ((flags & 7) + 1) : 0);
  for (let at = 13 + paletteBytes(file.byte(10)); ; at++) {
    const block = file.byte(at);
    if (block === 0x3b) return at + 1;
    if (block !== 0x21 && block !== 0x2c) return NO;
    at += block === 0x21 ? 2 : 11 + paletteBytes(file.byte(at + 9));
    while (file.byte(at) > 0) at += file.byte(at) + 1;
  }
}

function bmp(file: Peek): number {
  const [size, pixelsAt, headerBytes] = [file.little(2), file.little(10), file.little(14)];
  const planes = file.little(headerBytes === 12 ? 22 : 26, 2);
  return [12, 40, 52, 56, 64, 108, 124].includes(headerBytes) &&
    planes === 1 &&
    pixelsAt >= 14 + headerBytes &&
    size > pixelsAt
    ? size
    : NO;
}

/** Bytes in a block of 4 by 4 pixels, by a DDS's four-character code. Numbers stand for Direct3D's wide formats. */
const DDS_BLOCKS: Record<string, number> = {
  DXT1: 8,
  DXT2: 16,
  DXT3: 16,
  DXT4: 16,
  DXT5: 16,
  RXGB: 16,
  ATI1: 8,
  ATI2: 16,
  BC4U: 8,
  BC4S: 8,
  BC5U: 16,
  BC5S: 16,
};
const D3D_BITS: Record<number, number> = { 36: 64, 110: 64, 111: 16, 112: 32, 113: 64, 114: 32, 115: 64, 116: 128 };
/** The last DXGI format of each run with the same size: bits a pixel, or with a minus bytes a block. */
const DXGI_SIZES = [
  [4, 128],
  [8, 96],
  [22, 64],
  [47, 32],
  [59, 16],
  [65, 8],
  [67, 32],
  [69, 16],
  [72, -8],
  [78, -16],
  [81, -8],
  [84, -16],
  [86, 16],
  [93, 32],
  [99, -16],
  [115, 16],
];

function dds(file: Peek): number {
  const [height, width, code] = [file.little(12), file.little(16), file.little(80) & 4 ? file.text(84, 4) : undefined];
  if (file.little(4) !== 124 || !isSide(width) || !isSide(height)) return NO;
  const isExtended = code === 'DX10';
  const legacy =
    code === undefined ? file.little(88) : code in DDS_BLOCKS ? -DDS_BLOCKS[code] : D3D_BITS[file.little(84)];
  const unit = (isExtended ? DXGI_SIZES.find(([last]) => file.little(128) <= last)?.[1] : legacy) ?? NO;
  const shapes = file.little(112);
  const faces = shapes & 0x200 ? ((shapes >> 10) & 0x3f).toString(2).replaceAll('0', '').length : 1;
  const surfaces = isExtended ? Math.max(file.little(140), 1) * (file.little(136) & 4 ? 6 : 1) : faces;
  const depth = shapes & 0x200000 ? file.little(24) : 1;
  let bytes = 0;
  for (let level = 0; level < Math.min(Math.max(file.little(28), 1), 16); level++) {
    const [across, down, deep] = [width, height, depth].map((side) => Math.max(side >> level, 1));
    bytes +=
      deep * (unit < 0 ? Math.ceil(across / 4) * Math.ceil(down / 4) * -unit : Math.ceil((across * unit) / 8) * down);
  }
  const paletteBytes = file.little(80) & 0x20 ? 1024 : 0;
  return (isExtended ? 148 : 128) + paletteBytes + bytes * surfaces;
}

function pcx(file: Peek): number {
  const [width, height] = [0, 2].map((axis) => file.little(8 + axis, 2) - file.little(4 + axis, 2) + 1);
  const [bits, planes, rowBytes] = [file.byte(3), file.byte(65), file.little(66, 2)];
  const surplus = rowBytes - Math.ceil((width * bits) / 8);
  if (![1, 2, 4, 8].includes(bits) || ![1, 3, 4].includes(planes) || !isSide(width) || !isSide(height)) return NO;
  if (!(surplus >= 0 && surplus < 4)) return NO;
  let [at, left] = [128, rowBytes * planes * height];
  while (left > 0) {
    const code = file.byte(at);
    left -= code >= 0xc0 ? code & 0x3f : code < 0xc0 ? 1 : NO;
    at += code >= 0xc0 ? 2 : 1;
  }
  if (left !== 0) return NO;
  return bits === 8 && planes === 1 && file.byte(at) === 12 ? at + 769 : at;
}

function ktx(file: Peek): number {
  if (file.text(5, 2) === '20') {
    const levels = Array.from({ length: Math.min(Math.max(file.little(40), 1), 16) }, (_, level) => 80 + 24 * level);
    return Math.max(...levels.map((at) => file.little(at, 8) + file.little(at + 8, 8)));
  }
  const word = (at: number): number => (file.byte(12) === 1 ? file.little(at) : file.big(at));
  const faces = word(48) === 0 ? word(52) : 1;
  let at = 64 + word(60);
  for (let level = 0; level < Math.min(Math.max(word(56), 1), 16); level++) at += 4 + faces * alignUp(word(at), 4);
  return at;
}

/** Bits a pixel of PowerVR's numbered formats, with the least width and height that they are stored at. */
const PVR_SIZES = [
  [2, 16, 8],
  [2, 16, 8],
  [4, 8, 8],
  [4, 8, 8],
  [2, 8, 4],
  [4, 4, 4],
  [4, 4, 4],
  [4, 4, 4],
  [8, 4, 4],
  [8, 4, 4],
  [8, 4, 4],
  [8, 4, 4],
  [4, 4, 4],
  [8, 4, 4],
  [8, 4, 4],
  [8, 4, 4],
];

function pvr(file: Peek): number {
  const channelBits = file.byte(12) + file.byte(13) + file.byte(14) + file.byte(15);
  const etc2 = { 22: [4, 4, 4], 23: [8, 4, 4], 24: [4, 4, 4], 25: [4, 4, 4], 26: [8, 4, 4] }[file.little(8)];
  const [bits, across, down] =
    channelBits > 0 ? [channelBits, 1, 1] : (PVR_SIZES[file.little(8)] ?? etc2 ?? [NO, 1, 1]);
  let bytes = 0;
  for (let level = 0; level < Math.min(file.little(44), 16); level++) {
    const [height, width, depth] = [24, 28, 32].map((at) => Math.max(file.little(at) >> level, 1));
    bytes += (alignUp(width, across) * alignUp(height, down) * depth * bits) / 8;
  }
  return bytes > 0 ? 52 + file.little(48) + bytes * file.little(36) * file.little(40) : NO;
}

/** The header of version 2 gives the size of one surface. */
function legacyPvr(file: Peek): number {
  return file.little(0) === 52 ? 52 + file.little(20) * Math.max(file.little(48), 1) : NO;
}

/** Bits a pixel of Valve's formats in their order, or with a minus bytes a block. */
const VTF_SIZES = [
  32, 32, 24, 24, 16, 8, 16, 8, 8, 24, 24, 32, 32, -8, -16, -16, 32, 16, 16, 16, -8, 16, 16, 32, 64, 64, 32,
];

function vtf(file: Peek): number {
  const bytesOf = (format: number, width: number, height: number): number => {
    const unit = VTF_SIZES[format] ?? NO;
    return unit < 0 ? Math.ceil(width / 4) * Math.ceil(height / 4) * -unit : (width * height * unit) / 8;
  };
  const minor = file.little(8);
  if (file.little(4) !== 7 || minor > 5) return NO;
  const faces = file.little(20) & 0x4000 ? (minor < 5 && file.little(26, 2) !== 0xffff ? 7 : 6) : 1;
  let bytes = 0;
  for (let level = 0; level < Math.min(file.byte(56), 16); level++) {
    const [width, height, depth] = [16, 18, 63].map((at) => Math.max(file.little(at, 2) >> level, 1));
    bytes += bytesOf(file.little(52), width, height) * (minor >= 2 ? depth : 1) * faces * file.little(24, 2);
  }
  const thumbnail = file.byte(61) > 0 ? bytesOf(file.little(57), file.byte(61), file.byte(62)) : 0;
  const resources = Array.from(
    { length: minor >= 3 ? Math.min(file.little(68), 32) : 0 },
    (_, index) => 80 + 8 * index,
  );
  const ends = resources.map((at) => {
    const [tag, offset] = [file.little(at, 3), file.little(at + 4)];
    if (file.byte(at + 3) & 2 || tag === 1) return 0;
    return offset + (tag === 0x30 ? bytes : 4 + file.little(offset));
  });
  return Math.max(file.little(12) + thumbnail + bytes, ...ends);
}

/** A PlayStation TIM has a palette block if its flags say so, and a pixel block. Each gives its length and its sides. */
function tim(file: Peek): number {
  const blockAt = (at: number): number => {
    const pixelBytes = 2 * file.little(at + 8, 2) * file.little(at + 10, 2);
    return pixelBytes > 0 && file.little(at) === 12 + pixelBytes ? at + 12 + pixelBytes : NO;
  };
  return blockAt(file.byte(4) & 8 ? blockAt(8) : 8);
}

function tim2(file: Peek): number {
  let at = file.byte(5) === 1 ? 128 : 16;
  if (file.byte(4) > 4 || file.byte(5) > 1) return NO;
  for (let picture = 0; picture < file.little(6, 2) && at < file.room; picture++) at += file.little(at) || NO;
  return at;
}

function icon(file: Peek): number {
  let end = 6 + 16 * file.byte(4);
  for (let row = 6; row < 6 + 16 * file.byte(4); row += 16) {
    const offset = file.little(row + 12);
    if (offset !== end || (file.little(offset) !== 40 && file.text(offset + 1, 3) !== 'PNG')) return NO;
    end += file.little(row + 8);
  }
  return end;
}

/** Bytes a value, by a TIFF field's type. */
const TIFF_SIZES = [0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8];
/** The tags that give where strips or tiles are, with those that give their lengths. */
const TIFF_PIECES = [
  [273, 279],
  [324, 325],
];

function tiff(file: Peek): number {
  const read = (at: number, bytes = 4): number =>
    file.byte(0) === 0x49 ? file.little(at, bytes) : file.big(at, bytes);
  let [end, hasPixels] = [8, false];
  for (let [at, pages] = [read(4), 0]; at !== 0; pages++) {
    const next = at + 2 + 12 * read(at, 2);
    if (!(at >= 8 && next - at < 2400 && pages < 256)) return NO;
    const fields = new Map<number, { place: number; bytes: number; count: number }>();
    for (let row = at + 2; row < next; row += 12) {
      const [bytes, count] = [TIFF_SIZES[read(row + 2, 2)] ?? 0, read(row + 4)];
      const place = bytes * count > 4 ? read(row + 8) : row + 8;
      fields.set(read(row, 2), { place, bytes, count });
      end = Math.max(end, place + bytes * count, next + 4);
    }
    for (const [offsets, lengths] of TIFF_PIECES.map((tags) => tags.map((tag) => fields.get(tag)))) {
      if (!offsets || !lengths) continue;
      const lastOf = ({ place, bytes, count }: typeof offsets): number => read(place + bytes * (count - 1), bytes);
      [end, hasPixels] = [Math.max(end, lastOf(offsets) + lastOf(lengths)), true];
    }
    at = read(next);
  }
  return hasPixels ? end : NO;
}

function qoi(file: Peek): number {
  let [at, left] = [14, isSide(file.big(4)) && isSide(file.big(8)) ? file.big(4) * file.big(8) : NO];
  while (left > 0 && at < file.room) {
    const code = file.byte(at);
    left -= code >= 0xc0 && code < 0xfe ? code - 0xbf : 1;
    at += code >= 0xfe ? code - 0xfa : code >> 6 === 2 ? 2 : 1;
  }
  return file.big(at, 8) === 1 ? at + 8 : NO;
}

/** A TGA has no signature, so it is believed only with its footer, or with the sides of a texture. */
function tga(file: Peek): number {
  const [width, height, bytes] = [file.little(12, 2), file.little(14, 2), file.byte(16) / 8];
  if (!isSide(width) || !isSide(height) || ![3, 4].includes(bytes) || (file.byte(17) & ~0x28) !== 0) return NO;
  let [at, left] = file.byte(2) === 2 ? [18 + width * height * bytes, 0] : [18, width * height];
  while (left > 0) {
    const count = (file.byte(at) & 0x7f) + 1;
    left -= at < file.room ? count : NO;
    at += 1 + bytes * (file.byte(at) & 0x80 ? 1 : count);
  }
  const footer = [at, at + 495].find((place) => file.text(place + 8, 16) === 'TRUEVISION-XFILE');
  if (left !== 0) return NO;
  if (footer !== undefined) return footer + 26;
  return [width, height].every((side) => side >= 16 && side <= 4096 && (side & (side - 1)) === 0) ? at : NO;
}

const variants = (prefix: string, last: string): string[] => [...last].map((character) => prefix + character);

export const PICTURES: Measure[] = [
  { magic: ['\x89PNG\r\n\x1a\n'], lengthOf: png },
  { magic: ['\xff\xd8\xff'], lengthOf: jpeg },
  { magic: ['GIF87a', 'GIF89a'], lengthOf: gif },
  { magic: ['BM'], extension: 'bmp', lengthOf: bmp },
  { magic: ['DDS |'], lengthOf: dds },
  { magic: ['\x0a\x05\x01', '\x0a\x03\x01', '\x0a\x02\x01'], lengthOf: pcx },
  { magic: ['\xabKTX 11\xbb', '\xabKTX 20\xbb'], lengthOf: ktx },
  { magic: ['PVR\x03'], lengthOf: pvr },
  { magic: ['PVR!'], at: 44, extension: 'pvr', lengthOf: legacyPvr },
  { magic: ['VTF\0'], lengthOf: vtf },
  {
    magic: variants('\x10\0\0\0', '\x02\x03\x08\x09').map((start) => `${start}\0\0\0`),
    extension: 'tim',
    lengthOf: tim,
  },
  { magic: ['II*\0', 'MM\0*'], lengthOf: tiff },
  { magic: ['qoif'], lengthOf: qoi },
  { magic: variants('\0\0', '\x02\x0a').map((start) => start + '\0'.repeat(9)), lengthOf: tga },
  { magic: ['TIM2'], lengthOf: tim2 },
  {
    magic: variants('\x01\0', '\x01\x02\x03\x04\x05\x06\x07\x08\x09').map((start) => `\0\0${start}\0`),
    extension: 'ico',
    lengthOf: icon,
  },
];
