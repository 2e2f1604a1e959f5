import { damaged } from '../picture.js';

const WINDOW = 4096;
const [SHORTEST, EXTENDED, LONGEST] = [3, 18, 273];

/** TLG's LZSS. Its window lasts from one block to the next, and matches name a place in it. */
export class Slide {
  readonly window: Uint8Array = new Uint8Array(WINDOW);
  private position = 0;
  /** The last place of each pair of bytes. */
  private readonly places = new Uint16Array(0x10000);

  unpack(input: Uint8Array, output: Uint8Array): void {
    const { window } = this;
    let { position } = this;
    let out = 0;
    for (let at = 0, flags = 0; at < input.length; flags >>= 1) {
      if (flags <= 1) flags = input[at++] | 0x100;
      if (at === input.length) break;
      if (!(flags & 1)) {
        output[out++] = window[position++ & (WINDOW - 1)] = input[at++];
        continue;
      }
      let from = input[at] | (input[at + 1] << 8);
      let length = (from >> 12) + SHORTEST;
      at += 2;
      if (length === EXTENDED) length += input[at++];
      while (length-- > 0) output[out++] = window[position++ & (WINDOW - 1)] = window[from++ & (WINDOW - 1)];
    }
    if (out < output.length) throw damaged('a block of the TLG is too short');
    this.position = position & (WINDOW - 1);
  }

  /** A block that is stored as it is does not pass through the window. */
  packIfSmaller(input: Uint8Array): Uint8Array | undefined {
    const [window, position] = [this.window.slice(), this.position];
    const packed = this.pack(input);
    if (packed.length < input.length) return packed;
    this.window.set(window);
    this.position = position;
    return undefined;
  }

  pack(input: Uint8Array): Uint8Array {
    const output = new Uint8Array(input.length + (input.length >> 3) + 1);
    let out = 0;
    for (let at = 0, item = 0, flags = 0; at < input.length; item++) {
      if (item % 8 === 0) flags = out++;
      const from = this.places[input[at] | (input[at + 1] << 8)];
      let length = this.matchLength(input, at, from);
      if (length < SHORTEST) {
        output[out++] = input[at];
        length = 1;
      } else {
        output[flags] |= 1 << (item % 8);
        output[out++] = from;
        output[out++] = (from >> 8) | ((Math.min(length, EXTENDED) - SHORTEST) << 4);
        if (length >= EXTENDED) output[out++] = length - EXTENDED;
      }
      for (const end = at + length; at < end; at++) {
        this.places[input[at] | (input[at + 1] << 8)] = this.position;
        this.window[this.position] = input[at];
        this.position = (this.position + 1) % WINDOW;
      }
    }
    return output.subarray(0, out);
  }

  /** A match may run into the bytes that it has itself just written. */
  private matchLength(input: Uint8Array, at: number, from: number): number {
    let length = 0;
    for (; length < LONGEST && at + length < input.length; length++) {
      const written = (from + length - this.position) & (WINDOW - 1);
      const byte = written < length ? input[at + written] : this.window[(from + length) % WINDOW];
      if (byte !== input[at + length]) break;
    }
    return length;
  }
}
