import { defineConverter } from '../../converter.js';
import { isBmp } from '../detect.js';
import { editOf } from '../edit.js';

export const bmp = defineConverter({
  id: 'bmp',
  title: 'Windows bitmap',
  kind: 'picture',
  extensions: ['.bmp'],
  detect: isBmp,
  decode: async (bytes) => [{ asset: (await import('./decode.js')).decodeBmp(bytes) }],
  creates: true,
  encode: async (edits, original, context) => (await import('./encode.js')).encodeBmp(editOf(edits, original, context)),
});
