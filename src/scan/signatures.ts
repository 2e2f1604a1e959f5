import { latin1Bytes } from '../io/index.js';

/** Bytes that a kind of file has `at` some distance from its start. */
export interface Signature<Kind> {
  bytes: string;
  at: number;
  kind: Kind;
}

interface Lead<Kind> {
  bytes: Uint8Array;
  /** How far into `bytes` the pair is that leads here. It is -1 where only the pair's second byte is known. */
  pairAt: number;
  signature: Signature<Kind>;
}

/** How far before or after the place of a pair a signature may reach. */
export const REACH_BYTES = 64;

const IS_LITTLE_ENDIAN = new Uint8Array(Uint16Array.of(1).buffer)[0] === 1;
const pairOf = (first: number, second: number): number =>
  IS_LITTLE_ENDIAN ? first + 256 * second : second + 256 * first;

/**
 * Finds many signatures in one pass. It looks only at the pairs of bytes at even places, so each signature is filed
 * under two of its pairs: one for when it starts at an even place, and one for an odd one.
 */
export class SignatureSearch<Kind> {
  private readonly isLead = new Uint8Array(2 ** 16);
  private readonly leads: (Lead<Kind>[] | undefined)[] = new Array(2 ** 16).fill(undefined);

  constructor(signatures: readonly Signature<Kind>[]) {
    for (const signature of signatures) {
      const bytes = latin1Bytes(signature.bytes.slice(0, REACH_BYTES / 2));
      for (const parity of [0, 1]) {
        const places = [...bytes.keys()].filter((at) => at % 2 === parity && at + 1 < bytes.length);
        // Zeros and small numbers are everywhere, so a pair with none of them is the rarest.
        const rarity = (at: number): number => Math.min(bytes[at], 32) + Math.min(bytes[at + 1], 32);
        const [pairAt] = places.sort((a, b) => rarity(b) - rarity(a));
        if (pairAt !== undefined) this.file(pairOf(bytes[pairAt], bytes[pairAt + 1]), { bytes, pairAt, signature });
        else for (let any = 0; any < 256; any++) this.file(pairOf(any, bytes[0]), { bytes, pairAt: -1, signature });
      }
    }
  }

  /** Where in `block` files may start, in order. `block` must lie at an even place in its buffer. */
  startsIn(block: Uint8Array): { start: number; kind: Kind }[] {
    const { isLead, leads } = this;
    const pairs = new Uint16Array(block.buffer, block.byteOffset, block.length >> 1);
    const found: { start: number; kind: Kind }[] = [];
    for (let index = nextLead(pairs, isLead, 0); index < pairs.length; index = nextLead(pairs, isLead, index + 1)) {
      for (const { bytes, pairAt, signature } of leads[pairs[index]] as Lead<Kind>[]) {
        const at = 2 * index - pairAt;
        let matched = 0;
        while (matched < bytes.length && block[at + matched] === bytes[matched]) matched++;
        if (matched === bytes.length) found.push({ start: at - signature.at, kind: signature.kind });
      }
    }
    return found.sort((a, b) => a.start - b.start);
  }

  private file(pair: number, lead: Lead<Kind>): void {
    this.isLead[pair] = 1;
    this.leads[pair] = [...(this.leads[pair] ?? []), lead];
  }
}

/** The search spends nearly all of its time here. */
function nextLead(pairs: Uint16Array, isLead: Uint8Array, from: number): number {
  let index = from;
  for (const last = pairs.length - 4; index < last; index += 4)
    if ((isLead[pairs[index]] | isLead[pairs[index + 1]] | isLead[pairs[index + 2]] | isLead[pairs[index + 3]]) !== 0)
      break;
  while (index < pairs.length && isLead[pairs[index]] === 0) index++;
  return index;
}
