import { Cursor, copyOf, GrafsError, record, u16, u32, viewOf } from '../../io/index.js';
import { defineConverter } from '../converter.js';
import { requireChannels } from '../pixels/channels.js';
import { FORMATS } from '../pixels/formats.js';
import { type MaskLayout, packMasked, unpackMasked } from '../pixels/masks.js';
import { eachChangedColour, fitToPalette } from '../pixels/palette.js';
import { type Edit, editOf } from './edit.js';
import { checkSize, damaged, isIndexed, makePalette, type Picture, type Warn } from './picture.js';
import { colour15, splitNibbles, wordsOf } from './playstation-colours.js';

/** The Header, then a Block of palettes if there are any, and one of pixels. A Block is a rectangle of video memory. */
const Header = record({ signature: u32, flags: u32 });
const Block = record({ size: u32, x: u16, y: u16, words: u16, rows: u16 });
const SIGNATURE = 0x10;
const HAS_PALETTE = 8;
/** Pixels of several depths, which no tool reads. The flags' higher bits may hold junk. */
const MIXED = 4;
const DEPTHS = [4, 8, 16, 24];
/** Marks a colour that blends where the game asks for that. It is also what tells black from transparent. */
const BLENDS = 0x8000;
const RGB: MaskLayout = { bytes: 3, masks: [0xff, 0xff00, 0xff0000, 0] };

interface TimFile {
  depth: number;
  picture: Picture;
  palettes: number;
  start: number;
  rowBytes: number;
}

const colourOf = (word: number): number => colour15(word, word === 0 ? 0 : 255);

function wordOf([red, green, blue, alpha]: Uint8Array, old: number): number {
  if (alpha < 128) return 0;
  const word = [red, green, blue].reduce(
    (all, level, index) => all | (Math.round((level * 31) / 255) << (index * 5)),
    0,
  );
  // Black has the bit only so as to be seen, which says nothing of the colour that replaces it.
  return word === 0 ? BLENDS : word | (old === BLENDS ? 0 : old & BLENDS);
}

function readTim(file: Uint8Array): TimFile {
  const cursor = new Cursor(file);
  const { flags } = cursor.record(Header, 'the header');
  const depth = DEPTHS[flags & 3];
  let colours: Uint16Array | undefined;
  if (flags & HAS_PALETTE) {
    const { size, words, rows } = cursor.record(Block, 'the palette');
    colours = wordsOf(cursor.bytes(words * rows * 2, 'the palette'));
    // The console goes by the stated size, which may take in padding.
    if (size < file.length) cursor.position = Math.max(cursor.position, Header.size + size);
  }
  const { words, rows: height } = cursor.record(Block, 'the pixels');
  const width = Math.floor((words * 16) / depth);
  checkSize(width, height);
  const layout = {
    depth,
    start: cursor.position,
    rowBytes: words * 2,
    palettes: Math.ceil((colours?.length ?? 0) / 2 ** depth),
  };
  const data = cursor.bytes(words * 2 * height, 'the pixels');
  if (depth === 24) return { ...layout, picture: unpackMasked(data, 0, words * 2, width, height, RGB) };
  if (depth === 16)
    return {
      ...layout,
      picture: { width, height, data: new Uint8Array(Int32Array.from(wordsOf(data), colourOf).buffer) },
    };
  if (!colours) throw new GrafsError('not-found', 'its palette is not in the file; the game loads that from another');
  if (colours.length === 0) throw damaged('the palette is empty');
  const count = Math.min(colours.length, 2 ** depth);
  const palette = makePalette(2 ** depth, count, (index) => colourOf(colours[index]));
  return {
    ...layout,
    picture: { width, height, palette, indices: depth === 8 ? data : splitNibbles(data, width * height) },
  };
}

function encodeTim(edit: Edit, original: Uint8Array, warn: Warn): Uint8Array {
  const { depth, picture, palettes, start, rowBytes } = readTim(original);
  const { image, changed } = edit;
  const { width, height } = picture;
  if (!changed) {
    throw new GrafsError(
      'refused',
      `a TIM has a fixed place in video memory, so the picture must stay ${width}x${height}`,
    );
  }
  const file = copyOf(original);
  const view = viewOf(file);
  const putColour = (at: number, colour: Uint8Array): void =>
    view.setUint16(at, wordOf(colour, view.getUint16(at, true)), true);
  if (isIndexed(picture)) {
    const paletteStart = Header.size + Block.size;
    const palette = picture.palette.subarray(0, (start - Block.size - paletteStart) / 2);
    const fitted = fitToPalette(edit, { ...picture, palette }, { warn, canRecolour: true, isOwn: palettes === 1 });
    eachChangedColour(palette, fitted.palette, (index, colour) => putColour(paletteStart + index * 2, colour));
    const { indices } = fitted;
    file.set(
      depth === 8
        ? indices
        : indices.subarray(0, indices.length / 2).map((_, at) => indices[at * 2] | (indices[at * 2 + 1] << 4)),
      start,
    );
    return file;
  }
  requireChannels({ ...(depth === 16 ? FORMATS.ARGB1555 : FORMATS.RGB8), name: 'this TIM' }, edit, warn);
  for (let y = 0, first = 0; y < height; y++, first += width) {
    const [data, marks] = [image.data.subarray(first * 4), changed.subarray(first, first + width)];
    if (depth === 24) packMasked({ width, height: 1, data }, marks, RGB, file.subarray(start + y * rowBytes));
    else
      for (let x = 0; x < width; x++) if (marks[x]) putColour(start + (first + x) * 2, data.subarray(x * 4, x * 4 + 4));
  }
  return file;
}

export const tim = defineConverter({
  id: 'tim',
  title: 'PlayStation TIM',
  kind: 'picture',
  games: ['PlayStation games'],
  extensions: ['.tim'],
  /** The signature is short, so without the extension the first block must state its own size rightly. */
  detect(head, { path, size }) {
    if (head.length < Header.size + Block.size) return false;
    const { signature, flags } = Header.read(viewOf(head), 0);
    const block = Block.read(viewOf(head), Header.size);
    const blockBytes = Block.size + block.words * block.rows * 2;
    if (signature !== SIGNATURE || flags & MIXED || blockBytes === Block.size) return false;
    return /\.tim$/i.test(path) || (block.size === blockBytes && Header.size + blockBytes <= size);
  },
  decode(file, { warn }) {
    const { picture, palettes } = readTim(file);
    if (isIndexed(picture) && palettes > 1) warn(`the TIM has ${palettes} palettes; the PNG shows the first`);
    return [{ asset: picture }];
  },
  encode: (edits, original, context) =>
    encodeTim(editOf(edits, original, context), original as Uint8Array, context.warn),
});
