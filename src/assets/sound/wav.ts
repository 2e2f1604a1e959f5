import { Cursor, concatBytes, GrafsError, hex, type RowOf, record, u16, u32, viewOf } from '../../io/index.js';
import { decodeImaBlocks } from './codecs/ima.js';
import { decodeMsAdpcm, type MsCoefficients } from './codecs/ms-adpcm.js';
import { decodePcm, type PcmFormat } from './codecs/pcm.js';
import { type Chunk, findChunk, readChunks, requireChunk, riffPieces } from './riff.js';
import { bytesOf, checkFormat, claimMargins, framesOf, loopWithin, MARGIN_BYTES } from './samples.js';
import type { Loop, Samples } from './sound.js';

export const WaveFormat = record({ tag: u16, channels: u16, rate: u32, byteRate: u32, blockAlign: u16, bits: u16 });
export type WaveFormat = RowOf<typeof WaveFormat>;

export const TAG = { pcm: 1, msAdpcm: 2, float: 3, alaw: 6, ulaw: 7, imaAdpcm: 0x11, extensible: 0xfffe } as const;
const SUBFORMAT_AT = 24;
const COEFFICIENT_COUNT_AT = 20;

/** By tag, then by the bytes of a sample. */
const PCM_FORMATS: Record<number, Record<number, PcmFormat | undefined> | undefined> = {
  [TAG.pcm]: { 1: 'u8', 2: 's16', 3: 's24', 4: 's32' },
  [TAG.float]: { 4: 'f32', 8: 'f64' },
  [TAG.alaw]: { 1: 'alaw' },
  [TAG.ulaw]: { 1: 'ulaw' },
};

/** A `smpl` chunk with one loop. `last` is the loop's last frame. */
const Sampler = record({
  maker: u32,
  product: u32,
  nanoseconds: u32,
  note: u32,
  pitch: u32,
  smpteFormat: u32,
  smpteOffset: u32,
  loops: u32,
  extraBytes: u32,
  loopId: u32,
  loopType: u32,
  start: u32,
  last: u32,
  fraction: u32,
  repeats: u32,
});
const MIDDLE_C = 60;

export function readFormat(chunks: readonly Chunk[]): WaveFormat {
  const bytes = requireChunk(chunks, 'fmt ');
  const format = new Cursor(bytes).record(WaveFormat, 'the format');
  checkFormat(format.rate, format.channels);
  const hasSubformat = format.tag === TAG.extensible && bytes.length >= SUBFORMAT_AT + 16;
  return hasSubformat ? { ...format, tag: viewOf(bytes).getUint16(SUBFORMAT_AT, true) } : format;
}

export function readCoefficients(chunks: readonly Chunk[]): MsCoefficients | undefined {
  const cursor = new Cursor(requireChunk(chunks, 'fmt '), COEFFICIENT_COUNT_AT);
  if (cursor.remaining < 2) return undefined;
  const count = Math.min(cursor.u16(), cursor.remaining >> 2, 256);
  return count > 0 ? Array.from({ length: count }, () => [cursor.i16(), cursor.i16()]) : undefined;
}

export function readLoop(chunks: readonly Chunk[], frames: number): Loop | undefined {
  const bytes = findChunk(chunks, 'smpl');
  if (!bytes || bytes.length < Sampler.size) return undefined;
  const { loops, start, last } = Sampler.read(viewOf(bytes), 0);
  return loops > 0 ? loopWithin({ start, end: last + 1 }, frames) : undefined;
}

/** `original` is a `smpl` chunk whose other fields stay. */
export function loopChunks({ loop, rate }: Samples, original?: Uint8Array): Chunk[] {
  if (!loop) return original ? [{ id: 'smpl', bytes: original }] : [];
  const tuning = original ? {} : { nanoseconds: Math.round(1e9 / rate), note: MIDDLE_C };
  const fields = { ...tuning, loops: 1, extraBytes: 0, start: loop.start, last: loop.end - 1 };
  return [{ id: 'smpl', bytes: Sampler.encode(fields, original) }];
}

/** The `fact` chunk is ignored: some encoders count bytes in it, or half the frames. */
export function readWav(file: Uint8Array): Samples {
  const chunks = readChunks(file);
  const format = readFormat(chunks);
  const sound = { rate: format.rate, channels: format.channels, samples: decode(format, chunks) };
  return { ...sound, loop: readLoop(chunks, framesOf(sound)) };
}

function decode({ tag, channels, blockAlign, bits }: WaveFormat, chunks: readonly Chunk[]): Int16Array {
  const data = requireChunk(chunks, 'data');
  if (tag === TAG.imaAdpcm && bits === 4) return decodeImaBlocks(data, { channels, blockBytes: blockAlign });
  if (tag === TAG.msAdpcm) return decodeMsAdpcm(data, channels, blockAlign, readCoefficients(chunks));
  const format = PCM_FORMATS[tag]?.[Math.ceil(bits / 8)];
  if (format) return decodePcm(data, format, channels);
  const hint = 'Save it as PCM.';
  throw new GrafsError('unsupported', `its samples are of the format ${hex(tag)}, with ${bits} bits`, { hint });
}

export function writeWav(sound: Samples): Uint8Array {
  const { rate, channels, samples } = sound;
  const format = { tag: TAG.pcm, channels, rate, byteRate: rate * channels * 2, blockAlign: channels * 2, bits: 16 };
  const data = bytesOf(samples);
  const chunks = [{ id: 'fmt ', bytes: WaveFormat.encode(format) }, { id: 'data', bytes: data }, ...loopChunks(sound)];
  const pieces = riffPieces('WAVE', chunks);
  if (!claimMargins(samples)) return concatBytes(pieces);
  const before = concatBytes(pieces.slice(0, pieces.indexOf(data)));
  const after = concatBytes(pieces.slice(pieces.indexOf(data) + 1));
  const file = new Uint8Array(samples.buffer, MARGIN_BYTES - before.length, before.length + data.length + after.length);
  file.set(before);
  file.set(after, before.length + data.length);
  return file;
}
