import type { Node } from '@gltf-transform/core';
import type { Conversion } from '../convert.js';
import type { CryNode } from '../cry/nodes.js';
import type { Model } from '../model.js';
import { IDENTITY, isNear, type Matrix, multiply } from '../space.js';
import { Pairing } from './pairing.js';
import { refusal, storedName, withoutCopyNumber } from './rules.js';

/** A node of the edited model that is, or will be, a node of the file. */
export interface EditedNode {
  node: Node;
  stored?: CryNode;
  parent?: EditedNode;
  /** Relative to `parent`, through any nodes between them that the file has no use for. */
  matrix: Matrix;
  isRenamed: boolean;
}

export interface NodeMatch {
  /** Parents first. */
  nodes: EditedNode[];
  missing: CryNode[];
  /** The exported node of each edited one, joints included. */
  pairs: Map<Node, Node>;
}

const MOST_NODES = 65_535;

/** Finds the file's nodes in an edited model by name. Editors drop any other mark, and reorder them. */
export function matchNodes(edited: Model, { model, scene }: Conversion): NodeMatch {
  const [all, exported] = [edited, model].map(nodesInScene);
  const joints = new Set([...all, ...exported].flatMap((node) => node.getSkin()?.listJoints() ?? []));
  const isRig = (node: Node): boolean => scene.bones.length > 0 && joints.has(node);
  const difference = (left: Node, right: Node): number =>
    (Boolean(left.getMesh()) === Boolean(right.getMesh()) ? 0 : 8) +
    (triangleCount(left) === triangleCount(right) ? 0 : 1) +
    (storedName(left.getName()) === right.getName() ? 0 : 1e-3) +
    Math.atan(Math.hypot(...left.getWorldMatrix().map((value, at) => value - right.getWorldMatrix()[at])));
  const pairing = new Pairing(all, exported).by(
    (node) => `${isRig(node)} ${withoutCopyNumber(node.getName())}`,
    difference,
  );
  const sameName = new Set(pairing.pairs.keys());
  // What has a new name, but the place and the size of a missing node, is that node with all that the GLB did not carry.
  pairing.by(
    (node) => (isRig(node) ? undefined : triangleCount(node)),
    (left, right) =>
      left.getSkin() && right.getSkin()
        ? 0
        : isNear(left.getWorldMatrix(), right.getWorldMatrix(), 1e-4)
          ? 0
          : Infinity,
  );
  pairing.by((node) => (node.getSkin() && node.getMesh() ? 'skinned' : undefined));

  const storedOf = new Map([...scene.nodes].map(([stored, { node }]) => [node, stored]));
  const aboveRig = new Set<Node>();
  for (const joint of all.filter(isRig)) {
    for (let above = joint.getParentNode(); above && !aboveRig.has(above); above = above.getParentNode())
      aboveRig.add(above);
  }
  const skinnedNames = new Set(
    exported.filter((node) => node.getSkin()).map((node) => withoutCopyNumber(node.getName())),
  );
  const nodes: EditedNode[] = [];
  const frames = new Map<Node | null, { parent?: EditedNode; matrix: Matrix; bone?: Node }>([
    [null, { matrix: IDENTITY }],
  ]);
  for (const node of all) {
    const frame = frames.get(node.getParentNode()) ?? { matrix: IDENTITY };
    const matrix = multiply(frame.matrix, [...node.getMatrix()]);
    const pair = pairing.pairs.get(node);
    const stored = pair && storedOf.get(pair);
    // Blender parts a skinned mesh from its children, and leaves an empty node of the same name above them.
    const isLeftover = !pair && !node.getMesh() && skinnedNames.has(withoutCopyNumber(node.getName()));
    const isScaffolding =
      !stored && !node.getMesh() && (pair || isRig(node) || aboveRig.has(node) || node.getCamera() || isLeftover);
    if (isScaffolding) {
      const standIn = isLeftover ? nodes.find((other) => other.node.getSkin()) : undefined;
      frames.set(node, { parent: standIn ?? frame.parent, matrix, bone: isRig(node) ? node : frame.bone });
      continue;
    }
    if (frame.bone && !node.getSkin()) {
      throw refusal(
        `"${node.getName()}" hangs from the bone "${frame.bone.getName()}", which a node cannot`,
        'Join it to the skinned mesh, and give it weights.',
      );
    }
    // The bones alone place a skinned mesh, wherever its node is.
    const placed = node.getSkin() && node.getMesh() ? { matrix: IDENTITY } : { parent: frame.parent, matrix };
    const isRenamed =
      Boolean(stored?.name) &&
      !sameName.has(node) &&
      !stored?.name.startsWith(withoutCopyNumber(node.getName()).slice(0, 50).padEnd(50));
    nodes.push({ node, stored, isRenamed, ...placed });
    frames.set(node, { parent: nodes.at(-1), matrix: IDENTITY });
  }
  return { nodes, missing: [...pairing.missing].flatMap((node) => storedOf.get(node) ?? []), pairs: pairing.pairs };
}

/** Parents first, with skinned meshes before all others. */
function nodesInScene(model: Model): Node[] {
  const root = model.getRoot();
  const nodes = new Set(
    (root.getDefaultScene() ?? root.listScenes()[0])?.listChildren() ??
      root.listNodes().filter((node) => !node.getParentNode()),
  );
  for (const node of nodes) for (const child of node.listChildren()) nodes.add(child);
  if (nodes.size > MOST_NODES) throw refusal(`the model has more than ${MOST_NODES} nodes`, 'Join its parts.');
  return [...new Set([...[...nodes].filter((node) => node.getSkin() && node.getMesh()), ...nodes])];
}

function triangleCount(node: Node): number {
  const primitives = node.getMesh()?.listPrimitives() ?? [];
  return primitives.reduce(
    (sum, part) => sum + ((part.getIndices() ?? part.getAttribute('POSITION'))?.getCount() ?? 0) / 3,
    0,
  );
}
