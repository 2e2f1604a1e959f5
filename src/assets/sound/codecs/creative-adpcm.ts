import { allocateSamples } from '../samples.js';

/** By the VOC codec: the widths of the codes in a byte, from its top, and how much their steps are scaled up. */
const CODECS: Record<number, { widths: number[]; shift: number }> = {
  1: { widths: [4, 4], shift: 0 },
  2: { widths: [3, 3, 2], shift: 0 },
  3: { widths: [2, 2, 2, 2], shift: 2 },
};
const MAX_STEP = 3;

/** The Sound Blaster's ADPCM: an 8-bit sample, then codes with a sign and a size. */
export function decodeCreativeAdpcm(data: Uint8Array, codec: number): Int16Array {
  const { widths, shift } = CODECS[codec];
  const samples = allocateSamples(data.length === 0 ? 0 : 1 + (data.length - 1) * widths.length);
  let sample = data[0] - 128;
  let step = 0;
  let out = 0;
  samples[out++] = sample * 256;
  for (const byte of data.subarray(1)) {
    let bitsLeft = 8;
    for (const width of widths) {
      bitsLeft -= width;
      const sign = 1 << (width - 1);
      const size = (byte >> bitsLeft) & (sign - 1);
      const change = size << (step + shift);
      sample = Math.max(-128, Math.min(sample + ((byte >> bitsLeft) & sign ? -change : change), 127));
      if (size >= 2 * width - 3) step = Math.min(step + 1, MAX_STEP);
      else if (size === 0) step = Math.max(step - 1, 0);
      samples[out++] = sample * 256;
    }
  }
  return samples;
}
