import { WebIO } from '@gltf-transform/core';
import fc from 'fast-check';
import jpeg from 'jpeg-js';
import { describe, expect, it } from 'vitest';
import { makeModel, makeModelTexture } from '../../../examples/make-model.js';
import { controller, farCryFile, helper, material, mesh, node } from '../../../examples/model/chunks.js';
import { decodeImage, encodePng } from '../../../src/assets/images/index.js';
import { edit, mapAttribute, putBack, readCgf, unweld } from './edit-support.js';
import { animatedChunks, compiledChunks, laterFile, NO_TCB, simpleModel, skinnedChunks, TRIANGLE } from './fixtures.js';
import { convert, corners } from './support.js';

const windmill = makeModel();
const texture = makeModelTexture();
const inGame = { path: 'Objects/Windmill/windmill.cgf', files: { [texture.path]: texture.bytes } };
const original = readCgf(windmill);
const COLLISION = 3;
const collisionOf = ({ faces, vertices }) =>
  faces
    .filter((face) => face[3] === COLLISION)
    .map((face) => face.slice(0, 3).map((vertex) => vertices[vertex].slice(0, 3)));
const changedIds = (after, before = original) =>
  after.chunks
    .filter(({ id, bytes }) => !before.chunks.find((chunk) => chunk.id === id)?.bytes.equals(bytes))
    .map(({ id }) => id);
const flat = (rgba, width = 8, height = width) => ({
  width,
  height,
  data: Uint8Array.from({ length: width * height * 4 }, (_, at) => rgba[at % 4]),
});

/** Two faces that share an edge, with a UV seam along it. */
const SQUARE = {
  vertices: [...TRIANGLE.vertices, [100, 100, 0, 0, 0, 1]],
  faces: [
    [0, 1, 2, 0, 4],
    [2, 1, 3, 0, 4],
  ],
  uvs: [
    [0, 0],
    [0.25, 0],
    [0, 0.25],
    [0.5, 1],
    [1, 0.5],
    [1, 1],
  ],
  uvFaces: [
    [0, 1, 2],
    [3, 4, 5],
  ],
  colors: [
    [1, 2, 3],
    [40, 50, 60],
    [70, 80, 90],
    [200, 210, 220],
  ],
};
const square = farCryFile([
  material(2, 'a'),
  material(3, 'b'),
  node(4, 'thing', { object: 5, material: 2 }),
  mesh(5, SQUARE),
]);
const skinned = farCryFile(skinnedChunks());

describe('an unedited GLB', () => {
  it('gives the original, however its vertices and faces are split and ordered', () =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom(square, skinned, windmill),
        fc.boolean(),
        fc.nat(1000),
        async (model, collision, seed) => {
          const shuffle = ({ root }) => {
            for (const part of root.listMeshes().flatMap((each) => each.listPrimitives())) {
              const faces = [...Array(part.getIndices().getCount() / 3).keys()].sort(
                (a, b) => Math.sin(a * seed) - Math.sin(b * seed),
              );
              unweld(
                part,
                faces.flatMap((face) => [0, 1, 2].map((at) => face * 3 + ((at + face + seed) % 3))),
              );
            }
          };
          expect((await edit(model, shuffle, { collision })).bytes).toBe(model);
        },
      ),
      { numRuns: 15 },
    ));

  it('of a later game changes nothing, and an edit of one is refused', async () => {
    const model = laterFile(compiledChunks());
    expect((await edit(model, ({ parts }) => unweld(parts('house')[0]))).bytes).toBe(model);
    for (const change of [
      ({ node }) => node('house').setScale([2, 2, 2]),
      ({ parts }) => mapAttribute(parts('house')[0], 'POSITION', ([x, y, z]) => [x * 2, y, z]),
    ]) {
      await expect(edit(model, change)).rejects.toThrow('edit.glb: there is no way back to the compiled models');
    }
  });
});

