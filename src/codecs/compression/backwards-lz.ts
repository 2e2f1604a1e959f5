import type { Codec } from '../types.js';
import { decoder } from './core/define.js';
import { clippedMatch, unpackFlagged } from './core/flagged-lz.js';
import { Output } from './core/output.js';
import { Reader } from './core/reader.js';
import { damaged } from './failures.js';

const FOOTER_BYTES = 8;

/**
 * The DS's and 3DS's "bottom LZ", which unpacks in place from the end. Its footer has the length of the packed part, its
 * own length, and how much the file grows.
 */
export const backwardsLz: Codec = decoder('own', ({ bytes, view, end }, output) => {
  if (end < 4) throw damaged('it is too short');
  const growth = view.getUint32(end - 4, true);
  if (growth === 0) return output.append(bytes.subarray(0, -4));
  const [packed, footer] = end < FOOTER_BYTES ? [0, 0] : [view.getUint32(end - 8, true) & 0xffffff, bytes[end - 5]];
  if (footer < FOOTER_BYTES || footer > packed || packed > end) throw damaged('its footer is invalid');
  const reversed = new Output(packed, packed + growth);
  unpackFlagged(new Reader(Uint8Array.from(bytes.subarray(end - packed, end - footer)).reverse()), reversed, {
    flags: { bytes: 1, order: 'msb', match: 1 },
    read(input) {
      const word = input.bigEndian(2);
      return clippedMatch(reversed, (word & 0xfff) + 3, (word >> 12) + 3);
    },
  });
  output.append(bytes.subarray(0, end - packed));
  output.append(reversed.content().reverse());
});
