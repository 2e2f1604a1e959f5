import { concatBytes, copyOf, latin1Bytes } from '../../../io/index.js';
import { FORMATS } from '../../pixels/formats.js';
import { fullChain } from '../../pixels/mipmaps.js';
import { eachChangedColour } from '../../pixels/palette.js';
import { levelSizes, levelsOf, ONE_SURFACE, type Texture, textureBytes } from '../../pixels/texture.js';
import { type Edits, encodeLevels, wholeLevel, writeTexture } from '../../pixels/write-texture.js';
import type { PictureEdit } from '../edit.js';
import { isOpaque, type Warn } from '../picture.js';
import { FormatFlag, Header, readDds } from './header.js';

/** The pitch field holds the size of the largest level, not of one row. */
const LINEAR_SIZE = 0x80000;
/** Caps, height, width, pixel format, mipmap count and linear size. */
const NEW_FLAGS = 0xa1007;
/** Complex, texture and mipmap. */
const NEW_CAPS = 0x401008;

export async function encodeDds(edits: Edits, original: Uint8Array | undefined, warn: Warn): Promise<Uint8Array> {
  if (!original) return create(edits.get('') as PictureEdit);
  const { header, texture: old, start } = readDds(original);
  const [texture, data] = await writeTexture(old, original.subarray(start), edits, { warn });
  const { format, width, height, levels } = texture;
  const head = copyOf(original.subarray(0, start));
  if (width !== old.width || height !== old.height) {
    const pitch =
      format.blockWidth === 1 && !(header.flags & LINEAR_SIZE) ? width * format.blockBytes : levelSizes(texture)[0];
    head.set(Header.encode({ width, height, pitch, levels: header.levels && levels }, original));
  }
  if (old.format.palette && format.palette) {
    // A palette whose alpha is unused has it zero throughout.
    const usesAlpha = head.some((alpha, at) => at > Header.size && at % 4 === 3 && alpha > 0);
    eachChangedColour(old.format.palette, format.palette, (index, colour) =>
      head.set(colour.subarray(0, usesAlpha ? 4 : 3), Header.size + index * 4),
    );
  }
  return concatBytes([head, data, original.subarray(start + textureBytes(old))]);
}

/** DXT1, or DXT5 for a picture with alpha, with every mipmap. */
async function create({ image }: PictureEdit): Promise<Uint8Array> {
  const { width, height } = image;
  const format = isOpaque(image) ? FORMATS.DXT1 : FORMATS.DXT5;
  const texture: Texture = { format, width, height, levels: fullChain(width, height), surfaces: ONE_SURFACE };
  const header = Header.encode({
    signature: latin1Bytes('DDS '),
    size: 124,
    flags: NEW_FLAGS,
    width,
    height,
    pitch: levelSizes(texture)[0],
    levels: texture.levels,
    formatSize: 32,
    formatFlags: FormatFlag.fourCc,
    fourCc: latin1Bytes(format.name),
    caps: NEW_CAPS,
  });
  const data = new Uint8Array(textureBytes(texture));
  await encodeLevels(format, wholeLevel(image), levelsOf(texture, data)[0]);
  return concatBytes([header, data]);
}
