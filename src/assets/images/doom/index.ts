import { baseName, GrafsError, splitExtension } from '../../../io/index.js';
import { type AssetContext, type AssetFacts, defineConverter } from '../../converter.js';
import { fitToPalette, withTransparent } from '../../pixels/palette.js';
import { isPng } from '../detect.js';
import { editOf, noteResize, requireSize } from '../edit.js';
import { gamePalette } from '../game-palette.js';
import { damaged, type IndexedImage, OPAQUE, type Picture, pixelsOf, toRgba } from '../picture.js';
import { looksLikePatch, type Patch, readPatch, writePatch } from './patch.js';

const GAMES = ['Doom', 'Heretic', 'Hexen', 'Strife'];
/** Lumps that are never pictures, whatever their first bytes happen to be. */
const NOT_PICTURES =
  /^(THINGS|LINEDEFS|SIDEDEFS|VERTEXES|SEGS|SSECTORS|NODES|SECTORS|REJECT|BLOCKMAP|BEHAVIOR|GL_.*|PLAYPAL|COLORMAP|ENDOOM|PNAMES|TEXTURE\d|DEMO\d)$/i;
/** A flat has no header, so its length gives its width. Heretic has some of 65 rows, and Hexen of 128. */
const FLAT_WIDTHS: Record<number, number | undefined> = {
  4096: 64,
  4160: 64,
  8192: 64,
  16384: 128,
  65536: 256,
  262144: 512,
  1048576: 1024,
};
/** Heretic's and Hexen's title pages are bare screens. */
const SCREEN = { width: 320, bytes: 64000, names: /^(TITLE|HELP\d|CREDIT|ORDER|FINALE?\d|E2END|INTERPIC)$/i };

const lumpName = (path: string): string => splitExtension(baseName(path))[0];

/** Heretic shows one of its end screens in a palette of its own. */
function playpal(context: AssetContext): Promise<Uint32Array> {
  const name = /^E2END$/i.test(lumpName(context.path)) ? 'E2PAL' : 'PLAYPAL';
  return gamePalette(context, [name, `${name}.lmp`, `${name}.pal`]);
}

function flatWidth({ path, size, hint, container }: AssetFacts): number | undefined {
  if (hint?.type === 'doom-flat' || /(^|\/)flats\/.*\.lmp$/i.test(path)) return FLAT_WIDTHS[size];
  return container === 'doom-wad' && size === SCREEN.bytes && SCREEN.names.test(lumpName(path))
    ? SCREEN.width
    : undefined;
}

const twinsOf = new WeakMap<Uint32Array, number[]>();

/** Gaps take an index that the picture does not use, by choice one whose colour another entry has too. */
function pictureOf({ width, height, origin, indices, covered }: Patch, palette: Uint32Array): Picture {
  if (!covered.includes(0)) return { width, height, origin, indices, palette };
  const isUsed = usedIndices(indices, covered);
  const twins = twinsOf.get(palette) ?? [...palette.keys()].filter((index) => palette.indexOf(palette[index]) < index);
  twinsOf.set(palette, twins);
  const spare = twins.findLast((index) => !isUsed[index]) ?? isUsed.lastIndexOf(0);
  if (spare >= 0)
    return {
      width,
      height,
      origin,
      indices: fillGaps(indices, covered, spare),
      palette: withTransparent(palette, spare),
    };
  const image = toRgba({ width, height, indices, palette });
  fillGaps(pixelsOf(image), covered, 0);
  return { ...image, origin };
}

function usedIndices(indices: Uint8Array, covered: Uint8Array): Uint8Array {
  const isUsed = new Uint8Array(256);
  for (let at = 0; at < covered.length; at++) if (covered[at]) isUsed[indices[at]] = 1;
  return isUsed;
}

function fillGaps<Pixels extends Uint8Array | Int32Array>(pixels: Pixels, covered: Uint8Array, value: number): Pixels {
  for (let at = 0; at < covered.length; at++) if (!covered[at]) pixels[at] = value;
  return pixels;
}

export const doomPicture = defineConverter({
  id: 'doom-picture',
  title: 'Doom picture',
  kind: 'picture',
  games: GAMES,
  extensions: ['.lmp'],
  detect: (head, facts) =>
    (facts.container === 'doom-wad' || /\.lmp$/i.test(facts.path)) &&
    !NOT_PICTURES.test(lumpName(facts.path)) &&
    facts.hint?.type !== 'doom-flat' &&
    !flatWidth(facts) &&
    looksLikePatch(head, facts.size),
  decode: async (lump, context) => [{ asset: pictureOf(readPatch(lump), await playpal(context)) }],
  async encode(edits, original, context) {
    const edit = editOf(edits, original, context);
    const { width, height } = edit.image;
    const old = readPatch(original as Uint8Array);
    const palette = await playpal(context);
    requireSize(edit, height <= Math.max(254, old.height), 'Doom draws no picture higher than 254 pixels', context);
    const pixels = pixelsOf(edit.image);
    if (pixels.some((pixel) => (pixel >>> 24) % 255)) {
      context.warn('a Doom picture has no partial transparency; each pixel was made opaque or transparent');
    }
    const covered = Uint8Array.from(pixels, (pixel) => pixel >>> 31);
    const solid = pixels.map((pixel, at) => (covered[at] ? pixel | OPAQUE : palette[0]));
    const image = { width, height, data: new Uint8Array(solid.buffer) };
    const { indices } = fitToPalette({ ...edit, image }, { ...old, palette }, context);
    noteResize(edit);
    return writePatch({ width, height, indices, covered, origin: edit.saved.origin ?? old.origin });
  },
});

export const doomFlat = defineConverter({
  id: 'doom-flat',
  title: 'Doom flat or screen',
  kind: 'picture',
  games: GAMES,
  extensions: ['.lmp'],
  detect: (head, facts) => flatWidth(facts) !== undefined && !isPng(head),
  async decode(indices, context) {
    const width = flatWidth({ ...context, size: indices.length });
    if (!width) throw damaged(`a flat cannot have ${indices.length} pixels`);
    return [{ asset: { width, height: indices.length / width, indices, palette: await playpal(context) } }];
  },
  encode(edits, original, context) {
    const edit = editOf(edits, original, context);
    const before = edit.before as IndexedImage;
    const { width, height } = edit.image;
    const rule = `this lump has no header and must stay ${before.width}x${before.height}`;
    if (flatWidth({ ...context, size: width * height }) !== width)
      throw new GrafsError('refused', `the PNG is ${width}x${height}, but ${rule}`);
    requireSize(edit, false, rule, context);
    return fitToPalette(edit, before, context).indices;
  },
});

/** Ports take PNGs as lumps, which have no extension to show it. */
export const doomPng = defineConverter({
  id: 'doom-png',
  title: 'PNG in a Doom WAD',
  kind: 'file',
  games: ['Doom ports'],
  extensions: [],
  detect: (head, { container, path }) => container === 'doom-wad' && isPng(head) && !/\.png$/i.test(path),
  decode: (bytes) => [{ asset: { extension: '.png', bytes } }],
  encode: async (edits, original) =>
    (await import('../png/replace.js')).replacementPng(edits.get('') as Uint8Array, original as Uint8Array),
});
