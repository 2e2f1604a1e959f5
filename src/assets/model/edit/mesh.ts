import type { Mesh, Node } from '@gltf-transform/core';
import type { Chunk } from '../../../formats/crytek/container.js';
import type { EditContext } from '../../converter.js';
import type { Conversion } from '../convert.js';
import type { CryNode } from '../cry/nodes.js';
import { parseStoredMesh, parseStoredMorph, type StoredMesh, type StoredMorph } from '../cry/stored-mesh.js';
import type { ExportedNode } from '../gltf/scene.js';
import {
  CENTIMETRE,
  IDENTITY,
  invert,
  isMirrored,
  isNear,
  type Matrix,
  multiply,
  normalTransform,
  transformOffset,
  transformPoint,
  zUpMatrix,
} from '../space.js';
import type { ChunkEditor } from './chunk-editor.js';
import { compareMesh, type MeshComparison } from './compare-mesh.js';
import { type Corner, exportedFaces, type Face } from './faces.js';
import type { MaterialEditor } from './materials.js';
import { type MeshChunks, mergeMesh } from './merge-mesh.js';
import { Pairing } from './pairing.js';
import { Points } from './points.js';
import { editedFaces, unweighted } from './read-mesh.js';
import { refusal, storedName, withoutCopyNumber } from './rules.js';
import { matchBones } from './skeleton.js';

/** What the parts of one edit share. */
export interface EditSession {
  conversion: Conversion;
  context: EditContext;
  chunks: ChunkEditor;
  materials: MaterialEditor;
  /** Whether the GLB was made with the collision faces, so that one which it lacks was deleted. */
  hasCollision: boolean;
}

export interface EditedMesh extends MeshChunks {
  /** For each morph target: the chunk that it had, and whether the user deleted it. */
  morphChunks: { chunk?: Chunk; isDeleted: boolean }[];
}

const NO_MESH: StoredMesh = { vertices: [], faces: [], uvs: [], vertexAnimation: -1 };

/** A node's mesh after the edit, or nothing if it was not edited. `stored` is missing for a new node. */
export function editMesh(node: Node, stored: CryNode | undefined, session: EditSession): EditedMesh | undefined {
  const { conversion, context, materials } = session;
  const { bones, nodes } = conversion.scene;
  const before = stored && nodes.get(stored);
  const name = node.getName();
  const skin = node.getSkin();
  const isSkinned = Boolean(before?.node.getSkin());
  if (isSkinned && node.getMesh() && !skin) throw unweighted(name);

  const morphNames = before?.geometry?.morphs.map((morph) => morph.name) ?? [];
  const oldMorphCount = morphNames.length;
  const morphIndices = matchMorphs(stored ? node.getMesh() : null, morphNames);
  if (!isSkinned && morphNames.length > oldMorphCount) {
    throw refusal(
      `"${name}" has a new morph target, which the engine plays only on a skinned mesh`,
      'Remove the shape key.',
    );
  }
  const isShown = (material: number): boolean => session.hasCollision || !before?.palette(material)?.invisible;
  const exported = before?.geometry ? exportedFaces(before.geometry, isShown) : [];
  let edited = editedFaces(node.getMesh(), {
    name,
    materialIndex: (material) => materials.indexOf(material, before),
    boneOf: isSkinned && skin ? matchBones(skin, bones, name) : undefined,
    morphIndices,
    warn: context.warn,
  });
  const points = new Points(exported.length > 0 ? exported : edited);
  const baked = before && !isSkinned ? bakedTransform(node, before, edited, points) : undefined;
  if (baked) edited = transformFaces(edited, invert(baked));
  const comparison = compareMesh(edited, exported, points);
  materials.keepLookalikes(comparison, before);
  const hasSameMorphs =
    morphIndices.length === 0 || (morphIndices.length === oldMorphCount && morphNames.length === oldMorphCount);
  if (!comparison.isChanged() && !baked && hasSameMorphs) return undefined;

  session.chunks.requireWritable();
  if (morphIndices.length === 0) requireTraceableMorphs(comparison, morphNames, name);
  const { mesh, morphs } = readStored(conversion, stored);
  if (conversion.file.get(mesh.vertexAnimation, 'VertAnim')) {
    throw refusal(`"${name}" has a vertex animation, which would no longer fit it`, 'Undo the edits to that mesh.');
  }
  const toGltf = before?.remainder ?? IDENTITY;
  const allMorphs = morphNames.map((name, index) => morphs[index]?.morph ?? { name, targets: new Map() });
  const merged = mergeMesh({ mesh, morphs: allMorphs }, comparison, {
    toGltf,
    bones,
    defaultMaterial: () => materials.defaultIndex(),
  });
  if (exported.length < mesh.faces.length && !baked) {
    context.warn(`the collision faces of "${name}" were kept as they were; to edit them, convert with --collision`);
  }
  return {
    ...(baked
      ? transformStored(merged, zUpMatrix(multiply(invert(toGltf), multiply(baked, toGltf)), CENTIMETRE))
      : merged),
    morphChunks: morphNames.map((_, index) => ({
      chunk: morphs[index]?.chunk,
      isDeleted: morphIndices.length > 0 && !morphIndices.includes(index),
    })),
  };
}

