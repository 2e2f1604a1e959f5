import { clamp, expand } from '../blocks.js';
import { DIFFERENTIAL, SECOND_HALF, STEPS, TRANSPARENT_INDEX } from './colours.js';

// ETC1's modes: each half of a block is one base colour, made lighter or darker pixel by pixel.

/** The visible pixels of one half, and the best base and table found for them. */
class Half {
  count = 0;
  /** Each pixel's place in the stored order. */
  readonly places = new Int32Array(8);
  readonly brightness = new Float64Array(8);
  readonly mean = new Float64Array(3);
  readonly base = new Int32Array(3);
  table = 0;

  gather(block: Uint8Array, members: number, hidden: number): void {
    const { mean } = this;
    let count = 0;
    mean[0] = mean[1] = mean[2] = 0;
    for (let place = 0; place < 16; place++) {
      const pixel = (place & 3) * 4 + (place >> 2);
      if (!((members >> place) & 1) || (hidden >> pixel) & 1) continue;
      for (let channel = 0; channel < 3; channel++) {
        mean[channel] += block[pixel * 4 + channel];
      }
      this.brightness[count] = (block[pixel * 4] + block[pixel * 4 + 1] + block[pixel * 4 + 2]) / 3;
      this.places[count++] = place;
    }
    for (let channel = 0; channel < 3; channel++) mean[channel] /= count || 1;
    this.count = count;
  }

  /**
   * Finds a base of `bits` a channel, within a difference's reach of `other` if that is given. The steps can make up
   * for a base that is too light or dark but not for a wrong hue, so several along the grey axis are tried.
   */
  search(bits: number, hasHoles: boolean, other?: Int32Array): number {
    const { mean, brightness, count } = this;
    const top = (1 << bits) - 1;
    const meanBrightness = (mean[0] + mean[1] + mean[2]) / 3;
    let low = meanBrightness;
    let high = meanBrightness;
    for (let pixel = 0; pixel < count; pixel++) {
      if (brightness[pixel] < low) low = brightness[pixel];
      if (brightness[pixel] > high) high = brightness[pixel];
    }
    const centre = ((low + high) / 2 - meanBrightness) * 0.7;
    let firstTable = 0;
    while (firstTable < 7 && STEPS[firstTable * 2 + 1] < (high - low) / 2) firstTable++;
    firstTable = Math.max(0, Math.min(firstTable - 1, 6));

    let best = Number.POSITIVE_INFINITY;
    let previous = -1;
    for (let shift = -2; shift <= 2; shift++) {
      const offset = centre + (shift * 85) / top;
      let red = clamp((((mean[0] + offset) * top) / 255 + 0.5) | 0, top);
      let green = clamp((((mean[1] + offset) * top) / 255 + 0.5) | 0, top);
      let blue = clamp((((mean[2] + offset) * top) / 255 + 0.5) | 0, top);
      if (other) {
        red = other[0] - 4 + clamp(red - other[0] + 4, 7);
        green = other[1] - 4 + clamp(green - other[1] + 4, 7);
        blue = other[2] - 4 + clamp(blue - other[2] + 4, 7);
      }
      if (red + green + blue === previous) continue;
      previous = red + green + blue;
      const redError = expand(red, bits) - mean[0];
      const greenError = expand(green, bits) - mean[1];
      const blueError = expand(blue, bits) - mean[2];
      const lighter = (redError + greenError + blueError) / 3;
      const hueError =
        count * ((redError * redError + greenError * greenError + blueError * blueError) / 3 - lighter * lighter);
      for (let table = firstTable; table < firstTable + 2 && hueError < best; table++) {
        const small = hasHoles ? 0 : STEPS[table * 2];
        const middle = (small + STEPS[table * 2 + 1]) / 2;
        let error = hueError;
        for (let pixel = 0; pixel < count; pixel++) {
          // The distance to the nearer of the two steps, without a branch.
          const miss = Math.abs(Math.abs(brightness[pixel] - meanBrightness - lighter) - middle) - (middle - small);
          error += miss * miss;
        }
        if (error >= best) continue;
        best = error;
        this.base[0] = red;
        this.base[1] = green;
        this.base[2] = blue;
        this.table = table;
      }
    }
    return best;
  }

  /** This half's bits of the second word. */
  indices(bits: number, hasHoles: boolean): number {
    const { base, brightness, table } = this;
    const baseBrightness = (expand(base[0], bits) + expand(base[1], bits) + expand(base[2], bits)) / 3;
    const middle = ((hasHoles ? 0 : STEPS[table * 2]) + STEPS[table * 2 + 1]) / 2;
    let word = 0;
    for (let pixel = 0; pixel < this.count; pixel++) {
      const lighter = brightness[pixel] - baseBrightness;
      const isLarge = Math.abs(lighter) > middle;
      if (isLarge) word |= 1 << this.places[pixel];
      if (lighter < 0 && (isLarge || !hasHoles)) word |= 0x10000 << this.places[pixel];
    }
    return word;
  }
}

const first = new Half();
const second = new Half();

/** `hidden` has a bit, row by row, for each transparent pixel. Only formats without those have bases that are `apart`. */
export function fitHalves(block: Uint8Array, flip: number, hidden: number, mayBeApart: boolean, view: DataView): void {
  const hasHoles = hidden !== 0;
  first.gather(block, ~SECOND_HALF[flip], hidden);
  second.gather(block, SECOND_HALF[flip], hidden);
  let widestGap = 0;
  for (let channel = 0; channel < 3; channel++) {
    if (first.count === 0) first.mean[channel] = second.mean[channel];
    widestGap = Math.max(widestGap, Math.abs(first.mean[channel] - second.mean[channel]));
  }
  let bits = 5;
  const error = first.search(5, hasHoles) + second.search(5, hasHoles, first.base);
  if (mayBeApart && widestGap > 20) {
    if (first.search(4, false) + second.search(4, false) < error) bits = 4;
    else {
      first.search(5, false);
      second.search(5, false, first.base);
    }
  }
  let high = (first.table << 5) | (second.table << 2) | (bits === 5 && !hasHoles ? DIFFERENTIAL : 0) | flip;
  for (let channel = 0; channel < 3; channel++) {
    const base = first.base[channel];
    const byte = bits === 5 ? (base << 3) | ((second.base[channel] - base) & 7) : (base << 4) | second.base[channel];
    high |= byte << (24 - channel * 8);
  }
  let low = first.indices(bits, hasHoles) | second.indices(bits, hasHoles);
  for (let pixel = 0; hidden >> pixel; pixel++) {
    if ((hidden >> pixel) & 1) low |= (TRANSPARENT_INDEX << 15) << ((pixel & 3) * 4 + (pixel >> 2));
  }
  view.setInt32(0, high);
  view.setInt32(4, low);
}
