import { mpegFrames, vorbisPackets } from '../../../formats/sound-banks/packets.js';
import { BANK_SOUND, type StoredSound } from '../../../formats/sound-banks/stored-sound.js';
import { concatBytes, GrafsError } from '../../../io/index.js';
import { type Converter, defineConverter } from '../../converter.js';
import { uint32Bytes } from '../../splice.js';
import { decodeAll } from '../blocks.js';
import { decodeDsp, decodeFadpcm, decodeXboxIma, FADPCM_BLOCK_BYTES, interleaveSamples } from '../codecs/bank-adpcm.js';
import { splitChannels } from '../codecs/interleave.js';
import { msDecoder } from '../codecs/ms-adpcm.js';
import { decodePcm } from '../codecs/pcm.js';
import { decodePsx, PSX_BLOCK_BYTES } from '../codecs/psx.js';
import { writeRiff } from '../riff.js';
import { checkFormat, loopWithin } from '../samples.js';
import type { Sound } from '../sound.js';
import { WaveFormat } from '../wav.js';

/** An entry of an FSB5 or XWB bank, which has no header. The bank describes it in the entry's hint. */
export const bankSound: Converter<'sound'> = defineConverter({
  id: 'bank-sound',
  title: 'FSB5 or XWB sound',
  kind: 'sound',
  games: ['Unity', 'FMOD', 'XNA and XACT'],
  extensions: [],
  detect: (_, { hint }) => hint?.type === BANK_SOUND,
  decode: async (bytes, { hint }) => [{ asset: await decode(bytes, hint?.data as StoredSound) }],
});

const WMA_V2 = 0x161;
const WMA_PRO = 0x162;

async function decode(data: Uint8Array, stored: StoredSound): Promise<Sound> {
  const { codec, rate, channels, frames } = stored;
  checkFormat(rate, channels);
  if (codec === 'mpeg' && channels <= 2) {
    const found = mpegFrames(data);
    return { extension: `.mp${found[0]?.layer ?? 3}`, bytes: concatBytes(found.map(({ bytes }) => bytes)) };
  }
  if (codec === 'vorbis') {
    const [{ fmodSetup }, { toOgg }] = [await import('../vorbis/fmod-setups.js'), await import('../vorbis/stream.js')];
    const { setup, hasLongBlocks } = await fmodSetup(stored.setupCrc ?? 0, channels, rate);
    return toOgg({ ...stored, blockBits: [8, 11], setup, packets: vorbisPackets(data, hasLongBlocks) });
  }
  if (codec === 'wma' || codec === 'wma-pro') return { extension: '.xwma', bytes: xwmaFile(data, stored) };
  const samples = decodeSamples(data, stored).subarray(0, frames * channels);
  return { rate, channels, samples, loop: loopWithin(stored.loop, samples.length / channels) };
}

function decodeSamples(data: Uint8Array, { codec, channels, blockBytes = 0, weights = [] }: StoredSound): Int16Array {
  switch (codec) {
    case 'u8':
    case 's8':
    case 's16':
    case 's16be':
    case 's24':
    case 's32':
    case 'f32':
      return decodePcm(data, codec, channels);
    case 'ms-adpcm':
      return decodeAll(msDecoder(data, channels, blockBytes));
    case 'xbox-adpcm':
      // With more channels they take turns by two bytes, in the header too.
      if (channels <= 2) return decodeXboxIma(data, channels);
      return interleaveSamples(splitChannels(data, channels, 2).map((stream) => decodeXboxIma(stream)));
    case 'dsp':
      return interleaveSamples(
        splitChannels(data, channels, 2).map((stream, index) => decodeDsp(stream, weights[index] ?? [])),
      );
    case 'fadpcm':
      return interleaveSamples(splitChannels(data, channels, FADPCM_BLOCK_BYTES).map(decodeFadpcm));
    case 'psx':
      return decodePsx(splitChannels(data, channels, PSX_BLOCK_BYTES));
    default:
      throw new GrafsError(
        'unsupported',
        `grafs has no decoder for ${codec}${codec === 'mpeg' ? ` with ${channels} channels` : ''}`,
      );
  }
}

function xwmaFile(data: Uint8Array, stored: StoredSound): Uint8Array {
  const { codec, rate, channels, blockBytes, byteRate, seekTable = [] } = stored;
  const tag = codec === 'wma' ? WMA_V2 : WMA_PRO;
  const format = WaveFormat.encode({ tag, channels, rate, byteRate, blockAlign: blockBytes, bits: 16 });
  return writeRiff('XWMA', [
    { id: 'fmt ', bytes: concatBytes([format, new Uint8Array(2)]) },
    { id: 'dpds', bytes: concatBytes(seekTable.map(uint32Bytes)) },
    { id: 'data', bytes: data },
  ]);
}
