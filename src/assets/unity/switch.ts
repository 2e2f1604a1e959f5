import { alignUp } from '../../io/index.js';
import { need } from '../images/picture.js';
import { levelBytes } from '../pixels/format.js';
import type { Texture } from '../pixels/texture.js';

// The Switch stores a level in tiles of 64 bytes by 8 rows, stacked `stack` high, each made of 16-byte pieces.

const [TILE_BYTES, TILE_ROWS, PIECE_BYTES] = [64, 8, 16];

/** The largest level's rows of pixels or blocks, in the usual order. */
export function untile({ format, width, height }: Texture, data: Uint8Array, stack: number): Uint8Array {
  const rowBytes = levelBytes(format, width, 1);
  const rows = Math.ceil(height / format.blockHeight);
  const tilesAcross = Math.ceil(rowBytes / TILE_BYTES);
  need(data, tilesAcross * TILE_BYTES * alignUp(rows, TILE_ROWS * stack), 'the pixels');
  const level = new Uint8Array(rowBytes * rows);
  for (let y = 0; y < rows; y++) {
    const tileRow = Math.floor(y / TILE_ROWS);
    for (let x = 0; x < rowBytes; x += PIECE_BYTES) {
      const tile = (Math.floor(tileRow / stack) * tilesAcross + Math.floor(x / TILE_BYTES)) * stack + (tileRow % stack);
      const from = tile * TILE_BYTES * TILE_ROWS + (x & 32) * 8 + (y & 6) * 32 + (x & 16) * 2 + (y & 1) * 16;
      level.set(data.subarray(from, from + Math.min(PIECE_BYTES, rowBytes - x)), y * rowBytes + x);
    }
  }
  return level;
}
