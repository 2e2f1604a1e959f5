import { type Cursor, record, u32 } from '../../../io/index.js';
import { blankImage, damaged, type RgbaImage, unsupported } from '../picture.js';
import { decodeGolomb, encodeGolomb } from './golomb.js';
import { Slide } from './slide.js';
import { CHANNEL_PLACES } from './tlg5.js';

// Bands of 8 rows, cut into blocks of 8 columns. Each block names a predictor and a way to mix its channels' errors.

const Word = record({ value: u32 });
const SIDE = 8;
const [BLUE, GREEN, RED] = [0, 1, 2];
/** By number, the steps that undo a mix: `bg` adds green to blue. */
const MIXES = [
  '',
  'bg rg',
  'gb rg',
  'gr bg',
  'br gb rg',
  'br gb',
  'bg',
  'gb',
  'rg',
  'rb gr bg',
  'br gr',
  'gb rb',
  'rb gr',
  'bg rb gr',
  'gr bg rb',
  'gb gb rb rb',
].map((steps) => [...steps.replaceAll(' ', '')].map((letter) => 'bgr'.indexOf(letter)));
/** The median predictor, with green taken from blue and red. */
const WRITTEN_FILTER = 2;

/** The list of filters is packed with a window that starts out holding runs of them. */
function filterSlide(): Slide {
  const slide = new Slide();
  for (let at = 0; at < slide.window.length; at++) slide.window[at] = at & 4 ? (at >> 3) & 15 : at >> 7;
  return slide;
}

/** Where a block's row starts among its band's values. Odd blocks run from the bottom up, and odd rows leftwards. */
function rowStart(left: number, columns: number, row: number, rows: number): number {
  return left * rows + (left & SIDE ? rows - 1 - row : row) * columns + (row & 1 ? columns - 1 : 0);
}

function median(left: number, up: number, corner: number): number {
  const low = Math.min(left, up);
  const high = left + up - low;
  return corner >= high ? low : corner <= low ? high : left + up - corner;
}

function predict(data: Uint8Array, at: number, x: number, stride: number, isMean: number): number {
  const left = x > 0 ? data[at - 4] : 0;
  const up = at >= stride ? data[at - stride] : 0;
  return isMean ? (left + up + 1) >> 1 : median(left, up, x > 0 && at >= stride ? data[at - stride - 4] : 0);
}

export function decodeTlg6(cursor: Cursor, width: number, height: number, channels: number): RgbaImage {
  const across = Math.ceil(width / SIDE);
  const packedFilters = cursor.skip(Word.size).bytes(cursor.u32('the filters'), 'the filters');
  cursor.source.require(cursor.position, Math.ceil(height / SIDE) * channels * Word.size, 'the pixels');
  const filters = new Uint8Array(across * Math.ceil(height / SIDE));
  filterSlide().unpack(packedFilters, filters);
  const image = blankImage(width, height);
  const { data } = image;
  if (channels < 4) data.fill(255);
  const planes = Array.from({ length: Math.max(3, channels) }, () => new Uint8Array(width * SIDE));
  for (let top = 0; top < height; top += SIDE) {
    const rows = Math.min(SIDE, height - top);
    for (const plane of planes.slice(0, channels)) {
      const bits = cursor.u32('the pixels');
      if (bits >>> 30) throw unsupported('a TLG that is not in Golomb codes');
      decodeGolomb(cursor.bytes(Math.ceil(bits / 8), 'the pixels'), plane.subarray(0, rows * width));
    }
    for (let left = 0; left < width; left += SIDE) {
      const filter = filters[(top / SIDE) * across + left / SIDE];
      const columns = Math.min(SIDE, width - left);
      if (filter >= MIXES.length * 2) throw damaged(`the TLG has an unknown filter, ${filter}`);
      if (channels > 1) unmix(planes, MIXES[filter >> 1], left * rows, (left + columns) * rows);
      for (let channel = 0; channel < channels; channel++) {
        const plane = planes[channel];
        for (let row = 0; row < rows; row++) {
          let from = rowStart(left, columns, row, rows);
          let at = ((top + row) * width + left) * 4 + CHANNEL_PLACES[channel];
          for (let x = left; x < left + columns; x++, at += 4, from += row & 1 ? -1 : 1) {
            data[at] = predict(data, at, x, width * 4, filter & 1) + plane[from];
          }
        }
      }
    }
  }
  if (channels === 1) for (let at = 0; at < data.length; at += 4) data[at] = data[at + 1] = data[at + 2];
  return image;
}

function unmix(planes: Uint8Array[], steps: number[], start: number, end: number): void {
  for (let step = 0; step < steps.length; step += 2) {
    const to = planes[steps[step]];
    const from = planes[steps[step + 1]];
    for (let at = start; at < end; at++) to[at] += from[at];
  }
}

export function encodeTlg6({ width, height, data }: RgbaImage, channels: number): Uint8Array[] {
  const bands: Uint8Array[] = [];
  let mostBits = 0;
  for (let top = 0; top < height; top += SIDE) {
    const rows = Math.min(SIDE, height - top);
    const planes = CHANNEL_PLACES.slice(0, channels).map((place) => {
      const plane = new Int8Array(rows * width);
      for (let row = 0; row < rows; row++) {
        for (let x = 0, at = (top + row) * width * 4 + place; x < width; x++, at += 4) {
          const left = x - (x % SIDE);
          const to = rowStart(left, Math.min(SIDE, width - left), row, rows) + (row & 1 ? left - x : x - left);
          plane[to] = data[at] - predict(data, at, x, width * 4, 0);
        }
      }
      return plane;
    });
    for (const [channel, plane] of planes.entries()) {
      const isMixed = channels > 1 && (channel === BLUE || channel === RED);
      const [bytes, bits] = encodeGolomb(isMixed ? plane.map((value, at) => value - planes[GREEN][at]) : plane);
      bands.push(Word.encode({ value: bits }), bytes);
      mostBits = Math.max(mostBits, bits);
    }
  }
  const filters = filterSlide().pack(
    new Uint8Array(Math.ceil(width / SIDE) * Math.ceil(height / SIDE)).fill(channels > 1 ? WRITTEN_FILTER : 0),
  );
  return [Word.encode({ value: mostBits }), Word.encode({ value: filters.length }), filters, ...bands];
}
