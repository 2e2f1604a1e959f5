import { isContainer } from '../../formats/crytek/container.js';
import { ANIMATION_FILE, WideHeader } from '../../formats/crytek/structures.js';
import { MemorySource, viewOf } from '../../io/index.js';
import { defineConverter } from '../converter.js';
import type { Model } from './model.js';

/** Only Far Cry marks animations in the header. Later ones differ from models by name alone. */
const ANIMATION_NAME = /\.(caf|i_caf|anm|dba|img)$/i;

export const modelConverter = defineConverter({
  id: 'crytek-model',
  title: 'CryEngine model',
  extensions: ['.cgf', '.cga', '.chr', '.skin'],
  kind: 'model',
  games: ['Far Cry', 'Crysis'],
  detect: (head, { path }) =>
    head.length >= WideHeader.size &&
    isContainer(new MemorySource(head)) &&
    WideHeader.read(viewOf(head), 0).fileType !== ANIMATION_FILE &&
    !ANIMATION_NAME.test(path),
  decode: async (bytes, context) => [
    { asset: (await (await import('./convert.js')).convertModel(bytes, context)).model },
  ],
  encode: async (edits, original, context) =>
    (await import('./edit/index.js')).applyModel(edits.get('') as Model, original, context),
  creates: true,
});
