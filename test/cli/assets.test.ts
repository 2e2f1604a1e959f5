import { WebIO } from '@gltf-transform/core';
import { unzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { makeModel, makeModelTexture } from '../../examples/make-model.js';
import { decodeImage, encodePng } from '../../src/assets/images/index.js';
import { readCgf } from '../assets/model/edit-support.js';
import { sandbox } from '../support/cli.js';

const texture = makeModelTexture();
const MODEL = 'Objects/Windmill/windmill.cgf';
const GLB = 'art/Objects.pak_files/Objects/Windmill/windmill.glb';
const PNG = 'art/Textures.pak_files/Objects/Windmill/windmill.png';
const flat = (rgba, width = 128, height = 256) =>
  encodePng({ width, height, data: Uint8Array.from({ length: width * height * 4 }, (_, at) => rgba[at % 4]) });
const succeeds = ({ status, err }) => expect(status, err).toBe(0);

async function editGlb(box, path, change) {
  const document = await new WebIO().readBinary(box.read(path));
  const root = document.getRoot();
  await change({
    texture: root.listTextures()[0],
    entrance: root.listNodes().find((node) => node.getName() === 'entrance'),
  });
  box.write({ [path]: await new WebIO().writeBinary(document) });
}

describe('a model whose texture is in another archive of the game', () => {
  function extracted() {
    const box = sandbox({
      'game/Objects.pak': zipSync({ [MODEL]: makeModel() }),
      'game/Textures.pak': zipSync({ [texture.path]: texture.bytes }),
    });
    succeeds(box.grafs('extract', 'game', '-o', 'art', '--convert'));
    const entry = (archive, path) => unzipSync(box.read(`game/${archive}.pak`))[path];
    const colour = async () => [...(await decodeImage(entry('Textures', texture.path), '')).data.subarray(0, 3)];
    return { box, entry, colour, entrance: () => readCgf(entry('Objects', MODEL)).node('entrance').position };
  }

  test('goes back with its painted texture, and restore undoes both', async () => {
    const { box, colour, entrance } = extracted();
    const before = box.tree('game');
    await editGlb(box, GLB, async ({ texture, entrance }) => {
      texture.setImage(await flat([9, 8, 7, 255]));
      entrance.setTranslation([1, 0, 0]);
    });
    succeeds(box.grafs('update', 'game', 'art'));
    expect([await colour(), entrance()]).toEqual([
      [9, 8, 7],
      [100, 0, 0],
    ]);
    expect(box.grafs('update', 'game', 'art').out).toContain('nothing changed');
    succeeds(box.grafs('restore', 'game'));
    expect(box.tree('game')).toMatchObject(before);
  });

  test("does not undo an edit of the texture's own PNG", async () => {
    const { box, colour, entrance } = extracted();
    box.write({ [PNG]: await flat([1, 2, 3, 255]) });
    succeeds(box.grafs('update', 'game', 'art'));
    await editGlb(box, GLB, ({ entrance }) => entrance.setTranslation([2, 0, 0]));
    succeeds(box.grafs('update', 'game', 'art'));
    expect([await colour(), entrance()]).toEqual([
      [1, 2, 3],
      [200, 0, 0],
    ]);
  });

  test('is refused where the GLB and the PNG are painted differently', async () => {
    const { box } = extracted();
    const before = box.tree('game');
    box.write({ [PNG]: await flat([1, 2, 3, 255]) });
    await editGlb(box, GLB, async ({ texture }) => texture.setImage(await flat([9, 8, 7, 255])));
    expect(box.grafs('update', 'game', 'art')).toMatchObject({ status: 1, err: expect.stringContaining('windmill.') });
    expect(box.tree('game')).toEqual(before);
  });

  test("does not paint over a patch's version of the texture", async () => {
    const { box } = extracted();
    box.write({ 'game/Textures.pak': zipSync({ [texture.path]: texture.bytes.with(128, 77) }) });
    const before = box.tree('game');
    await editGlb(box, GLB, async ({ texture }) => texture.setImage(await flat([9, 8, 7, 255])));
    expect(box.grafs('update', 'game', 'art')).toMatchObject({
      status: 1,
      err: expect.stringContaining('windmill.dds'),
    });
    expect(box.tree('game')).toEqual(before);
  });

  test('gets a texture under a new name beside itself', async () => {
    const { box, entry } = extracted();
    await editGlb(box, GLB, async ({ texture }) => texture.setName('red').setImage(await flat([255, 0, 0, 255], 8, 8)));
    succeeds(box.grafs('update', 'game', 'art'));
    expect((await decodeImage(entry('Objects', 'Objects/Windmill/red.dds'), '')).data[0]).toBe(255);
    await editGlb(box, GLB, async ({ texture }) => texture.setImage(await flat([0, 255, 0, 255], 8, 8)));
    succeeds(box.grafs('update', 'game', 'art'));
    const { diffuseMap } = readCgf(entry('Objects', MODEL)).all('Mtl')[0];
    expect((await decodeImage(entry('Objects', `Objects/Windmill/${diffuseMap}`), '')).data[1]).toBe(255);
  });
});

test('convert takes a GLB back with --like, and makes a new model without', async () => {
  const box = sandbox({ [MODEL]: makeModel(), [texture.path]: texture.bytes });
  succeeds(box.grafs('convert', MODEL, 'mill.glb'));
  succeeds(box.grafs('convert', 'mill.glb', 'same.cgf', '--like', MODEL));
  expect(box.read('same.cgf')).toEqual(makeModel());

  succeeds(box.grafs('convert', 'mill.glb', 'new/mill.cgf'));
  expect(box.list('new')).toEqual(['mill.cgf', 'windmill.dds']);

  await editGlb(box, 'mill.glb', async ({ texture }) => texture.setImage(await flat([9, 8, 7, 255])));
  succeeds(box.grafs('convert', 'mill.glb', 'copy/mill.cgf', '--like', MODEL));
  expect([box.list('copy'), box.read(texture.path)]).toEqual([['mill.cgf', 'windmill.dds'], texture.bytes]);
  succeeds(box.grafs('convert', 'mill.glb', MODEL, '--like', MODEL));
  expect([...box.read(texture.path).subarray(128, 131)]).toEqual([7, 8, 9]);
  expect(box.read(`${texture.path}.bak`)).toEqual(texture.bytes);
});

test("a BMP's PNG that is saved again with the same pixels leaves its entry alone", async () => {
  const box = sandbox({ 'a.png': await flat([1, 2, 3, 255], 3, 3) });
  succeeds(box.grafs('convert', 'a.png', 'a.bmp'));
  box.write({ 'a.zip': zipSync({ 'a.bmp': box.read('a.bmp') }) });
  succeeds(box.grafs('extract', 'a.zip', '-o', 'art', '--convert'));
  box.write({ 'art/a.png': Buffer.concat([box.read('art/a.png'), Buffer.from('saved again')]) });
  expect(box.grafs('update', 'a.zip', 'art')).toMatchObject({
    status: 0,
    out: expect.stringContaining('nothing changed'),
  });
});
