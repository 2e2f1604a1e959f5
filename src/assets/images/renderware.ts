import { Chunk, ChunkType } from '../../formats/renderware-txd.js';
import {
  bytes,
  Cursor,
  concatBytes,
  copyOf,
  latin1Text,
  type RowOf,
  record,
  u8,
  u16,
  u32,
  viewOf,
} from '../../io/index.js';
import { defineConverter, type EditContext } from '../converter.js';
import type { PixelFormat } from '../pixels/format.js';
import { FORMATS } from '../pixels/formats.js';
import { eachChangedColour, palettedFormat } from '../pixels/palette.js';
import { checkedTexture, decodeTexture, levelSizes, levelsOf, ONE_SURFACE, type Texture } from '../pixels/texture.js';
import { type Edits, writeTexture } from '../pixels/write-texture.js';
import { hasPowerOfTwoSides, type PictureEdit, requireSize } from './edit.js';
import { checkSize, damaged, isOpaque, OPAQUE, toRgba, unsupported } from './picture.js';

/** A Texture Native chunk for Direct3D starts with a struct of this, any palette, and each level after its size. */
const Raster = record({
  platform: u32,
  sampling: u32,
  names: bytes(64),
  rasterFormat: u32,
  /** Direct3D 8 says here whether there is alpha, and 9 has its own format code. */
  alphaOrCode: u32,
  width: u16,
  height: u16,
  depth: u8,
  levels: u8,
  type: u8,
  /** Direct3D 8 has the number of the DXT kind here, and 9 has flags. */
  dxtOrFlags: u8,
});
const Size = record({ size: u32 });
const RASTER_OFFSET = Chunk.size * 2;
const PALETTE_OFFSET = RASTER_OFFSET + Raster.size;
const [DIRECT3D_8, DIRECT3D_9] = [8, 9];
const RasterFormat = {
  colours: 0xf00,
  argb1555: 0x100,
  rgb565: 0x200,
  rgb888: 0x600,
  palette8: 0x2000,
  palette4: 0x4000,
};
const [HAS_ALPHA, CUBE_MAP] = [1, 2];
const DXT_FORMATS = [undefined, FORMATS.DXT1, FORMATS.DXT3, FORMATS.DXT3, FORMATS.DXT5, FORMATS.DXT5];
const PLAIN_FORMATS: Record<number, PixelFormat | undefined> = {
  1: FORMATS.ARGB1555,
  2: FORMATS.RGB565,
  3: FORMATS.ARGB4444,
  4: FORMATS.L8,
  5: FORMATS.BGRA8,
  6: FORMATS.BGRX8,
  10: FORMATS.XRGB1555,
};
/** Direct3D 9's own code is what the game goes by. */
const CODED_FORMATS: Record<number, PixelFormat | undefined> = {
  21: FORMATS.BGRA8,
  22: FORMATS.BGRX8,
  23: FORMATS.RGB565,
  24: FORMATS.XRGB1555,
  25: FORMATS.ARGB1555,
  26: FORMATS.ARGB4444,
  28: FORMATS.A8,
  32: FORMATS.RGBA8,
  50: FORMATS.L8,
  51: FORMATS.LA8,
};

type RasterRow = RowOf<typeof Raster>;

interface NativeTexture {
  raster: RasterRow;
  texture: Texture;
  data: Uint8Array;
  levelsStart: number;
  /** After the levels that are whole. Some writers leave the smallest DXT levels empty. */
  levelsEnd: number;
  structEnd: number;
}

function readFormat(raster: RasterRow, cursor: Cursor): PixelFormat {
  const { platform, rasterFormat, alphaOrCode, dxtOrFlags, width, height } = raster;
  const colours = rasterFormat & RasterFormat.colours;
  if (rasterFormat & (RasterFormat.palette8 | RasterFormat.palette4)) {
    const count = rasterFormat & RasterFormat.palette8 ? 256 : 16;
    const palette = new Uint32Array(copyOf(cursor.bytes(count * 4, 'the palette')).buffer);
    // RenderWare itself writes 32 entries for 16 colours, and some tools only the 16.
    if (count === 16 && new Cursor(cursor.source, cursor.position).u32('the pixels') !== width * height)
      cursor.skip(64);
    return palettedFormat(colours === RasterFormat.rgb888 ? palette.map((colour) => colour | OPAQUE) : palette);
  }
  const code = latin1Text(Size.encode({ size: alphaOrCode }));
  const dxt = platform === DIRECT3D_8 ? dxtOrFlags : code.startsWith('DXT') ? Number(code[3]) : 0;
  const plain = raster.depth === 24 ? FORMATS.BGR8 : PLAIN_FORMATS[colours >> 8];
  const format = dxt ? DXT_FORMATS[dxt] : (CODED_FORMATS[alphaOrCode] ?? plain);
  if (!format) throw unsupported(`a TXD texture with raster format 0x${rasterFormat.toString(16)}`);
  return format;
}

