import { Cursor, concatBytes, GrafsError, latin1Bytes, latin1Text, record, u8, u32 } from '../../../io/index.js';
import type { PlainFile } from '../../plain-file.js';
import { uint32Bytes } from '../../splice.js';
import { type OggPage, paginate, writeOgg } from '../ogg.js';
import { loopWithin } from '../samples.js';
import type { Loop } from '../sound.js';

const Identification = record({
  version: u32,
  channels: u8,
  rate: u32,
  maxBitrate: u32,
  bitrate: u32,
  minBitrate: u32,
  blockSizes: u8,
  framing: u8,
});
export const HEADER = { identification: '\x01vorbis', comment: '\x03vorbis', setup: '\x05vorbis' } as const;

/** A Vorbis stream as banks keep it, without Ogg's framing. */
export interface BareStream {
  rate: number;
  channels: number;
  frames: number;
  loop?: Loop;
  /** The sizes of short and long blocks, as powers of two. */
  blockBits: [short: number, long: number];
  setup: Uint8Array;
  packets: { bytes: Uint8Array; isLong: boolean }[];
}

export function toOgg(stream: BareStream): PlainFile {
  const { rate, channels, frames, blockBits } = stream;
  const fields = Identification.encode({ rate, channels, blockSizes: blockBits[0] | (blockBits[1] << 4), framing: 1 });
  const headers: OggPage[] = [
    { packets: [concatBytes([latin1Bytes(HEADER.identification), fields])], granule: 0 },
    { packets: [commentHeader(loopWithin(stream.loop, frames)), stream.setup], granule: 0 },
  ];
  const blocks = stream.packets.map(({ isLong }) => 2 ** blockBits[isLong ? 1 : 0]);
  // Blocks overlap by half, and the first only primes the decoder.
  const packets = stream.packets.map(({ bytes }, index) => ({
    bytes,
    frames: index && (blocks[index - 1] + blocks[index]) / 4,
  }));
  return { extension: '.ogg', bytes: writeOgg([...headers, ...paginate(packets, frames)]) };
}

/** A loop is written as the tags that RPG Maker and most players of game music read. */
export function commentHeader(loop: Loop | undefined): Uint8Array {
  const tags = loop ? [`LOOPSTART=${loop.start}`, `LOOPLENGTH=${loop.end - loop.start}`] : [];
  const counted = (text: string): Uint8Array[] => [uint32Bytes(text.length), latin1Bytes(text)];
  const tail = [uint32Bytes(tags.length), ...tags.flatMap(counted), Uint8Array.of(1)];
  return concatBytes([latin1Bytes(HEADER.comment), ...counted('grafs'), ...tail]);
}

export function describeVorbis(pages: readonly OggPage[]): Pick<BareStream, 'rate' | 'channels' | 'frames' | 'loop'> {
  const [identification, comment, setup] = pages.slice(0, 3).flatMap(({ packets }) => packets);
  const cursor = new Cursor(identification, HEADER.identification.length);
  if (!setup || !cursor.source.startsWith(HEADER.identification)) {
    throw new GrafsError('refused', 'it is an Ogg file, but not Vorbis, which is all that the game plays');
  }
  const { rate, channels } = cursor.record(Identification, 'the Vorbis header');
  const frames = pages[pages.length - 1].granule;
  const tag = (name: string): number => Number(new RegExp(`${name}=(\\d+)`, 'i').exec(latin1Text(comment))?.[1]);
  const start = tag('LOOPSTART');
  return { rate, channels, frames, loop: loopWithin({ start, end: start + tag('LOOPLENGTH') || frames }, frames) };
}
