import { vec3 } from 'gl-matrix';
import type { Bone } from '../cry/skeleton.js';
import type { StoredFace, StoredMesh, StoredMorph, StoredVertex, Uv } from '../cry/stored-mesh.js';
import type { Link } from '../geometry.js';
import {
  CENTIMETRE,
  invert,
  isMirrored,
  isNear,
  type Matrix,
  normalTransform,
  transformOffset,
  transformPoint,
  type Vec3,
  zUp,
} from '../space.js';
import type { MeshComparison } from './compare-mesh.js';
import { type Corner, type Face, sameColor, sameLinks, sameUv } from './faces.js';
import { smoothingGroups } from './smoothing-groups.js';
import { type Welded, weld } from './weld.js';

export interface MeshChunks {
  mesh: StoredMesh;
  morphs: StoredMorph[];
}

export interface MeshSpace {
  /** From the chunk's space to the glTF mesh's, axes and units aside. */
  toGltf: Matrix;
  bones: readonly Bone[];
  /** For new faces that have no material. */
  defaultMaterial(): number;
}

/** A value of the new chunk, with the index that it had in the old one, which keeps the order. */
interface Slot<Value> {
  value: Value;
  oldIndex?: number;
}

interface MorphedVertex extends StoredVertex {
  /** By the index of the morph target. */
  targets: Map<number, Vec3>;
}

/** Lays an edit over a stored mesh. Faces that the GLB did not have, and every value that was not edited, stay exact. */
export function mergeMesh({ mesh, morphs }: MeshChunks, comparison: MeshComparison, space: MeshSpace): MeshChunks {
  const old = mesh.vertices.map(
    (vertex, oldIndex): Slot<MorphedVertex> => ({ value: { ...vertex, targets: new Map() }, oldIndex }),
  );
  morphs.forEach(({ targets }, morph) => {
    for (const [vertex, target] of targets) old[vertex].value.targets.set(morph, target);
  });
  const { vertices: welded, reshaded } = weld(comparison);
  const store = vertexStore(old, comparison, space);
  const slots = new Map([...new Set(welded.values())].map((vertex) => [vertex, store(vertex)]));
  const successors = new Map([...slots.values()].reverse().map((slot) => [slot.oldIndex, slot]));
  const smoothing = smoothingGroups(
    comparison,
    reshaded,
    ({ original }) => mesh.faces[original?.index as number].smoothing,
  );
  const uvs = new UvTable(mesh.uvs);
  const hasUvs = mesh.uvs.length > 0 || comparison.faces.some(({ corners }) => corners[0].uv);
  const wound = <Item>(items: Item[]): Item[] => (isMirrored(space.toGltf) ? items.toReversed() : items);

  const edited = (face: Face) => ({
    vertices: wound(face.corners.map((corner) => slots.get(welded.get(corner) as Welded) as Slot<MorphedVertex>)),
    uvs: hasUvs ? wound(face.corners.map((corner, at) => uvs.of(corner, face.original?.corners[at]))) : [],
    material: face.material ?? space.defaultMaterial(),
    smoothing: smoothing.get(face) as number,
  });
  const byIndex = new Map(comparison.faces.map((face) => [face.original?.index, face]));
  const [deleted, dropped] = [comparison.deleted, comparison.dropped].map(
    (list) => new Set(list.map(({ index }) => index)),
  );
  const faces = mesh.faces.flatMap((stored, index) => {
    const face = byIndex.get(index);
    if (face) return [edited(face)];
    // A face that the editor dropped goes where its vertices went. A collision face stays where it was.
    const vertices = stored.vertices.map((vertex) => (dropped.has(index) ? successors.get(vertex) : old[vertex]));
    if (deleted.has(index) || !vertices.every((vertex) => vertex !== undefined)) return [];
    return [{ ...stored, vertices, uvs: hasUvs ? [0, 1, 2].map((at) => uvs.stored(stored.uvs[at])) : [] }];
  });
  for (const face of comparison.faces) if (!face.original) faces.push(edited(face));

  const vertexIndices = numbered(faces.flatMap((face) => face.vertices));
  const uvIndices = numbered(faces.flatMap((face) => face.uvs));
  const vertices = [...vertexIndices.keys()].map(({ value }) => value);
  const indexed = faces.map(
    (face): StoredFace => ({
      ...face,
      vertices: face.vertices.map((slot) => vertexIndices.get(slot) as number),
      uvs: face.uvs.map((slot) => uvIndices.get(slot) as number),
    }),
  );
  const merged = morphs.map(({ name }): StoredMorph => ({ name, targets: new Map() }));
  vertices.forEach(({ targets }, index) => {
    for (const [morph, target] of targets) merged[morph].targets.set(index, target);
  });
  return {
    mesh: { ...mesh, vertices, faces: indexed, uvs: [...uvIndices.keys()].map(({ value }) => value) },
    morphs: merged,
  };
}

