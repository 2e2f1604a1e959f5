import {
  Cursor,
  concatBytes,
  GrafsError,
  latin1Bytes,
  latin1Text,
  record,
  u8,
  u16be,
  u32be,
  viewOf,
} from '../../../io/index.js';
import { type Converter, defineConverter } from '../../converter.js';
import { decodedOnDemand } from '../blocks.js';
import { ADX_BLOCK_BYTES, ADX_BLOCK_FRAMES, adxDecoder, encodeAdx } from '../codecs/adx.js';
import { checkFormat, delayed, editedSamples, framesOf, loopWithin } from '../samples.js';
import type { Samples } from '../sound.js';

/* Big-endian. Version 4 has two samples of history for each channel. A loop follows, if the header has room for it. */
const Header = record({
  magic: u16be,
  /** Of the data, less four. */
  dataOffset: u16be,
  encoding: u8,
  blockBytes: u8,
  bits: u8,
  channels: u8,
  rate: u32be,
  frames: u32be,
  cutoff: u16be,
  version: u8,
  encryption: u8,
});
const LoopRow = record({
  delay: u16be,
  count: u16be,
  isOn: u32be,
  start: u32be,
  startOffset: u32be,
  end: u32be,
  endOffset: u32be,
});
const COPYRIGHT = '(c)CRI';
const STANDARD_ENCODING = 3;
const HISTORY_AT = 0x18;
const SECTOR_BYTES = 2048;

interface Layout {
  header: ReturnType<typeof Header.read>;
  dataStart: number;
  loopAt: number;
  /** Missing where the header has no room for it. */
  loopRow?: ReturnType<typeof LoopRow.read>;
}

export const criAdx: Converter<'sound'> = defineConverter({
  id: 'cri-adx',
  title: 'CRI ADX',
  kind: 'sound',
  games: ['Sonic Adventure', 'Persona 4', 'and other games with CRI middleware'],
  extensions: ['.adx'],
  detect: (head) =>
    head.length >= Header.size &&
    latin1Text(head.subarray(0, 2)) === '\x80\0' &&
    head[5] === ADX_BLOCK_BYTES &&
    head[6] === 4,

  decode(bytes) {
    const { header, dataStart, loopAt, loopRow } = readLayout(bytes);
    const { rate, channels } = header;
    const cursor = new Cursor(bytes, HISTORY_AT, false);
    const history = Array.from({ length: loopAt > HISTORY_AT && loopAt < dataStart ? 2 * channels : 0 }, () =>
      cursor.i16(),
    );
    const decoder = adxDecoder(bytes.subarray(dataStart), header, header.frames, history);
    const loop = loopRow?.isOn ? loopWithin(loopRow, decoder.sampleCount / channels) : undefined;
    return [{ asset: decodedOnDemand({ rate, channels, loop }, decoder) }];
  },

  encode: (edits, original) => encode(editedSamples(edits), original as Uint8Array),
});

function readLayout(file: Uint8Array): Layout {
  const cursor = new Cursor(file);
  const header = cursor.record(Header, 'the header');
  const dataStart = header.dataOffset + 4;
  const room = dataStart - COPYRIGHT.length;
  if (room < Header.size || !cursor.source.startsWith(COPYRIGHT, room)) {
    throw new GrafsError('damaged', `its header does not end in "${COPYRIGHT}"`);
  }
  checkFormat(header.rate, header.channels);
  if (header.encryption) throw new GrafsError('unsupported', "it is encrypted with the game's own key");
  if (header.encoding !== STANDARD_ENCODING)
    throw new GrafsError('unsupported', `it is in the ADX encoding ${header.encoding}`);
  const loopAt = header.version === 4 ? HISTORY_AT + 4 * Math.max(header.channels, 2) : Header.size;
  // With no loop, a block of other information may come four bytes into its place.
  const hasRow = header.version < 5 && loopAt + LoopRow.size <= room && !cursor.source.startsWith('AINF', loopAt + 4);
  return { header, dataStart, loopAt, loopRow: hasRow ? LoopRow.read(viewOf(file), loopAt) : undefined };
}

/** A loop has to start on a block, and for streaming from a disc on a sector. Silence and padding see to that. */
function encode(edit: Samples, original: Uint8Array): Uint8Array {
  const { header, dataStart, loopAt, loopRow } = readLayout(original);
  const delay = -(edit.loop?.start ?? 0) & (ADX_BLOCK_FRAMES - 1);
  const sound = delayed(edit, delay);
  const { loop, channels } = sound;
  const bytesBefore = (frame: number): number => Math.ceil(frame / ADX_BLOCK_FRAMES) * ADX_BLOCK_BYTES * channels;
  const kept = original.subarray(
    0,
    loop && !loopRow ? Math.min(loopAt, dataStart - COPYRIGHT.length) : dataStart - COPYRIGHT.length,
  );
  let start = dataStart;
  if (loop) {
    const used = Math.max(kept.findLastIndex((byte) => byte !== 0) + 1, loopAt + LoopRow.size) + COPYRIGHT.length;
    start = used + (-(used + bytesBefore(loop.start)) & (SECTOR_BYTES - 1));
  }
  const head = new Uint8Array(start);
  const view = viewOf(head);
  head.set(kept.subarray(0, start));
  if (header.version === 4) head.fill(0, HISTORY_AT, loopAt);
  head.set(latin1Bytes(COPYRIGHT), start - COPYRIGHT.length);
  Header.write(view, 0, { dataOffset: start - 4, frames: framesOf(sound) });
  if (loop) {
    const offsets = { startOffset: start + bytesBefore(loop.start), endOffset: start + bytesBefore(loop.end) };
    LoopRow.write(view, loopAt, { ...loop, ...offsets, delay: delay || loopRow?.delay, count: 1, isOn: 1 });
  }
  const data = encodeAdx(sound, header.cutoff);
  // The last block marks the end, and gives the count of bytes that follow its first four.
  const isPadded = original.length % SECTOR_BYTES === 0;
  const tail = new Uint8Array(
    ADX_BLOCK_BYTES + (isPadded ? -(start + data.length + ADX_BLOCK_BYTES) & (SECTOR_BYTES - 1) : 0),
  );
  viewOf(tail).setUint32(0, 0x80010000 + tail.length - 4);
  return concatBytes([head, data, tail]);
}
