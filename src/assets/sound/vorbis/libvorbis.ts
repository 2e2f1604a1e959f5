import { createOggEncoder } from 'wasm-media-encoders';
import { concatBytes, copyOf } from '../../../io/index.js';
import { type OggPage, readOgg } from '../ogg.js';
import { framesOf } from '../samples.js';
import type { Samples } from '../sound.js';

const CHUNK_FRAMES = 2 ** 14;
let encoder: ReturnType<typeof createOggEncoder> | undefined;

/** For one or two channels. `quality` is from -1 to 10. */
export async function encodeVorbis(sound: Samples, quality: number): Promise<OggPage[]> {
  encoder ??= createOggEncoder();
  const libvorbis = await encoder;
  const { rate, channels, samples } = sound;
  libvorbis.configure({ sampleRate: rate, channels: channels as 1 | 2, vbrQuality: quality, oggSerialNo: 1 });
  const pieces: Uint8Array[] = [];
  for (let first = 0; first < framesOf(sound); first += CHUNK_FRAMES) {
    const floats = Array.from({ length: channels }, (_, channel) =>
      new Float32Array(Math.min(CHUNK_FRAMES, framesOf(sound) - first)).map(
        (_, frame) => samples[(first + frame) * channels + channel] / 32768,
      ),
    );
    // The result is a view of the encoder's memory.
    pieces.push(copyOf(libvorbis.encode(floats)));
  }
  return readOgg(concatBytes([...pieces, libvorbis.finalize()]));
}

/** The header with the codebooks, which depends on nothing but these settings. */
export async function libvorbisSetup(channels: number, rate: number, quality: number): Promise<Uint8Array> {
  const pages = await encodeVorbis({ rate, channels, samples: new Int16Array(channels) }, quality);
  return pages.flatMap(({ packets }) => packets)[2];
}
