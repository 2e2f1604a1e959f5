import { vec3 } from 'gl-matrix';
import { grouped } from '../../../formats/common/grouped.js';
import type { Vec3 } from '../space.js';
import { type Corner, type Face, faceNormal, sameNormal } from './faces.js';
import type { Points } from './points.js';

/** Normals this far from their face's are more than Blender can store, and come back as something else. */
const STEEPEST_KEPT_NORMAL = 0.15;
/** A face that is this much longer than it is wide has no direction that survives rounding. */
const SLIVER = 1e-3;
const SHAPE_TOLERANCE = 1e-3;
const EXACT_AGREEMENT = 1 - 1e-7;

/** A corner of an edited face, with the exported corner that it was. */
export interface Use {
  face: Face;
  corner: Corner;
  before: Corner;
}

/** The corners that were one stored vertex and are still at one point. */
export function usesByVertex(faces: Face[], points: Points): Use[][] {
  const uses = faces.flatMap(
    (face) => face.original?.corners.map((before, at) => ({ face, corner: face.corners[at], before })) ?? [],
  );
  return [...grouped(uses, ({ corner, before }) => `${before.stored?.vertex} ${points.of(corner)}`).values()];
}

export function isInPlace({ corners, original }: Face, points: Points): boolean {
  return corners.every((corner, at) => original && points.of(corner) === points.of(original.corners[at]));
}

/**
 * Takes out of the edited normals what an editor did by itself. Blender sees the sides of a seam as separate, and turns
 * their normals apart when the faces around them change shape. Those become their mean, which is also recognised when
 * the same GLB comes back a second time.
 */
export function settleNormals(faces: Face[], points: Points): void {
  const isFlat = (face: Face): boolean =>
    face.corners.every((corner) => sameNormal(corner, { ...corner, normal: unitNormal(face) }));
  const isFlatShaded = faces.every((face) => isFlat(face) || vec3.length(faceNormal(face)) === 0);
  for (const uses of usesByVertex(faces, points)) {
    const mean: Vec3 = [0, 0, 0];
    for (const { corner } of uses) vec3.add(mean, mean, corner.normal as Vec3);
    const mayBeOne = !isFlatShaded && vec3.length(mean) > 1e-3;
    vec3.normalize(mean, mean);
    const agree = (side: 'corner' | 'before'): boolean => uses.every((use) => sameNormal(use[side], uses[0][side]));
    // Where a vertex was exported with several normals, they came from the smoothing groups, and will again.
    const isDerived = !isFlatShaded && !agree('before') && !agree('corner');
    const isKnown = mayBeOne && vec3.dot(uses[0].before.stored?.normal as Vec3, mean) > EXACT_AGREEMENT;
    const isBent = mayBeOne && uses.some(({ face }) => hasNewShape(face));
    for (const { face, corner, before } of uses) {
      if (isBent && !isDerived) corner.normal = mean;
      else if (isKnown || isDerived || (isInPlace(face, points) && !survivesEditors(before, face)))
        corner.normal = before.normal;
    }
  }
}

export function unitNormal(face: Face): Vec3 {
  return vec3.normalize([], faceNormal(face)) as Vec3;
}

function sidesOf({ corners }: Face): number[] {
  return corners.map(({ position }, at) => vec3.distance(position, corners[(at + 1) % 3].position));
}

export function hasNewShape(face: Face): boolean {
  const [now, before] = [face, face.original as Face]
    .map(sidesOf)
    .map(([a, b, c]) => [a, b, c].map((side) => side / (a + b + c)));
  return now.some((share, at) => Math.abs(share - before[at]) > SHAPE_TOLERANCE);
}

function survivesEditors({ normal }: Corner, face: Face): boolean {
  const direction = faceNormal(face);
  const size = vec3.length(direction);
  return (
    size > Math.max(...sidesOf(face)) ** 2 * SLIVER && vec3.dot(normal as Vec3, direction) > size * STEEPEST_KEPT_NORMAL
  );
}