describe('a mesh', () => {
  it('takes moved vertices without growing, and keeps its collision faces and every other chunk', () =>
    fc.assert(
      fc.asyncProperty(
        fc.integer({ min: 1, max: 200 }),
        fc.integer({ min: -1, max: 8 }),
        async (centimetres, above) => {
          const lift = ([x, y, z]) => [x, y > above ? y + centimetres / 100 : y, z];
          const result = await edit(windmill, ({ parts }) => {
            for (const part of parts('tower')) mapAttribute(part, 'POSITION', lift);
          });
          const [before, after] = [original.meshOf('tower'), result.read().meshOf('tower')];
          expect(changedIds(result.read())).toEqual([before.id]);
          expect([after.vertices.length, after.uvs, after.faces]).toEqual([
            before.vertices.length,
            before.uvs,
            before.faces,
          ]);
          expect(collisionOf(after)).toEqual(collisionOf(before));
          expect(Math.max(...after.vertices.map((vertex) => vertex[2]))).toBe(965 + centimetres);
          expect((await putBack(result.glb, result.bytes)).bytes).toBe(result.bytes);
        },
      ),
      { numRuns: 6 },
    ));

  it('takes UVs, colours and materials', async () => {
    const result = await edit(square, ({ document, parts }) => {
      const [part] = parts('thing');
      mapAttribute(part, 'TEXCOORD_0', ([u, v]) => [u === 1 ? 2 : u, v]);
      mapAttribute(part, 'COLOR_0', (color) => (color[0] > 0.5 ? [1, 0, 0, 1] : color));
      part.setMaterial(document.createMaterial('b'));
    });
    expect(result.read().meshOf('thing')).toMatchObject({
      vertices: SQUARE.vertices,
      faces: [
        [0, 1, 2, 1, 4],
        [2, 1, 3, 1, 4],
      ],
      uvs: [...SQUARE.uvs.slice(0, 4), [2, 0.5], [2, 1]],
      colors: [...SQUARE.colors.slice(0, 3), [255, 0, 0]],
    });
    expect(result.read().node('thing').material).toBe(3);
  });

  it('loses a deleted face with the vertices and UVs that only it used', async () => {
    const result = await edit(square, ({ parts }) => unweld(parts('thing')[0], [0, 1, 2]));
    expect(result.read().meshOf('thing')).toMatchObject({
      vertices: TRIANGLE.vertices,
      uvs: SQUARE.uvs.slice(0, 3),
      faces: [SQUARE.faces[0]],
    });
  });

  it('joins a new face to the vertices and the smoothing group that it continues', async () => {
    const result = await edit(square, ({ parts }) => {
      const [part] = parts('thing');
      unweld(part, [0, 1, 2, 3, 4, 5, 1, 0, 0]);
      part.getAttribute('POSITION').setElement(8, [0.5, 0, 1]);
    });
    const { vertices, faces } = result.read().meshOf('thing');
    expect([vertices.slice(4), faces[2]]).toEqual([[[50, -100, 0, 0, 0, 1]], [1, 0, 4, 0, 4]]);
  });

  it('splits vertices and smoothing groups at an edge that was made hard', async () => {
    const result = await edit(square, ({ parts }) => {
      unweld(parts('thing')[0]);
      mapAttribute(parts('thing')[0], 'NORMAL', (normal, corner) => (corner < 3 ? normal : [0.6, 0.8, 0]));
    });
    const { vertices, faces } = result.read().meshOf('thing');
    expect([vertices.length, faces[0][4] & faces[1][4]]).toEqual([6, 0]);
    expect(corners((await convert(result.bytes)).primitives[0], 'NORMAL').slice(2, 4)).toEqual([
      [0, 1, 0],
      [0.6, 0.8, 0],
    ]);
  });

  it('takes its collision faces along when a transform is applied to it', async () => {
    const result = await edit(windmill, ({ node, parts }) => {
      node('tower').setTranslation([0, -1, 0]);
      for (const part of parts('tower')) mapAttribute(part, 'POSITION', ([x, y, z]) => [x, y + 1, z]);
    });
    const lifted = collisionOf(original.meshOf('tower')).map((face) => face.map(([x, y, z]) => [x, y, z + 100]));
    expect(collisionOf(result.read().meshOf('tower'))).toEqual(lifted);
  });

  it('takes edits to its collision faces from a GLB that has them', async () => {
    const result = await edit(windmill, ({ parts }) => unweld(parts('tower').at(-1), [0, 1, 2]), { collision: true });
    expect(collisionOf(result.read().meshOf('tower'))).toEqual(collisionOf(original.meshOf('tower')).slice(0, 1));
  });

  it('stops being shared when only one of its nodes is edited', async () => {
    const model = farCryFile([
      material(2, 'a'),
      node(3, 'left', { object: 5 }),
      node(4, 'right', { object: 5 }),
      mesh(5, TRIANGLE),
    ]);
    const { read } = await edit(model, ({ document, node, parts }) => {
      const part = parts('right')[0].clone();
      unweld(part);
      mapAttribute(part, 'POSITION', ([x, y, z]) => [x * 2, y, z]);
      node('right').setMesh(document.createMesh().addPrimitive(part));
    });
    expect([read().meshOf('left').vertices[1][0], read().meshOf('right').vertices[1][0]]).toEqual([100, 200]);
  });

  it('is refused with more vertices than the engine draws, unless forced', async () => {
    const grow = ({ document, parts }) => {
      const positions = Float32Array.from({ length: 65_538 * 3 }, (_, at) => Math.sin(at * at));
      const part = document
        .createPrimitive()
        .setAttribute('POSITION', parts('thing')[0].getAttribute('POSITION').clone().setArray(positions));
      parts('thing')[0].listParents().at(-1).addPrimitive(part);
    };
    await expect(edit(simpleModel(), grow)).rejects.toThrow(
      'has 65541 vertices once they are split at seams, and the engine draws 65535',
    );
    expect((await edit(simpleModel(), grow, { force: true })).read().meshOf('thing').faces).toHaveLength(21_847);
  });
});

