import { MemorySource } from '../../io/index.js';
import type { AssetContext } from '../converter.js';
import { Finder } from '../finder.js';
import { ChunkFile } from './cry/chunk-file.js';
import { findClips } from './cry/clip-list.js';
import { addClip, addOwnAnimation } from './gltf/animations.js';
import { Output } from './gltf/output.js';
import { type Rig, SceneBuilder } from './gltf/scene.js';
import { Job } from './job.js';
import type { Model } from './model.js';

/** A converted model, with what each part of it was made from. The way back compares an edited model with this. */
export interface Conversion {
  model: Model;
  file: ChunkFile;
  scene: SceneBuilder;
  rig: Rig;
}

export async function convertModel(
  bytes: Uint8Array,
  { path, files, options, warn }: AssetContext,
): Promise<Conversion> {
  const job = new Job();
  const finder = new Finder(files);
  const output = new Output(job);
  const file = new ChunkFile(new MemorySource(bytes, path), job);
  const scene = new SceneBuilder(output, file, finder, options.collision ?? false);
  const rig = await scene.build();
  if (output.document.getRoot().listMeshes().length === 0) job.warn('the model has no visible faces');
  addOwnAnimation(output, file, rig);
  for (const clip of await findClips(job, finder, options.clips ?? [], rig.joints.size > 0)) {
    const add = (): Promise<void> => addClip(output, clip, rig);
    await (clip.isRequired ? add() : job.optional(`clip ${clip.fileName}`, add));
  }
  for (const warning of job.warnings) warn(warning);
  return { model: output.document, file, scene, rig };
}
