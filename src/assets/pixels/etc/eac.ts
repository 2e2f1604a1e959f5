import { type BlockPart, clamp } from '../blocks.js';

// An EAC block holds one channel: a base, a multiplier, a table, and three bits for each pixel, column by column.

/** Each table's four steps down. Its steps up are one less each. */
const STEPS_DOWN = [
  [3, 6, 9, 15],
  [3, 7, 10, 13],
  [2, 5, 8, 13],
  [2, 4, 6, 13],
  [3, 6, 8, 12],
  [3, 7, 9, 11],
  [4, 7, 8, 11],
  [3, 5, 8, 11],
  [2, 6, 8, 10],
  [2, 5, 8, 10],
  [2, 4, 8, 10],
  [2, 5, 7, 10],
  [3, 4, 7, 10],
  [1, 2, 3, 10],
  [4, 6, 8, 9],
  [3, 5, 7, 9],
];
const STEPS = Int32Array.from(
  STEPS_DOWN.flatMap((row) => [...row.map((step) => -step), ...row.map((step) => step - 1)]),
);

/** ETC2's alpha has 8 bits. The formats of one and two channels have 11, of which a PNG shows the top 8. */
export type Precision = 'alpha' | 'unsigned' | 'signed';

const levels = new Int32Array(8);

/** `base` is biased, so that a signed zero is 128. */
function fillLevels(base: number, multiplier: number, table: number, precision: Precision): void {
  for (let index = 0; index < 8; index++) {
    const step = STEPS[table * 8 + index];
    if (precision === 'alpha') levels[index] = clamp(base + step * multiplier);
    else levels[index] = clamp(base * 8 + (precision === 'signed' ? 0 : 4) + step * (multiplier * 8 || 1), 2047) >> 3;
  }
}

/** Gives the squared error, and writes the indices if there is a `view`. */
function assign(block: Uint8Array, channel: number, view?: DataView, at = 0): number {
  let error = 0;
  for (let half = 0; half < 2; half++) {
    let bits = 0;
    for (let pixel = half * 8; pixel < half * 8 + 8; pixel++) {
      const value = block[(pixel & 3) * 16 + (pixel & 12) + channel];
      let nearest = 0;
      let least = 256;
      for (let index = 0; index < 8; index++) {
        const distance = Math.abs(levels[index] - value);
        if (distance >= least) continue;
        least = distance;
        nearest = index;
      }
      error += least * least;
      bits = (bits << 3) | nearest;
    }
    view?.setUint8(at + 2 + half * 3, bits >> 16);
    view?.setUint16(at + 3 + half * 3, bits);
  }
  return error;
}

/** Stretches each table over the block's range, and gives the best as its base, multiplier and table in 16 bits. */
function fitHeader(block: Uint8Array, channel: number, precision: Precision): number {
  let low = 255;
  let high = 0;
  for (let at = channel; at < 64; at += 4) {
    low = Math.min(low, block[at]);
    high = Math.max(high, block[at]);
  }
  // Table 13 has a step of zero, and steps of one around it.
  const lowest = precision === 'signed' ? 1 : 0;
  if (high - low <= 5) return (Math.max(lowest, Math.min(low + 3, high)) << 8) | 0x1d;
  let best = 0;
  let bestError = Number.POSITIVE_INFINITY;
  for (let table = 0; table < 16 && bestError > 0; table++) {
    const span = STEPS[table * 8 + 7] - STEPS[table * 8 + 3];
    // Where the range is clamped, overshooting it makes full opacity and full transparency exact.
    const multiplier = Math.min(
      15,
      Math.max(1, Math[low === 0 || high === 255 ? 'ceil' : 'round']((high - low) / span)),
    );
    const base = Math.max(lowest, clamp((low + high + multiplier + 1) >> 1));
    fillLevels(base, multiplier, table, precision);
    const error = assign(block, channel);
    if (error >= bestError) continue;
    bestError = error;
    best = (base << 8) | (multiplier << 4) | table;
  }
  return best;
}

/** The part of a block at `offset` that holds `channel`. Decoding adds `constant` to each pixel. */
export function eacPart(offset: number, channel: number, precision: Precision, constant = 0): BlockPart {
  const bias = precision === 'signed' ? 0x8000 : 0;
  const shift = channel * 8;
  const useHeader = (header: number): void => fillLevels(header >> 8, (header >> 4) & 15, header & 15, precision);
  return [
    offset,
    (view, at, pixels, out, stride) => {
      useHeader(view.getUint16(at) ^ bias);
      for (let half = 0; half < 2; half++) {
        const bits = view.getInt32(at + 1 + half * 3);
        for (let pixel = 0; pixel < 8; pixel++) {
          const to = out + (pixel & 3) * stride + half * 2 + (pixel >> 2);
          pixels[to] = (pixels[to] & ~(0xff << shift)) | (levels[(bits >> (21 - pixel * 3)) & 7] << shift) | constant;
        }
      }
    },
    (block, view, at) => {
      const header = fitHeader(block, channel, precision);
      useHeader(header);
      assign(block, channel, view, at);
      view.setUint16(at, header ^ bias);
    },
  ];
}
