import { Cursor, concatBytes, GrafsError, latin1Bytes, record, u8, u16, u32 } from '../../../io/index.js';
import type { PlainFile } from '../../plain-file.js';
import { paginate, writeOgg } from '../ogg.js';
import { type Chunk, requireChunk } from '../riff.js';
import type { WaveFormat } from '../wav.js';

/* From Wwise 2019 on, Opus is bare packets, whose sizes are in the `seek` chunk. */
const Description = record({ frames: u32, packets: u32, delay: u16, version: u8, mapping: u8 });
const DESCRIPTION_AT = 0x18;
const OpusHead = record({ version: u8, channels: u8, delay: u16, rate: u32, gain: u16, mapping: u8 });

/** The frames at 48 kHz of one part of a packet, by the top five bits of its first byte. */
const SILK = [480, 960, 1920, 2880];
const CELT = [120, 240, 480, 960];
const PART_FRAMES = [SILK, SILK, SILK, [480, 960, 480, 960], CELT, CELT, CELT, CELT].flat();

function framesIn([first = 0, second = 0]: Uint8Array): number {
  return PART_FRAMES[first >> 3] * [1, 2, 2, second & 63][first & 3];
}

export function opusFile(chunks: readonly Chunk[], { channels, rate }: WaveFormat): PlainFile {
  if (channels > 2)
    throw new GrafsError('unsupported', `its Opus has ${channels} channels, and grafs takes one or two`);
  const description = new Cursor(requireChunk(chunks, 'fmt '), DESCRIPTION_AT).record(Description, 'the format');
  const { frames, delay } = description;
  const [sizes, data] = ['seek', 'data'].map((id) => new Cursor(requireChunk(chunks, id)));
  sizes.expect(description.packets, 2, 'the table of packets');
  const packets = Array.from({ length: description.packets }, () => {
    const bytes = data.bytes(sizes.u16(), 'a packet');
    return { bytes, frames: framesIn(bytes) };
  });
  const headers = [
    [latin1Bytes('OpusHead'), OpusHead.encode({ version: 1, channels, delay, rate })],
    // No vendor and no tags.
    [latin1Bytes('OpusTags'), new Uint8Array(8)],
  ].map((parts) => ({ packets: [concatBytes(parts)], granule: 0 }));
  return { extension: '.opus', bytes: writeOgg([...headers, ...paginate(packets, delay + frames)]) };
}
