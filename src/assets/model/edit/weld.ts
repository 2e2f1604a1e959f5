import { vec3 } from 'gl-matrix';
import { grouped } from '../../../formats/common/grouped.js';
import type { Vec3 } from '../space.js';
import { type MeshComparison, sameVertex } from './compare-mesh.js';
import { type Corner, type Face, sameNormal } from './faces.js';
import { MOST_NEIGHBOURS } from './points.js';

const SHAPE_TOLERANCE = 1e-3;

/** A vertex of the edited chunk. */
export interface Welded {
  corner: Corner;
  /** The exported corner of the vertex that it was. */
  before?: Corner;
  /** Missing where the stored normal still holds. */
  normal?: Vec3;
}

interface Use {
  face: Face;
  corner: Corner;
  before: Corner;
}

export interface Welding {
  vertices: Map<Corner, Welded>;
  /** The faces that are new, or whose edges were made hard or smooth. */
  reshaded: Set<Face>;
}

/** Joins the corners that glTF keeps apart for their UVs. Only a hard edge still splits a vertex. */
export function weld({ faces, points }: MeshComparison): Welding {
  const vertices = new Map<Corner, Welded>();
  const reshaded = new Set(faces.filter(({ original }) => !original));
  const atPoint = new Map<number, Welded[]>();
  const add = (vertex: Welded): Welded => {
    const point = points.of(vertex.corner);
    if (!atPoint.get(point)?.push(vertex)) atPoint.set(point, [vertex]);
    return vertex;
  };
  const join = (corner: Corner, before?: Corner): void => {
    const fits = (other: Welded): boolean =>
      sameNormal(corner, other.corner) && sameVertex(corner, other.corner, points);
    const near = atPoint.get(points.of(corner))?.slice(-MOST_NEIGHBOURS);
    vertices.set(corner, near?.find(fits) ?? add({ corner, before, normal: corner.normal }));
  };

  const uses = faces.flatMap(
    (face) => face.original?.corners.map((before, at) => ({ face, corner: face.corners[at], before })) ?? [],
  );
  const split: Use[] = [];
  for (const ofVertex of grouped(
    uses,
    ({ corner, before }) => `${before.stored?.vertex} ${points.of(corner)}`,
  ).values()) {
    for (const group of alike(ofVertex, (left, right) => sameVertex(left.corner, right.corner, points))) {
      const [{ corner, before }] = group;
      const isKept = group.every((use) => sameNormal(use.corner, use.before));
      if (isKept || isOnlyBent(group)) {
        const vertex = add({ corner, before, normal: isKept ? undefined : meanNormal(group) });
        for (const use of group) vertices.set(use.corner, vertex);
      } else split.push(...group);
    }
  }
  for (const { face, corner, before } of split) {
    reshaded.add(face);
    join(corner, before);
  }
  for (const { corners, original } of faces) if (!original) for (const corner of corners) join(corner);
  return { vertices, reshaded };
}

function alike<Item>(items: Item[], isAlike: (left: Item, right: Item) => boolean): Item[][] {
  const groups: Item[][] = [];
  for (const item of items) {
    if (
      !groups
        .slice(-MOST_NEIGHBOURS)
        .find(([first]) => isAlike(item, first))
        ?.push(item)
    )
      groups.push([item]);
  }
  return groups;
}

/**
 * Blender sees the two sides of a UV seam as separate, and turns their normals differently when faces around them
 * change shape. That is no hard edge, as long as corners that were one glTF vertex still agree.
 */
function isOnlyBent(group: Use[]): boolean {
  const agree = (uses: Use[]): boolean => uses.every(({ corner }) => sameNormal(corner, uses[0].corner));
  return (
    group.some(({ face }) => hasNewShape(face)) && [...grouped(group, ({ before }) => before).values()].every(agree)
  );
}

function hasNewShape({ corners, original }: Face): boolean {
  const sides = (ends: Corner[]): number[] => {
    const lengths = ends.map(({ position }, at) => vec3.distance(position, ends[(at + 1) % 3].position));
    return lengths.map((length) => length / (lengths[0] + lengths[1] + lengths[2]));
  };
  const before = sides((original as Face).corners);
  return sides(corners).some((share, at) => Math.abs(share - before[at]) > SHAPE_TOLERANCE);
}

function meanNormal(group: Use[]): Vec3 {
  const sum: Vec3 = [0, 0, 0];
  for (const { corner } of group) vec3.add(sum, sum, corner.normal as Vec3);
  return vec3.length(sum) > 1e-6 ? (vec3.normalize(sum, sum) as Vec3) : (group[0].corner.normal as Vec3);
}
