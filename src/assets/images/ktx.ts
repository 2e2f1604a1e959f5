import { codecs } from '../../codecs/index.js';
import { alignUp, Cursor, concatBytes, latin1Text } from '../../io/index.js';
import { defineConverter } from '../converter.js';
import { levelBytes, type PixelFormat } from '../pixels/format.js';
import { ASTC_FORMATS, FORMATS, wide } from '../pixels/formats.js';
import {
  CUBE_FACES,
  checkedTexture,
  decodeTexture,
  surfaceNames,
  type Texture,
  textureBytes,
} from '../pixels/texture.js';
import { checkSize, unsupported } from './picture.js';

type Codes = [codes: number[], format: PixelFormat][];

const SIGNATURE_BYTES = 12;
const LITTLE_ENDIAN = 0x04030201;

/** By OpenGL's internal format. The second of a pair is the sRGB one. */
const GL_COMPRESSED: Codes = [
  [[0x83f0, 0x83f1, 0x8c4c, 0x8c4d], FORMATS.DXT1],
  [[0x83f2, 0x8c4e], FORMATS.DXT3],
  [[0x83f3, 0x8c4f], FORMATS.DXT5],
  [[0x8dbb], FORMATS.BC4],
  [[0x8dbc], FORMATS.BC4_SIGNED],
  [[0x8dbd], FORMATS.BC5],
  [[0x8dbe], FORMATS.BC5_SIGNED],
  [[0x8e8c, 0x8e8d], FORMATS.BC7],
  [[0x8e8e], FORMATS.BC6H_SIGNED],
  [[0x8e8f], FORMATS.BC6H],
  [[0x8d64], FORMATS.ETC1],
  [[0x9270], FORMATS.EAC_R],
  [[0x9271], FORMATS.EAC_R_SIGNED],
  [[0x9272], FORMATS.EAC_RG],
  [[0x9273], FORMATS.EAC_RG_SIGNED],
  [[0x9274, 0x9275], FORMATS.ETC2_RGB],
  [[0x9276, 0x9277], FORMATS.ETC2_RGBA1],
  [[0x9278, 0x9279], FORMATS.ETC2_RGBA],
  [[0x8c00, 0x8a55], FORMATS.PVRTC4_RGB],
  [[0x8c01, 0x8a54], FORMATS.PVRTC2_RGB],
  [[0x8c02, 0x8a57], FORMATS.PVRTC4_RGBA],
  [[0x8c03, 0x8a56], FORMATS.PVRTC2_RGBA],
  [[0x8c92], FORMATS.ATC_RGB],
  [[0x87ee], FORMATS.ATC_RGBA],
  ...ASTC_FORMATS.map((format, index): Codes[0] => [[0x93b0 + index, 0x93d0 + index], format]),
];
/** By OpenGL's type. */
const GL_PACKED: Codes = [
  [[0x8363], FORMATS.RGB565],
  [[0x8033], FORMATS.RGBA4444],
  [[0x8034], FORMATS.RGBA5551],
  [[0x8368], FORMATS.A2BGR10],
  [[0x8c3b], FORMATS.RG11B10],
  [[0x8c3e], FORMATS.RGB9E5],
];
const GL_UNSIGNED_BYTE = 0x1401;
const GL_SAMPLES: Record<number, 'short' | 'half' | 'float' | undefined> = {
  5123: 'short',
  5131: 'half',
  36193: 'half',
  5126: 'float',
};
/** By OpenGL's format, where each channel is a byte. */
const GL_CHANNELS: Codes = [
  [[0x1903], FORMATS.R8],
  [[0x1906], FORMATS.A8],
  [[0x1907, 0x8c40], FORMATS.RGB8],
  [[0x1908, 0x8c42], FORMATS.RGBA8],
  [[0x1909], FORMATS.L8],
  [[0x190a], FORMATS.LA8],
  [[0x80e0], FORMATS.BGR8],
  [[0x80e1], FORMATS.BGRA8],
  [[0x8227], FORMATS.RG8],
];
const VULKAN_PVRTC = 1000054000;
const VULKAN: Codes = [
  [[2], FORMATS.RGBA4444],
  [[4], FORMATS.RGB565],
  [[5], FORMATS.BGR565],
  [[6], FORMATS.RGBA5551],
  [[8], FORMATS.ARGB1555],
  [[9, 15], FORMATS.R8],
  [[16, 22], FORMATS.RG8],
  [[23, 29], FORMATS.RGB8],
  [[30, 36], FORMATS.BGR8],
  [[37, 43, 51, 57], FORMATS.RGBA8],
  [[44, 50], FORMATS.BGRA8],
  [[64], FORMATS.A2BGR10],
  ...['r', 'rg', 'rgb', 'rgba'].flatMap(
    (channels, index): Codes => [
      [[70 + index * 7], wide(channels, 'short')],
      [[76 + index * 7], wide(channels, 'half')],
      [[100 + index * 3], wide(channels, 'float')],
    ],
  ),
  [[122], FORMATS.RG11B10],
  [[123], FORMATS.RGB9E5],
  [[131, 132, 133, 134], FORMATS.DXT1],
  [[135, 136], FORMATS.DXT3],
  [[137, 138], FORMATS.DXT5],
  [[139], FORMATS.BC4],
  [[140], FORMATS.BC4_SIGNED],
  [[141], FORMATS.BC5],
  [[142], FORMATS.BC5_SIGNED],
  [[143], FORMATS.BC6H],
  [[144], FORMATS.BC6H_SIGNED],
  [[145, 146], FORMATS.BC7],
  [[147, 148], FORMATS.ETC2_RGB],
  [[149, 150], FORMATS.ETC2_RGBA1],
  [[151, 152], FORMATS.ETC2_RGBA],
  [[153], FORMATS.EAC_R],
  [[154], FORMATS.EAC_R_SIGNED],
  [[155], FORMATS.EAC_RG],
  [[156], FORMATS.EAC_RG_SIGNED],
  [[VULKAN_PVRTC, VULKAN_PVRTC + 4], FORMATS.PVRTC2_RGBA],
  [[VULKAN_PVRTC + 1, VULKAN_PVRTC + 5], FORMATS.PVRTC4_RGBA],
  ...ASTC_FORMATS.map((format, index): Codes[0] => [[157 + index * 2, 158 + index * 2], format]),
];
/** By KTX 2's number for its supercompression. */
const CODEC_NAMES: Record<number, string | undefined> = { 2: 'zstd', 3: 'zlib' };

