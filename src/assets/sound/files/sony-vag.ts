import {
  bytes as bytesField,
  Cursor,
  concatBytes,
  GrafsError,
  latin1Text,
  record,
  u8,
  u32,
  u32be,
} from '../../../io/index.js';
import { type Converter, defineConverter } from '../../converter.js';
import { joinChannels, splitChannels } from '../codecs/interleave.js';
import { decodePsx, encodePsx, PSX_BLOCK_BYTES, PSX_BLOCK_FRAMES, PSX_STOP_FLAGS, psxLoop } from '../codecs/psx.js';
import { checkFormat, delayed, editedSamples } from '../samples.js';

/* `VAGp` is one channel after the header. `VAGi` has several from the second sector on, in turns of `interleave` bytes. */
const Header = record({
  magic: bytesField(4),
  version: u32be,
  interleave: u32,
  /** Of one channel. */
  size: u32be,
  rate: u32be,
  reserved: bytesField(10),
  channels: u8,
  unused: u8,
  name: bytesField(16),
});
const SECTOR_BYTES = 2048;
/** The Vita's versions, which have a codec of their own. */
const FIRST_HEVAG_VERSION = 0x20001;

interface Layout {
  rate: number;
  dataStart: number;
  /** Missing for one channel. */
  interleave?: number;
  streams: Uint8Array[];
}

export const sonyVag: Converter<'sound'> = defineConverter({
  id: 'sony-vag',
  title: 'PlayStation VAG',
  kind: 'sound',
  games: ['PlayStation, PlayStation 2 and PSP'],
  extensions: ['.vag'],
  detect: (head) => /^VAG[pi]$/.test(latin1Text(head.subarray(0, 4))),

  decode(bytes) {
    const { rate, streams } = readLayout(bytes);
    return [{ asset: { rate, channels: streams.length, samples: decodePsx(streams), loop: psxLoop(streams[0]) } }];
  },

  encode(edits, original) {
    const file = original as Uint8Array;
    const { dataStart, interleave, streams: old } = readLayout(file);
    const edit = editedSamples(edits);
    // Games count on a first block of zeros to reset the console's decoder.
    const hadSilentStart = old[0].subarray(0, PSX_BLOCK_BYTES).every((byte) => byte === 0);
    const startsSilent = edit.samples.subarray(0, PSX_BLOCK_FRAMES * edit.channels).every((sample) => sample === 0);
    const sound = delayed(edit, hadSilentStart && !startsSilent ? PSX_BLOCK_FRAMES : 0);
    const lastBlock = old[0].subarray(-PSX_BLOCK_BYTES);
    const stop = lastBlock[1] === PSX_STOP_FLAGS ? [lastBlock] : [];
    const streams = old.map((_, channel) => concatBytes([encodePsx(sound, channel), ...stop]));
    const header = Header.encode({ size: streams[0].length }, file);
    const data = interleave ? joinChannels(streams, interleave) : streams[0];
    return concatBytes([header, file.subarray(Header.size, dataStart), data]);
  },
});

function readLayout(file: Uint8Array): Layout {
  const { magic, version, interleave, size, rate, channels } = new Cursor(file).record(Header, 'the header');
  checkFormat(rate, 1);
  if (version >= FIRST_HEVAG_VERSION && version < 2 ** 24)
    throw new GrafsError('unsupported', "it is in the Vita's HEVAG codec");
  if (latin1Text(magic) === 'VAGp') {
    // Some writers count the header in the size.
    return { rate, dataStart: Header.size, streams: [file.subarray(Header.size, Header.size + size)] };
  }
  checkFormat(rate, channels || 2);
  if (interleave === 0 || interleave % PSX_BLOCK_BYTES !== 0 || SECTOR_BYTES + interleave > file.length) {
    throw new GrafsError('damaged', `its channels take turns of ${interleave} bytes`);
  }
  const streams = splitChannels(file.subarray(SECTOR_BYTES), channels || 2, interleave);
  return { rate, dataStart: SECTOR_BYTES, interleave, streams: streams.map((stream) => stream.subarray(0, size)) };
}
