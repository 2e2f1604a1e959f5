import { vec3 } from 'gl-matrix';
import type { Uv } from '../cry/stored-mesh.js';
import type { Geometry, Link } from '../geometry.js';
import { heaviest } from '../gltf/primitives.js';
import { cornerNormals } from '../normals.js';
import { isNear, type Vec3, vectorAt } from '../space.js';

/** A glTF vertex, which the faces that use it share. What the GLB does not say of it is missing. */
export interface Corner {
  position: Vec3;
  normal?: Vec3;
  uv?: Uv;
  /** From 0 to 255. */
  color?: Vec3;
  links?: Link[];
  /** How far each morph target moves it, by the target's index. Targets that leave it in place are left out. */
  deltas?: Map<number, Vec3>;
  /** For an exported corner: the indices of its vertex and its UV in the chunk, and the vertex's own normal. */
  stored?: { vertex: number; uv: number; normal: Vec3 };
}

export interface Face {
  corners: Corner[];
  /** The index of a material in the file. */
  material?: number;
  /** For an exported face: its place in the chunk. */
  index?: number;
  /** For an edited face: the exported face that it was, whose corners are in the same order. */
  original?: Face;
}

// Blender stores colours as 8-bit sRGB and normals as two angles, and drops tiny weights.
const COLOR_TOLERANCE = 2.5;
const WEIGHT_TOLERANCE = 0.005;
const UV_TOLERANCE = 2e-5;
const SAME_NORMAL = Math.cos((3 * Math.PI) / 180);
const WHITE: Vec3 = [255, 255, 255];
const NO_DELTAS = new Map<number, Vec3>();

/** The faces as the GLB had them, but for those that `isShown` leaves out. */
export function exportedFaces(geometry: Geometry, isShown: (material: number) => boolean): Face[] {
  const { corners, uvCorners, positions, uvs, colors, links, morphs, materials } = geometry;
  const normals = cornerNormals(geometry);
  const known = new Map<string, Corner>();
  const cornerAt = (at: number, material: number): Corner => {
    const [vertex, uv] = [corners[at], uvCorners[at]];
    const normal = [...vectorAt(normals, at)] as Vec3;
    const key = `${material} ${vertex} ${uv} ${normal}`;
    const corner = known.get(key) ?? {
      position: [...vectorAt(positions, vertex)] as Vec3,
      normal,
      uv: uvs && [uvs[uv * 2], uvs[uv * 2 + 1]],
      color: colors && ([...colors.subarray(vertex * 4, vertex * 4 + 3)] as Vec3),
      links: links && heaviest(links[vertex]),
      deltas: new Map(
        morphs.flatMap(({ deltas }, index) => (deltas.has(vertex) ? [[index, deltas.get(vertex) as Vec3]] : [])),
      ),
      stored: { vertex, uv, normal: vec3.normalize([], vectorAt(geometry.normals, vertex)) as Vec3 },
    };
    known.set(key, corner);
    return corner;
  };
  return [...materials].flatMap((material, index) =>
    isShown(material) ? [{ corners: [0, 1, 2].map((at) => cornerAt(index * 3 + at, material)), material, index }] : [],
  );
}

/** Its length is twice the face's area. */
export function faceNormal({ corners: [a, b, c] }: Face): Vec3 {
  return vec3.cross([], vec3.subtract([], b.position, a.position), vec3.subtract([], c.position, a.position)) as Vec3;
}

export function sameNormal(left: Corner, right: Corner): boolean {
  return !left.normal || !right.normal || vec3.dot(left.normal, right.normal) > SAME_NORMAL;
}

export function sameUv({ uv = [0, 1] }: Corner, { uv: other = [0, 1] }: Corner): boolean {
  return isNear(uv, other, UV_TOLERANCE * Math.max(1, Math.abs(uv[0]), Math.abs(uv[1])));
}

export function sameColor({ color = WHITE }: Corner, { color: other = WHITE }: Corner): boolean {
  return isNear(color, other, COLOR_TOLERANCE);
}

export function sameLinks({ links = [] }: Corner, { links: others = [] }: Corner): boolean {
  const weightIn = (list: Link[], bone: number): number => list.find((link) => link.bone === bone)?.weight ?? 0;
  return [...links, ...others].every(
    ({ bone }) => Math.abs(weightIn(links, bone) - weightIn(others, bone)) < WEIGHT_TOLERANCE,
  );
}

export function sameDeltas(
  { deltas = NO_DELTAS }: Corner,
  { deltas: others = NO_DELTAS }: Corner,
  tolerance: number,
): boolean {
  return [...deltas.keys(), ...others.keys()].every((morph) =>
    isNear(deltas.get(morph) ?? [0, 0, 0], others.get(morph) ?? [0, 0, 0], tolerance),
  );
}
