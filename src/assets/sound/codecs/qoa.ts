import { decode, encode } from 'qoa-format';
import { Cursor, GrafsError, messageOf } from '../../../io/index.js';
import { allocateSamples, checkFormat, framesOf } from '../samples.js';
import type { Samples } from '../sound.js';

/** 20 samples take 8 bytes. */
const MAX_SAMPLES_PER_BYTE = 2.5;

/** The library's floats reach 1 at 32767, and -1 at -32768. */
function fullScale(sample: number): number {
  return sample < 0 ? 32768 : 32767;
}

export function decodeQoa(file: Uint8Array): Samples {
  const cursor = new Cursor(file, 4, false);
  const frames = cursor.u32('the QOA header');
  const word = cursor.u32('the QOA header');
  const [channels, rate] = [word >>> 24, word & 0xffffff];
  checkFormat(rate, channels);
  if (frames * channels > file.length * MAX_SAMPLES_PER_BYTE)
    throw new GrafsError('damaged', 'its QOA data is cut off');
  const samples = allocateSamples(frames * channels);
  for (const [channel, floats] of channelsOf(file).entries()) {
    for (let frame = 0; frame < frames; frame++) {
      samples[frame * channels + channel] = Math.round(floats[frame] * fullScale(floats[frame]));
    }
  }
  return { rate, channels, samples };
}

function channelsOf(file: Uint8Array): Float32Array[] {
  try {
    return decode(file).channelData;
  } catch (cause) {
    throw new GrafsError('damaged', `its QOA data cannot be read: ${messageOf(cause)}`, { cause });
  }
}

export function encodeQoa(sound: Samples): Uint8Array {
  const { rate, channels, samples } = sound;
  const channelData = Array.from({ length: channels }, (_, channel) =>
    // The library rounds down, so each sample is put in the middle of its step.
    new Float32Array(framesOf(sound)).map((_, frame) => {
      const sample = samples[frame * channels + channel] + 0.5;
      return sample / fullScale(sample);
    }),
  );
  return encode({ sampleRate: rate, channelData });
}
