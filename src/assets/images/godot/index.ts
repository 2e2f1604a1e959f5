import { latin1Text } from '../../../io/index.js';
import { defineConverter } from '../../converter.js';
import { scaled } from '../../pixels/mipmaps.js';
import type { PictureEdit } from '../edit.js';
import type { Picture } from '../picture.js';
import { findImport } from './imports.js';
import { decodeGodot, encodeGodot } from './texture.js';

/** The same edit for another copy, which the importer may have stretched to suit its format. */
function editFor(copy: Picture, edit: PictureEdit): PictureEdit {
  const { before = copy, image } = edit;
  if (copy.width === before.width && copy.height === before.height) return { ...edit, before: copy };
  const [width, height] = [(copy.width * image.width) / before.width, (copy.height * image.height) / before.height].map(
    Math.ceil,
  );
  const stretched = scaled(image, width, height);
  return {
    saved: stretched,
    image: stretched,
    before: copy,
    changed: edit.changed && new Uint8Array(width * height).fill(1),
  };
}

export const godotTexture = defineConverter({
  id: 'godot-texture',
  title: 'Godot texture',
  kind: 'picture',
  games: ['Games made with Godot 3 and 4'],
  extensions: ['.stex', '.ctex'],
  detect: (head) => ['GDST', 'GST2'].includes(latin1Text(head.subarray(0, 4))),
  /** Of a picture's imported copies only the best gives a PNG, and an edit of that goes into them all. */
  async decode(file, context) {
    const imported = await findImport(context);
    if (imported && imported.copies[0] !== context.files.path) return [];
    return [{ asset: await decodeGodot(file), sourcePath: imported?.sourcePath }];
  },
  async encode(edits, original, context) {
    const edit = edits.get('') as PictureEdit;
    for (const path of (await findImport(context))?.copies.slice(1) ?? []) {
      const copy = await context.files.read(path);
      context.replaceFile(path, await encodeGodot(editFor(await decodeGodot(copy), edit), copy, context.warn));
    }
    return encodeGodot(edit, original as Uint8Array, context.warn);
  },
});
