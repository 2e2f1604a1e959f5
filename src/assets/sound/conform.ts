import { allocateSamples, clamp16, framesOf, loopWithin } from './samples.js';
import type { Loop, Samples } from './sound.js';

/** An edited sound at the original's rate and with its channels. Most editors drop a loop, so the original's stays. */
export function conform(edit: Samples, original: Samples): Samples {
  const sound = resample(remix(edit, original.channels), original.rate);
  return { ...sound, loop: sound.loop ?? carriedLoop(original.loop, framesOf(original), framesOf(sound)) };
}

/** Editors and codecs add or drop a few frames at the end. */
const END_TOLERANCE_FRAMES = 64;

/** A loop that ran to the old end runs to the new one, and one that no longer starts inside covers the whole sound. */
export function carriedLoop(loop: Loop | undefined, oldFrames: number, frames: number): Loop | undefined {
  if (!loop) return undefined;
  const isLonger = frames > oldFrames + END_TOLERANCE_FRAMES;
  const end = isLonger && loop.end >= oldFrames - END_TOLERANCE_FRAMES ? frames : loop.end;
  return loopWithin({ start: loop.start < frames ? loop.start : 0, end }, frames);
}

/** Surplus channels are averaged into the others in turn, and missing ones repeat those that there are. */
export function remix(sound: Samples, channels: number): Samples {
  const from = sound.channels;
  if (from === channels) return sound;
  const frames = framesOf(sound);
  const samples = allocateSamples(frames * channels);
  for (let channel = 0; channel < channels; channel++) {
    const sources = Array.from({ length: from }, (_, index) => index).filter((index) =>
      from > channels ? index % channels === channel || (channels === 2 && index === 2) : index === channel % from,
    );
    for (let frame = 0; frame < frames; frame++) {
      let sum = 0;
      for (const source of sources) sum += sound.samples[frame * from + source];
      samples[frame * channels + channel] = Math.round(sum / sources.length);
    }
  }
  return { ...sound, channels, samples };
}

const ZERO_CROSSINGS = 24;
const STEPS_PER_CROSSING = 512;
/** The share of the lower Nyquist frequency that passes. The filter falls off above it. */
const PASSBAND = 0.9;

/** One side of a sinc under a Blackman window. */
function kernel(): Float32Array {
  const length = ZERO_CROSSINGS * STEPS_PER_CROSSING;
  return Float32Array.from({ length: length + 2 }, (_, step) => {
    if (step === 0 || step >= length) return step === 0 ? 1 : 0;
    const [x, phase] = [(Math.PI * step) / STEPS_PER_CROSSING, (Math.PI * step) / length];
    return (Math.sin(x) / x) * (0.42 + 0.5 * Math.cos(phase) + 0.08 * Math.cos(2 * phase));
  });
}

/** Band-limited, so that what a lower rate cannot hold is removed and does not fold back as noise. */
export function resample(sound: Samples, rate: number): Samples {
  if (sound.rate === rate) return sound;
  const { channels, samples: input, loop } = sound;
  const ratio = rate / sound.rate;
  const inputFrames = framesOf(sound);
  const frames = Math.round(inputFrames * ratio);
  const samples = allocateSamples(frames * channels);
  const cutoff = Math.min(ratio, 1) * PASSBAND;
  const reach = ZERO_CROSSINGS / cutoff;
  const weights = kernel();
  for (let frame = 0; frame < frames; frame++) {
    const centre = frame / ratio;
    const first = Math.max(Math.ceil(centre - reach), 0);
    const last = Math.min(Math.floor(centre + reach), inputFrames - 1);
    for (let channel = 0; channel < channels; channel++) {
      let sum = 0;
      for (let tap = first; tap <= last; tap++) {
        const place = Math.abs(tap - centre) * cutoff * STEPS_PER_CROSSING;
        const step = place | 0;
        sum += input[tap * channels + channel] * (weights[step] + (weights[step + 1] - weights[step]) * (place - step));
      }
      samples[frame * channels + channel] = clamp16(Math.round(sum * cutoff));
    }
  }
  const scaled = loop && { start: Math.round(loop.start * ratio), end: Math.round(loop.end * ratio) };
  return { rate, channels, samples, loop: loopWithin(scaled, frames) };
}