function numbered<Value>(slots: Slot<Value>[]): Map<Slot<Value>, number> {
  const order = ({ oldIndex = Number.MAX_SAFE_INTEGER }: Slot<Value>): number => oldIndex;
  return new Map(
    [...new Set(slots)].sort((left, right) => order(left) - order(right)).map((slot, index) => [slot, index]),
  );
}

/** Gives each welded vertex its stored form: the old one's wherever they agree. */
function vertexStore(
  old: Slot<MorphedVertex>[],
  { points }: MeshComparison,
  { toGltf, bones }: MeshSpace,
): (vertex: Welded) => Slot<MorphedVertex> {
  const toChunk = invert(toGltf);
  const turnNormal = normalTransform(toChunk);
  const toBone = bones.map(({ bind }) => invert(bind));
  const linked = (links: Link[] | undefined, position: Vec3): Required<Link>[] | undefined =>
    links?.flatMap(({ bone, weight }) =>
      toBone[bone] ? [{ bone, weight, offset: zUp(transformPoint(toBone[bone], position), CENTIMETRE) }] : [],
    );

  return ({ corner, before, normal }) => {
    const slot = before?.stored && old[before.stored.vertex];
    const kept = (isSame: (left: Corner, right: Corner) => boolean): MorphedVertex | undefined =>
      before && isSame(corner, before) ? slot?.value : undefined;
    const inPlace = kept((left, right) => points.of(left) === points.of(right));
    const position = inPlace?.position ?? zUp(transformPoint(toChunk, corner.position), CENTIMETRE);
    // The GLB has only a vertex's four heaviest links, so unedited weights are taken from the file.
    const oldLinks = kept(sameLinks)?.links;
    const targets = new Map<number, Vec3>();
    for (const [morph, delta] of corner.deltas ?? []) {
      const oldDelta = before?.deltas?.get(morph);
      const oldTarget = oldDelta && isNear(delta, oldDelta, points.tolerance) ? inPlace?.targets.get(morph) : undefined;
      if (oldTarget) targets.set(morph, oldTarget);
      else if (!isNear(delta, [0, 0, 0], points.tolerance))
        targets.set(morph, vec3.add([], position, zUp(transformOffset(toChunk, delta), CENTIMETRE)) as Vec3);
    }
    const value: MorphedVertex = {
      position,
      normal: normal ? zUp(turnNormal(normal)) : (slot?.value.normal as Vec3),
      color: (kept(sameColor) ?? corner).color,
      links: inPlace && oldLinks ? oldLinks : linked(oldLinks ?? corner.links, corner.position),
      targets,
    };
    const isUntouched =
      inPlace &&
      !normal &&
      value.color === inPlace.color &&
      value.links === inPlace.links &&
      targets.size === inPlace.targets.size &&
      [...targets].every(([morph, target]) => inPlace.targets.get(morph) === target);
    return slot && isUntouched ? slot : { value, oldIndex: slot?.oldIndex };
  };
}

class UvTable {
  private readonly old: Slot<Uv>[];
  private readonly byValue: Map<string, Slot<Uv>>;

  constructor(uvs: Uv[]) {
    this.old = uvs.map((value, oldIndex) => ({ value, oldIndex }));
    this.byValue = new Map(this.old.map((slot) => [UvTable.keyOf(slot.value), slot]));
  }

  private static keyOf(uv: Uv): string {
    return uv.map((value) => value.toFixed(6)).join();
  }

  stored(index: number | undefined): Slot<Uv> {
    return this.old[index ?? -1] ?? this.shared([0, 0]);
  }

  of(corner: Corner, before: Corner | undefined): Slot<Uv> {
    if (before?.uv && sameUv(corner, before)) return this.stored(before.stored?.uv);
    const [u, v] = corner.uv ?? [0, 1];
    return this.shared([u, 1 - v], before?.stored?.uv);
  }

  private shared(value: Uv, oldIndex?: number): Slot<Uv> {
    const key = UvTable.keyOf(value);
    const slot = this.byValue.get(key) ?? { value, oldIndex };
    this.byValue.set(key, slot);
    return slot;
  }
}
