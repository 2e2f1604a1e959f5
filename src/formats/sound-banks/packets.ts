import { alignUp, viewOf } from '../../io/index.js';

/** FMOD's Vorbis: each packet follows a 16-bit size. Where there are two modes, its second bit says whether its block is long. */
export function vorbisPackets(data: Uint8Array, hasLongBlocks: boolean): { bytes: Uint8Array; isLong: boolean }[] {
  const view = viewOf(data);
  const packets: { bytes: Uint8Array; isLong: boolean }[] = [];
  for (let at = 0; at + 2 <= data.length; ) {
    const end = at + 2 + view.getUint16(at, true);
    if (end === at + 2 || end > data.length || data[at + 2] & 1) break;
    packets.push({ bytes: data.subarray(at + 2, end), isLong: hasLongBlocks && (data[at + 2] & 2) !== 0 });
    at = end;
  }
  return packets;
}

export interface MpegFrame {
  bytes: Uint8Array;
  layer: number;
  /** Of sound. */
  frames: number;
}

/** In kbit/s: MPEG-1's layers 2 and 3, then both layers of the later versions. */
const BITRATES = [
  [0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384],
  [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
  [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
];
const MPEG1_RATES = [44100, 48000, 32000];
const MPEG1 = 3;
/** By the version's bits: 2.5, none, 2 and 1. */
const RATE_DIVISORS = [4, Number.NaN, 2, 1];
/** FMOD pads each frame to a multiple of four bytes, or in older banks of two. */
const PADDINGS = [1, 2, 4, 16];

function frameAt(data: Uint8Array, at: number): MpegFrame | undefined {
  const [sync, kind, sizes] = data.subarray(at, at + 3);
  const [version, layer] = [(kind >> 3) & 3, 4 - ((kind >> 1) & 3)];
  if (sync !== 0xff || kind < 0xe0 || (layer !== 2 && layer !== 3)) return undefined;
  const frames = version !== MPEG1 && layer === 3 ? 576 : 1152;
  const rate = MPEG1_RATES[(sizes >> 2) & 3] / RATE_DIVISORS[version];
  const bitrate = BITRATES[version === MPEG1 ? layer - 2 : 2][sizes >> 4];
  const size = Math.floor((frames * bitrate * 125) / rate) + ((sizes >> 1) & 1);
  return size > 4 && at + size <= data.length ? { bytes: data.subarray(at, at + size), layer, frames } : undefined;
}

/** The frames of an MPEG stream, without the padding between them, which players would stumble over. */
export function mpegFrames(data: Uint8Array): MpegFrame[] {
  const found: MpegFrame[] = [];
  for (let at = 0, frame = frameAt(data, 0); frame; frame = frameAt(data, at)) {
    found.push(frame);
    const start = at;
    const ends = PADDINGS.map((padding) => start + alignUp(found[found.length - 1].bytes.length, padding));
    at = ends.find((end) => frameAt(data, end)) ?? data.length;
  }
  return found;
}
