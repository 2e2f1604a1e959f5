import { deflatePixels } from '#platform/deflate-pixels';
import { concatBytes, viewOf } from '../../../io/index.js';
import { Filter, paeth } from './chunks.js';

/** Unfiltered rows, each after a zero byte for its filter. */
export interface Rows {
  bytes: Uint8Array;
  stride: number;
  pixelBytes: number;
}

/** The lowest level with lazy matching. Higher ones take twice the time to save a few percent. */
const LEVEL = 4;
/** A trial takes one band of rows out of every few. A band is as high as a DXT block. */
const BAND_ROWS = 4;
const BAND_SPACING = 64;
/** Rows that compress no further than this are too noisy to hold long matches, which short bands would miss. */
const NOISY_RATIO = 0.3;

/** Paeth's filter takes several times as long as the average, so it has to save more than this share. */
const PAETH_GAIN = 0.9;
/** Setting deflate up for a trial would take longer than packing this many indices. */
const FEW_INDICES = 2 ** 16;

type RowFilter = (rows: Rows) => Uint8Array;

const unfiltered: RowFilter = ({ bytes }) => bytes;

/**
 * Block-compressed and paletted pictures repeat exact colours, which any filter would hide from deflate, while
 * smooth ones need a filter. A trial on some rows decides. The rows are overwritten.
 */
export function compressRows(rows: Rows): Uint8Array {
  const { bytes, stride } = rows;
  const height = bytes.length / stride;
  const bands: number[] = [];
  for (let y = (Math.min(height, BAND_SPACING) >> 1) & -BAND_ROWS; y < height; y += BAND_SPACING) bands.push(y);
  const trial = (filter: RowFilter): Uint8Array =>
    concatBytes(
      bands.map((y) => {
        const above = Math.max(0, y - 1);
        return filter({ ...rows, bytes: bytes.slice(above * stride, (y + BAND_ROWS) * stride) }).subarray(
          (y - above) * stride,
        );
      }),
    );
  const sizeOf = (sample: Uint8Array, runsOnly: boolean): number => deflatePixels(sample, LEVEL, runsOnly).length;
  const filtered = trial(filterPaeth);
  const [plainSize, filteredSize, runsSize] = [
    sizeOf(trial(unfiltered), false),
    sizeOf(filtered, false),
    sizeOf(filtered, true),
  ];
  const runsOnly = runsSize <= Math.min(plainSize, filteredSize) && runsSize > filtered.length * NOISY_RATIO;
  if (!runsOnly) return deflatePixels(filteredSize < plainSize ? filterPaeth(rows) : bytes, LEVEL, false);
  const filter = runsSize < sizeOf(trial(filterAverage), true) * PAETH_GAIN ? filterPaeth : filterAverage;
  return deflatePixels(filter(rows), LEVEL, true);
}

/** Indices seldom gain from a filter, so only a large picture is worth the trial. */
export function compressIndices(rows: Rows): Uint8Array {
  return rows.bytes.length <= FEW_INDICES ? deflatePixels(rows.bytes, LEVEL, false) : compressRows(rows);
}

/** Four bytes at once: their top bits are set apart, so that no borrow crosses from one to the next. */
function subtractBytes(from: number, taken: number): number {
  return ((from | 0x80808080) - (taken & 0x7f7f7f7f)) ^ (~(from ^ taken) & 0x80808080);
}

/** For a picture known to be a photograph: the cheapest filter and no trial. The rows are overwritten. */
export function compressPhotograph({ bytes, stride }: Rows): Uint8Array {
  const view = viewOf(bytes);
  for (let start = bytes.length - stride; start > 0; start -= stride) subtractRowAbove(view, start, stride);
  return deflatePixels(bytes, LEVEL, true);
}

function subtractRowAbove(view: DataView, start: number, stride: number): void {
  const end = start + stride;
  let at = start + 1;
  for (; at + 4 <= end; at += 4) {
    view.setInt32(at, subtractBytes(view.getInt32(at, true), view.getInt32(at - stride, true)), true);
  }
  for (; at < end; at++) view.setUint8(at, view.getUint8(at) - view.getUint8(at - stride));
  view.setUint8(start, Filter.up);
}

/** Works backwards, so that each byte's neighbours are still unfiltered. The top row is left as it is. */
function filterPaeth({ bytes, stride, pixelBytes }: Rows): Uint8Array {
  for (let start = bytes.length - stride; start > 0; start -= stride) filterPaethRow(bytes, start, stride, pixelBytes);
  return bytes;
}

function filterPaethRow(bytes: Uint8Array, start: number, stride: number, back: number): void {
  let at = start + stride - 1;
  for (; at > start + back; at--) bytes[at] -= paeth(bytes[at - back], bytes[at - stride], bytes[at - stride - back]);
  for (; at > start; at--) bytes[at] -= bytes[at - stride];
  bytes[start] = Filter.paeth;
}

/** Backwards too, and the top row is left as it is. */
function filterAverage({ bytes, stride, pixelBytes }: Rows): Uint8Array {
  const view = viewOf(bytes);
  for (let start = bytes.length - stride; start > 0; start -= stride) filterAverageRow(view, start, stride, pixelBytes);
  return bytes;
}

function filterAverageRow(view: DataView, start: number, stride: number, back: number): void {
  let at = start + stride - 4;
  for (; at > start + back; at -= 4) {
    const left = view.getInt32(at - back, true);
    const above = view.getInt32(at - stride, true);
    const average = ((left & above) + (((left ^ above) >> 1) & 0x7f7f7f7f)) | 0;
    view.setInt32(at, subtractBytes(view.getInt32(at, true), average), true);
  }
  for (at += 3; at > start; at--) {
    const left = at > start + back ? view.getUint8(at - back) : 0;
    view.setUint8(at, view.getUint8(at) - ((left + view.getUint8(at - stride)) >> 1));
  }
  view.setUint8(start, Filter.average);
}
