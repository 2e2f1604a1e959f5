import type { Primitive } from '@gltf-transform/core';
import type { Geometry, Link } from '../geometry.js';
import type { Output } from './output.js';

const LINKS_PER_VERTEX = 4;

/** The faces of one material, with only the vertices that they use. `normals` has one for each corner. */
export function createPrimitive(
  output: Output,
  geometry: Geometry,
  normals: Float32Array,
  faces: readonly number[],
  colorAttribute: string,
): Primitive {
  const { corners, uvCorners, uvs, colors, links } = geometry;
  const { indices, distinct } = mergeCorners(geometry, normals, faces);
  const vertices = distinct.map((corner) => corners[corner]);
  const floats = (length: number): Float32Array<ArrayBuffer> => new Float32Array(distinct.length * length);

  const primitive = output.document
    .createPrimitive()
    .setIndices(output.accessor('SCALAR', distinct.length < 0xffff ? Uint16Array.from(indices) : indices))
    .setAttribute('POSITION', output.accessor('VEC3', gather(floats(3), geometry.positions, vertices)))
    .setAttribute('NORMAL', output.accessor('VEC3', gather(floats(3), normals, distinct)));
  if (uvs) {
    const used = distinct.map((corner) => uvCorners[corner]);
    primitive.setAttribute('TEXCOORD_0', output.accessor('VEC2', gather(floats(2), uvs, used)));
  }
  if (colors) {
    const values = gather(new Uint8Array(vertices.length * 4), colors, vertices);
    primitive.setAttribute(colorAttribute, output.accessor('VEC4', values).setNormalized(true));
  }
  if (links) {
    const joints = new Uint16Array(vertices.length * LINKS_PER_VERTEX);
    const weights = floats(LINKS_PER_VERTEX);
    vertices.forEach((vertex, index) => {
      output.job.spend(links[vertex].length);
      heaviest(links[vertex]).forEach(({ bone, weight }, slot) => {
        joints[index * LINKS_PER_VERTEX + slot] = bone;
        weights[index * LINKS_PER_VERTEX + slot] = weight;
      });
    });
    primitive.setAttribute('JOINTS_0', output.accessor('VEC4', joints));
    primitive.setAttribute('WEIGHTS_0', output.accessor('VEC4', weights));
  }
  for (const { name, deltas } of geometry.morphs) {
    const values = floats(3);
    vertices.forEach((vertex, index) => {
      values.set(deltas.get(vertex) ?? [], index * 3);
    });
    const target = output.document.createPrimitiveTarget(name);
    primitive.addTarget(target.setAttribute('POSITION', output.accessor('VEC3', values)));
  }
  return primitive;
}

/** glTF has one index for all attributes, so each distinct vertex, UV and normal becomes a vertex. */
function mergeCorners(
  { corners, uvCorners }: Geometry,
  normals: Float32Array,
  faces: readonly number[],
): { indices: Uint32Array<ArrayBuffer>; distinct: number[] } {
  const indices = new Uint32Array(faces.length * 3);
  const distinct: number[] = [];
  const seen = new Map<string, number>();
  const normalBits = new Int32Array(normals.buffer);
  for (let at = 0; at < indices.length; at++) {
    const corner = faces[Math.floor(at / 3)] * 3 + (at % 3);
    const key = `${corners[corner]} ${uvCorners[corner]} ${normalBits.subarray(corner * 3, corner * 3 + 3).join()}`;
    indices[at] = seen.get(key) ?? distinct.push(corner) - 1;
    seen.set(key, indices[at]);
  }
  return { indices, distinct };
}

function gather<Values extends Float32Array | Uint8Array>(
  target: Values,
  source: ArrayLike<number>,
  picks: number[],
): Values {
  const width = target.length / picks.length;
  for (let at = 0; at < target.length; at++) target[at] = source[picks[Math.floor(at / width)] * width + (at % width)];
  return target;
}

/** At most four links to different bones, with weights that total 1. A vertex without any follows the first bone. */
export function heaviest(links: readonly Link[]): Link[] {
  const byBone = new Map<number, number>();
  for (const { bone, weight } of links) byBone.set(bone, (byBone.get(bone) ?? 0) + weight);
  const kept = [...byBone].sort((left, right) => right[1] - left[1]).slice(0, LINKS_PER_VERTEX);
  const total = kept.reduce((sum, [, weight]) => sum + weight, 0);
  return total > 0 ? kept.map(([bone, weight]) => ({ bone, weight: weight / total })) : [{ bone: 0, weight: 1 }];
}