function readNative(chunk: Uint8Array): NativeTexture {
  const cursor = new Cursor(chunk, Chunk.size);
  const structEnd = RASTER_OFFSET + cursor.record(Chunk, 'the texture').size;
  const platform = new Cursor(chunk, RASTER_OFFSET).u32('the texture');
  if (platform !== DIRECT3D_8 && platform !== DIRECT3D_9) throw unsupported('a TXD texture for a console or a phone');
  const raster = cursor.record(Raster, 'the texture');
  const { width, height } = raster;
  checkSize(width, height);
  if (platform === DIRECT3D_9 && raster.dxtOrFlags & CUBE_MAP) throw unsupported('a cube map in a TXD');
  const claimed = {
    format: readFormat(raster, cursor),
    width,
    height,
    levels: Math.min(raster.levels || 1, 16),
    surfaces: ONE_SURFACE,
  };
  // The size of a level tells 24 bits from 32 better than the depth does.
  const levelsStart = cursor.position;
  if (claimed.format === FORMATS.BGR8 && new Cursor(chunk, levelsStart).u32('the pixels') === width * height * 4)
    claimed.format = FORMATS.BGRX8;
  const levels: Uint8Array[] = [];
  for (const size of levelSizes(claimed)) {
    if (cursor.remaining < 4 || viewOf(chunk).getUint32(cursor.position, true) !== size) break;
    levels.push(cursor.skip(4).bytes(size, 'the pixels'));
  }
  if (levels.length === 0) throw damaged("the texture's pixels are not of the size that its format needs");
  const data = concatBytes(levels);
  const texture = checkedTexture({ ...claimed, levels: levels.length }, data.length);
  return { raster, texture, data, levelsStart, levelsEnd: cursor.position, structEnd };
}

/** The game blends a texture only if its header says that it has alpha. */
function alphaFields({ platform, rasterFormat, dxtOrFlags }: RasterRow): Partial<RasterRow> {
  const wasOpaqueDxt1 = (rasterFormat & RasterFormat.colours) === RasterFormat.rgb565;
  return {
    rasterFormat: wasOpaqueDxt1 ? rasterFormat - RasterFormat.rgb565 + RasterFormat.argb1555 : rasterFormat,
    ...(platform === DIRECT3D_8 ? { alphaOrCode: 1 } : { dxtOrFlags: dxtOrFlags | HAS_ALPHA }),
  };
}

async function encodeNative(edits: Edits, original: Uint8Array, context: EditContext): Promise<Uint8Array> {
  const edit = edits.get('') as PictureEdit;
  const old = readNative(original);
  requireSize(edit, hasPowerOfTwoSides(edit.image), 'RenderWare takes only sides that are powers of two', context);
  const [texture, data] = await writeTexture(old.texture, old.data, edits, context);
  const levels = levelsOf(texture, data)[0].flatMap((level) => [Size.encode({ size: level.length }), level]);
  const rest = original.subarray(edit.changed ? old.levelsEnd : Math.max(old.levelsEnd, old.structEnd));
  const chunk = concatBytes([original.subarray(0, old.levelsStart), ...levels, rest]);
  const view = viewOf(chunk);
  const { width, height, format } = texture;
  Chunk.write(view, 0, { size: chunk.length - Chunk.size });
  Chunk.write(view, Chunk.size, { size: old.structEnd - RASTER_OFFSET + chunk.length - original.length });
  if (!edit.changed) Raster.write(view, RASTER_OFFSET, { width, height, levels: texture.levels });
  if (edit.before && isOpaque(toRgba(edit.before)) && !isOpaque(edit.image))
    Raster.write(view, RASTER_OFFSET, alphaFields(old.raster));
  if (old.texture.format.palette && format.palette) {
    eachChangedColour(old.texture.format.palette, format.palette, (index, colour) =>
      chunk.set(colour, PALETTE_OFFSET + index * 4),
    );
  }
  return chunk;
}

export const renderwareTexture = defineConverter({
  id: 'renderware-texture',
  title: 'RenderWare texture',
  kind: 'picture',
  games: ['Grand Theft Auto III, Vice City and San Andreas'],
  extensions: ['.txn'],
  detect: (head, { path }) =>
    /\.txn$/i.test(path) && head.length >= RASTER_OFFSET && Chunk.read(viewOf(head), 0).type === ChunkType.texture,
  decode(chunk) {
    const { texture, data } = readNative(chunk);
    return decodeTexture(texture, data);
  },
  encode: (edits, original, context) => encodeNative(edits, original as Uint8Array, context),
});
