import { Cursor, GrafsError, latin1Text } from '../../../io/index.js';
import { type Converter, defineConverter } from '../../converter.js';
import { riffType } from '../riff.js';

/* A signature, a version, the size of the lip movements, those, and then a whole sound file. */
const EXTENSIONS: Record<string, string | undefined> = { XWMA: '.xwma', WAVE: '.wav' };

export const bethesdaFuz: Converter<'sound'> = defineConverter({
  id: 'bethesda-fuz',
  title: 'Bethesda voice file',
  kind: 'sound',
  games: ['Skyrim', 'Fallout 4'],
  extensions: ['.fuz'],
  output: '.xwma',
  detect: (head) => latin1Text(head.subarray(0, 4)) === 'FUZE',

  decode(bytes) {
    const cursor = new Cursor(bytes, 8);
    cursor.bytes(cursor.u32('the header'), 'the lip movements');
    const sound = bytes.subarray(cursor.position);
    const extension = EXTENSIONS[riffType(sound) ?? ''];
    if (!extension) throw new GrafsError('unsupported', 'its sound is neither xWMA nor WAV');
    return [{ asset: { extension, bytes: sound } }];
  },
});
