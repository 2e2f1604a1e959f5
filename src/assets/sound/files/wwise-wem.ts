import { GrafsError, hex, latin1Text, viewOf } from '../../../io/index.js';
import { type Converter, defineConverter } from '../../converter.js';
import { decodePlatinum, decodeXboxIma, interleaveSamples, XBOX_BLOCK_BYTES } from '../codecs/bank-adpcm.js';
import { splitChannels } from '../codecs/interleave.js';
import { decodePcm } from '../codecs/pcm.js';
import { findChunk, readChunks, requireChunk, riffType } from '../riff.js';
import type { Sound } from '../sound.js';
import { readFormat, readLoop, TAG, type WaveFormat } from '../wav.js';
import { isWwiseFormat, WWISE_TAG } from './wem-format.js';

const PLATINUM_BLOCK_BYTES = [0x24, 0x104];

export const wwiseWem: Converter<'sound'> = defineConverter({
  id: 'wwise-wem',
  title: 'Wwise sound',
  kind: 'sound',
  games: ['games with Audiokinetic Wwise'],
  extensions: ['.wem'],
  output: '.ogg',

  detect(head, { path }) {
    if (/\.wem$/i.test(path)) return /^RIF[FX]....WAVE/s.test(latin1Text(head.subarray(0, 12)));
    const format = riffType(head) === 'WAVE' && findChunk(readChunks(head, false), 'fmt ');
    return format ? isWwiseFormat(format) : false;
  },

  decode: async (bytes) => [{ asset: await decode(bytes) }],
});

async function decode(file: Uint8Array): Promise<Sound> {
  if (!riffType(file)) throw new GrafsError('unsupported', 'it is big-endian, from a console');
  if (viewOf(file).getUint32(4, true) > file.length) {
    throw new GrafsError('unsupported', 'it is only the start of a sound, which is streamed from another file');
  }
  const chunks = readChunks(file, false);
  const format = readFormat(chunks);
  const data = requireChunk(chunks, 'data');
  const { tag, rate, channels } = format;
  if (tag === WWISE_TAG.oggOpus) return { extension: '.opus', bytes: data };
  if (tag === WWISE_TAG.opus) return (await import('./wwise-opus.js')).opusFile(chunks, format);
  if (tag === WWISE_TAG.vorbis) {
    const [{ readWwiseVorbis }, { toOgg }] = [await import('../vorbis/wwise.js'), await import('../vorbis/stream.js')];
    const stream = await readWwiseVorbis(requireChunk(chunks, 'fmt '), data, channels);
    return toOgg({ ...stream, rate, loop: readLoop(chunks, stream.frames) });
  }
  const samples = decodeSamples(format, data);
  return { rate, channels, samples, loop: readLoop(chunks, samples.length / channels) };
}

function decodeSamples({ tag, channels, blockAlign, bits }: WaveFormat, data: Uint8Array): Int16Array {
  if ((tag === WWISE_TAG.pcm || tag === TAG.pcm) && (bits === 16 || bits === 24)) {
    return decodePcm(data, bits === 16 ? 's16' : 's24', channels);
  }
  const blockBytes = blockAlign / channels;
  const eachChannel = (decodeOne: (stream: Uint8Array) => Int16Array): Int16Array =>
    interleaveSamples(splitChannels(data, channels, blockBytes).map(decodeOne));
  if (tag === WWISE_TAG.ima && blockBytes === XBOX_BLOCK_BYTES) return eachChannel((stream) => decodeXboxIma(stream));
  if (tag === WWISE_TAG.platinum && PLATINUM_BLOCK_BYTES.includes(blockBytes)) {
    return eachChannel((stream) => decodePlatinum(stream, blockBytes));
  }
  throw new GrafsError('unsupported', `grafs has no decoder for its codec, ${hex(tag)}`);
}