const lookUp = (table: Codes, code: number): PixelFormat | undefined =>
  table.find(([codes]) => codes.includes(code))?.[1];
const words = (cursor: Cursor, count: number): number[] =>
  Array.from({ length: count }, () => cursor.u32('the header'));

/** Only the largest level is described. The fields are the same in both versions. */
function describe(format: PixelFormat, [width, rows, depth, layers, faces]: number[], keys: Uint8Array): Texture {
  const height = rows || 1;
  checkSize(width, height);
  const surfaces = surfaceNames(layers, faces === 6 ? CUBE_FACES : 1, depth);
  return {
    format,
    width,
    height,
    levels: 1,
    surfaces,
    bottomUp: /KTXorientation\0(S=[rl],T=|[rl])u/i.test(latin1Text(keys)),
  };
}

function glFormat(type: number, channels: number, internal: number): PixelFormat | undefined {
  if (type === 0) return lookUp(GL_COMPRESSED, internal);
  const bytewise = lookUp(GL_CHANNELS, channels);
  const samples = GL_SAMPLES[type];
  if (samples) return bytewise && wide(bytewise.name.slice(0, -1).toLowerCase(), samples);
  return type === GL_UNSIGNED_BYTE ? bytewise : lookUp(GL_PACKED, type);
}

function readKtx1(file: Uint8Array): [Texture, Uint8Array] {
  const cursor = new Cursor(file, SIGNATURE_BYTES);
  cursor.littleEndian = cursor.u32('the header') === LITTLE_ENDIAN;
  const [type, typeBytes, channels, internal, , ...shape] = words(cursor, 11);
  const format = cursor.littleEndian || typeBytes <= 1 ? glFormat(type, channels, internal) : undefined;
  if (!format) throw unsupported(`a KTX with OpenGL format 0x${internal.toString(16)}`);
  const texture = describe(format, shape, cursor.bytes(cursor.u32('the header'), 'the header'));
  const stated = cursor.u32('the pixels');
  const rowBytes = levelBytes(format, texture.width, 1);
  // Rows should be padded to four bytes, but some writers do not pad them.
  const isPadded =
    format.blockWidth === 1 && rowBytes % 4 !== 0 && stated % (alignUp(rowBytes, 4) * texture.height) === 0;
  if (!isPadded) return [texture, file.subarray(cursor.position)];
  const rows = texture.height * texture.surfaces.length;
  cursor.expect(rows, alignUp(rowBytes, 4), 'the pixels');
  return [
    texture,
    concatBytes(Array.from({ length: rows }, () => cursor.bytes(alignUp(rowBytes, 4)).subarray(0, rowBytes))),
  ];
}

async function readKtx2(file: Uint8Array): Promise<[Texture, Uint8Array]> {
  const cursor = new Cursor(file, SIGNATURE_BYTES);
  const [code, , width, height, depth, layers, faces, , scheme, , , keysStart, keysBytes] = words(cursor, 13);
  const format = lookUp(VULKAN, code);
  if (!format)
    throw unsupported(code === 0 ? 'a KTX in Basis Universal or a private format' : `a KTX with Vulkan format ${code}`);
  const texture = describe(
    format,
    [width, height, depth, layers, faces],
    file.subarray(keysStart, keysStart + keysBytes),
  );
  const start = cursor.skip(16).u64('the list of levels');
  const stored = cursor.source.read(start, cursor.u64('the list of levels'), 'the pixels');
  if (scheme === 0) return [texture, stored];
  const name = CODEC_NAMES[scheme];
  if (!name) throw unsupported(`a KTX with supercompression ${scheme}`);
  const size = textureBytes(texture);
  return [texture, (await codecs.load(name)).decode(stored, size, { name })];
}

export const ktx = defineConverter({
  id: 'ktx',
  title: 'Khronos texture',
  kind: 'picture',
  extensions: ['.ktx', '.ktx2'],
  detect: (head) => /^«KTX (11|20)»\r\n/.test(latin1Text(head.subarray(0, SIGNATURE_BYTES))),
  async decode(file) {
    const [texture, data] = String.fromCharCode(file[5]) === '1' ? readKtx1(file) : await readKtx2(file);
    return decodeTexture(checkedTexture(texture, data.length), data);
  },
});
