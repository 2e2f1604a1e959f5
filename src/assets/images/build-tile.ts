import { TileHeader } from '../../formats/build-art.js';
import { Cursor, concatBytes, viewOf } from '../../io/index.js';
import { defineConverter } from '../converter.js';
import { fitToPalette, rgbPalette, withTransparent } from '../pixels/palette.js';
import { editOf, noteResize } from './edit.js';
import { gamePalette, PALETTE_BYTES } from './game-palette.js';
import { checkSize, type IndexedImage } from './picture.js';

const TRANSPARENT = 255;
/** Duke Nukem 3D and its kin do not shade their last row of colours. */
const FULLBRIGHTS = 240;

/** VGA palettes have 6 bits a channel. Blood's has 8. */
function parsePalette(file: Uint8Array): Uint32Array {
  const colours = file.subarray(0, PALETTE_BYTES);
  return withTransparent(rgbPalette(colours, colours.some((level) => level > 63) ? 0 : 2), TRANSPARENT);
}

/** Tiles are stored column by column. */
function transposed(pixels: Uint8Array, rowLength: number): Uint8Array {
  const result = new Uint8Array(pixels.length);
  for (let column = 0, out = 0; column < rowLength; column++) {
    for (let at = column; at < pixels.length; at += rowLength) result[out++] = pixels[at];
  }
  return result;
}

export const buildTile = defineConverter({
  id: 'build-tile',
  title: 'Build tile',
  kind: 'picture',
  games: ['Duke Nukem 3D', 'Shadow Warrior', 'Blood'],
  extensions: ['.tile'],
  detect(head, { path, size }) {
    if (head.length < TileHeader.size || !/\.tile$/i.test(path)) return false;
    const { width, height } = TileHeader.read(viewOf(head), 0);
    return width * height > 0 && size === TileHeader.size + width * height;
  },
  async decode(tile, context) {
    const cursor = new Cursor(tile);
    const { width, height } = cursor.record(TileHeader, 'the header');
    checkSize(width, height);
    const indices = transposed(cursor.bytes(width * height, 'the pixels'), height);
    return [
      {
        asset: {
          width,
          height,
          indices,
          palette: await gamePalette(context, ['PALETTE.DAT', 'BLOOD.PAL'], parsePalette),
        },
      },
    ];
  },
  encode(edits, original, context) {
    const edit = editOf(edits, original, context);
    const { width, height, indices } = fitToPalette(edit, edit.before as IndexedImage, {
      warn: context.warn,
      glowsFrom: FULLBRIGHTS,
    });
    noteResize(edit);
    return concatBytes([TileHeader.encode({ width, height }, original), transposed(indices, width)]);
  },
});
