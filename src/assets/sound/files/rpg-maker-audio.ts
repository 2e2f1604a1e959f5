import { GrafsError, latin1Bytes, latin1Text } from '../../../io/index.js';
import { type AssetContext, type Converter, defineConverter } from '../../converter.js';
import {
  HEADER_BYTES,
  isMasked,
  KEY_BYTES,
  keyFromStart,
  keyFromSystem,
  mask,
  missingKey,
  unmask,
} from '../../rpg-maker/mask.js';
import { isOgg, readOgg } from '../ogg.js';
import { isSamples } from '../samples.js';
import type { Sound } from '../sound.js';

const M4A = /\.(rpgmvm|m4a_)$/i;
/** A first page starts with these, a granule position of zero, and its stream's serial number. */
const OGG_START = 'OggS\0\x02';
const SERIAL_AT = 14;
const SEARCHED_BYTES = 512;

export const rpgMakerAudio: Converter<'sound'> = defineConverter({
  id: 'rpg-maker-audio',
  title: 'RPG Maker masked sound',
  kind: 'sound',
  games: ['RPG Maker MV and MZ'],
  extensions: ['.rpgmvo', '.rpgmvm', '.ogg_', '.m4a_'],
  output: '.ogg',
  detect: (head, { path }) => isMasked(head) && /\.(rpgmv[om]|ogg_|m4a_)$/i.test(path),

  async decode(bytes, context) {
    const plain = unmask(bytes, await findKey(bytes, context));
    return [{ asset: { extension: M4A.test(context.path) ? '.m4a' : '.ogg', bytes: plain } }];
  },

  async encode(edits, original, context) {
    const file = original as Uint8Array;
    const key = await findKey(file, context);
    const edit = edits.get('') as Sound;
    if (M4A.test(context.path)) {
      if (!isSamples(edit) && isM4a(edit.bytes)) return mask(edit.bytes, key, file);
      throw new GrafsError('refused', 'the game expects M4A here', { hint: 'Save the sound as M4A.' });
    }
    const { vorbisReplacement } = await import('../vorbis/replacement.js');
    return mask(await vorbisReplacement(edit, readOgg(unmask(file, key))), key, file);
  },
});

function isM4a(head: Uint8Array): boolean {
  return latin1Text(head.subarray(4, 8)) === 'ftyp';
}

async function findKey(file: Uint8Array, { files, path }: AssetContext): Promise<Uint8Array> {
  const derived = M4A.test(path) ? undefined : keyFromOgg(file);
  const key = derived ?? (await keyFromSystem(files));
  if (!key) throw missingKey();
  const start = unmask(file.subarray(0, HEADER_BYTES + KEY_BYTES), key);
  if (isOgg(start) || isM4a(start)) return key;
  throw new GrafsError('refused', 'the key in data/System.json does not fit it');
}

/** All of an Ogg file's first 16 bytes are known, since its second page repeats the serial number. */
function keyFromOgg(file: Uint8Array): Uint8Array | undefined {
  const secondPage = latin1Text(file.subarray(0, SEARCHED_BYTES)).indexOf('OggS\0', HEADER_BYTES + KEY_BYTES);
  if (secondPage < 0) return undefined;
  const start = new Uint8Array(KEY_BYTES);
  start.set(latin1Bytes(OGG_START));
  start.set(file.subarray(secondPage + SERIAL_AT, secondPage + KEY_BYTES), SERIAL_AT);
  return keyFromStart(file, start);
}
