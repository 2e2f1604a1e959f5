import { defineConverter } from '../../converter.js';
import { isPcx } from '../detect.js';
import { editOf } from '../edit.js';

export const pcx = defineConverter({
  id: 'pcx',
  title: 'ZSoft Paintbrush image',
  kind: 'picture',
  extensions: ['.pcx'],
  detect: isPcx,
  decode: async (bytes) => [{ asset: (await import('./decode.js')).decodePcx(bytes) }],
  creates: true,
  encode: async (edits, original, context) => (await import('./encode.js')).encodePcx(editOf(edits, original, context)),
});
