import { signatureEnd } from '../formats/valve-vpk/structures.js';
import { alignUp, type Source } from '../io/index.js';
import { NO, Peek } from './peek.js';

/** Where an entry lies in its archive. */
export interface Span {
  offset: number;
  length: number;
}

const LARGEST_ALIGNMENT = 4096;

/** Version 2 gives the sizes of its tree, its data, two sections of checksums and a signature. */
function vpk(file: Peek, _: number, source: Source): number {
  const signatureStart = [8, 12, 16, 20].reduce((end, at) => end + file.little(at), 28);
  return file.little(4) === 2 ? signatureEnd(source, signatureStart, file.little(24)) : NO;
}

/** The header has the offset and the length of five segments, of which the sounds are the last. */
function waveBank(file: Peek): number {
  const word = (at: number): number => (file.byte(0) === 0x57 ? file.little(at) : file.big(at));
  return word(44) + word(48);
}

/** The header gives the sizes of the rows, the names and the sounds. That of version 0 is a word longer. */
function fmodBank(file: Peek): number {
  return [12, 16, 20].reduce((end, at) => end + file.little(at), file.little(4) === 0 ? 64 : 60);
}

/** A pack may end with its own length and its signature, after some padding. */
function godotPack(file: Peek, end: number): number {
  for (let at = end; at < end + 64; at++)
    if (file.little(at, 8) === at && file.text(at + 8, 4) === 'GDPC') return at + 12;
  return NO;
}

/** By format, where a header or a trailer says that the archive ends. Its reader has no need of what comes last. */
const STATED_ENDS: Record<string, (file: Peek, end: number, source: Source) => number> = {
  'valve-vpk': vpk,
  'xact-xwb': waveBank,
  'fmod-fsb5': fmodBank,
  'godot-pck': godotPack,
  // A CRC follows an addon, and a zero and a SHA-1 follow a PBO.
  'gmod-gma': (_, end) => end + 4,
  'arma-pbo': (file, end) => (file.byte(end) === 0 ? end + 21 : NO),
};

/** Takes in the last entry's padding, if the entries before it are padded and the same filler follows it. */
function paddedEnd(file: Peek, spans: readonly Span[], end: number): number {
  const sorted = [...spans].sort((a, b) => a.offset - b.offset);
  const endOf = ({ offset, length }: Span): number => offset + length;
  const gaps = sorted.slice(1).map(({ offset }, index) => offset - endOf(sorted[index]));
  const widestGap = gaps.reduce((widest, gap) => Math.max(widest, gap), 0);
  if (widestGap === 0) return end;
  let alignment = LARGEST_ALIGNMENT;
  for (const { offset } of sorted) while (offset % alignment !== 0) alignment /= 2;
  // A few offsets may be rounder than they had to be.
  while (alignment / 2 > widestGap) alignment /= 2;
  // Gaps that no alignment explains may be one margin that follows every entry, empty ones too.
  const margin = gaps.reduce((narrowest, gap) => Math.min(narrowest, gap));
  const isMargin = widestGap >= alignment && gaps.filter((gap) => gap === margin).length > Math.max(gaps.length / 2, 1);
  const filler = file.byte(endOf(sorted[gaps.indexOf(widestGap)]));
  const length = isMargin && margin > 0 ? margin : alignUp(end, alignment) - end;
  const tail = file.bytes(end, length);
  return tail.length === length && tail.every((byte) => byte === filler) ? end + length : end;
}

/** Where an archive ends whose entries and tables end at `end`. */
export function trueEnd(format: string, source: Source, spans: readonly Span[], end: number): number {
  const file = new Peek(source, 0);
  const stated = STATED_ENDS[format]?.(file, end, source);
  return stated >= end && stated <= file.room ? stated : paddedEnd(file, spans, end);
}
