import { Cursor, GrafsError } from '../../../io/index.js';
import { ilog } from './bits.js';
import type { BareStream } from './stream.js';
import { expandSetup } from './wwise-setup.js';

/* From Wwise 2011 on, the `fmt` chunk describes the Vorbis stream. In the data, each packet follows a 16-bit size. */
const FORMAT_BYTES = 0x42;
const FIELDS = { frames: 0x18, setupOffset: 0x28, blockBits: 0x40 };

export async function readWwiseVorbis(
  format: Uint8Array,
  data: Uint8Array,
  channels: number,
): Promise<Omit<BareStream, 'rate'>> {
  if (format.length !== FORMAT_BYTES) throw new GrafsError('unsupported', 'its Vorbis is from Wwise before 2012');
  const frames = new Cursor(format, FIELDS.frames).u32();
  const offsets = new Cursor(format, FIELDS.setupOffset);
  const [short, long] = format.subarray(FIELDS.blockBits);
  if (!(short >= 6 && short <= long && long <= 13)) throw new GrafsError('damaged', 'its blocks have impossible sizes');
  const cursor = new Cursor(data, offsets.u32());
  const readPacket = (): Uint8Array => cursor.bytes(cursor.u16('a packet'), 'a packet');
  const { setup, modes } = await expandSetup(readPacket(), channels);
  const stored: Uint8Array[] = [];
  for (cursor.position = offsets.u32(); cursor.remaining > 2; ) {
    const packet = readPacket();
    if (packet.length > 0) stored.push(packet);
  }
  const packets = short === long ? stored.map((bytes) => ({ bytes, isLong: false })) : expandPackets(stored, modes);
  return { channels, frames, blockBits: [short, long], setup, packets };
}

/**
 * Puts back the bits that Wwise leaves out where blocks have two sizes: a zero before the mode, and after that of a
 * long block, whether its neighbours are long.
 */
function expandPackets(stored: readonly Uint8Array[], modes: readonly boolean[]): BareStream['packets'] {
  const modeBits = ilog(modes.length - 1);
  const modeOf = (packet: Uint8Array): number => packet[0] & (2 ** modeBits - 1);
  const longs = stored.map((packet) => modes[modeOf(packet)] ?? false);
  return stored.map((packet, index) => {
    const isLong = longs[index];
    const added = isLong ? 3 : 1;
    const neighbours = isLong ? (longs[index - 1] ? 1 : 0) | (longs[index + 1] ? 2 : 0) : 0;
    const bytes = new Uint8Array(packet.length + 1);
    let pending =
      (modeOf(packet) << 1) | (neighbours << (modeBits + 1)) | ((packet[0] >> modeBits) << (modeBits + added));
    for (let at = 0; at < bytes.length; at++) {
      bytes[at] = pending;
      pending = (pending >> 8) | ((packet[at + 1] ?? 0) << added);
    }
    return { bytes, isLong };
  });
}
