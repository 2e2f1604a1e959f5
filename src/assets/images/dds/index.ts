import { defineConverter } from '../../converter.js';
import { decodeTexture } from '../../pixels/texture.js';
import { isDds } from '../detect.js';
import { readDds } from './header.js';

export const dds = defineConverter({
  id: 'dds',
  title: 'DirectDraw Surface texture',
  kind: 'picture',
  extensions: ['.dds'],
  detect: isDds,
  decode(bytes) {
    const { texture, start } = readDds(bytes);
    return decodeTexture(texture, bytes.subarray(start));
  },
  creates: true,
  encode: async (edits, original, { warn }) => (await import('./encode.js')).encodeDds(edits, original, warn),
});
