import { FILE_TYPE_HEAD_BYTES, fileTypeOf } from '../../io/file-types.js';
import { lengthOfKnownFile } from '../../scan/lengths/index.js';
import { Peek } from '../../scan/peek.js';
import type { Region } from '../region.js';
import { inflateAt, mayStartStream, streamCodecAt } from '../streams.js';

/** A file or a compressed stream that starts at some place. */
interface KnownFile {
  /** How unlikely its signature is by chance. */
  bits: number;
  codec?: string;
  /** From its own structure. NaN if it is broken or too long to measure, and undefined if its type has no measure. */
  length?: number;
  isMeasured: boolean;
}

/** Chance gives the signatures of these about once in some thousands of places. */
const WEAKLY_SIGNED = ['mp3', 'pcx', 'exe', 'tga', 'ico'];
/** Only files this small are walked to their end, and only streams this small are unpacked. */
const MEASURED_BYTES = { file: 2 ** 20, stream: 2 ** 16 };
/** What an entry may have before its stream, such as the unpacked size. */
export const STREAM_SKIPS: readonly number[] = [0, 4, 8, 12, 16];
/** A file may state a length that is a little off, and still be whole. */
export const MISSTATED_BYTES = 16;

/** Many hypotheses ask about the same places. */
const seen = new WeakMap<Region, Map<number, KnownFile | undefined>>();

function knownFileAt(region: Region, at: number): KnownFile | undefined {
  const files = seen.get(region) ?? new Map<number, KnownFile | undefined>();
  seen.set(region, files);
  if (files.has(at)) return files.get(at);
  const type = fileTypeOf(region.read(at, FILE_TYPE_HEAD_BYTES));
  const stream = streamCodecAt(region, at);
  const codec = stream === 'explode' ? undefined : stream;
  const bits = type ? (WEAKLY_SIGNED.includes(type.extension) ? 4 : 11) : 7;
  const file = type || codec ? { bits, codec, isMeasured: false } : undefined;
  files.set(at, file);
  return file;
}

const mostMeasured = ({ codec }: KnownFile): number => MEASURED_BYTES[codec ? 'stream' : 'file'];

function lengthOf(region: Region, at: number, file: KnownFile): number | undefined {
  if (file.isMeasured) return file.length;
  const room = Math.min(mostMeasured(file), region.size - at);
  region.effort.spent += 1000;
  file.isMeasured = true;
  if (file.codec === 'zlib' || file.codec === 'gzip')
    file.length = inflateAt(region, at, room, file.codec)?.consumed ?? Number.NaN;
  else
    file.length = lengthOfKnownFile(new Peek(region.source.slice(at, room), 0, region.read(at, Math.min(room, 512))));
  return file.length;
}

/** How an entry's size compares with the length of the known file that it starts with. */
export type Fit = 'whole' | 'cut' | 'longer' | 'broken' | 'unmeasured';

function fitOf(region: Region, at: number, size: number, file: KnownFile): Fit {
  const length = size > mostMeasured(file) ? undefined : lengthOf(region, at, file);
  if (length === undefined) return 'unmeasured';
  if (length >= size) return length === size ? 'whole' : length > size + MISSTATED_BYTES ? 'cut' : 'broken';
  if (Number.isNaN(length)) return 'broken';
  const isPadding = size - length > 1 ? region.isFiller(at + length, at + size) : region.byte(at + length) === 0;
  return (isPadding && size % 4 === 0) || (size - length < 4 && size % 4 === 0)
    ? 'whole'
    : size - length > 600
      ? 'longer'
      : 'broken';
}

/** The evidence that a known kind of file starts at a place. */
export function signatureBits(region: Region, at: number): number {
  return knownFileAt(region, at)?.bits ?? 0;
}

/** The known file that an entry holds, if any, and the evidence in that. Packed data shows its content's first bytes too. */
export function knownEntry(region: Region, at: number, size: number): { fit: Fit; bits: number } | undefined {
  for (const skip of STREAM_SKIPS) {
    const mayStart = skip === 0 || (skip < size && mayStartStream(region.byte(at + skip)));
    const file = mayStart ? knownFileAt(region, at + skip) : undefined;
    if (!file || (skip > 0 && !file.codec)) continue;
    const fit = fitOf(region, at + skip, size - skip, file);
    const bits = { whole: 13, unmeasured: file.bits, longer: Math.min(file.bits, 6), broken: 1, cut: -2 }[fit];
    return { fit, bits: bits - Number(skip > 0) / 4 };
  }
  return undefined;
}
