import type { Node, Skin } from '@gltf-transform/core';
import { vec3 } from 'gl-matrix';
import type { Bone } from '../cry/skeleton.js';
import { IDENTITY, invert } from '../space.js';
import { Pairing } from './pairing.js';
import { unweighted } from './read-mesh.js';
import { refusal, storedName, withoutCopyNumber } from './rules.js';

/** In metres. Editors turn bones to suit themselves, but leave their origins where they were. */
const ORIGIN_TOLERANCE = 0.002;
/** The bone that Blender's exporter invents for vertices without weights. */
const BLENDER_FILLER = 'neutral_bone';
const KEEP_SKELETON = "The game's clips and physics need the skeleton as it is. Change only the mesh and its weights.";

interface Joint {
  name: string;
  origin: number[];
  index: number;
}

/** The model's bone for each joint of an edited skin. A skeleton that is not the model's is refused. */
export function matchBones(skin: Skin, bones: readonly Bone[], meshName: string): (joint: number) => number {
  const inverses = skin.getInverseBindMatrices();
  const joints = skin.listJoints().map((node: Node, index): Joint => {
    const inverse = inverses?.getElement(index, [] as number[]) ?? IDENTITY;
    return { name: node.getName(), origin: invert(inverse).slice(12, 15), index };
  });
  if (joints.some(({ name }) => name === BLENDER_FILLER)) throw unweighted(meshName);
  const distance = (left: Joint, right: Joint): number => vec3.distance(left.origin, right.origin);
  const { pairs, added } = new Pairing(
    joints,
    bones.map(({ name, bind }, index) => ({ name, origin: bind.slice(12, 15), index })),
  ).by(
    ({ name }) => withoutCopyNumber(name),
    (joint, bone) => distance(joint, bone) + Number(storedName(joint.name) !== bone.name) / 1e4,
  );
  for (const { name } of added) throw refusal(`the model has no bone "${name}"`, KEEP_SKELETON);
  for (const [joint, bone] of pairs) {
    if (!(distance(joint, bone) <= ORIGIN_TOLERANCE))
      throw refusal(`the bone "${joint.name}" has been moved`, KEEP_SKELETON);
  }
  return (joint) => {
    const bone = pairs.get(joints[joint]);
    if (!bone) throw unweighted(meshName);
    return bone.index;
  };
}
