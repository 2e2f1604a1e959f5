import { alignUp, concatBytes, copyOf, GrafsError } from '../../../io/index.js';
import { fitToPalette, withOwnPalette } from '../../pixels/palette.js';
import { dropTransparency, type Edit, noteResize } from '../edit.js';
import { type IndexedImage, isIndexed, isOpaque, type Picture, packBits } from '../picture.js';
import { type PcxFile, readPcx } from './decode.js';
import {
  HEADER_PALETTE_OFFSET,
  Header,
  LONGEST_RUN,
  PALETTE_BYTES,
  PALETTE_MARKER,
  type PcxHeader,
  RUN,
} from './header.js';
import { isCga } from './standard-colours.js';

/** How far in RGB a colour may lie from the palette: enough for soft brushes and resampling, not for another hue. */
const MAX_DISTANCE = 64;

type Layout = Pick<PcxHeader, 'depth' | 'planes' | 'rowBytes' | 'runLength'>;

export function encodePcx(edit: Edit): Uint8Array {
  return edit.original ? rewrite(edit, edit.original.bytes, readPcx(edit.original.bytes)) : create(edit);
}

/** 256 colours where they suffice, else three planes of true colour, or four with alpha. */
function create({ saved, image }: Edit): Uint8Array {
  const opaque = isOpaque(image);
  let indexed: IndexedImage | undefined;
  if (opaque) indexed = isIndexed(saved) ? saved : withOwnPalette(image);
  const channels = opaque ? 3 : 4;
  const layout = { depth: 8, planes: indexed ? 1 : channels, rowBytes: alignUp(image.width, 2), runLength: 1 };
  const header = Header.encode({
    ...layout,
    signature: 0x0a,
    version: 5,
    right: image.width - 1,
    bottom: image.height - 1,
    dotsAcross: 72,
    dotsDown: 72,
    paletteKind: 1,
  });
  if (!indexed) return concatBytes([header, writeRows(image, layout)]);
  const tail = new Uint8Array(1 + PALETTE_BYTES);
  tail[0] = PALETTE_MARKER;
  writePalette(indexed.palette, tail, 1);
  return concatBytes([header, writeRows(indexed, layout), tail]);
}

/** Keeps the layout, the header's other fields and whatever follows the pixels. */
function rewrite(edit: Edit, bytes: Uint8Array, { header, picture: before, end, paletteOffset }: PcxFile): Uint8Array {
  if (isIndexed(before) || header.planes === 3) dropTransparency(edit, 'this PCX');
  if (isCga(header) && !edit.changed) {
    throw new GrafsError('refused', 'this PCX is a CGA screen, so the picture must be 320x200');
  }
  const rules = {
    warn: edit.warn,
    canRecolour: paletteOffset !== undefined,
    onMiss: refuseFarColour(edit.image.width),
  };
  const picture = isIndexed(before) ? fitToPalette(edit, before, rules) : edit.image;
  noteResize(edit);
  const { width, height } = picture;
  const rowBytes = width === before.width ? header.rowBytes : alignUp(width * header.depth, 16) / 8;
  const head = Header.encode({ rowBytes, right: header.left + width - 1, bottom: header.top + height - 1 }, bytes);
  const tail = copyOf(bytes.subarray(end));
  if (isIndexed(picture) && paletteOffset !== undefined) {
    if (paletteOffset === HEADER_PALETTE_OFFSET) writePalette(picture.palette, head, paletteOffset);
    else writePalette(picture.palette, tail, paletteOffset - end);
  }
  return concatBytes([head, writeRows(picture, { ...header, rowBytes }), tail]);
}

function refuseFarColour(width: number): (colour: number, distance: number, at: number) => void {
  return (colour, distance, at) => {
    if (distance <= MAX_DISTANCE) return;
    const name = [0, 8, 16].map((shift) => ((colour >> shift) & 0xff).toString(16).padStart(2, '0')).join('');
    const reason = `the PCX's palette has nothing near the colour #${name} of pixel ${at % width},${Math.floor(at / width)}`;
    throw new GrafsError('refused', reason, {
      hint: "Paint with the palette's colours, or keep the PNG indexed and edit its palette.",
    });
  };
}

function writePalette(palette: Uint32Array, target: Uint8Array, start: number): void {
  palette.forEach((colour, index) => {
    target.set([colour, colour >> 8, colour >> 16], start + index * 3);
  });
}

function writeRows(picture: Picture, { depth, planes, rowBytes, runLength }: Layout): Uint8Array {
  const { width, height } = picture;
  const parts: Uint8Array[] = [];
  for (let y = 0; y < height; y++) {
    for (let plane = 0; plane < planes; plane++) {
      const row = new Uint8Array(rowBytes);
      if (isIndexed(picture))
        packBits(picture.indices.subarray(y * width, (y + 1) * width), depth, row, 0, plane * depth);
      else for (let x = 0; x < width; x++) row[x] = picture.data[(y * width + x) * 4 + plane];
      parts.push(runLength ? packRuns(row) : row);
    }
  }
  return concatBytes(parts);
}

function packRuns(row: Uint8Array): Uint8Array {
  const packed = new Uint8Array(row.length * 2);
  let out = 0;
  for (let at = 0, count = 1; at < row.length; at += count, count = 1) {
    while (count < LONGEST_RUN && at + count < row.length && row[at + count] === row[at]) count++;
    if (count > 1 || row[at] >= RUN) packed[out++] = RUN + count;
    packed[out++] = row[at];
  }
  return packed.subarray(0, out);
}
