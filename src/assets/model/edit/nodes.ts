import { sameBytes } from '#platform/bytes';
import { grouped } from '../../../formats/common/grouped.js';
import { viewOf } from '../../../io/index.js';
import { ChunkWriter } from '../cry/chunk-writer.js';
import type { CryNode } from '../cry/nodes.js';
import { encodeMesh, encodeMorph, type StoredMesh } from '../cry/stored-mesh.js';
import { CENTIMETRE, decompose, zUpMatrix } from '../space.js';
import { POSE_PATHS } from './animations.js';
import type { EditedNode, NodeMatch } from './match-nodes.js';
import { type EditedMesh, type EditSession, editMesh, readStored } from './mesh.js';
import { fittingName, MOST_DRAWN_VERTICES, NAME_BYTES, refusal, storedName } from './rules.js';
import { isBoundToBone, type NewPlace, newPlaceOf } from './transforms.js';

/** Offsets in a Node chunk. Its children's ids follow the property text. */
const FIELDS = { object: 64, parent: 68, childCount: 72, material: 76, matrix: 84, controllers: 188, properties: 200 };
const TEXT_START = 204;
const NONE = -1;
const DUMMY_HELPER = 1;
const HELPER_CENTIMETRES = 10;

interface NodePlan {
  edited: EditedNode;
  id: number;
  object: number;
  material: number;
  mesh?: EditedMesh;
  place?: NewPlace;
  parent?: NodePlan;
}

/** Writes the nodes that were added, changed or deleted, and their meshes. */
export function editNodes({ nodes, missing }: NodeMatch, session: EditSession): void {
  const { chunks, conversion } = session;
  const plans = new Map<EditedNode | undefined, NodePlan>();
  const deleted = deletedNodes(nodes, missing, session);
  const kept = missing.filter((node) => !deleted.includes(node));
  const users = grouped([...nodes.flatMap(({ stored }) => stored ?? []), ...kept], ({ object }) => object);
  const written = new Map<number, { id: number; bytes: Uint8Array }[]>();

  for (const edited of nodes) {
    const { stored, node } = edited;
    const mesh = editMesh(node, stored, session);
    const place = newPlaceOf(edited, conversion);
    const hasChunk = stored && conversion.file.get(stored.id, 'Node');
    const id = hasChunk || (stored && !place) ? stored.id : chunks.add('Node');
    const { object = NONE, material = NONE } = stored ?? {};
    const used = new Set(mesh?.mesh.faces.map((face) => face.material));
    const usedBefore = new Set(stored && conversion.scene.nodes.get(stored)?.geometry?.materials);
    const hasNewMaterial = [...used].some((index) => !usedBefore.has(index));
    const plan = {
      edited,
      id,
      object,
      material: hasNewMaterial ? session.materials.covering(used, material) : material,
      mesh,
      place,
      parent: plans.get(edited.parent),
    };
    plans.set(edited, plan);
    if (!mesh && stored) continue;
    if (stored && conversion.file.get(object, 'Light'))
      throw refusal(`"${stored.name}" is a light, and cannot have a mesh`, 'Add the mesh as an object of its own.');
    if (!mesh?.mesh.faces.length) {
      // The engine rejects a mesh without faces.
      const size = [HELPER_CENTIMETRES, HELPER_CENTIMETRES, HELPER_CENTIMETRES];
      plan.object = chunks.set(
        chunks.add('Helper'),
        new ChunkWriter()
          .i32(DUMMY_HELPER)
          .f32(...size)
          .finish(),
      );
      continue;
    }
    const bytes = encodeMesh(mesh.mesh);
    const versions = written.get(object) ?? [];
    const twin = stored && versions.find((version) => sameBytes(version.bytes, bytes));
    // Nodes may share a mesh. It keeps its id only if none of them still needs the old content.
    const isFree = conversion.file.get(object, 'Mesh') && users.get(object)?.length === 1;
    plan.object = twin?.id ?? chunks.set(isFree ? object : chunks.add('Mesh'), bytes);
    if (twin) continue;
    written.set(object, [...versions, { id: plan.object, bytes }]);
    writeMorphs(mesh, plan.object, Boolean(isFree), session);
  }

  const all = [...plans.values()];
  const children = grouped(all, ({ parent }) => parent);
  const hasNewChildren = new Set(
    [...deleted, ...all.flatMap(({ edited, place }) => (place && edited.stored) || [])].map(({ parent }) => parent),
  );
  for (const plan of all) {
    const isRelinked = hasNewChildren.has(plan.id) || children.get(plan)?.some(({ place }) => place);
    const childIds = [...(children.get(plan) ?? []), ...kept.filter(({ parent }) => parent === plan.id)].map(
      ({ id }) => id,
    );
    writeNode(plan, isRelinked ? childIds : undefined, session);
  }
  removeUnused(deleted, all, kept, session);
  requireDrawable(all, session);
}

