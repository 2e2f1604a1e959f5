import type { Node } from '@gltf-transform/core';
import { quat } from 'gl-matrix';
import { GrafsError } from '../../../io/index.js';
import { ChunkFile } from '../cry/chunk-file.js';
import type { Clip } from '../cry/clip-list.js';
import { type Motion, readBoneMotions, readNodeMotion } from '../cry/controllers.js';
import type { Key } from '../cry/curves.js';
import { readNodes } from '../cry/nodes.js';
import { isNear } from '../space.js';
import type { Output } from './output.js';
import type { Rig } from './scene.js';

interface Track {
  node: Node;
  path: keyof Motion;
  keys: Key<number[]>[];
}

interface Timing {
  secondsPerTick: number;
  firstTick?: number;
}

const USUAL_TIMING: Timing = { secondsPerTick: 1 / 4800 };

function moves({ keys }: Track, tolerance?: number): boolean {
  return keys.some(({ value }) => !isNear(value, keys[0].value, tolerance));
}

/** Adds the animation that a model's own nodes have, if they move at all. */
export function addOwnAnimation(output: Output, file: ChunkFile, rig: Rig): void {
  const tracks = tracksOf([...rig.nodes].map(([stored, node]) => [node, readNodeMotion(file, stored)]));
  if (tracks.some((track) => moves(track)))
    addAnimation(output, 'default', tracks, { ...readTiming(file), firstTick: undefined });
}

export async function addClip(output: Output, clip: Clip, rig: Rig): Promise<void> {
  const source = await clip.open();
  const file = new ChunkFile(source, output.job, `clip ${clip.fileName}: `);
  const boneTracks = tracksOf(matchBones(file, rig));
  const tracks = boneTracks.length > 0 ? boneTracks : tracksOf(matchNodes(file, rig));
  if (tracks.length === 0) {
    throw new GrafsError('refused', "it moves none of the model's bones or nodes", { file: source.name });
  }
  // The keys of nodes can lie wholly outside the stated range.
  const timing = readTiming(file);
  addAnimation(output, clip.name, tracks, boneTracks.length > 0 ? timing : { ...timing, firstTick: undefined });
}

function matchBones(file: ChunkFile, { joints }: Rig): [Node, Motion][] {
  const motions = readBoneMotions(file);
  return [...joints].flatMap(([bone, node]): [Node, Motion][] => {
    const motion = motions.get(bone.controllerId);
    if (!motion) return [];
    // The game moves a bone by position and rotation alone, even one that was bound scaled or mirrored.
    const isScaled = !isNear(node.getScale(), [1, 1, 1]);
    return [[node, isScaled ? { ...motion, scale: [{ tick: 0, value: [1, 1, 1] }] } : motion]];
  });
}

/** Nodes are matched by name, and those that share a name in their order. */
function matchNodes(file: ChunkFile, { nodes }: Rig): [Node, Motion][] {
  const byName = new Map<string, Node[]>();
  for (const [{ name }, node] of [...nodes].reverse()) {
    if (!byName.get(name.toLowerCase())?.push(node)) byName.set(name.toLowerCase(), [node]);
  }
  return readNodes(file).flatMap((stored): [Node, Motion][] => {
    const node = byName.get(stored.name.toLowerCase())?.pop();
    return node ? [[node, readNodeMotion(file, stored)]] : [];
  });
}

function tracksOf(motions: [Node, Motion][]): Track[] {
  return motions.flatMap(([node, motion]) =>
    (['translation', 'rotation', 'scale'] as const).flatMap((path) => {
      const keys = motion[path];
      return keys?.length ? [{ node, path, keys }] : [];
    }),
  );
}

function readTiming(file: ChunkFile): Timing {
  const timing = file.parse(file.all('Timing')[0], {
    2328: (cursor): Timing => ({ secondsPerTick: cursor.float(), firstTick: cursor.i32() * cursor.skip(32).i32() }),
    2329: (cursor): Timing => ({ ...USUAL_TIMING, firstTick: cursor.skip(8).float() / USUAL_TIMING.secondsPerTick }),
  });
  return timing && timing.secondsPerTick > 1e-6 && timing.secondsPerTick <= 1 ? timing : USUAL_TIMING;
}

/** Players choose a clip by its name. */
function unusedName({ document }: Output, name: string): string {
  const used = new Set(
    document
      .getRoot()
      .listAnimations()
      .map((animation) => animation.getName()),
  );
  let candidate = name;
  for (let copy = 2; used.has(candidate); copy++) candidate = `${name} ${copy}`;
  return candidate;
}

function addAnimation(output: Output, name: string, tracks: Track[], { secondsPerTick, firstTick }: Timing): void {
  const { document } = output;
  const moving = tracks.filter(({ keys }) => keys.length > 1);
  const earliest = (moving.length > 0 ? moving : tracks).reduce(
    (least, { keys }) => Math.min(least, keys[0].tick),
    Infinity,
  );
  const animation = document.createAnimation(unusedName(output, name));
  for (const track of tracks) {
    const { node, path } = track;
    // A still track keeps its ends, which may be what gives the clip its length.
    const isStill = !moves(track, 1e-5);
    const keys = isStill ? track.keys.toSpliced(1, track.keys.length - 2) : track.keys;
    const times: number[] = [];
    const values: number[][] = [];
    for (const { tick, value } of keys) {
      const time = keys.length > 1 ? Math.fround(Math.max(tick - (firstTick ?? earliest), 0) * secondsPerTick) : 0;
      // Times must rise. Of keys at one time, or before the start, the last counts.
      if (times.length === 0 || time > times[times.length - 1]) times.push(time);
      const before = values[times.length - 2];
      // A rotation and its negative are the same, but some viewers would go the long way round between them.
      const isFlipped = path === 'rotation' && before && quat.dot(before, value) < 0;
      values[times.length - 1] = isFlipped ? value.map((part) => -part) : value;
    }
    // Blender 3.4 fails to export a model whose nodes start moving at different times.
    if (times[0] > 0) {
      times.unshift(0);
      values.unshift(values[0]);
    }
    const type = path === 'rotation' ? 'VEC4' : 'VEC3';
    const flat = Float32Array.from(values.flat());
    const sampler = document
      .createAnimationSampler()
      .setInput(output.sharedAccessor('SCALAR', Float32Array.from(times)))
      .setOutput(isStill ? output.sharedAccessor(type, flat) : output.accessor(type, flat));
    const channel = document.createAnimationChannel().setTargetNode(node).setTargetPath(path).setSampler(sampler);
    animation.addSampler(sampler).addChannel(channel);
  }
}
