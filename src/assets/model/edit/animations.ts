import type { AnimationChannel, Node } from '@gltf-transform/core';
import { quat, vec3 } from 'gl-matrix';
import { lastAtOrBelow } from '../../../io/index.js';
import type { Model } from '../model.js';
import { isNear, type Pose } from '../space.js';
import { refusal } from './rules.js';

export const POSE_PATHS: readonly (keyof Pose)[] = ['translation', 'rotation', 'scale'];

/** How far resampling at another frame rate may stray from a track: in radians, metres or a share of the scale. */
const RESAMPLING_TOLERANCE = { rotation: 0.2, translation: 0.02, scale: 0.05 };

export function samePoseValue(path: keyof Pose, left: number[], right: number[]): boolean {
  return (
    isNear(left, right, 2e-4) ||
    (path === 'rotation' &&
      isNear(
        left,
        right.map((part) => -part),
        2e-4,
      ))
  );
}

function keysOf(channel: AnimationChannel): { times: number[]; values: number[][] } {
  const sampler = channel.getSampler();
  const times = [...(sampler?.getInput()?.getArray() ?? [])];
  // A cubic spline stores each value between its two tangents.
  const indexOf = (key: number): number => (sampler?.getInterpolation() === 'CUBICSPLINE' ? key * 3 + 1 : key);
  return { times, values: times.map((_, key) => sampler?.getOutput()?.getElement(indexOf(key), [] as number[]) ?? []) };
}

function channelsOf(model: Model, node: Node, path: string | null): AnimationChannel[] {
  const channels = model
    .getRoot()
    .listAnimations()
    .flatMap((animation) => animation.listChannels());
  return channels.filter((channel) => channel.getTargetNode() === node && channel.getTargetPath() === path);
}

/** Every value that a model's animations give to one part of a node's pose. */
export function valuesOver(model: Model, node: Node, path: keyof Pose): number[][] {
  return channelsOf(model, node, path).flatMap((channel) => keysOf(channel).values);
}

/** How far a track gets from its first key, over time. That holds whichever way an editor has turned a bone's axes. */
function travelOf(channel: AnimationChannel, path: keyof Pose): { times: number[]; travel: number[] } {
  const { times, values } = keysOf(channel);
  const between = (left: number[], right: number[]): number =>
    path === 'rotation' ? 2 * Math.acos(Math.min(1, Math.abs(quat.dot(left, right)))) : vec3.distance(left, right);
  return { times, travel: values.map((value) => between(value, values[0])) };
}

/** Controllers are kept as they are, so a track that the model and its clips do not have would be lost. */
export function requireSameAnimations(edited: Model, exported: Model, pairs: Map<Node, Node>): void {
  const exportedNames = exported
    .getRoot()
    .listAnimations()
    .map((animation) => animation.getName());
  for (const animation of edited.getRoot().listAnimations()) {
    for (const channel of animation.listChannels()) {
      const [node, path] = [channel.getTargetNode(), POSE_PATHS.find((known) => known === channel.getTargetPath())];
      if (!node || !path) continue;
      const before = pairs.get(node);
      // Clips for bones come from other files, which were perhaps at hand only when the GLB was made.
      const isJoint = node.listParents().some(({ propertyType }) => propertyType === 'Skin');
      if (isJoint && !exportedNames.some((name) => animation.getName().startsWith(name))) continue;
      const { times, travel } = travelOf(channel, path);
      const tolerance = RESAMPLING_TOLERANCE[path];
      const follows = (known: AnimationChannel): boolean => {
        const old = travelOf(known, path);
        const starts = Float64Array.from(old.times);
        return travel.every((distance, key) => {
          const at = Math.max(lastAtOrBelow(starts, times[key]), 0);
          const near = old.travel.slice(Math.max(at - 1, 0), at + 3);
          return distance > Math.min(...near) - tolerance && distance < Math.max(...near) + tolerance;
        });
      };
      if (
        travel.every((distance) => distance < tolerance) ||
        (before && channelsOf(exported, before, path).some(follows))
      )
        continue;
      throw refusal(
        `the animation "${animation.getName()}" moves "${node.getName()}" in a new way, and animations do not go back`,
        'Export without animations to keep the ones that the game has.',
      );
    }
  }
}
