import { allocate, latin1Text, viewOf } from '../../../io/index.js';
import { checkSize, damaged, need, unsupported } from '../../images/picture.js';
import type { PixelFormat } from '../format.js';
import { FORMATS } from '../formats.js';
import { fullChain } from '../mipmaps.js';
import { levelsOf, type Texture, textureBytes } from '../texture.js';
import { byteEnds, type Codebook, dxtColourEnds, selectors } from './codebooks.js';
import { type Plane, unpackChunks, unpackDxt, unpackEtc } from './levels.js';
import { Stream } from './stream.js';

/** Big-endian offsets in the header. A codebook is described by an offset and a size of 3 bytes each, and a count. */
const At = { width: 12, height: 14, levels: 16, faces: 17, format: 18, codebooks: 33, tables: 65, levelOffsets: 70 };
const BLOCK_FORMATS: Record<number, PixelFormat | undefined> = {
  0: FORMATS.DXT1,
  2: FORMATS.DXT5,
  10: FORMATS.ETC1,
  11: FORMATS.ETC2_RGB,
  12: FORMATS.ETC2_RGBA,
};

/**
 * Unpacks Crunch to the DXT or ETC blocks that it stands for, face by face. Unity 2017.3 changed the coding and
 * nothing in the file says so, except that only its dialect has ETC.
 */
export function uncrunch(file: Uint8Array, isUnityDialect: boolean, wantedLevels: number): [Texture, Uint8Array] {
  need(file, At.levelOffsets + 4, 'the Crunch header');
  if (latin1Text(file.subarray(0, 2)) !== 'Hx') throw damaged('the Crunch data has no signature');
  const view = viewOf(file);
  const [width, height, faces] = [view.getUint16(At.width), view.getUint16(At.height), file[At.faces]];
  const format = BLOCK_FORMATS[file[At.format]];
  if (!format) throw unsupported(`Crunch format ${file[At.format]}`);
  checkSize(width, height);
  if (file[At.levels] < 1 || (faces !== 1 && faces !== 6)) throw damaged('the Crunch header is not valid');
  need(file, At.levelOffsets + file[At.levels] * 4, 'the Crunch header');
  // Every block takes at least one bit.
  need(file, (width * height * faces) / 128, 'the Crunch data');

  const u24 = (at: number): number => view.getUint32(at - 1) & 0xffffff;
  const streamAt = (start: number, end: number): Stream => new Stream(file.subarray(start, end));
  const tables = streamAt(u24(At.tables + 2), u24(At.tables + 2) + view.getUint16(At.tables));
  const sharing = tables.code();
  const codebook = (
    index: number,
    read: (stream: Stream, count: number) => Pick<Codebook, 'size' | 'bytes'>,
  ): Codebook => {
    const at = At.codebooks + index * 8;
    const count = view.getUint16(at + 6);
    if (count === 0) throw damaged('the Crunch data has an empty codebook');
    return { count, code: tables.code(), ...read(streamAt(u24(at), u24(at) + u24(at + 3)), count) };
  };
  const isEtc = format.name.startsWith('ETC');
  const isUnity = isUnityDialect || isEtc;
  const planes: Plane[] = [
    {
      offset: format.blockBytes - 8,
      ends: codebook(0, (stream, count) => (isEtc ? byteEnds(stream, count, 4, 31) : dxtColourEnds(stream, count))),
      selectors: codebook(1, (stream, count) => selectors(stream, count, 2, isEtc, isUnity)),
    },
  ];
  if (format.blockBytes === 16) {
    planes.push({
      offset: 0,
      ends: codebook(2, (stream, count) => byteEnds(stream, count, 2, 255)),
      selectors: codebook(3, (stream, count) => selectors(stream, count, 3, isEtc, isUnity)),
    });
  }

  const levels = Math.min(wantedLevels, file[At.levels], fullChain(width, height));
  const texture: Texture = {
    format,
    width,
    height,
    levels,
    surfaces: Array.from({ length: faces }, (_, face) => `${face}`),
  };
  const data = allocate(textureBytes(texture), 'the texture');
  const surfaces = levelsOf(texture, data);
  const levelStart = (level: number): number =>
    level < file[At.levels] ? view.getUint32(At.levelOffsets + level * 4) : file.length;
  for (let level = 0; level < levels; level++) {
    (isEtc ? unpackEtc : isUnity ? unpackDxt : unpackChunks)({
      stream: streamAt(levelStart(level), levelStart(level + 1)),
      sharing,
      planes,
      columns: Math.ceil(Math.max(1, width >> level) / 4),
      rows: Math.ceil(Math.max(1, height >> level) / 4),
      faces: surfaces.map((surface) => surface[level]),
    });
  }
  return [texture, data];
}
