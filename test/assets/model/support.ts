import { WebIO } from '@gltf-transform/core';
import validator from 'gltf-validator';
import { expect } from 'vitest';
import { listedResolver } from '../../../src/assets/index.js';
import { convertAsset } from '../../../src/index.js';
import { MemorySource } from '../../../src/io/index.js';

/** Converts a model among `files`, has Khronos's validator pass it, and reads it back. */
export async function convert(model, { path = 'model.cgf', files = {}, ...options } = {}) {
  const read = async (name) => (typeof files[name] === 'string' ? new TextEncoder().encode(files[name]) : files[name]);
  const resolver = listedResolver(path, Object.keys(files), read);
  const { bytes, warnings } = await convertAsset(new MemorySource(model, path), { resolver, ...options });
  const report = await validator.validateBytes(bytes, { maxIssues: 0 });
  expect(report.issues.messages.filter(({ severity }) => severity === 0)).toEqual([]);
  const root = (await new WebIO().readBinary(bytes)).getRoot();
  return {
    bytes,
    warnings,
    root,
    triangles: report.info.totalTriangleCount,
    primitives: root.listMeshes().flatMap((mesh) => mesh.listPrimitives()),
    node: (name) => root.listNodes().find((node) => node.getName() === name),
  };
}

export const names = (properties) => properties.map((property) => property.getName());
export const round = (values) => Array.from(values, (value) => Math.round(value * 1000) / 1000 + 0);

/** An attribute's value at each corner, in drawing order. */
export function corners(primitive, semantic, holder = primitive) {
  const accessor = holder.getAttribute(semantic);
  return Array.from(primitive.getIndices().getArray(), (index) => round(accessor.getElement(index, [])));
}

/** A track's keys, by their time in seconds. */
export function track(animation, nodeName, path) {
  const sampler = animation
    .listChannels()
    .find((channel) => channel.getTargetNode().getName() === nodeName && channel.getTargetPath() === path)
    .getSampler();
  const times = round(sampler.getInput().getArray());
  return Object.fromEntries(times.map((time, index) => [time, round(sampler.getOutput().getElement(index, []))]));
}
