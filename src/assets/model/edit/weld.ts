import type { Vec3 } from '../space.js';
import { type MeshComparison, sameVertex } from './compare-mesh.js';
import { type Corner, type Face, sameNormal } from './faces.js';
import { hasNewShape, isInPlace, type Use, usesByVertex } from './normals.js';
import { MOST_NEIGHBOURS } from './points.js';

/** A vertex of the edited chunk. */
export interface Welded {
  corner: Corner;
  /** The exported corner of the vertex that it was. */
  before?: Corner;
  /** Missing where the stored normal still holds. */
  normal?: Vec3;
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

  const split: Use[] = [];
  for (const uses of usesByVertex(faces, points)) {
    for (const group of alike(uses, (left, right) => sameVertex(left.corner, right.corner, points))) {
      const [{ corner, before }] = group;
      const isKept = group.every(
        (use) =>
          use.corner.normal === use.before.normal || (sameNormal(use.corner, use.before) && !hasNewShape(use.face)),
      );
      if (!isKept && !group.every((use) => sameNormal(use.corner, corner))) {
        split.push(...group);
        continue;
      }
      const vertex = add({ corner, before, normal: isKept ? undefined : corner.normal });
      for (const use of group) vertices.set(use.corner, vertex);
      // A normal that changed while nothing around it moved is a change of shading.
      if (!isKept && group.every(({ face }) => isInPlace(face, points)))
        for (const { face } of group) reshaded.add(face);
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