export function readStored(
  { file }: Conversion,
  node: CryNode | undefined,
): { mesh: StoredMesh; morphs: { morph: StoredMorph; chunk: Chunk }[] } {
  const mesh = node && file.parse(file.get(node.object, 'Mesh'), { 1860: parseStoredMesh });
  if (!mesh) return { mesh: NO_MESH, morphs: [] };
  const morphs = file.all('MeshMorphTarget').flatMap((chunk) => {
    const morph = file.parse(chunk, { 1: (cursor) => parseStoredMorph(cursor, node.object, mesh.vertices.length) });
    return morph ? [{ morph, chunk }] : [];
  });
  return { mesh, morphs };
}

/** The index in `names` of each of the mesh's morph targets. The names of new ones are added. */
function matchMorphs(mesh: Mesh | null, names: string[]): number[] {
  const targets = (mesh?.listPrimitives()[0]?.listTargets() ?? []).map((target, index) => ({
    name: target.getName(),
    index,
  }));
  const { pairs } = new Pairing(
    targets,
    names.map((name, index) => ({ name, index })),
  )
    .by(({ name }) => withoutCopyNumber(name))
    // A program that drops the names leaves only the numbers.
    .by(
      ({ index }) => index,
      ({ name }) => (/^(target_)?\d*$/.test(name) ? 0 : Infinity),
    );
  return targets.map((target) => pairs.get(target)?.index ?? names.push(storedName(target.name)) - 1);
}

/** A GLB without its morph targets leaves them to follow the faces, which fails where those were rebuilt. */
function requireTraceableMorphs({ faces, deleted }: MeshComparison, names: string[], meshName: string): void {
  const lost = deleted.flatMap(({ corners }) => corners.flatMap(({ deltas }) => [...(deltas?.keys() ?? [])]));
  if (lost.length === 0 || faces.every(({ original }) => original)) return;
  throw refusal(
    `the morph target "${names[lost[0]]}" of "${meshName}" is not in the GLB, and its vertices were replaced`,
    'Export with shape keys, so that it can follow them.',
  );
}

/**
 * Applying a transform or moving an origin changes a node and its vertices in opposite ways. The result is what then
 * moved the vertices, which faces that the GLB does not have must undergo too.
 */
function bakedTransform(node: Node, before: ExportedNode, edited: Face[], points: Points): Matrix | undefined {
  const baked = multiply(invert([...node.getWorldMatrix()]), [...before.node.getWorldMatrix()]);
  if (isNear(baked, IDENTITY, 1e-4)) return undefined;
  const countInPlace = (matrix: Matrix): number =>
    edited.filter(({ corners }) =>
      corners.every(({ position }) => points.near(transformPoint(matrix, position)) !== undefined),
    ).length;
  return countInPlace(invert(baked)) > countInPlace(IDENTITY) ? baked : undefined;
}

function transformFaces(faces: Face[], matrix: Matrix): Face[] {
  const turn = normalTransform(matrix);
  const move = (corner: Corner): Corner => ({
    ...corner,
    position: transformPoint(matrix, corner.position),
    normal: corner.normal && turn(corner.normal),
    deltas:
      corner.deltas && new Map([...corner.deltas].map(([morph, delta]) => [morph, transformOffset(matrix, delta)])),
  });
  return faces.map((face) => ({
    ...face,
    corners: (isMirrored(matrix) ? face.corners.toReversed() : face.corners).map(move),
  }));
}

function transformStored({ mesh, morphs }: MeshChunks, matrix: Matrix): MeshChunks {
  const turn = normalTransform(matrix);
  const vertices = mesh.vertices.map((vertex) => ({
    ...vertex,
    position: transformPoint(matrix, vertex.position),
    normal: turn(vertex.normal),
  }));
  const faces = isMirrored(matrix)
    ? mesh.faces.map((face) => ({ ...face, vertices: face.vertices.toReversed(), uvs: face.uvs.toReversed() }))
    : mesh.faces;
  return {
    mesh: { ...mesh, vertices, faces },
    morphs: morphs.map(({ name, targets }) => ({
      name,
      targets: new Map([...targets].map(([vertex, target]) => [vertex, transformPoint(matrix, target)])),
    })),
  };
}
