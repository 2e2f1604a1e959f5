import { baseName, concatBytes, copyOf, viewOf } from '../../../io/index.js';
import { type AssetContext, type Converter, defineConverter } from '../../converter.js';
import { fitToPalette, palettedFormat, withTransparent } from '../../pixels/palette.js';
import { encodeLevels, wholeLevel } from '../../pixels/write-texture.js';
import { editOf, noteResize, requireSize } from '../edit.js';
import { checkSize, type IndexedImage, need, toRgba } from '../picture.js';
import { type QuakePalette, quake2Palette, quakePalette, TRANSPARENT, withNewPalette } from './palettes.js';

// A wall texture is a name, its size, the offsets of its four levels, and in Quake II more fields. The levels follow.

const LEVELS = [0, 1, 2, 3];
/** The light maps of both games have a point for every 16 pixels. */
const SIDE_UNIT = 16;

interface Dialect {
  nameBytes: number;
  headerBytes: number;
  palette(file: Uint8Array, tail: Uint8Array, context: AssetContext): Promise<QuakePalette>;
}

interface Shape {
  width: number;
  height: number;
  starts: number[];
  sizes: number[];
}

const levelSizes = (width: number, height: number): number[] =>
  LEVELS.map((level) => (width >> level) * (height >> level));

function shapeOf(head: Uint8Array, { nameBytes }: Dialect): Shape {
  const [width, height, ...starts] = [0, 1, 2, 3, 4, 5].map((field) =>
    viewOf(head).getUint32(nameBytes + field * 4, true),
  );
  return { width, height, starts, sizes: levelSizes(width, height) };
}

async function readTexture(
  file: Uint8Array,
  dialect: Dialect,
  context: AssetContext,
): Promise<Shape & QuakePalette & { picture: IndexedImage; end: number }> {
  need(file, dialect.headerBytes, 'the header');
  const shape = shapeOf(file, dialect);
  const { width, height, starts, sizes } = shape;
  checkSize(width, height);
  const end = Math.max(...starts.map((start, level) => start + sizes[level]));
  need(file, starts[0] + sizes[0], 'the pixels');
  const { palette, rules } = await dialect.palette(file, file.subarray(end), context);
  return {
    ...shape,
    palette,
    rules,
    end,
    picture: { width, height, palette, indices: file.subarray(starts[0], starts[0] + sizes[0]) },
  };
}

function wallTexture(
  dialect: Dialect,
  extension: string,
): Pick<Converter<'picture'>, 'kind' | 'extensions' | 'detect' | 'decode' | 'encode'> {
  return {
    kind: 'picture',
    extensions: [extension],
    detect(head, { path }) {
      if (head.length < dialect.headerBytes || !path.toLowerCase().endsWith(extension)) return false;
      const { width, height, starts } = shapeOf(head, dialect);
      return width > 0 && height > 0 && starts[0] >= dialect.headerBytes && starts[0] < dialect.headerBytes + 64;
    },
    decode: async (file, context) => [{ asset: (await readTexture(file, dialect, context)).picture }],
    async encode(edits, bytes, context) {
      const original = bytes as Uint8Array;
      const edit = editOf(edits, original, context);
      const old = await readTexture(original, dialect, context);
      need(original, old.end, 'the mipmaps');
      const { width, height } = edit.image;
      requireSize(
        edit,
        width % SIDE_UNIT === 0 && height % SIDE_UNIT === 0,
        `its sides must be multiples of ${SIDE_UNIT}`,
        context,
      );
      const fitted = fitToPalette(edit, old.picture, { ...old.rules, warn: context.warn });
      noteResize(edit);

      const sizes = levelSizes(width, height);
      const startOf = (level: number): number =>
        sizes.slice(0, level).reduce((sum, size) => sum + size, dialect.headerBytes);
      const starts = edit.changed ? old.starts : LEVELS.map(startOf);
      const body = edit.changed ? copyOf(original.subarray(0, old.end)) : new Uint8Array(startOf(LEVELS.length));
      body.set(original.subarray(0, dialect.headerBytes));
      for (const [field, value] of [width, height, ...starts].entries())
        viewOf(body).setUint32(dialect.nameBytes + field * 4, value, true);
      const level = wholeLevel(toRgba(fitted));
      if (edit.changed && fitted.palette === old.palette) level.changed = edit.changed;
      const targets = starts.map((start, index) => body.subarray(start, start + sizes[index]));
      await encodeLevels(palettedFormat(fitted.palette, old.rules.glowsFrom), level, targets);
      targets[0].set(fitted.indices);
      return concatBytes([body, withNewPalette(original.subarray(old.end), old.palette, fitted.palette)]);
    },
  };
}

/** A name that starts with a brace marks a fence, in which the last colour is a hole. */
async function miptexPalette(file: Uint8Array, tail: Uint8Array, context: AssetContext): Promise<QuakePalette> {
  const { palette, rules } = await quakePalette(tail, context);
  const isFence = String.fromCharCode(file[0]) === '{' || baseName(context.path).startsWith('{');
  return { palette: isFence ? withTransparent(palette, TRANSPARENT) : palette, rules };
}

export const quakeMiptex = defineConverter({
  id: 'quake-miptex',
  title: 'Quake and Half-Life wall texture',
  games: ['Quake', 'Half-Life'],
  ...wallTexture({ nameBytes: 16, headerBytes: 40, palette: miptexPalette }, '.mip'),
});

export const quakeWal = defineConverter({
  id: 'quake-wal',
  title: 'Quake II wall texture',
  games: ['Quake II'],
  ...wallTexture(
    { nameBytes: 32, headerBytes: 100, palette: (_file, _tail, context) => quake2Palette(context) },
    '.wal',
  ),
});
