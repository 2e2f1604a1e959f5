import { grouped } from '../../../formats/common/grouped.js';
import type { MeshComparison } from './compare-mesh.js';
import { type Corner, type Face, sameNormal } from './faces.js';
import { MOST_NEIGHBOURS } from './points.js';

/**
 * Faces that share a group are shaded as one surface. Each smooth patch of `reshaded` faces joins the groups of the
 * smooth faces around it, or takes a group that none of the faces across its hard edges has.
 */
export function smoothingGroups(
  { faces, points }: MeshComparison,
  reshaded: Set<Face>,
  stored: (face: Face) => number,
): Map<Face, number> {
  const groups = new Map(faces.filter((face) => !reshaded.has(face)).map((face) => [face, stored(face)]));
  const uses = grouped(
    faces.flatMap((face) => face.corners.map((corner) => ({ face, corner }))),
    ({ corner }) => points.of(corner),
  );
  const around = (corner: Corner) => uses.get(points.of(corner))?.slice(0, MOST_NEIGHBOURS) ?? [];

  for (const seed of reshaded) {
    if (groups.has(seed)) continue;
    const patch = new Set([seed]);
    let [smooth, hard] = [0, 0];
    for (const face of patch) {
      const sharedCorners = new Map<Face, number>();
      for (const corner of face.corners) {
        for (const other of around(corner)) {
          if (sameNormal(corner, other.corner)) sharedCorners.set(other.face, (sharedCorners.get(other.face) ?? 0) + 1);
          else hard |= groups.get(other.face) ?? 0;
        }
      }
      for (const [other, count] of sharedCorners) {
        if (count < 2) continue;
        if (groups.has(other)) smooth |= groups.get(other) as number;
        else patch.add(other);
      }
    }
    const lowestFree = ~hard & (hard + 1);
    for (const face of patch) groups.set(face, (smooth & ~hard || lowestFree) >>> 0);
  }
  return groups;
}
