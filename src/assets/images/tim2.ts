import { bytes, Cursor, latin1Text, type RowOf, record, u8, u16, u32 } from '../../io/index.js';
import { defineConverter } from '../converter.js';
import { surfaceNames } from '../pixels/texture.js';
import { checkSize, damaged, ignoreUnusedAlpha, makePalette, type Picture, rgba, unsupported } from './picture.js';
import { colour15, splitNibbles } from './playstation-colours.js';

/** The Header, then for each picture a PictureHeader, its levels and its palettes. */
const Header = record({ signature: bytes(4), version: u8, isPadded: u8, count: u16 });
const PictureHeader = record({
  totalBytes: u32,
  paletteBytes: u32,
  pixelBytes: u32,
  headerBytes: u16,
  colours: u16,
  format: u8,
  levels: u8,
  paletteType: u8,
  pixelType: u8,
  width: u16,
  height: u16,
});
const [INDEXED_4, INDEXED_8] = [4, 5];
const PALETTE_IN_ORDER = 0x80;
const PALETTES_IN_PAIRS = 0x40;

/** Types 1 to 3 are colours of 2 to 4 bytes. On the PlayStation 2 an alpha of 0x80 is opaque. */
function readColours(cursor: Cursor, count: number, type: number): Int32Array {
  if (type < 1 || type > 3) throw unsupported(`a TIM2 with colours of type ${type}`);
  const data = cursor.bytes(count * (type + 1), 'the colours');
  const colours = new Int32Array(count);
  for (let index = 0, at = 0; index < count; index++, at += type + 1) {
    if (type === 1) colours[index] = colour15(data[at] | (data[at + 1] << 8), data[at + 1] & 0x80 ? 255 : 0);
    else
      colours[index] = rgba(data[at], data[at + 1], data[at + 2], type === 2 ? 255 : Math.min(255, data[at + 3] * 2));
  }
  ignoreUnusedAlpha(colours);
  return colours;
}

function readPicture(file: Uint8Array, start: number, header: RowOf<typeof PictureHeader>): Picture {
  const { width, height, pixelType, paletteType } = header;
  checkSize(width, height);
  const count = width * height;
  const pixels = new Cursor(file, start + header.headerBytes);
  if (pixelType !== INDEXED_4 && pixelType !== INDEXED_8) {
    return { width, height, data: new Uint8Array(readColours(pixels, count, pixelType).buffer) };
  }
  if (header.colours === 0) throw damaged('the picture has no palette');
  const colours = readColours(
    new Cursor(file, pixels.position + header.pixelBytes),
    header.colours,
    paletteType & 0x3f,
  );
  // The console wants the middle two of every four rows of eight colours swapped.
  const isSwapped = !(paletteType & PALETTE_IN_ORDER) && (pixelType === INDEXED_8 || paletteType & PALETTES_IN_PAIRS);
  const placeOf = (index: number): number =>
    isSwapped ? (index & ~24) | ((index & 8) << 1) | ((index & 16) >> 1) : index;
  const palette = makePalette(pixelType === INDEXED_8 ? 256 : 16, colours.length, (index) => colours[placeOf(index)]);
  const data = pixels.bytes(pixelType === INDEXED_8 ? count : Math.ceil(count / 2), 'the pixels');
  return { width, height, palette, indices: pixelType === INDEXED_8 ? data : splitNibbles(data, count) };
}

export const tim2 = defineConverter({
  id: 'tim2',
  title: 'PlayStation 2 TIM2',
  kind: 'picture',
  games: ['PlayStation 2 games'],
  extensions: ['.tm2', '.tim2'],
  detect: (head) => latin1Text(head.subarray(0, 4)) === 'TIM2' && head[5] <= 1,
  decode(file) {
    const { count, isPadded } = new Cursor(file).record(Header, 'the header');
    let start = isPadded ? 128 : 16;
    return surfaceNames(count).map((name) => {
      const header = new Cursor(file, start).record(PictureHeader, "a picture's header");
      const asset = readPicture(file, start, header);
      start += Math.max(header.totalBytes, (header.width * header.height) >> 1);
      return { asset, name: name || undefined };
    });
  },
});
