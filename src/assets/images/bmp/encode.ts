import { alignUp, concatBytes, copyOf, latin1Bytes, viewOf } from '../../../io/index.js';
import { packMasked } from '../../pixels/masks.js';
import { eachChangedColour } from '../../pixels/palette.js';
import { fitToOwnPalette, planPixels } from '../bitmap.js';
import { type Edit, noteResize } from '../edit.js';
import { damaged, type IndexedImage, isIndexed, isOpaque, packBits } from '../picture.js';
import {
  BIT_FIELDS,
  type BmpHeader,
  FILE_HEADER_BYTES,
  layoutOf,
  OS2_HEADER_BYTES,
  PLAIN,
  paletteShape,
  RLE4,
  RLE8,
  readHeader,
} from './decode.js';

const At = { fileSize: 2, start: 10, width: 18, height: 22, pixelBytes: 34, profile: 126 };
const V4_HEADER_BYTES = 108;
const V5_HEADER_BYTES = 124;

export function encodeBmp(edit: Edit): Uint8Array {
  const { width, height } = edit.image;
  const original = edit.original?.bytes ?? blank(isOpaque(edit.image));
  const header = readHeader(original);
  const start = viewOf(original).getUint32(At.start, true);
  const isPacked = header.compression === RLE8 || header.compression === RLE4;
  const oldLength = isPacked
    ? viewOf(original).getUint32(At.pixelBytes, true) || original.length
    : rowBytes(header.width, header) * header.height;
  const old = original.subarray(start, start + oldLength);
  const head = copyOf(original.subarray(0, start));
  noteResize(edit);

  let body: Uint8Array = new Uint8Array(rowBytes(width, header) * height);
  const rowAt = (y: number): Uint8Array =>
    body.subarray((header.topDown ? y : height - 1 - y) * rowBytes(width, header));
  if (edit.before && isIndexed(edit.before)) {
    const { indices } = writePalette(edit, edit.before, header, head);
    const rows = Array.from({ length: height }, (_, y) => indices.subarray(y * width, (y + 1) * width));
    if (isPacked) body = packRuns(header.topDown ? rows : rows.reverse(), header.depth);
    else for (const [y, row] of rows.entries()) packBits(row, header.depth, rowAt(y), 0);
  } else {
    const [layout, changed] = planPixels(edit, layoutOf(original, header), old, 'this BMP');
    if (edit.changed) body.set(old);
    for (let y = 0, at = 0; y < height; y++, at += width) {
      packMasked(
        { width, height: 1, data: edit.image.data.subarray(at * 4) },
        changed.subarray(at, at + width),
        layout,
        rowAt(y),
      );
    }
  }

  const tail = original.subarray(start + old.length);
  if (!edit.changed || body.length !== old.length)
    placeSizes(viewOf(head), header, edit, body.length, old.length, tail.length);
  return concatBytes([head, body, tail]);
}

function rowBytes(width: number, { depth }: BmpHeader): number {
  return alignUp(width * depth, 32) / 8;
}

/** The headers of an empty picture: of 24 bits, or of 32 with a mask for alpha. */
function blank(opaque: boolean): Uint8Array {
  const size = opaque ? 40 : V4_HEADER_BYTES;
  const masks = [0xff0000, 0xff00, 0xff, 0xff000000, viewOf(latin1Bytes('sRGB')).getUint32(0)];
  const words = new Uint32Array(3 + size / 4);
  words.set([0, 0, FILE_HEADER_BYTES + size, size, 0, 0, 1 | ((opaque ? 24 : 32) << 16), opaque ? PLAIN : BIT_FIELDS]);
  if (!opaque) words.set(masks, 13);
  return concatBytes([latin1Bytes('BM'), new Uint8Array(words.buffer)]);
}

function writePalette(edit: Edit, before: IndexedImage, header: BmpHeader, head: Uint8Array): IndexedImage {
  const [start, step, defined] = paletteShape(header, head.length);
  const [fitted, oldPalette] = fitToOwnPalette(edit, before, 0, defined);
  eachChangedColour(oldPalette, fitted.palette, (index, [red, green, blue]) =>
    head.set([blue, green, red], start + index * step),
  );
  return fitted;
}

function placeSizes(
  view: DataView,
  header: BmpHeader,
  { image }: Edit,
  length: number,
  oldLength: number,
  tailLength: number,
): void {
  if (view.byteLength < FILE_HEADER_BYTES + header.size) throw damaged("the BMP's pixels start inside its header");
  view.setUint32(At.fileSize, view.byteLength + length + tailLength, true);
  if (header.size === OS2_HEADER_BYTES) {
    view.setUint16(At.width, image.width, true);
    view.setUint16(At.width + 2, image.height, true);
    return;
  }
  view.setInt32(At.width, image.width, true);
  view.setInt32(At.height, header.topDown ? -image.height : image.height, true);
  if (header.size >= 40) view.setUint32(At.pixelBytes, length, true);
  const profile = header.size >= V5_HEADER_BYTES ? view.getUint32(At.profile, true) : 0;
  if (profile > view.byteLength) view.setUint32(At.profile, profile + length - oldLength, true);
}

/** Runs only, each row followed by its end mark, and the last by the picture's. */
function packRuns(rows: Uint8Array[], depth: number): Uint8Array {
  const packed = new Uint8Array(rows.length * (rows[0].length + 1) * 2);
  let out = 0;
  for (const row of rows) {
    for (let at = 0, count = 1; at < row.length; at += count, count = 1) {
      while (count < 255 && row[at + count] === row[at]) count++;
      packed[out++] = count;
      packed[out++] = depth === 4 ? row[at] * 17 : row[at];
    }
    out += 2;
  }
  packed[out - 1] = 1;
  return packed.subarray(0, out);
}
