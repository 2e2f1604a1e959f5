import { baseName, Cursor, concatBytes, GrafsError, NO_BYTES, record, u32, viewOf } from '../../../io/index.js';
import { type AssetContext, type AssetFacts, defineConverter } from '../../converter.js';
import { fitToPalette, withTransparent } from '../../pixels/palette.js';
import { editOf, noteResize } from '../edit.js';
import { checkSize, type IndexedImage } from '../picture.js';
import { type QuakePalette, quakePalette, TRANSPARENT, withNewPalette } from './palettes.js';

const Header = record({ width: u32, height: u32 });
/** A palette's count and colours, and padding. */
const MAX_TAIL_BYTES = 776;
/** The console's font has no header, and its first colour is the transparent one. */
const FONT_SIDE = 128;

function isFont({ path, size }: AssetFacts): boolean {
  return size === FONT_SIDE ** 2 && /^conchars\.(lmp|mip)$/i.test(baseName(path));
}

async function readLmp(
  file: Uint8Array,
  context: AssetContext,
): Promise<QuakePalette & { picture: IndexedImage; tail: Uint8Array }> {
  const cursor = new Cursor(file);
  const font = isFont(context);
  const { width, height } = font ? { width: FONT_SIDE, height: FONT_SIDE } : cursor.record(Header, 'the header');
  checkSize(width, height);
  const indices = cursor.bytes(width * height, 'the pixels');
  const tail = file.subarray(cursor.position);
  const { palette, rules } = await quakePalette(tail, context);
  return {
    picture: { width, height, indices, palette: withTransparent(palette, font ? 0 : TRANSPARENT) },
    palette,
    rules,
    tail,
  };
}

export const quakeLmp = defineConverter({
  id: 'quake-lmp',
  title: 'Quake picture',
  kind: 'picture',
  games: ['Quake', 'Hexen II', 'Half-Life'],
  extensions: ['.lmp'],
  detect(head, facts) {
    if (isFont(facts)) return true;
    if (head.length < Header.size || !/\.lmp$/i.test(facts.path)) return false;
    const { width, height } = Header.read(viewOf(head), 0);
    const spare = facts.size - Header.size - width * height;
    return width > 0 && height > 0 && spare >= 0 && (spare < 4 || (spare >= 770 && spare <= MAX_TAIL_BYTES));
  },
  decode: async (file, context) => [{ asset: (await readLmp(file, context)).picture }],
  async encode(edits, original, context) {
    const edit = editOf(edits, original, context);
    const { picture, rules, tail } = await readLmp(original as Uint8Array, context);
    const font = isFont(context);
    if (font && !edit.changed)
      throw new GrafsError('refused', `the console's font must stay ${FONT_SIDE}x${FONT_SIDE}`);
    const { width, height, indices, palette } = fitToPalette(edit, picture, { ...rules, warn: context.warn });
    noteResize(edit);
    return concatBytes([
      font ? NO_BYTES : Header.encode({ width, height }),
      indices,
      withNewPalette(tail, picture.palette, palette),
    ]);
  },
});