describe('nodes', () => {
  it('are moved, renamed, added, deleted and given other parents', async () => {
    const { read } = await edit(windmill, ({ document, node }) => {
      node('sails').setTranslation([1, 2, 3]);
      node('entrance').setName('door');
      node('sails').addChild(
        document.createNode('tip').setRotation([0, Math.SQRT1_2, 0, Math.SQRT1_2]).setExtras({ properties: 'mass=2' }),
      );
    });
    const after = read();
    expect(after.node('sails')).toMatchObject({
      position: [100, -300, 200],
      controllers: [-1, 10, -1],
      children: [after.node('tip').id],
    });
    expect(after.node('door').id).toBe(original.node('entrance').id);
    expect(after.node('tip')).toMatchObject({ parent: 8, properties: 'mass=2', rotation: [0, 0, -0.71, 0.71] });
    expect(after.node('tip').matrix.slice(0, 8)).toEqual([0, 1, 0, 0, -1, 0, 0, 0]);
    expect(after.meshOf('tip').kind).toBe('Helper');
    expect(changedIds(after)).not.toContain(9);

    const without = (
      await edit(windmill, ({ root, node }) => {
        root.listAnimations()[0].dispose();
        node('sails').dispose();
      })
    ).read();
    expect(
      original.chunks.map(({ id }) => id).filter((id) => !without.chunks.some((chunk) => chunk.id === id)),
    ).toEqual([8, 9, 10]);
  });

  it('are placed rightly under a parent with shear or mirroring', () =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom([1, 0, 0, 0.5, 1, 0, 0, 0, 1], [-1, 0, 0, 0, 2, 0, 0, 0, 1]),
        fc.tuple(...Array(3).fill(fc.integer({ min: 1, max: 9 }))),
        async (axes, offset) => {
          const model = farCryFile([
            node(2, 'parent', { axes, object: 3 }),
            helper(3, [1, 1, 1]),
            node(4, 'child', { parent: 2, object: 5 }),
            mesh(5, TRIANGLE),
          ]);
          const { bytes, glb } = await edit(model, ({ node }) => node('child').setTranslation(offset));
          const [wanted, got] = await Promise.all(
            [glb, (await convert(bytes)).bytes].map((each) => new WebIO().readBinary(each)),
          );
          const origin = (document) =>
            document
              .getRoot()
              .listNodes()[1]
              .getWorldTranslation()
              .map((value) => value.toFixed(3));
          expect(origin(got)).toEqual(origin(wanted));
          expect(changedIds(readCgf(bytes), readCgf(model))).not.toContain(5);
        },
      ),
      { numRuns: 10 },
    ));

  it('that a GLB left out as empty are kept', async () => {
    const model = farCryFile([
      node(2, 'a', { object: 5 }),
      node(3, 'b', { object: 5 }),
      node(4, 'c', { object: 6 }),
      helper(5, [1, 1, 1]),
      mesh(6, TRIANGLE),
    ]);
    const prune = ({ node }) => ['a', 'b'].map((name) => node(name).dispose());
    expect(await edit(model, prune)).toMatchObject({ bytes: model, warnings: [expect.stringContaining('were kept')] });
    expect((await edit(model, prune, { force: true })).read().chunks.map(({ id }) => id)).toEqual([4, 6]);
  });

  it('are not moved where their animation would overrule it, and a still controller is cut off', async () => {
    const move = ({ node }) => node('door').setTranslation([5, 5, 5]);
    await expect(edit(farCryFile(animatedChunks()), move)).rejects.toThrow('would ignore the move of "door"');
    const still = farCryFile([
      node(3, 'door', { object: 4, controllers: [5, -1, -1] }),
      mesh(4, TRIANGLE),
      controller(5, 9, [[0, 0, 0, 0, ...NO_TCB]]),
    ]);
    expect((await edit(still, move)).read().node('door').controllers).toEqual([-1, -1, -1]);
  });

  it('do not take an edited animation in silence', async () => {
    const change = ({ root }) => root.listAnimations()[0].listSamplers()[0].getOutput().setElement(5, [9, 9, 9]);
    await expect(edit(farCryFile(animatedChunks()), change)).rejects.toThrow('moves "door" in a new way');
  });

  it('need names that fit', async () => {
    await expect(edit(square, ({ node }) => node('thing').setName('x'.repeat(64)))).rejects.toThrow(
      'more than 63 bytes',
    );
  });
});

