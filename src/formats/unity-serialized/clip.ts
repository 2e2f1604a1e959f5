import { GrafsError, type Source } from '../../io/index.js';
import { describeRow, readTable } from '../sound-banks/fsb5-table.js';
import type { FieldValues } from './fields.js';

/** By FMOD's number for a codec, Unity's: PCM, Vorbis, ADPCM or MP3. */
const COMPRESSION: Record<number, number | undefined> = { 1: 0, 2: 0, 3: 0, 4: 0, 5: 0, 15: 1, 7: 2, 16: 2, 11: 3 };

/** What an AudioClip repeats of the first sound in its FSB5 bank. */
export function clipFields(bank: Source, name: string): FieldValues {
  const table = bank.startsWith('FSB5') ? readTable(bank) : undefined;
  if (!table?.rows.length) throw new GrafsError('refused', `"${name}" is not an FSB5 bank with a sound in it`);
  const { rate, channels, frames } = describeRow(table.rows[0], table.header);
  const compression = COMPRESSION[table.header.codec];
  const [secondsBits] = new Uint32Array(Float32Array.of(frames / (rate || 1)).buffer);
  return {
    m_Channels: channels,
    m_Frequency: rate,
    m_Length: secondsBits,
    ...(compression === undefined ? {} : { m_CompressionFormat: compression }),
  };
}
