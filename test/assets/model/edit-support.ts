import { WebIO } from '@gltf-transform/core';
import { assetContext, importAsset, listedResolver } from '../../../src/assets/index.js';
import { modelConverter } from '../../../src/assets/model/index.js';
import { convert } from './support.js';

const KINDS = { 0: 'Mesh', 1: 'Helper', 11: 'Node', 12: 'Mtl', 13: 'Controller', 17: 'MeshMorphTarget' };

/** A plain reader of Far Cry's files that shares nothing with the source. It demands each chunk's exact length. */
export function readCgf(file) {
  const data = Buffer.from(file);
  const table = data.readUInt32LE(16);
  const rows = Array.from({ length: data.readUInt32LE(table) }, (_, index) =>
    [0, 4, 8, 12].map((field) => data.readUInt32LE(table + 4 + index * 16 + field)),
  );
  const ends = [...rows.map((row) => row[2]), table].sort((left, right) => left - right);
  const chunks = rows.map(([type, , offset, id]) => {
    const kind = KINDS[type & 0xffff];
    const bytes = data.subarray(offset + (kind === 'MeshMorphTarget' ? 0 : 16), ends[ends.indexOf(offset) + 1]);
    let at = 0;
    const take = (length) => {
      at += length;
      return at - length;
    };
    const many = (count, read) => Array.from({ length: count }, read);
    const ints = (count) => many(count, () => bytes.readInt32LE(take(4)));
    const floats = (count) => many(count, () => Math.round(bytes.readFloatLE(take(4)) * 100) / 100 + 0);
    const text = (length) => bytes.toString('latin1', take(length), at).split('\0')[0];
    const chunk = { kind, id, bytes };
    if (kind === 'Node') {
      chunk.name = text(64);
      const [object, parent, childCount, material] = ints(5);
      Object.assign(chunk, { object, parent, material, matrix: floats(16), position: floats(3), rotation: floats(4) });
      Object.assign(chunk, {
        scale: floats(3),
        controllers: ints(3),
        properties: text(ints(1)[0]),
        children: ints(childCount),
      });
    } else if (kind === 'Mesh') {
      const [flags, vertexCount, uvCount, faceCount] = ints(5);
      chunk.vertices = many(vertexCount, () => floats(6));
      chunk.faces = many(faceCount, () => ints(5));
      chunk.uvs = many(uvCount, () => floats(2));
      chunk.uvFaces = many(uvCount && faceCount, () => ints(3));
      if (flags & 0xff) chunk.links = many(vertexCount, () => many(ints(1)[0], () => [...ints(1), ...floats(4)]));
      if (flags & 0xff00) chunk.colors = many(vertexCount, () => [...bytes.subarray(take(3), at)]);
    } else if (kind === 'MeshMorphTarget') {
      chunk.targets = many(ints(2)[1], () => [...ints(1), ...floats(3)]);
      chunk.name = text(bytes.length - at);
    } else if (kind === 'Mtl') {
      chunk.name = text(396);
      chunk.diffuseMap = text(128);
      return { ...chunk, isMulti: bytes[128] === 2, color: [...bytes.subarray(132, 135)] };
    } else return chunk;
    if (at !== bytes.length) throw new Error(`${kind} chunk ${id} has ${bytes.length} bytes, and needs ${at}`);
    return chunk;
  });
  const all = (kind) => chunks.filter((chunk) => chunk.kind === kind);
  const node = (name) => all('Node').find((chunk) => chunk.name === name);
  return { chunks, all, node, meshOf: (name) => chunks.find(({ id }) => id === node(name).object) };
}

/** Takes a GLB back into `model`, or into a new file. `written` has the other files that the edit reached. */
export async function putBack(glb, model, { path = 'model.cgf', files = {}, ...options } = {}) {
  const [warnings, written] = [[], {}];
  const context = assetContext(
    { path, size: 0 },
    {
      ...options,
      resolver: listedResolver(path, Object.keys(files), async (name) => files[name]),
      warn: (warning) => warnings.push(warning),
      replaceFile: (name, bytes) => Object.assign(written, { [name]: bytes }),
    },
  );
  const edited = { name: 'edit.glb', part: '', extension: '.glb', bytes: glb };
  const bytes = await importAsset(modelConverter, model, [edited], context);
  return { bytes, warnings, written };
}

/** Converts a model, lets `change` edit the GLB, and puts it back. */
export async function edit(model, change, options = {}) {
  const document = await new WebIO().readBinary((await convert(model, options)).bytes);
  const root = document.getRoot();
  root.getAsset().generator = 'an editor';
  const node = (name) => root.listNodes().find((candidate) => candidate.getName() === name);
  change({ document, root, node, parts: (name) => node(name).getMesh().listPrimitives() });
  const glb = await new WebIO().writeBinary(document);
  const result = await putBack(glb, model, { ...options, collision: undefined });
  return { ...result, glb, read: () => readCgf(result.bytes) };
}

/** Replaces each value of a primitive's attribute. */
export function mapAttribute(primitive, semantic, change) {
  const accessor = primitive.getAttribute(semantic);
  for (let index = 0; index < accessor.getCount(); index++)
    accessor.setElement(index, change(accessor.getElement(index, []), index));
}

/** Gives every corner a vertex of its own, taking the corners in the given order. */
export function unweld(primitive, order = [...primitive.getIndices().getArray().keys()]) {
  const indices = primitive.getIndices().getArray();
  for (const holder of [primitive, ...primitive.listTargets()]) {
    for (const semantic of holder.listSemantics()) {
      const accessor = holder.getAttribute(semantic);
      const [values, width] = [accessor.getArray(), accessor.getElementSize()];
      const picked = order.flatMap((corner) => [
        ...values.subarray(indices[corner] * width, (indices[corner] + 1) * width),
      ]);
      holder.setAttribute(semantic, accessor.clone().setArray(values.constructor.from(picked)));
    }
  }
  primitive.setIndices(null);
}
