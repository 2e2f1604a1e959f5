import { crc32 } from '#platform/crc32';
import { GrafsError, latin1Bytes, latin1Text, record, u8, u32be, viewOf } from '../../../io/index.js';
import { isPng, PNG_SIGNATURE } from '../detect.js';
import { damaged, need } from '../picture.js';

export const Header = record({
  width: u32be,
  height: u32be,
  depth: u8,
  colourType: u8,
  compression: u8,
  filtering: u8,
  interlaced: u8,
});

/** The `grAb` chunk, in which Doom's tools keep a sprite's offsets. */
export const Origin = record({ x: u32be, y: u32be });

export const ColourType = { grey: 0, rgb: 2, indexed: 3, greyAlpha: 4, rgba: 6 } as const;
export const Filter = { none: 0, sub: 1, up: 2, average: 3, paeth: 4 } as const;

export type Chunk = [type: string, content: Uint8Array];

/** The length, the type and the checksum. */
const FRAME_BYTES = 12;
const PIXEL_CHUNKS = ['IHDR', 'PLTE', 'tRNS', 'IDAT', 'grAb'];

/** The chunks that decide the pixels, each checked. Colour profiles and gamma are left aside, as games leave them. */
export function readChunks(bytes: Uint8Array): Chunk[] {
  if (!isPng(bytes)) throw new GrafsError('unknown-format', 'not a PNG picture', { hint: 'Export it as a PNG.' });
  const view = viewOf(bytes);
  const chunks: Chunk[] = [];
  for (let at = PNG_SIGNATURE.length; ; ) {
    need(bytes, at + FRAME_BYTES, 'the PNG');
    const type = latin1Text(bytes.subarray(at + 4, at + 8));
    if (type === 'IEND') return chunks;
    const end = at + 8 + view.getUint32(at);
    need(bytes, end + 4, 'the PNG');
    if (PIXEL_CHUNKS.includes(type)) {
      if (crc32(bytes.subarray(at + 4, end)) !== view.getUint32(end)) throw damaged(`the PNG's ${type} fails its CRC`);
      chunks.push([type, bytes.subarray(at + 8, end)]);
    }
    at = end + 4;
  }
}

export function writeChunks(chunks: Chunk[]): Uint8Array {
  let at = PNG_SIGNATURE.length;
  const bytes = new Uint8Array(chunks.reduce((total, [, content]) => total + FRAME_BYTES + content.length, at));
  const view = viewOf(bytes);
  bytes.set(latin1Bytes(PNG_SIGNATURE));
  for (const [type, content] of chunks) {
    const end = at + 8 + content.length;
    view.setUint32(at, content.length);
    bytes.set(latin1Bytes(type), at + 4);
    bytes.set(content, at + 8);
    view.setUint32(end, crc32(bytes.subarray(at + 4, end)));
    at = end + 4;
  }
  return bytes;
}

/** Whichever neighbour is nearest to `left + up - corner`. It picks by masks, since branches here are unpredictable. */
export function paeth(left: number, up: number, corner: number): number {
  const fromLeft = Math.abs(up - corner);
  const fromUp = Math.abs(left - corner);
  const fromCorner = Math.abs(left + up - 2 * corner);
  const upOrCorner = up ^ ((up ^ corner) & ((fromCorner - fromUp) >> 31));
  return left ^ ((left ^ upOrCorner) & (((fromUp - fromLeft) | (fromCorner - fromLeft)) >> 31));
}
