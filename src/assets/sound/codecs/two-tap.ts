import { clamp16 } from '../samples.js';

/**
 * The ADPCM of ADX, the PlayStation, the GameCube and FMOD: a sample is a signed nibble times a scale, plus a weighted
 * sum of the two before. Their frames differ only in how they give the scale and the weights.
 */
export class TwoTapFilter {
  newer = 0;
  older = 0;
  /** The weights and the scale are fixed-point numbers with this many bits of fraction. */
  readonly fractionBits: number;
  weight1 = 0;
  weight2 = 0;
  scale = 0;
  private readonly rounding: number;

  constructor(fractionBits: number, isRounded: boolean) {
    this.fractionBits = fractionBits;
    this.rounding = isRounded ? 1 << (fractionBits - 1) : 0;
  }

  /** Decodes the bytes from `start` to `end` into every `stride`th sample from `first`. */
  decode(
    data: Uint8Array,
    start: number,
    end: number,
    isHighFirst: boolean,
    samples: Int16Array,
    first: number,
    stride: number,
  ): void {
    const { weight1, weight2, scale, rounding, fractionBits } = this;
    const firstShift = isHighFirst ? 24 : 28;
    let { newer, older } = this;
    // Integer arithmetic and plain comparisons keep this loop out of floating point.
    for (let at = start, out = first; at < end; at++, out += 2 * stride) {
      const byte = data[at];
      const one = Math.imul((byte << firstShift) >> 28, scale) + rounding + Math.imul(older, weight2);
      older = (one + Math.imul(newer, weight1)) >> fractionBits;
      if (older > 32767) older = 32767;
      else if (older < -32768) older = -32768;
      const two = Math.imul((byte << (52 - firstShift)) >> 28, scale) + rounding + Math.imul(newer, weight2);
      newer = (two + Math.imul(older, weight1)) >> fractionBits;
      if (newer > 32767) newer = 32767;
      else if (newer < -32768) newer = -32768;
      samples[out] = older;
      samples[out + stride] = newer;
    }
    this.newer = newer;
    this.older = older;
  }

  /** The squared error that the present settings would give. With `nibbles` it keeps the result, and moves on. */
  encode(input: Int16Array, nibbles?: Uint8Array): number {
    const { weight1, weight2, scale, rounding, fractionBits } = this;
    let { newer, older } = this;
    let error = 0;
    for (let index = 0; index < input.length; index++) {
      const predicted = newer * weight1 + older * weight2;
      const code = Math.max(-8, Math.min(Math.round(((input[index] << fractionBits) - predicted) / scale), 7));
      older = newer;
      newer = clamp16((code * scale + predicted + rounding) >> fractionBits);
      error += (input[index] - newer) ** 2;
      if (nibbles) nibbles[index] = code & 15;
    }
    if (nibbles) Object.assign(this, { newer, older });
    return error;
  }

  /** The largest difference between the input and what the present weights predict. */
  peakError(input: Int16Array): number {
    let { newer, older } = this;
    let peak = 0;
    for (const sample of input) {
      peak = Math.max(peak, Math.abs(sample - ((newer * this.weight1 + older * this.weight2) >> this.fractionBits)));
      older = newer;
      newer = sample;
    }
    return peak;
  }
}

/** Fills `target` with one channel's samples from `frame` on, and with silence past the end. */
export function takeChannel(
  samples: Int16Array,
  channels: number,
  channel: number,
  frame: number,
  target: Int16Array,
): void {
  for (let index = 0; index < target.length; index++)
    target[index] = samples[(frame + index) * channels + channel] ?? 0;
}

export function packNibbles(nibbles: Uint8Array, isHighFirst: boolean, data: Uint8Array, start: number): void {
  const [high, low] = isHighFirst ? [0, 1] : [1, 0];
  for (let index = 0; index < nibbles.length; index += 2) {
    data[start + index / 2] = (nibbles[index + high] << 4) | nibbles[index + low];
  }
}