/** A GLB with none of a model's several helpers was exported without empty nodes. */
function deletedNodes(present: EditedNode[], missing: CryNode[], { conversion, context }: EditSession): CryNode[] {
  const isEmpty = (stored: CryNode): boolean => !conversion.scene.nodes.get(stored)?.node.getMesh();
  const hasEmptyLeaf = present.some(({ node }) => !node.getMesh() && node.listChildren().length === 0);
  const gone = new Set(missing.filter((stored) => !isEmpty(stored)).map(({ id }) => id));
  const empties = new Set<CryNode>();
  for (const stored of missing.filter(isEmpty)) {
    if (gone.has(stored.parent)) gone.add(stored.id);
    else empties.add(stored);
  }
  if (hasEmptyLeaf || empties.size < 2 || context.options.force) return missing;
  context.warn(`the GLB has none of the model's ${empties.size} empty nodes, so they were kept; --force deletes them`);
  return missing.filter((stored) => !empties.has(stored));
}

function writeMorphs(
  { morphs, morphChunks }: EditedMesh,
  meshId: number,
  isSameChunk: boolean,
  { chunks }: EditSession,
): void {
  morphs.forEach((morph, index) => {
    const { chunk, isDeleted } = morphChunks[index];
    const id = isSameChunk ? chunk?.id : undefined;
    if (!isDeleted) chunks.set(id ?? chunks.add('MeshMorphTarget'), encodeMorph(morph, meshId));
    else if (id !== undefined) chunks.remove(id);
  });
}

function writeNode(
  { edited, id, object, material, place, parent }: NodePlan,
  childIds: number[] | undefined,
  { chunks, conversion }: EditSession,
): void {
  const { stored, node, isRenamed } = edited;
  const old = conversion.file.get(id, 'Node')?.payload.read();
  const typed = node.getExtras().properties;
  const properties =
    typeof typed === 'string' && storedName(typed) !== stored?.properties ? storedName(typed) : undefined;
  const isChanged =
    place ||
    childIds ||
    isRenamed ||
    properties !== undefined ||
    object !== stored?.object ||
    material !== stored.material;
  // A mesh that no node uses is exported under a node that the file does not have.
  if (!isChanged || (!old && !place)) return;

  chunks.requireWritable();
  const textEnd = TEXT_START + (old ? viewOf(old).getUint32(FIELDS.properties, true) : 0);
  const oldChildren = old
    ? Array.from({ length: Math.max(0, (old.length - textEnd) >> 2) }, (_, at) =>
        viewOf(old).getInt32(textEnd + at * 4, true),
      )
    : [];
  const writer = new ChunkWriter(old?.subarray(0, properties === undefined ? textEnd : TEXT_START));
  if (!old) writer.seek(FIELDS.controllers).i32(NONE, NONE, NONE, 0);
  if (!old || isRenamed)
    writer.seek(0).text(fittingName(node.getName() || node.getMesh()?.getName() || `node${id}`, 'node'), NAME_BYTES);
  writer.seek(FIELDS.object).i32(object).seek(FIELDS.material).i32(material);
  if (place) {
    const matrix = zUpMatrix(place.matrix, CENTIMETRE);
    const { translation, rotation, scale } = decompose(matrix);
    // The file holds the inverse of the rotation.
    const inverse = rotation.map((part, at) => (at < 3 ? -part : part));
    writer
      .seek(FIELDS.parent)
      .i32(parent?.id ?? NONE)
      .seek(FIELDS.matrix)
      .f32(...matrix, ...translation, ...inverse, ...scale);
    for (const path of place.unbound) writer.seek(FIELDS.controllers + POSE_PATHS.indexOf(path) * 4).i32(NONE);
  }
  if (properties !== undefined)
    writer.seek(FIELDS.properties).i32(properties.length).text(properties, properties.length);
  const [wanted, known] = [new Set(childIds ?? oldChildren), new Set(oldChildren)];
  const children = [
    ...oldChildren.filter((child) => wanted.has(child)),
    ...[...wanted].filter((child) => !known.has(child)),
  ];
  writer.seek(FIELDS.childCount).i32(children.length).seek(writer.finish().length);
  for (const child of children) writer.i32(child);
  chunks.set(id, writer.finish());
}

