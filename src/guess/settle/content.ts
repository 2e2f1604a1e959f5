import { numberType, type Region } from '../region.js';
import type { Range } from '../subject.js';
import { knownEntry } from './known-files.js';

const WORD = numberType(4, true);

const isText = (byte: number): boolean => (byte >= 0x20 && byte < 0x7f) || byte === 9 || byte === 10 || byte === 13;

function isTextRun(region: Region, from: number, length: number): boolean {
  for (let at = from; at < from + length; at++) if (!isText(region.byte(at))) return false;
  return true;
}

/** A word that could be a format's own signature: not filler, and not a small number. */
export function wordAt(region: Region, at: number): number | undefined {
  const word = region.number(at, WORD);
  const bytes = new Set([word >>> 24, (word >> 16) & 0xff, (word >> 8) & 0xff, word & 0xff]);
  bytes.delete(0);
  return Number.isFinite(word) && bytes.size >= 2 ? word : undefined;
}

export interface ContentEvidence {
  /** How many of the ranges start with a known signature, and what that is worth. */
  signed: number;
  signedBits: number;
  /** What it is worth that they start alike, or where text starts or ends. */
  edgeBits: number;
}

/** What the bytes at the starts of some ranges, moved by `base`, say about whether files start there. */
export function contentEvidence(data: Region, ranges: readonly Range[], base: number): ContentEvidence {
  const evidence = { signed: 0, signedBits: 0, edgeBits: 0 };
  /** For each first word, the word that came before it. */
  const words = new Map<number, number>();
  for (const [offset, end] of ranges) {
    const start = offset + base;
    const bits = knownEntry(data, start, end - offset)?.bits ?? 0;
    evidence.signed += Number(bits > 1);
    evidence.signedBits += bits;
    if (bits !== 0 || end - offset < 8) continue;
    const word = wordAt(data, start);
    // Data that repeats itself starts alike wherever it is cut.
    const repeats = word !== undefined && [4, 8, 12, 16, 24, 32].some((back) => wordAt(data, start - back) === word);
    const [startsText, followsText] = [isTextRun(data, start, 4), isTextRun(data, start - 4, 4)];
    const before = data.byte(start - 1);
    if (word !== undefined && !repeats) {
      const [previous, other] = [data.number(start - 4, WORD), words.get(word)];
      // Files with the same header are alike all through it, so only the place where that begins counts.
      const begins = other !== undefined && (other & 0xff) !== before;
      if (begins || (other === 0 && previous === 0)) evidence.edgeBits += begins ? 3.5 : 1.5;
      words.set(word, previous);
    }
    if (startsText && !isText(before)) evidence.edgeBits += 2;
    else if (followsText && !isText(data.byte(start))) evidence.edgeBits += 1.5;
    else if (followsText && before === 10) evidence.edgeBits += 1.5;
    else if (followsText && startsText && /\w\w/.test(String.fromCharCode(before, data.byte(start))))
      evidence.edgeBits -= 0.5;
  }
  return evidence;
}

/** The evidence that entries end exactly where their padding begins. `ranges` are in order, and include any header. */
export function paddingBits(data: Region, ranges: readonly Range[], indices: readonly number[], base: number): number {
  let bits = 0;
  for (const index of indices) {
    const [end, next] = [ranges[index][1] + base, (ranges[index + 1]?.[0] ?? 0) + base];
    if (next - end < 3 || !data.isFiller(end, next)) continue;
    const filler = data.byte(end);
    if (data.isFiller(end - 8, end + 1)) continue;
    bits += (data.byte(end - 1) === filler ? 0.5 : 3) + Number(data.byte(next) !== filler);
  }
  return bits;
}
