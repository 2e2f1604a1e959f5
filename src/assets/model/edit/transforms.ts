import type { Node } from '@gltf-transform/core';
import { mat4 } from 'gl-matrix';
import type { Conversion } from '../convert.js';
import { readNodeMotion } from '../cry/controllers.js';
import type { CryNode } from '../cry/nodes.js';
import type { ExportedNode } from '../gltf/scene.js';
import { decompose, IDENTITY, invert, isNear, type Matrix, multiply, type Pose } from '../space.js';
import { POSE_PATHS, samePoseValue, valuesOver } from './animations.js';
import type { EditedNode } from './match-nodes.js';
import { refusal } from './rules.js';

export interface NewPlace {
  /** Relative to the parent, in glTF's axes and units. */
  matrix: Matrix;
  /** Controllers that hold one value would put the node back, so these are cut off. */
  unbound: (keyof Pose)[];
}

/** Where a node now is, or nothing if it has neither moved nor got another parent. */
export function newPlaceOf(edited: EditedNode, conversion: Conversion): NewPlace | undefined {
  const { stored, parent } = edited;
  const exportedOf = (node: EditedNode | undefined): ExportedNode | undefined =>
    node?.stored && conversion.scene.nodes.get(node.stored);
  const before = exportedOf(edited);
  const toStored = (matrix: Matrix): Matrix =>
    multiply(invert(exportedOf(parent)?.remainder ?? IDENTITY), multiply(matrix, before?.remainder ?? IDENTITY));
  if (!stored || !before) return { matrix: toStored(edited.matrix), unbound: [] };
  if (before.node.getSkin()) return undefined;

  const hasSameParent = parent
    ? exportedOf(parent)?.node === before.node.getParentNode()
    : !before.node.getParentNode();
  if (hasSameParent && isSamePlace(edited.matrix, [...before.node.getMatrix()])) return undefined;
  const rest = decompose([...before.node.getMatrix()]);
  const pose = decompose(edited.matrix);
  const motion = readNodeMotion(conversion.file, stored);
  const unbound: (keyof Pose)[] = [];
  for (const path of POSE_PATHS) {
    if (samePoseValue(path, pose[path], rest[path])) continue;
    // An editor saves an animated node as it stands in some frame.
    const played = valuesOver(conversion.model, before.node, path);
    if (played.some((value) => samePoseValue(path, pose[path], value))) Object.assign(pose, { [path]: rest[path] });
    else if (motion[path]?.some(({ value }, _, [first]) => !isNear(value, first.value)))
      throw overruled(edited.node, `its animation sets its ${path}`);
    else unbound.push(path);
  }
  if (hasSameParent && unbound.length === 0 && !isSamePlace(composed(pose), edited.matrix)) return undefined;
  if (isBoundToBone(stored, conversion)) throw overruled(edited.node, 'it is a light that follows a bone');
  const matrix = POSE_PATHS.some((path) => motion[path]?.length) ? composed(pose) : edited.matrix;
  return { matrix: toStored(matrix), unbound };
}

function composed({ rotation, translation, scale }: Pose): Matrix {
  return mat4.fromRotationTranslationScale([], rotation, translation, scale) as Matrix;
}

function isSamePlace(left: Matrix, right: Matrix): boolean {
  const isSame = (start: number, end: number, least: number): boolean => {
    const part = right.slice(start, end);
    return isNear(left.slice(start, end), part, Math.max(least, ...part.map(Math.abs)) * 1e-4);
  };
  return isSame(0, 12, 1e-3) && isSame(12, 15, 0.1);
}

function overruled(node: Node, cause: string): Error {
  return refusal(
    `the game would ignore the move of "${node.getName()}", since ${cause}`,
    'Put the node back. Its mesh can be moved in Edit Mode.',
  );
}

export function isBoundToBone({ id, object }: CryNode, { file }: Conversion): boolean {
  const lights = file.parseAll('BoneLightBinding', {
    1: (cursor) => cursor.rows(cursor.u32(), 32, 'the lights', () => cursor.u32()),
  });
  return lights.flat().some((light) => light === object || light === id);
}
