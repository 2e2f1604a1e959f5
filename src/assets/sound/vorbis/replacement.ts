import { GrafsError } from '../../../io/index.js';
import { carriedLoop, remix, resample } from '../conform.js';
import { isOgg, type OggPage, readOgg, writeOgg } from '../ogg.js';
import { framesOf, isSamples } from '../samples.js';
import type { Sound } from '../sound.js';
import { commentHeader, describeVorbis } from './stream.js';

/** About 190 kbit/s in stereo. */
const QUALITY = 6;
const [MIN_RATE, MAX_RATE] = [8000, 192_000];

/** An edit as an Ogg Vorbis file: itself, or its samples encoded at the rate and with the channels of `original`. */
export async function vorbisReplacement(edit: Sound, original: readonly OggPage[]): Promise<Uint8Array> {
  if (!isSamples(edit)) {
    if (!isOgg(edit.bytes)) throw new GrafsError('refused', 'it is neither Ogg Vorbis nor WAV');
    describeVorbis(readOgg(edit.bytes));
    return edit.bytes;
  }
  const old = describeVorbis(original);
  const rate = Math.max(MIN_RATE, Math.min(old.rate, MAX_RATE));
  const sound = resample(remix(edit, old.channels === 1 ? 1 : 2), rate);
  const loop = sound.loop ?? (rate === old.rate ? carriedLoop(old.loop, old.frames, framesOf(sound)) : undefined);
  const pages = await (await import('./libvorbis.js')).encodeVorbis(sound, QUALITY);
  pages[1].packets[0] = commentHeader(loop);
  return writeOgg(pages);
}