/** Removes deleted nodes, and the meshes, helpers, lights and controllers that only they used. */
function removeUnused(
  deleted: CryNode[],
  plans: NodePlan[],
  kept: CryNode[],
  { chunks, conversion, context, hasCollision }: EditSession,
): void {
  const remaining = [...plans.flatMap(({ edited }) => edited.stored ?? []), ...kept];
  const inUse = new Set([
    ...[...plans, ...kept].map(({ object }) => object),
    ...remaining.flatMap(({ controllers }) => Object.values(controllers)),
  ]);
  for (const stored of [...deleted, ...remaining]) {
    const isDeleted = deleted.includes(stored);
    if (!isDeleted && inUse.has(stored.object)) continue;
    chunks.requireWritable();
    const { geometry, palette } = conversion.scene.nodes.get(stored) ?? {};
    if (geometry?.links || isBoundToBone(stored, conversion)) {
      throw refusal(`"${stored.name}" is missing from the GLB, and the skeleton needs it`, 'Export the whole model.');
    }
    if (isDeleted && !hasCollision && geometry?.materials.some((index) => palette?.(index)?.invisible)) {
      context.warn(`the collision faces of "${stored.name}" were deleted with it`);
    }
    const morphs = inUse.has(stored.object) ? [] : readStored(conversion, stored).morphs.map(({ chunk }) => chunk.id);
    const own = [stored.object, ...morphs, ...(isDeleted ? [stored.id, ...Object.values(stored.controllers)] : [])];
    for (const id of own) if (!inUse.has(id)) chunks.remove(id);
  }
}

function requireDrawable(plans: NodePlan[], { conversion, context }: EditSession): void {
  if (!plans.some(({ mesh }) => mesh) || context.options.force) return;
  const drawn = ({ faces }: StoredMesh): number =>
    new Set(
      faces.flatMap(({ vertices, uvs, material }) => vertices.map((vertex, at) => `${material} ${vertex} ${uvs[at]}`)),
    ).size;
  let [before, after] = [0, 0];
  for (const { edited, mesh } of plans) {
    const old = drawn(readStored(conversion, edited.stored).mesh);
    before += old;
    after += mesh ? drawn(mesh.mesh) : old;
  }
  if (after <= Math.max(before, MOST_DRAWN_VERTICES)) return;
  throw refusal(
    `the model has ${after} vertices once they are split at seams, and the engine draws ${MOST_DRAWN_VERTICES}`,
    'Reduce it, or make several models of it. --force writes it for an engine that takes more.',
  );
}
