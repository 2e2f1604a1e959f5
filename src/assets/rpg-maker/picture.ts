import { crc32 } from '#platform/crc32';
import { fileTypeOf } from '../../io/file-types.js';
import { latin1Bytes, viewOf } from '../../io/index.js';
import { defineConverter, type Resolver } from '../converter.js';
import { isPng, PNG_SIGNATURE } from '../images/detect.js';
import { damaged, need } from '../images/picture.js';
import { HEADER_BYTES, isMasked, keyFromStart, keyFromSystem, mask, unmask } from './mask.js';

const PNG_START = latin1Bytes(`${PNG_SIGNATURE}\0\0\0\rIHDR`);
const HEADER_CHUNK_END = 33;

/** Every PNG starts alike, which gives the key even where System.json is scrambled. Its header's CRC confirms it. */
async function keyOf(file: Uint8Array, files: Resolver): Promise<Uint8Array> {
  need(file, HEADER_BYTES + HEADER_CHUNK_END, 'the picture');
  const derived = keyFromStart(file, PNG_START);
  const start = unmask(file.subarray(0, HEADER_BYTES + HEADER_CHUNK_END), derived);
  const key = crc32(start.subarray(12, 29)) === viewOf(start).getUint32(29) ? derived : await keyFromSystem(files);
  if (!key) throw damaged('it does not hold a PNG');
  return key;
}

export const rpgMakerPicture = defineConverter({
  id: 'rpg-maker-picture',
  title: 'RPG Maker MV and MZ picture',
  kind: 'file',
  games: ['Games made with RPG Maker MV and MZ'],
  extensions: ['.rpgmvp', '.png_'],
  detect: (head, { path }) => /\.(rpgmvp|png_)$/i.test(path) && isMasked(head),
  async decode(file, { files }) {
    const bytes = unmask(file, await keyOf(file, files));
    // The games' browser takes other formats under this name too.
    return [{ asset: { extension: isPng(bytes) ? '.png' : `.${fileTypeOf(bytes)?.extension ?? 'bin'}`, bytes } }];
  },
  async encode(edits, bytes, { files }) {
    const [saved, original] = [edits.get(''), bytes] as Uint8Array[];
    const key = await keyOf(original, files);
    const old = unmask(original, key);
    return mask(
      isPng(old) ? (await import('../images/png/replace.js')).replacementPng(saved, old) : saved,
      key,
      original,
    );
  },
});