describe('a skinned mesh', () => {
  it('takes weights and positions as links, and its morph target follows', async () => {
    const { read, bytes } = await edit(skinned, ({ parts }) => {
      const [part] = parts('body');
      unweld(part, [1, 2, 0]);
      part.getAttribute('POSITION').setElement(0, [1, 0.75, 0]);
      part.getAttribute('WEIGHTS_0').setElement(2, [0.75, 0.25, 0, 0]);
      part.getAttribute('JOINTS_0').setElement(2, [1, 0, 0, 0]);
    });
    const { links } = read().meshOf('body');
    expect(links).toEqual([
      [
        [1, 0, 0, 50, 0.75],
        [0, 0, 0, 0, 0.25],
      ],
      [[1, 100, 0, 25, 1]],
      readCgf(skinned).meshOf('body').links[2],
    ]);
    const [part] = (await convert(bytes)).primitives;
    expect(corners(part, 'POSITION', part.listTargets()[0])).toEqual([
      [0, 0, 0],
      [0.2, 0, 0],
      [0, 0, 0],
    ]);
  });

  it('keeps a morph target that the GLB lacks, unless its vertices were replaced', async () => {
    const withoutTargets =
      (order, change) =>
      ({ node, parts }) => {
        const [part] = parts('body');
        part.listTargets()[0].dispose();
        node('body').getMesh().setWeights([]);
        unweld(part, order);
        change(part);
      };
    const { read } = await edit(
      skinned,
      withoutTargets([0, 1, 2], (part) => part.getAttribute('POSITION').setElement(0, [0, 2, 0])),
    );
    expect(read().all('MeshMorphTarget')).toMatchObject([{ name: 'smile', targets: [[1, 110, 0, 0]] }]);
    const rebuild = (part) => {
      mapAttribute(part, 'POSITION', ([x, y, z], at) => [x, y + at + 1, z]);
      mapAttribute(part, 'TEXCOORD_0', ([u, v]) => [u + 1, v]);
    };
    await expect(edit(skinned, withoutTargets([0, 1, 2, 0, 1, 2], rebuild))).rejects.toThrow(
      'the morph target "smile"',
    );
  });

  it.each([
    ['the model has no bone "shin"', ({ node }) => node('knee').setName('shin')],
    [
      'the bone "knee" has been moved',
      ({ root }) => root.listSkins()[0].getInverseBindMatrices().getArray().fill(3, 28, 29),
    ],
    ['follow no bone', ({ parts }) => parts('body')[0].getAttribute('WEIGHTS_0').setElement(0, [0, 0, 0, 0])],
    ['follow no bone', ({ node }) => node('body').setSkin(null)],
    [
      '"hat" is a second mesh',
      ({ document, root, node }) =>
        root.listScenes()[0].addChild(document.createNode('hat').setMesh(node('body').getMesh())),
    ],
    ['the skeleton needs it', ({ node }) => node('body').dispose()],
  ])('is refused where %s', async (message, change) => {
    await expect(edit(skinned, change)).rejects.toThrow(message);
  });
});

