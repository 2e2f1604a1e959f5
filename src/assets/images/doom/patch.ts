import { concatBytes, GrafsError, viewOf } from '../../../io/index.js';
import { damaged, need } from '../picture.js';

// A picture is its size and offsets, a pointer to each column, and columns of posts: a row, a length, a spare byte,
// the pixels and another spare byte. A post's row counts from the post before if it is no greater, as ports have it.

const HEADER_BYTES = 8;
const END = 0xff;
const LAST_ROW = 254;
const MAX_SIDE = 4096;

export interface Patch {
  width: number;
  height: number;
  origin: [number, number];
  indices: Uint8Array;
  /** 1 for each pixel that a post covers. */
  covered: Uint8Array;
}

/** Nothing marks a picture, so its columns must start after their pointers and inside the lump. */
export function looksLikePatch(head: Uint8Array, size: number): boolean {
  if (head.length < HEADER_BYTES + 5) return false;
  const view = viewOf(head);
  const [width, height] = [view.getUint16(0, true), view.getUint16(2, true)];
  if (width < 1 || height < 1 || width > MAX_SIDE || height > MAX_SIDE) return false;
  const tableEnd = HEADER_BYTES + width * 4;
  for (let at = HEADER_BYTES; at < tableEnd && at + 4 <= head.length; at += 4) {
    const start = view.getUint32(at, true);
    if (start < tableEnd || start >= size) return false;
  }
  return size <= tableEnd + width * (height * 5 + 16) + 1024;
}

export function readPatch(lump: Uint8Array): Patch {
  if (!looksLikePatch(lump, lump.length)) throw damaged("the picture's columns lie outside it");
  const view = viewOf(lump);
  const [width, height] = [view.getUint16(0, true), view.getUint16(2, true)];
  const indices = new Uint8Array(width * height);
  const covered = new Uint8Array(width * height);
  for (let x = 0; x < width; x++) {
    let at = view.getUint32(HEADER_BYTES + x * 4, true);
    for (let top = -1, posts = 0; lump[at] !== END; at += lump[at + 1] + 4) {
      need(lump, at + 3 + (lump[at + 1] ?? 0), 'a column');
      if (++posts > height + 64) throw damaged('a column of the picture has no end');
      top = lump[at] <= top ? top + lump[at] : lump[at];
      const end = Math.min(top + lump[at + 1], height) * width;
      for (let out = top * width + x, from = at + 3; out < end; out += width) {
        indices[out] = lump[from++];
        covered[out] = 1;
      }
    }
  }
  return { width, height, origin: [view.getInt16(4, true), view.getInt16(6, true)], indices, covered };
}

export function writePatch(patch: Patch): Uint8Array {
  const { width, height, origin } = patch;
  if (Math.max(width, height) > MAX_SIDE || origin.some((offset) => Math.abs(offset) > 0x7fff)) {
    throw new GrafsError('limit', `a Doom picture has at most ${MAX_SIDE} pixels a side, and offsets of 16 bits`);
  }
  const head = new Uint8Array(HEADER_BYTES + width * 4);
  const view = viewOf(head);
  for (const [index, value] of [width, height, ...origin].entries()) view.setInt16(index * 2, value, true);
  let offset = head.length;
  const columns = Array.from({ length: width }, (_, x) => {
    const column = writeColumn(patch, x);
    view.setUint32(HEADER_BYTES + x * 4, offset, true);
    offset += column.length;
    return column;
  });
  return concatBytes([head, ...columns]);
}

function writeColumn({ width, height, indices, covered }: Patch, x: number): Uint8Array {
  const column: number[] = [];
  for (let y = 0, top = -1; y < height; ) {
    const pixels: number[] = [];
    while (pixels.length < LAST_ROW && covered[(y + pixels.length) * width + x])
      pixels.push(indices[(y + pixels.length) * width + x]);
    if (pixels.length === 0) {
      y++;
      continue;
    }
    // Empty posts lead down to a row that one byte cannot name.
    while (y > LAST_ROW && (top < LAST_ROW || y - top > LAST_ROW)) {
      column.push(LAST_ROW, 0, 0, 0);
      top = top < LAST_ROW ? LAST_ROW : top + LAST_ROW;
    }
    // The spare bytes repeat the ends, since the renderer can stray into them.
    column.push(y > LAST_ROW ? y - top : y, pixels.length, pixels[0], ...pixels, pixels[pixels.length - 1]);
    top = y;
    y += pixels.length;
  }
  return Uint8Array.of(...column, END);
}
