import { defineConverter } from '../../converter.js';
import { isTga } from '../detect.js';
import { editOf } from '../edit.js';

export const tga = defineConverter({
  id: 'tga',
  title: 'Truevision TGA image',
  kind: 'picture',
  extensions: ['.tga'],
  detect: (head, { path }) => isTga(head, path),
  decode: async (bytes) => [{ asset: (await import('./decode.js')).readTga(bytes).picture }],
  creates: true,
  encode: async (edits, original, context) => (await import('./encode.js')).encodeTga(editOf(edits, original, context)),
});
