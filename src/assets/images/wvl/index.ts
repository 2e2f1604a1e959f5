import { defineConverter } from '../../converter.js';
import { isWvl } from '../detect.js';
import { editOf } from '../edit.js';

export const wvl = defineConverter({
  id: 'wvl',
  title: 'MicroProse wavelet image',
  kind: 'picture',
  extensions: ['.wvl'],
  detect: isWvl,
  decode: async (bytes) => [{ asset: (await import('./decode.js')).decodeWvl(bytes) }],
  creates: true,
  encode: async (edits, original, context) => (await import('./encode.js')).encodeWvl(editOf(edits, original, context)),
});
