import { Cursor, GrafsError, type Source } from '../../io/index.js';
import type { FieldValues } from './fields.js';

const RATES = [4000, 8000, 11000, 11025, 16000, 22050, 24000, 32000, 44100, 48000, 96000];
const CHANNELS = [1, 2, 6, 8];
const [CHANNELS_CHUNK, RATE_CHUNK] = [1, 2];
/** By FMOD's number for a codec, Unity's: PCM, Vorbis, ADPCM or MP3. */
const COMPRESSION: Record<number, number | undefined> = { 1: 0, 2: 0, 3: 0, 4: 0, 5: 0, 15: 1, 7: 2, 16: 2, 11: 3 };

/** What an AudioClip repeats of the first sound in its FSB5 bank. */
export function clipFields(bank: Source, name: string): FieldValues {
  if (!bank.startsWith('FSB5')) throw new GrafsError('refused', `"${name}" is not an FSB5 sound bank`);
  const cursor = new Cursor(bank, 4);
  const version = cursor.u32('the header');
  const compression = COMPRESSION[cursor.skip(16).u32('the header')];
  cursor.position = version === 0 ? 64 : 60;
  const [low, high] = [cursor.u32('the header'), cursor.u32('the header')];
  let [rate, channels] = [RATES[(low >> 1) & 15] ?? 0, CHANNELS[(low >> 5) & 3]];
  for (let word = low; word & 1; ) {
    word = cursor.u32('the header');
    const chunk = new Cursor(cursor.bytes((word >> 1) & 0xffffff, 'the header'));
    if (word >>> 25 === CHANNELS_CHUNK) channels = chunk.u8('the header');
    if (word >>> 25 === RATE_CHUNK) rate = chunk.u32('the header');
  }
  const [secondsBits] = new Uint32Array(Float32Array.of((high >>> 2) / (rate || 1)).buffer);
  return {
    m_Channels: channels,
    m_Frequency: rate,
    m_Length: secondsBits,
    ...(compression === undefined ? {} : { m_CompressionFormat: compression }),
  };
}