describe('a texture', () => {
  const paint =
    (image, name) =>
    ({ root }) =>
      root.listTextures()[0].setImage(image).setName(name);

  it('goes back to its own file, in its own format', async () => {
    const { bytes, written } = await edit(
      windmill,
      paint(await encodePng(flat([9, 8, 7, 255], 128, 256)), 'windmill'),
      inGame,
    );
    expect([bytes === windmill, Object.keys(written)]).toEqual([true, [texture.path]]);
    expect([...written[texture.path].subarray(0, 131)]).toEqual([...texture.bytes.subarray(0, 128), 7, 8, 9]);
  });

  it('under a new name becomes a new file beside the model, once', async () => {
    const { read, written, glb, bytes } = await edit(
      windmill,
      paint(await encodePng(flat([255, 0, 0, 255], 12)), 'Red paint'),
      inGame,
    );
    expect(read().all('Mtl')[0].diffuseMap).toBe('red_paint.dds');
    expect(await decodeImage(written['Objects/Windmill/red_paint.dds'], '')).toEqual(flat([255, 0, 0, 255], 16));
    expect(await putBack(glb, bytes, { ...inGame, files: { ...inGame.files, ...written } })).toMatchObject({
      bytes,
      written: {},
    });
  });

  it('that changed after the GLB was made is not put back to what it was', async () => {
    const { glb } = await edit(windmill, ({ node }) => node('entrance').setScale([2, 2, 2]), inGame);
    const { written, warnings } = await putBack(glb, windmill, {
      ...inGame,
      files: { [texture.path]: texture.bytes.with(200, 1) },
    });
    expect([written, warnings]).toEqual([{}, [expect.stringContaining('windmill.dds has changed')]]);
  });

  it('is refused where it was edited and its file is not found', async () => {
    const { glb } = await edit(windmill, paint(await encodePng(flat([9, 8, 7, 255])), 'windmill'), inGame);
    await expect(putBack(glb, windmill)).rejects.toThrow('"Objects/Windmill/windmill.dds" is edited in the GLB');
  });
});

it('a new model has the faces, materials and textures of any GLB', async () => {
  const document = await new WebIO().readBinary((await convert(windmill, inGame)).bytes);
  document
    .getRoot()
    .listTextures()[0]
    .setImage(jpeg.encode(flat([0, 0, 255, 255]), 100).data)
    .setMimeType('image/jpeg');
  const { bytes, written, warnings } = await putBack(await new WebIO().writeBinary(document), undefined, {
    path: 'new/mill.cgf',
  });
  const [before, after] = [await convert(windmill), await convert(bytes, { path: 'new/mill.cgf', files: written })];
  const drawn = ({ primitives }) =>
    primitives.flatMap((part) => [...corners(part, 'POSITION'), ...corners(part, 'TEXCOORD_0')].map(String)).sort();
  expect(drawn(after)).toEqual(drawn(before));
  expect(
    readCgf(bytes)
      .all('Mtl')
      .filter(({ isMulti }) => !isMulti),
  ).toMatchObject([
    { name: 'windmill(TemplBumpDiffuse)/mat_stone', diffuseMap: 'windmill.dds' },
    { color: [255, 205, 100] },
    { color: [244, 234, 210] },
  ]);
  expect([after.warnings, after.triangles, warnings]).toEqual([
    [],
    before.triangles,
    [expect.stringContaining('static')],
  ]);
  expect((await decodeImage(written['new/windmill.dds'], '')).data[2]).toBeGreaterThan(245);
});
