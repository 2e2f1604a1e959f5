import {
  Cursor,
  concatBytes,
  GrafsError,
  hex,
  NO_BYTES,
  type RowOf,
  record,
  u16,
  u32,
  viewOf,
} from '../../io/index.js';
import { decodedOnDemand, piecesOf } from './blocks.js';
import { imaDecoder } from './codecs/ima.js';
import { type MsCoefficients, msDecoder } from './codecs/ms-adpcm.js';
import { decodePcm, type PcmFormat } from './codecs/pcm.js';
import { type Chunk, chunkBytes, findChunk, readChunks, requireChunk, writeRiff } from './riff.js';
import { bytesOf, checkFormat, loopWithin } from './samples.js';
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
  const { tag, rate, channels, blockAlign, bits } = format;
  const data = requireChunk(chunks, 'data');
  const facts = (sampleCount: number): Omit<Samples, 'samples'> => ({
    rate,
    channels,
    loop: readLoop(chunks, Math.floor(sampleCount / channels)),
  });
  if (tag === TAG.msAdpcm || (tag === TAG.imaAdpcm && bits === 4)) {
    const decoder =
      tag === TAG.msAdpcm
        ? msDecoder(data, channels, blockAlign, readCoefficients(chunks))
        : imaDecoder(data, { channels, blockBytes: blockAlign });
    return decodedOnDemand(facts(decoder.sampleCount), decoder);
  }
  const samples = readPcm(format, data);
  return { ...facts(samples.length), samples };
}

function readPcm({ tag, channels, bits }: WaveFormat, data: Uint8Array): Int16Array {
  const format = PCM_FORMATS[tag]?.[Math.ceil(bits / 8)];
  if (format) return decodePcm(data, format, channels);
  const hint = 'Save it as PCM.';
  throw new GrafsError('unsupported', `its samples are of the format ${hex(tag)}, with ${bits} bits`, { hint });
}

/** A 16-bit PCM file. Each chunk is valid until the next is taken. */
export function streamWav(sound: Samples): { size: number; chunks: Iterable<Uint8Array> } {
  const { rate, channels } = sound;
  const format = { tag: TAG.pcm, channels, rate, byteRate: rate * channels * 2, blockAlign: channels * 2, bits: 16 };
  const { sampleCount, pieces } = piecesOf(sound);
  const dataBytes = 2 * sampleCount;
  const head = writeRiff('WAVE', [
    { id: 'fmt ', bytes: WaveFormat.encode(format) },
    { id: 'data', bytes: NO_BYTES },
  ]);
  const tail = concatBytes(loopChunks(sound).flatMap(chunkBytes));
  const size = head.length + dataBytes + tail.length;
  viewOf(head).setUint32(4, size - 8, true);
  viewOf(head).setUint32(head.length - 4, dataBytes, true);
  function* chunks(): Generator<Uint8Array> {
    yield head;
    for (const piece of pieces) yield bytesOf(piece);
    if (tail.length > 0) yield tail;
  }
  return { size, chunks: chunks() };
}

export function writeWav(sound: Samples): Uint8Array {
  const { size, chunks } = streamWav(sound);
  const file = new Uint8Array(size);
  let at = 0;
  for (const chunk of chunks) {
    file.set(chunk, at);
    at += chunk.length;
  }
  return file;
}
