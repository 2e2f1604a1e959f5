import { viewOf } from '../../../io/index.js';
import { allocateSamples, bytesOf, clamp16 } from '../samples.js';

export type PcmFormat = 'u8' | 's8' | 's16' | 's16be' | 's24' | 's32' | 'f32' | 'f64' | 'alaw' | 'ulaw';

/** G.711: a sign, three bits of exponent and four of mantissa. */
function fromAlaw(stored: number): number {
  const byte = stored ^ 0x55;
  const exponent = (byte >> 4) & 7;
  const magnitude = exponent === 0 ? (byte & 15) * 16 + 8 : ((byte & 15) * 16 + 0x108) << (exponent - 1);
  return byte & 0x80 ? magnitude : -magnitude;
}

function fromUlaw(stored: number): number {
  const byte = ~stored;
  const magnitude = (((byte & 15) * 8 + 0x84) << ((byte >> 4) & 7)) - 0x84;
  return byte & 0x80 ? -magnitude : magnitude;
}

/** The size of a sample, and its value on a scale of 16 bits. */
const FORMATS: Record<PcmFormat, [bytes: number, read: (view: DataView, at: number) => number]> = {
  u8: [1, (view, at) => (view.getUint8(at) - 128) * 256],
  s8: [1, (view, at) => view.getInt8(at) * 256],
  s16: [2, (view, at) => view.getInt16(at, true)],
  s16be: [2, (view, at) => view.getInt16(at)],
  s24: [3, (view, at) => view.getInt16(at + 1, true) + view.getUint8(at) / 256],
  s32: [4, (view, at) => view.getInt32(at, true) / 65536],
  f32: [4, (view, at) => view.getFloat32(at, true) * 32768],
  f64: [8, (view, at) => view.getFloat64(at, true) * 32768],
  alaw: [1, (view, at) => fromAlaw(view.getUint8(at))],
  ulaw: [1, (view, at) => fromUlaw(view.getUint8(at))],
};

/** A last frame that is not whole is left out. */
export function decodePcm(data: Uint8Array, format: PcmFormat, channels = 1): Int16Array {
  const [size, read] = FORMATS[format];
  const samples = allocateSamples(Math.floor(data.length / size / channels) * channels);
  const view = viewOf(data);
  if (format === 's16') bytesOf(samples).set(data.subarray(0, samples.byteLength));
  else
    for (let index = 0; index < samples.length; index++) samples[index] = clamp16(Math.round(read(view, index * size)));
  return samples;
}

export function encodePcm(samples: Int16Array, format: 'u8' | 's8' | 's16'): Uint8Array {
  if (format === 's16') return bytesOf(samples);
  const zero = format === 'u8' ? 128 : 0;
  return new Uint8Array(samples.length).map((_, index) => Math.min((samples[index] + 128) >> 8, 127) + zero);
}
