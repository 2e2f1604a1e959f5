import { sameBytes } from '#platform/bytes';
import { fileTypeOf } from '../../io/file-types.js';
import { GrafsError } from '../../io/index.js';
import type { Medium } from '../converter.js';
import { riffType } from './riff.js';
import { bytesOf, isSamples } from './samples.js';
import type { Samples } from './sound.js';
import { readWav, streamWav, writeWav } from './wav.js';

/** Samples as 16-bit PCM WAV, with a loop in a `smpl` chunk. A stream stays the file that it is. */
export const wavOrStream: Medium<'sound'> = {
  export: (sound) => (isSamples(sound) ? { extension: '.wav', bytes: writeWav(sound) } : sound),
  stream: (sound) => (isSamples(sound) ? { extension: '.wav', chunks: streamWav(sound).chunks } : undefined),

  async import({ bytes }, original) {
    if (original && !isSamples(original) && sameBytes(bytes, original.bytes)) return undefined;
    if (riffType(bytes) !== 'WAVE') {
      const type = fileTypeOf(bytes);
      return { extension: type ? `.${type.extension}` : '', bytes };
    }
    const edit = readWav(bytes);
    if (original && isSamples(original) && isSameSound(edit, original)) return undefined;
    if (edit.samples.length === 0) throw new GrafsError('refused', 'it has no samples');
    return original && isSamples(original) ? (await import('./conform.js')).conform(edit, original) : edit;
  },
};

function isSameSound(edit: Samples, original: Samples): boolean {
  const { loop } = edit;
  return (
    edit.rate === original.rate &&
    edit.channels === original.channels &&
    (!loop || (loop.start === original.loop?.start && loop.end === original.loop.end)) &&
    sameBytes(bytesOf(edit.samples), bytesOf(original.samples))
  );
}
