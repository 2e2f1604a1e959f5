import type { TypeNode } from './type-tree.js';

// Trees for the classes that we look into, for files that have none. Runs of fields that we do not use are one gap.

const leaf = (name: string, size = 4): TypeNode => ({
  type: '',
  name,
  size,
  isArray: false,
  isAligned: false,
  children: [],
});
const gap = (size: number): TypeNode => leaf('', size);
const struct = (name: string, ...children: (TypeNode | false)[]): TypeNode => ({
  ...leaf(name),
  children: children.filter((child) => child !== false),
});
const array = (name: string, elementBytes = 1): TypeNode => ({
  ...struct(name, leaf('size'), leaf('data', elementBytes)),
  isArray: true,
  isAligned: true,
});
const NAME = array('m_Name');
const POINTER_BYTES = 12;

/** A year or major version, and the minor one as its last digit. */
export function eraOf(engine: string): number {
  const [major, minor] = engine.split('.').map((part) => Number.parseInt(part, 10));
  return major * 10 + minor || 0;
}

/** The versions in which Texture2D's bytes changed. New flags that fit in its padding do not count. */
const TEXTURE_ERAS = [20232, 20222, 20202, 20201, 20182, 20173, 20171, 53, 52, 50];

function texture(era: number, isCube: boolean): TypeNode {
  return struct(
    '',
    NAME,
    era >= 20173 && era < 20232 && leaf('m_ForcedFallbackFormat'),
    era >= 20173 && leaf(era < 20202 ? 'm_DownscaleFallback' : 'm_IsAlphaChannelOptional'),
    leaf('m_Width'),
    leaf('m_Height'),
    leaf('m_CompleteImageSize'),
    era >= 20201 && leaf('m_MipsStripped'),
    leaf('m_TextureFormat'),
    era >= 52 ? leaf('m_MipCount') : leaf('m_MipMap', 1),
    gap(era >= 52 ? 4 : 3),
    era >= 20222 && array('m_MipmapLimitGroupName'),
    era >= 20222 && leaf('m_StreamingMipmaps'),
    era >= 20182 && leaf('m_StreamingMipmapsPriority'),
    leaf('m_ImageCount'),
    leaf('m_TextureDimension'),
    leaf('m_TextureSettings', era >= 20171 ? 24 : 16),
    gap(8),
    era >= 20202 && array('m_PlatformBlob'),
    array('image data'),
    era >= 53 && struct('m_StreamData', leaf('offset', era >= 20201 ? 8 : 4), leaf('size'), array('path')),
    isCube && array('m_SourceTextures', POINTER_BYTES),
  );
}

const TEXTURES = [false, true].map((isCube) => TEXTURE_ERAS.map((era) => texture(era, isCube)));

/** Every layout, that of `era` first. Builds may hide their version, and betas and patches differ from their releases. */
export function textureTrees(era: number, isCube: boolean): TypeNode[] {
  const trees = TEXTURES[Number(isCube)];
  return [trees[TEXTURE_ERAS.findIndex((since) => era >= since)] ?? trees[0], ...trees];
}

const GLYPHS = array('m_CharacterRects', 44);
const FONT_END = [array('m_KerningValues', 8), gap(4), array('m_FontData')];

export const NAMED: TypeNode = struct('', NAME);
export const TEXT_ASSET: TypeNode = struct('', NAME, array('m_Script'));
/** From Unity 5.5 on, and before. */
export const FONTS: TypeNode[] = [
  struct('', NAME, gap(52), GLYPHS, ...FONT_END),
  struct('', NAME, gap(36), GLYPHS, gap(POINTER_BYTES), ...FONT_END),
];
export const SCRIPTED: TypeNode = struct('', gap(16), struct('m_Script', leaf('m_FileID'), leaf('m_PathID', 8)), NAME);
export const AUDIO_CLIP: TypeNode = struct(
  '',
  NAME,
  gap(4),
  leaf('m_Channels'),
  leaf('m_Frequency'),
  gap(4),
  leaf('m_Length'),
  gap(4),
  leaf('m_SubsoundIndex'),
  gap(4),
  struct('m_Resource', array('m_Source'), leaf('m_Offset', 8), leaf('m_Size', 8)),
  leaf('m_CompressionFormat'),
);

export function gameObject(era: number): TypeNode {
  return struct('', array('m_Component', era > 0 && era < 55 ? POINTER_BYTES + 4 : POINTER_BYTES), gap(4), NAME);
}
