import { Cursor, concatBytes, record, u16, u32, viewOf } from '../../../io/index.js';
import { type Converter, defineConverter } from '../../converter.js';
import { decodePcm, encodePcm } from '../codecs/pcm.js';
import { checkFormat, editedSamples } from '../samples.js';

/* A header, then unsigned 8-bit mono. The game skips 16 samples at each end, but editors show them, as this does. */
const Header = record({ format: u16, rate: u16, count: u32 });
const DIGITAL = 3;
const MIN_RATE = 4000;
/** The game does not play a shorter sound. */
const MIN_SAMPLES = 49;
const SILENCE = 128;

export const doomSound: Converter<'sound'> = defineConverter({
  id: 'doom-sound',
  title: 'Doom sound',
  kind: 'sound',
  games: ['Doom', 'Heretic', 'Hexen', 'Strife'],
  extensions: ['.lmp'],

  detect(head, { path, size, hint }) {
    if (head.length < Header.size || hint) return false;
    const { format, rate, count } = Header.read(viewOf(head), 0);
    const spare = size - Header.size - count;
    const isNamedAsSound = /(^|\/)ds[^/]*$/i.test(path);
    return format === DIGITAL && rate >= MIN_RATE && count > 0 && spare >= 0 && (spare < 4 || isNamedAsSound);
  },

  decode(bytes) {
    const cursor = new Cursor(bytes);
    const { rate, count } = cursor.record(Header, 'the header');
    checkFormat(rate, 1);
    return [{ asset: { rate, channels: 1, samples: decodePcm(cursor.bytes(count, 'the sound'), 'u8') } }];
  },

  encode(edits) {
    const { rate, samples } = editedSamples(edits);
    const padding = new Uint8Array(Math.max(MIN_SAMPLES - samples.length, 0)).fill(SILENCE);
    const header = Header.encode({ format: DIGITAL, rate, count: samples.length + padding.length });
    return concatBytes([header, encodePcm(samples, 'u8'), padding]);
  },
});
