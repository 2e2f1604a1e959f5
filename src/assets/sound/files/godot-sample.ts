import { GrafsError, NO_BYTES } from '../../../io/index.js';
import type { Resource } from '../../godot/resource.js';
import { packedBytes, TYPE, tagged } from '../../godot/variant.js';
import { uint32Bytes } from '../../splice.js';
import { decodeImaStream, encodeImaStream } from '../codecs/ima.js';
import { decodePcm, encodePcm } from '../codecs/pcm.js';
import { checkFormat, loopWithin } from '../samples.js';
import type { Samples } from '../sound.js';

/* AudioStreamSample, which Godot 4 calls AudioStreamWAV. */
const FORMAT = { pcm8: 0, pcm16: 1, ima: 2, qoa: 3 };
const DEFAULT_RATE = 44100;
const LOOP_FORWARD = 1;

function numberOf({ main }: Resource, name: string, fallback = 0): number {
  return main.properties.get(name)?.number ?? fallback;
}

export async function readSample(resource: Resource): Promise<Samples> {
  const rate = numberOf(resource, 'mix_rate', DEFAULT_RATE);
  const channels = numberOf(resource, 'stereo') ? 2 : 1;
  checkFormat(rate, channels);
  const samples = await decode(
    resource.main.properties.get('data')?.bytes ?? NO_BYTES,
    numberOf(resource, 'format'),
    channels,
  );
  const bounds = { start: numberOf(resource, 'loop_begin'), end: numberOf(resource, 'loop_end') };
  const loop = numberOf(resource, 'loop_mode') ? loopWithin(bounds, samples.length / channels) : undefined;
  return { rate, channels, samples, loop };
}

async function decode(data: Uint8Array, format: number, channels: number): Promise<Int16Array> {
  if (format === FORMAT.pcm8 || format === FORMAT.pcm16) return decodePcm(data, format ? 's16' : 's8', channels);
  if (format === FORMAT.ima) return decodeImaStream(data, channels);
  if (format !== FORMAT.qoa) throw new GrafsError('unsupported', `its samples are of the unknown format ${format}`);
  const sound = (await import('../codecs/qoa.js')).decodeQoa(data);
  if (sound.channels !== channels) throw new GrafsError('damaged', `its QOA data has ${sound.channels} channels`);
  return sound.samples;
}

async function encode(sound: Samples, format: number): Promise<Uint8Array> {
  if (format === FORMAT.qoa) return (await import('../codecs/qoa.js')).encodeQoa(sound);
  if (format === FORMAT.ima) return encodeImaStream(sound.samples, sound.channels);
  return encodePcm(sound.samples, format === FORMAT.pcm16 ? 's16' : 's8');
}

export async function writeSample(resource: Resource, sound: Samples): Promise<void> {
  const { main } = resource;
  resource.set(main, 'data', tagged(TYPE.bytes, packedBytes(await encode(sound, numberOf(resource, 'format')))));
  if (!sound.loop) return;
  const mode = numberOf(resource, 'loop_mode') || LOOP_FORWARD;
  const fields = { loop_mode: mode, loop_begin: sound.loop.start, loop_end: sound.loop.end };
  for (const [name, value] of Object.entries(fields)) {
    if (value !== numberOf(resource, name)) resource.set(main, name, tagged(TYPE.int, uint32Bytes(value)));
  }
}
