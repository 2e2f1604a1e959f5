import { ColorUtils } from '../gltf/transform.js';
import type { Vec3 } from '../space.js';
import type { ChunkCursor } from './chunk-cursor.js';
import type { ChunkFile } from './chunk-file.js';

/** A material of any version. */
export interface Surface {
  name: string;
  /** The Mtl chunk, in Far Cry's files. */
  chunkId?: number;
  /** Linear, as is `tint`. It is shown where there is no diffuse map. */
  color: Vec3;
  /** Multiplies the diffuse map. */
  tint: Vec3;
  opacity: number;
  blends: boolean;
  /** Texels less opaque than this are holes. */
  alphaTest: number;
  roughness: number;
  twoSided: boolean;
  /** Never drawn: its faces are there to collide with. */
  invisible: boolean;
  diffuseMap?: string;
  normalMap?: string;
  /** Where to start looking for the maps, if not beside the model. */
  folder?: string;
  /** The shader reads the vertex colours as something else, such as how far a leaf bends. */
  colorsAreData?: boolean;
}

export function plainSurface(name: string): Surface {
  return {
    name,
    color: [0.6, 0.6, 0.6],
    tint: [1, 1, 1],
    opacity: 1,
    blends: false,
    alphaTest: 0,
    roughness: 1,
    twoSided: false,
    invisible: false,
  };
}

/** Where the fields of each Mtl version lie. The maps are offsets of texture slots. */
export interface MtlLayout {
  /** A multi-material's children follow. */
  size: number;
  kind: number;
  pathBytes: number;
  diffuseMap: number;
  /** The bump slot, and the detail slot that some exporters use for it. */
  normalMaps: number[];
  alphaTest?: number;
  specularLevel?: number;
  flags?: number;
}

const MTL_744: MtlLayout = { size: 368, kind: 64, pathBytes: 32, diffuseMap: 80, normalMaps: [264] };
const MTL_745: MtlLayout = {
  size: 1192,
  kind: 64,
  pathBytes: 32,
  diffuseMap: 204,
  normalMaps: [528, 1068],
  specularLevel: 80,
  flags: 1176,
};
const MTL_746: MtlLayout = {
  size: 2536,
  kind: 128,
  pathBytes: 128,
  diffuseMap: 396,
  normalMaps: [1104, 2284],
  alphaTest: 124,
  specularLevel: 144,
  flags: 2520,
};

export const MTL_LAYOUTS: Record<number, MtlLayout> = { 1860: MTL_744, 1861: MTL_745, 1862: MTL_746 };

export const MULTI_KIND = 2;
export const TWO_SIDED_KIND = 3;
export const TWO_SIDED = 0x02;
const ADDITIVE = 0x110;

/** Far Cry's materials in the order that faces count them: that of the whole file, without the multi-materials. */
export function readSurfaces(file: ChunkFile): Surface[] {
  return file.all('Mtl').flatMap((chunk) => {
    const layout = MTL_LAYOUTS[chunk.version];
    const parsers = layout ? { [chunk.version]: (cursor: ChunkCursor) => parseMtl(cursor, layout) } : {};
    // An editor would invent a name for a material that has none, and it would come back as a new one.
    return (file.parse(chunk, parsers) ?? [plainSurface('')]).map((surface) => ({
      ...surface,
      name: surface.name || `material ${chunk.id}`,
      chunkId: chunk.id,
    }));
  });
}

function parseMtl(cursor: ChunkCursor, layout: MtlLayout): Surface[] {
  const name = cursor.text(64);
  const kind = cursor.seek(layout.kind).u32();
  if (kind === MULTI_KIND) return [];
  const color = ColorUtils.convertSRGBToLinear<Vec3>(
    [cursor.u8() / 255, cursor.u8() / 255, cursor.u8() / 255],
    [0, 0, 0],
  );
  const [specularLevel, shininess, , opacity] = layout.specularLevel
    ? cursor.seek(layout.specularLevel).quat()
    : [0, 0, 0, 1];
  const alphaTest = layout.alphaTest ? cursor.seek(layout.alphaTest).float() : 0;
  const flags = layout.flags ? cursor.seek(layout.flags).u32() : 0;
  const pathAt = (slot: number): string => cursor.seek(slot).text(layout.pathBytes).trim();
  // A name is `name(shader)/surface`, or in older files `$s_shader`.
  const shader = (/\(([^)]*)/.exec(name) ?? /^\$s_([^/[]*)/i.exec(name))?.[1].trim() ?? '';
  return [
    {
      ...plainSurface(name),
      color,
      opacity,
      blends: opacity < 1 || (flags & ADDITIVE) !== 0 || /alphablend/i.test(shader),
      alphaTest: alphaTest > 0.001 ? alphaTest : /alphatest|plants/i.test(shader) ? 0.5 : 0,
      roughness: specularLevel > 0 ? 1 - shininess * 0.7 : 1,
      twoSided: kind === TWO_SIDED_KIND || (flags & TWO_SIDED) !== 0,
      invisible: /^no_?draw$/i.test(shader),
      diffuseMap: pathAt(layout.diffuseMap),
      // A bump slot can also hold a height map. The game tells the two apart by name.
      normalMap: layout.normalMaps.map(pathAt).find((path) => /_ddn/i.test(path)),
    },
  ];
}
