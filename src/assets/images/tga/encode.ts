import { concatBytes, copyOf, latin1Text, viewOf } from '../../../io/index.js';
import { packMasked } from '../../pixels/masks.js';
import { eachChangedColour } from '../../pixels/palette.js';
import { fitToOwnPalette, planPixels } from '../bitmap.js';
import { type Edit, noteResize } from '../edit.js';
import { damaged, isIndexed, isOpaque, pixelsOf } from '../picture.js';
import { Header, LONGEST_RUN, orient, RUN_LENGTH, readTga, type TgaFile } from './decode.js';

const TRUE_COLOUR = 2;
const FOOTER_SIGNATURE = 'TRUEVISION-XFILE.\0';
const FOOTER_BYTES = 26;
/** Where the extension area has its offsets of a colour table, a thumbnail and a table of rows. */
const EXTENSION_OFFSETS = [482, 486, 490];

export function encodeTga(edit: Edit): Uint8Array {
  const { width, height } = edit.image;
  const original = edit.original?.bytes ?? blank(isOpaque(edit.image));
  const file = readTga(original);
  const { type, depth } = file.header;
  noteResize(edit);
  const head = copyOf(original.subarray(0, file.start));
  Header.write(viewOf(head), 0, { width, height });
  const stored = isIndexed(file.picture) ? writeIndices(edit, file, head) : writeColours(edit, file);
  const pixelBytes = Math.ceil(depth / 8);
  const body = type & RUN_LENGTH ? packRuns(stored, width * pixelBytes, pixelBytes) : stored;
  return concatBytes([head, body, movedTail(original, file.end, file.start + body.length - file.end)]);
}

/** One pixel, of 24 bits or of 32. */
function blank(opaque: boolean): Uint8Array {
  const header = Header.encode({
    type: TRUE_COLOUR,
    width: 1,
    height: 1,
    depth: opaque ? 24 : 32,
    descriptor: opaque ? 0 : 8,
  });
  return concatBytes([header, new Uint8Array(opaque ? 3 : 4)]);
}

function writeColours(edit: Edit, { header: { descriptor }, layout: own, stored: old }: TgaFile): Uint8Array {
  const [layout, changed] = planPixels(edit, own, old, 'this TGA');
  const image = { ...edit.image, data: copyOf(edit.image.data) };
  orient(pixelsOf(image), image.width, descriptor);
  const stored = edit.changed ? copyOf(old) : new Uint8Array(changed.length * layout.bytes);
  packMasked(image, orient(copyOf(changed), image.width, descriptor), layout, stored);
  return stored;
}

function writeIndices(edit: Edit, { header, picture, layout, mapStart }: TgaFile, head: Uint8Array): Uint8Array {
  const { firstColour, colours, descriptor } = header;
  if (!isIndexed(picture) || firstColour > 255 || colours === 0) throw damaged("the TGA's colour map is empty");
  const [fitted, oldPalette] = fitToOwnPalette(edit, picture, firstColour, firstColour + colours);
  const [red, green, blue, alpha] = layout.masks;
  const usesAlpha = oldPalette.some((colour) => colour >>> 24 < 255) || (descriptor & 0xf) === 8;
  eachChangedColour(oldPalette, fitted.palette, (index, data) => {
    const masks = [red, green, blue, usesAlpha ? alpha : 0] as const;
    packMasked(
      { width: 1, height: 1, data },
      Uint8Array.of(1),
      { ...layout, masks },
      head.subarray(mapStart + index * layout.bytes),
    );
  });
  return orient(fitted.indices, fitted.width, descriptor);
}

/** No packet crosses the end of a row, which some readers require. */
function packRuns(stored: Uint8Array, rowBytes: number, size: number): Uint8Array {
  const packed = new Uint8Array(stored.length + stored.length / size);
  const repeats = (at: number): boolean => {
    for (let byte = 0; byte < size; byte++) if (stored[at + byte] !== stored[at + size + byte]) return false;
    return true;
  };
  let out = 0;
  for (let at = 0; at < stored.length; ) {
    const limit = Math.min(at + LONGEST_RUN * size, at - (at % rowBytes) + rowBytes);
    const isRun = at + size < limit && repeats(at);
    let end = at + size;
    while (end < limit && (isRun ? repeats(end - size) : !repeats(end))) end += size;
    packed[out++] = ((end - at) / size - 1) | (isRun ? 0x80 : 0);
    packed.set(stored.subarray(at, isRun ? at + size : end), out);
    out += isRun ? size : end - at;
    at = end;
  }
  return packed.subarray(0, out);
}

/** What follows the pixels, with the offsets that a version 2 footer leads to moved by `shift`. */
function movedTail(original: Uint8Array, end: number, shift: number): Uint8Array {
  const tail = copyOf(original.subarray(end));
  if (tail.length < FOOTER_BYTES || !latin1Text(tail.subarray(-FOOTER_BYTES)).endsWith(FOOTER_SIGNATURE)) return tail;
  const view = viewOf(tail);
  const move = (at: number): number | undefined => {
    const target = at + 4 <= tail.length ? view.getUint32(at, true) : 0;
    if (target < end) return undefined;
    view.setUint32(at, target + shift, true);
    return target - end;
  };
  const extension = move(tail.length - FOOTER_BYTES);
  if (extension !== undefined) for (const offset of EXTENSION_OFFSETS) move(extension + offset);
  const directory = move(tail.length - FOOTER_BYTES + 4);
  if (directory === undefined || directory + 2 > tail.length) return tail;
  for (let tag = 0; tag < view.getUint16(directory, true); tag++) move(directory + 4 + tag * 10);
  return tail;
}
