import { type Cursor, concatBytes, record, u8, u32 } from '../../../io/index.js';
import { blankImage, damaged, type RgbaImage } from '../picture.js';
import { Slide } from './slide.js';

// Bands of rows, each with a block for every channel. A sample is its difference from the left and from above, and
// blue and red have green's taken from theirs.

const Block = record({ isStored: u8, size: u32 });
const Word = record({ value: u32 });
/** Where blue, green, red and alpha go in a pixel. */
export const CHANNEL_PLACES: number[] = [2, 1, 0, 3];
const BAND_ROWS = 4;
/** A match of 3 bytes gives at most 273. */
const MAX_RATIO = 91;

export function decodeTlg5(cursor: Cursor, width: number, height: number, channels: number): RgbaImage {
  const bandRows = Math.min(cursor.u32('the header'), height);
  if (bandRows === 0 || channels < 3) throw damaged("the TLG's header is not valid");
  cursor.source.require(cursor.position, Math.floor((width * height * channels) / MAX_RATIO), 'the pixels');
  cursor.skip(Math.ceil(height / bandRows) * Word.size);
  const image = blankImage(width, height);
  const { data } = image;
  const slide = new Slide();
  const planes = Array.from({ length: channels }, () => new Uint8Array(width * bandRows));
  if (channels === 3) data.fill(255);
  for (let top = 0; top < height; top += bandRows) {
    const count = Math.min(bandRows, height - top) * width;
    for (const plane of planes) {
      const { isStored, size } = cursor.record(Block, 'the pixels');
      const block = cursor.bytes(size, 'the pixels');
      if (isStored) plane.set(block.subarray(0, count));
      else slide.unpack(block, plane.subarray(0, count));
    }
    for (const [channel, plane] of planes.entries()) {
      const greenShare = channel % 2 === 0 ? 1 : 0;
      const green = planes[1];
      for (let at = 0, out = top * width * 4 + CHANNEL_PLACES[channel]; at < count; ) {
        for (let x = 0, left = 0; x < width; x++, at++, out += 4) {
          left += plane[at] + green[at] * greenShare;
          data[out] = out < width * 4 ? left : left + data[out - width * 4];
        }
      }
    }
  }
  return image;
}

export function encodeTlg5({ width, height, data }: RgbaImage, channels: number): Uint8Array[] {
  const slide = new Slide();
  const down = (at: number): number => data[at] - (at < width * 4 ? 0 : data[at - width * 4]);
  const difference = (pixel: number, place: number): number =>
    down(pixel * 4 + place) - (pixel % width ? down(pixel * 4 + place - 4) : 0);
  const bands: Uint8Array[] = [];
  for (let top = 0; top < height; top += BAND_ROWS) {
    const blocks = CHANNEL_PLACES.slice(0, channels).flatMap((place) => {
      const plane = new Uint8Array(Math.min(BAND_ROWS, height - top) * width);
      for (let at = 0, pixel = top * width; at < plane.length; at++, pixel++) {
        plane[at] = difference(pixel, place) - (place % 2 === 0 ? difference(pixel, 1) : 0);
      }
      // The engine's buffer for a block is hardly larger than the plane, so one that does not shrink must be stored.
      const packed = slide.packIfSmaller(plane);
      return [Block.encode({ isStored: packed ? 0 : 1, size: (packed ?? plane).length }), packed ?? plane];
    });
    bands.push(concatBytes(blocks));
  }
  return [...[BAND_ROWS, ...bands.map((band) => band.length)].map((value) => Word.encode({ value })), ...bands];
}
