import { vec3 } from 'gl-matrix';
import { grouped } from '../../../formats/common/grouped.js';
import { type Corner, type Face, sameColor, sameDeltas, sameLinks, sameNormal, sameUv } from './faces.js';
import { settleNormals, unitNormal } from './normals.js';
import { Pairing } from './pairing.js';
import type { Points } from './points.js';

const UV_STEPS = 4096;

export interface MeshComparison {
  /** The edited faces, each with its `original` where it has one, and with nothing missing that the original knew. */
  faces: Face[];
  /** Exported faces that the user deleted. */
  deleted: Face[];
  /** Exported faces that an editor drops by itself: those with a repeated vertex, and second copies. */
  dropped: Face[];
  points: Points;
  isChanged(): boolean;
}

/** Works out which exported face each edited one is, however an editor has split and reordered the vertices. */
export function compareMesh(edited: Face[], exported: Face[], points: Points): MeshComparison {
  const placeOf = (corner: Corner): string => `${points.of(corner)}`;
  const uvOf = ({ uv }: Corner): string => `${uv?.map((value) => Math.round(value * UV_STEPS))}`;
  const distance = (left: Corner, right: Corner): number =>
    (points.of(left) === points.of(right) ? 0 : 8 + Math.atan(vec3.distance(left.position, right.position))) +
    (sameUv(left, right) ? 0 : 4) +
    (left.normal && right.normal ? vec3.distance(left.normal, right.normal) / 2 : 0) +
    (sameLinks(left, right) && sameColor(left, right) ? 0 : 1);
  const alignments = (face: Face, other: Face): { corners: Corner[]; cost: number }[] =>
    rotations(face.corners)
      .map((corners) => ({
        corners,
        cost: corners.reduce((sum, corner, at) => sum + distance(corner, other.corners[at]), 0),
      }))
      .sort((left, right) => left.cost - right.cost);
  const difference = (face: Face, other: Face): number =>
    alignments(face, other)[0].cost + Number(face.material !== other.material);

  const pairing = new Pairing(edited, exported).by((face) => cyclicKey(face, placeOf), difference);
  const dropped = droppedFaces(pairing);
  const inPlace = new Set(pairing.pairs.keys());
  // Editors keep the order of faces, so where none was added or deleted, those that moved are found by counting.
  const [moved, gone] = [
    [...pairing.added],
    [...pairing.missing].sort((left, right) => Number(left.material) - Number(right.material)),
  ];
  const isInOrder =
    moved.length === gone.length && moved.every((face, at) => cyclicKey(face, uvOf) === cyclicKey(gone[at], uvOf));
  if (isInOrder) for (const [at, face] of moved.entries()) pairing.join(face, gone[at]);
  else pairing.by((face) => face.corners[0].uv && cyclicKey(face, uvOf), difference);

  const neighbours = grouped(
    exported.flatMap(({ corners }) => corners),
    (corner) => points.of(corner),
  );
  const faces = edited.map((face): Face => {
    const original = pairing.pairs.get(face);
    const keepsOrder =
      !original ||
      (isInOrder && !inPlace.has(face) && face.corners.every((corner, at) => sameUv(corner, original.corners[at])));
    const corners = keepsOrder ? face.corners : alignments(face, original)[0].corners;
    const completed = corners.map((corner, at): Corner => {
      const before = original?.corners[at];
      const { uv, color, deltas } = before ?? neighbours.get(points.of(corner))?.[0] ?? {};
      return {
        ...corner,
        normal: corner.normal ?? (inPlace.has(face) ? before?.normal : unitNormal(face)),
        uv: corner.uv ?? uv,
        color: corner.color ?? color,
        deltas: corner.deltas ?? deltas,
      };
    });
    return { corners: completed, material: face.material ?? original?.material, original };
  });
  settleNormals(faces, points);
  const isKept = ({ corners, material, original }: Face): boolean =>
    original !== undefined &&
    material === original.material &&
    corners.every((corner, at) => {
      const before = original.corners[at];
      return sameVertex(corner, before, points) && sameUv(corner, before) && sameNormal(corner, before);
    });
  return {
    faces,
    deleted: [...pairing.missing],
    dropped,
    points,
    isChanged: () => pairing.missing.size > 0 || !faces.every(isKept),
  };
}

/** Whether two corners agree in all that the file stores by vertex, normals aside. */
export function sameVertex(left: Corner, right: Corner, points: Points): boolean {
  return (
    points.of(left) === points.of(right) &&
    sameColor(left, right) &&
    sameLinks(left, right) &&
    sameDeltas(left, right, points.tolerance)
  );
}

function rotations<Item>([a, b, c]: Item[]): Item[][] {
  return [
    [a, b, c],
    [b, c, a],
    [c, a, b],
  ];
}

/** The same whichever corner a face starts at, but not when it is turned over. */
function cyclicKey({ corners }: Face, keyOf: (corner: Corner) => string): string {
  return rotations(corners.map(keyOf))
    .map((keys) => keys.join(' '))
    .sort()[0];
}

function droppedFaces({ pairs, missing }: Pairing<Face>): Face[] {
  const keyOf = ({ corners, material }: Face): string =>
    `${material} ${corners.map(({ stored, normal }) => `${stored?.vertex} ${stored?.uv} ${normal}`).sort()}`;
  const present = new Set(missing.size > 0 ? [...pairs.values()].map(keyOf) : []);
  const dropped = [...missing].filter((face) => new Set(face.corners).size < 3 || present.has(keyOf(face)));
  for (const face of dropped) missing.delete(face);
  return dropped;
}
