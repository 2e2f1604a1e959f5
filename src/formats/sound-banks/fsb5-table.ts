import { Cursor, concatBytes, GrafsError, type RowOf, record, type Source, u32 } from '../../io/index.js';
import type { BankCodec, StoredSound } from './stored-sound.js';

/*
 * A header, a row for each sound, their names, and their data on multiples of 32 bytes. A row is 64 bits: whether
 * chunks follow (1), the rate (4), the channels (2), the offset (27) and the frames (30). A chunk starts with 32 bits:
 * whether another follows (1), its size (24) and its type (7).
 */
export const Header = record({
  magic: u32,
  version: u32,
  count: u32,
  rowBytes: u32,
  nameBytes: u32,
  dataBytes: u32,
  codec: u32,
  zero: u32,
  flags: u32,
});
const Word = record({ value: u32 });
export const ALIGNMENT = 32;
export const CHUNK = { channels: 1, rate: 2, loop: 3, weights: 7, vorbis: 11, layers: 14 };
const RATES = [4000, 8000, 11000, 11025, 16000, 22050, 24000, 32000, 44100, 48000, 96000];
const CHANNELS = [1, 2, 6, 8];
// biome-ignore format: by FMOD's numbers
const CODECS: BankCodec[] = [
  'unknown', 'u8', 's16', 's24', 's32', 'f32', 'dsp', 'xbox-adpcm', 'psx', 'hevag', 'xma', 'mpeg', 'celt', 'atrac9',
  'xwma', 'vorbis', 'fadpcm', 'opus',
];
const BIG_ENDIAN = 1;
const WEIGHTS_BYTES = 0x2e;
const MAX_FRAMES = 2 ** 30 - 1;

export interface Row {
  /** The bits below the offset. */
  formatBits: number;
  offset: number;
  frames: number;
  chunks: { type: number; bytes: Uint8Array }[];
}

export interface Table {
  header: RowOf<typeof Header>;
  rowsStart: number;
  rows: Row[];
}

export function readTable(source: Source): Table {
  const cursor = new Cursor(source);
  const header = cursor.record(Header, 'the header');
  if (header.version > 1)
    throw new GrafsError('unsupported', `it is of version ${header.version}`, { file: source.name });
  const rowsStart = header.version === 0 ? 64 : 60;
  cursor.position = rowsStart;
  cursor.expect(header.count, 8, 'the table of sounds');
  const rows = Array.from({ length: header.count }, (): Row => {
    const [low, high] = [cursor.u32('a row'), cursor.u32('a row')];
    const chunks: Row['chunks'] = [];
    for (let word = low; word & 1; ) {
      word = cursor.u32('a chunk');
      chunks.push({ type: word >>> 25, bytes: cursor.bytes((word >> 1) & 0xffffff, 'a chunk') });
    }
    return {
      formatBits: low & 0x7f,
      offset: ((low >>> 7) + (high & 3) * 2 ** 25) * ALIGNMENT,
      frames: high >>> 2,
      chunks,
    };
  });
  if (cursor.position > rowsStart + header.rowBytes) {
    throw new GrafsError('damaged', 'its table of sounds is larger than its header says', { file: source.name });
  }
  return { header, rowsStart, rows };
}

export function describeRow({ formatBits, frames, chunks }: Row, { codec, flags }: Table['header']): StoredSound {
  const isBigEndian = CODECS[codec] === 's16' && flags & BIG_ENDIAN;
  const sound: StoredSound = {
    codec: isBigEndian ? 's16be' : (CODECS[codec] ?? 'unknown'),
    rate: RATES[(formatBits >> 1) & 15] ?? 0,
    channels: CHANNELS[formatBits >> 5],
    frames,
  };
  for (const { type, bytes } of chunks) {
    const cursor = new Cursor(bytes);
    if (type === CHUNK.channels) sound.channels = cursor.u8('the channels');
    else if (type === CHUNK.layers) sound.channels *= cursor.u32('the channels');
    else if (type === CHUNK.rate) sound.rate = cursor.u32('the rate');
    else if (type === CHUNK.vorbis) sound.setupCrc = cursor.u32('the Vorbis setup');
    else if (type === CHUNK.loop && bytes.length >= 8) sound.loop = { start: cursor.u32(), end: cursor.u32() + 1 };
    else if (type === CHUNK.weights) {
      sound.weights = Array.from({ length: Math.floor(bytes.length / WEIGHTS_BYTES) }, (_, channel) => {
        const weights = new Cursor(bytes, channel * WEIGHTS_BYTES, false);
        return Array.from({ length: 16 }, () => weights.i16());
      });
    }
  }
  return sound;
}

export function words(...values: number[]): Uint8Array {
  return concatBytes(values.map((value) => Word.encode({ value })));
}

export function encodeRow({ formatBits, offset, frames, chunks }: Row): Uint8Array {
  const units = offset / ALIGNMENT;
  if (frames > MAX_FRAMES) throw new GrafsError('limit', `a sound of the bank has at most ${MAX_FRAMES} frames`);
  return concatBytes([
    words(formatBits + (units % 2 ** 25) * 128, Math.floor(units / 2 ** 25) + frames * 4),
    ...chunks.flatMap(({ type, bytes }, index) => [
      words(type * 2 ** 25 + bytes.length * 2 + (index < chunks.length - 1 ? 1 : 0)),
      bytes,
    ]),
  ]);
}
