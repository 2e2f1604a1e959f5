import { copyOf, viewOf } from '../../../io/index.js';
import { type Converter, defineConverter } from '../../converter.js';
import { uint32Bytes } from '../../splice.js';
import { encodeImaBlocks } from '../codecs/ima.js';
import { encodeMsAdpcm } from '../codecs/ms-adpcm.js';
import { type Chunk, findChunk, readChunks, riffType, writeRiff } from '../riff.js';
import { editedSamples, framesOf } from '../samples.js';
import { loopChunks, readCoefficients, readFormat, readWav, TAG, WaveFormat } from '../wav.js';
import { isWwiseFormat } from './wem-format.js';

export const adpcmWav: Converter<'sound'> = defineConverter({
  id: 'adpcm-wav',
  title: 'IMA or Microsoft ADPCM WAV',
  kind: 'sound',
  extensions: ['.wav'],

  detect(head) {
    const format = riffType(head) === 'WAVE' ? findChunk(readChunks(head), 'fmt ') : undefined;
    if (!format || format.length < WaveFormat.size || isWwiseFormat(format)) return false;
    const { tag, bits } = WaveFormat.read(viewOf(format), 0);
    return (tag === TAG.imaAdpcm || tag === TAG.msAdpcm) && bits === 4;
  },

  decode: (bytes) => [{ asset: readWav(bytes) }],

  /** Other chunks stay, such as the cues and phonemes that games keep there. */
  encode(edits, original) {
    const sound = editedSamples(edits);
    const chunks = readChunks(original as Uint8Array);
    const { tag, channels, blockAlign } = readFormat(chunks);
    const data =
      tag === TAG.imaAdpcm
        ? encodeImaBlocks(sound.samples, { channels, blockBytes: blockAlign })
        : encodeMsAdpcm(sound.samples, channels, blockAlign, readCoefficients(chunks));
    const rewritten = chunks.flatMap(({ id, bytes }): Chunk[] => {
      if (id === 'data') return [{ id, bytes: data }];
      if (id === 'smpl') return loopChunks(sound, bytes);
      if (id !== 'fact' || bytes.length < 4) return [{ id, bytes }];
      const fact = copyOf(bytes);
      fact.set(uint32Bytes(framesOf(sound)));
      return [{ id, bytes: fact }];
    });
    return writeRiff('WAVE', findChunk(chunks, 'smpl') ? rewritten : [...rewritten, ...loopChunks(sound)]);
  },
});
