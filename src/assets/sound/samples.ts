import { allocate, GrafsError } from '../../io/index.js';
import type { Loop, Samples, Sound } from './sound.js';

const MAX_CHANNELS = 32;
const MAX_RATE = 768_000;

export function allocateSamples(count: number): Int16Array {
  return new Int16Array(allocate(2 * count, 'the sound').buffer);
}

export function bytesOf({ buffer, byteOffset, byteLength }: Int16Array): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

export function clamp16(value: number): number {
  return Math.max(-32768, Math.min(value, 32767));
}

/** `clamp16` for a 32-bit integer, in the integer arithmetic that keeps a decoder's loop fast. */
export function saturate(value: number): number {
  return (value << 16) >> 16 === value ? value : (value >> 31) ^ 32767;
}

export function framesOf({ samples, channels }: Samples): number {
  return Math.floor(samples.length / channels);
}

export function checkFormat(rate: number, channels: number): void {
  if (!(channels >= 1 && channels <= MAX_CHANNELS)) throw new GrafsError('damaged', `it has ${channels} channels`);
  if (!(rate >= 1 && rate <= MAX_RATE)) throw new GrafsError('damaged', `its rate is ${rate} Hz`);
}

/** The part of a loop that lies inside the sound, if any does. */
export function loopWithin(loop: Loop | undefined, frames: number): Loop | undefined {
  const end = Math.min(loop?.end ?? 0, frames);
  return loop && loop.start >= 0 && loop.start < end ? { start: loop.start, end } : undefined;
}

export function isSamples(sound: Sound): sound is Samples {
  return 'samples' in sound;
}

/** The edit to a file that holds one sound as samples. */
export function editedSamples(edits: ReadonlyMap<string, Sound>): Samples {
  const sound = edits.get('') as Sound;
  if (isSamples(sound)) return sound;
  throw new GrafsError('refused', 'it is not a WAV file', { hint: 'Save the sound as WAV.' });
}

/** The same sound after some frames of silence. */
export function delayed(sound: Samples, frames: number): Samples {
  if (frames === 0) return sound;
  const samples = allocateSamples(sound.samples.length + frames * sound.channels);
  samples.set(sound.samples, frames * sound.channels);
  return { ...sound, samples, loop: sound.loop && { start: sound.loop.start + frames, end: sound.loop.end + frames } };
}
