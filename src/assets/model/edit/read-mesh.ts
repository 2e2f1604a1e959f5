import type { Accessor, Material, Mesh, Primitive } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import { GrafsError } from '../../../io/index.js';
import type { Warn } from '../../converter.js';
import type { Uv } from '../cry/stored-mesh.js';
import type { Link } from '../geometry.js';
import type { Vec3 } from '../space.js';
import type { Corner, Face } from './faces.js';
import { MOST_LINKS, refusal } from './rules.js';

const [TRIANGLES, STRIP, FAN] = [4, 5, 6];
/** Far above what the engine draws, and checked before any work is done. */
const MOST_TRIANGLES = 1_000_000;
const LEAST_WEIGHT = 1e-4;

export interface MeshReading {
  /** What errors call the mesh. */
  name: string;
  materialIndex(material: Material | null): number | undefined;
  /** The model's bone for a joint of the mesh's skin. Missing where the mesh is rigid. */
  boneOf?(joint: number): number;
  /** The index, among the model's morph targets, of each of the mesh's. */
  morphIndices: number[];
  warn: Warn;
}

/** The triangles of an edited mesh. */
export function editedFaces(mesh: Mesh | null, reading: MeshReading): Face[] {
  let triangleCount = 0;
  return (mesh?.listPrimitives() ?? []).flatMap((primitive) => {
    const positions = primitive.getAttribute('POSITION');
    const mode = primitive.getMode();
    if (!positions || mode < TRIANGLES) {
      reading.warn(`the loose points and edges of "${reading.name}" were left out`);
      return [];
    }
    const indices = primitive.getIndices()?.getArray();
    const length = indices?.length ?? positions.getCount();
    const count = Math.max(mode === TRIANGLES ? Math.floor(length / 3) : length - 2, 0);
    triangleCount += count;
    if (triangleCount > MOST_TRIANGLES)
      throw new GrafsError('limit', `"${reading.name}" has more than ${MOST_TRIANGLES} triangles`);
    const known: Corner[] = [];
    const cornerAt = (at: number): Corner => {
      const vertex = indices?.[at] ?? at;
      known[vertex] ??= readCorner(primitive, vertex, reading);
      return known[vertex];
    };
    const material = reading.materialIndex(primitive.getMaterial());
    return Array.from({ length: count }, (_, face) => ({ corners: triangleAt(face, mode).map(cornerAt), material }));
  });
}

function triangleAt(face: number, mode: number): number[] {
  if (mode === STRIP) return [face, face + 1 + (face % 2), face + 2 - (face % 2)];
  return mode === FAN ? [face + 1, face + 2, 0] : [face * 3, face * 3 + 1, face * 3 + 2];
}

function readCorner(primitive: Primitive, vertex: number, { name, boneOf, morphIndices }: MeshReading): Corner {
  const read = (accessor: Accessor | null, length: number): number[] | undefined => {
    if (!accessor) return undefined;
    const values = accessor.getElement(vertex, [] as number[]).slice(0, length);
    if (values.length === length && values.every((value) => Math.abs(value) < 1e9)) return values;
    throw new GrafsError('damaged', `vertex ${vertex} of "${name}" is missing, or is not made of numbers`);
  };
  const attribute = (semantic: string, length: number): number[] | undefined =>
    read(primitive.getAttribute(semantic), length);
  const normal = attribute('NORMAL', 3);
  const corner: Corner = {
    position: attribute('POSITION', 3) as Vec3,
    normal: normal?.some((part) => part !== 0) ? (vec3.normalize([], normal) as Vec3) : undefined,
    uv: attribute('TEXCOORD_0', 2) as Uv | undefined,
    color: attribute('COLOR_0', 3)?.map((value) => Math.round(Math.min(Math.max(value, 0), 1) * 255)) as
      | Vec3
      | undefined,
  };
  if (morphIndices.length > 0) {
    corner.deltas = new Map();
    for (const [index, target] of primitive.listTargets().slice(0, morphIndices.length).entries()) {
      const delta = read(target.getAttribute('POSITION'), 3);
      if (delta?.some((part) => part !== 0)) corner.deltas.set(morphIndices[index], delta as Vec3);
    }
  }
  if (!boneOf) return corner;
  const weights = new Map<number, number>();
  for (let set = 0, joints = attribute('JOINTS_0', 4); joints; joints = attribute(`JOINTS_${++set}`, 4)) {
    for (const [slot, weight] of (attribute(`WEIGHTS_${set}`, 4) ?? []).entries()) {
      if (weight < LEAST_WEIGHT) continue;
      const bone = boneOf(joints[slot]);
      weights.set(bone, (weights.get(bone) ?? 0) + weight);
    }
  }
  return { ...corner, links: linksOf(weights, name) };
}

/** Heaviest first, with weights that total 1, as the engine's loader leaves them. */
function linksOf(weights: Map<number, number>, name: string): Link[] {
  if (weights.size === 0) throw unweighted(name);
  if (weights.size > MOST_LINKS) {
    throw refusal(
      `a vertex of "${name}" follows ${weights.size} bones, and the engine takes ${MOST_LINKS}`,
      'In Blender, use Weights > Limit Total.',
    );
  }
  const total = [...weights.values()].reduce((sum, weight) => sum + weight);
  return [...weights]
    .map(([bone, weight]) => ({ bone, weight: weight / total }))
    .sort((left, right) => right.weight - left.weight);
}

export function unweighted(name: string): GrafsError {
  return refusal(`some vertices of "${name}" follow no bone`, 'Give every vertex a weight, and export with skinning.');
}
