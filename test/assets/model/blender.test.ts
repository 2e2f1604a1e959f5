import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { makeModel, makeModelTexture } from '../../../examples/make-model.js';
import { controller, farCryFile, mesh, node } from '../../../examples/model/chunks.js';
import { decodeImage } from '../../../src/assets/images/index.js';
import { hasProgram, sandbox } from '../../support/cli.js';
import { hasShared, samples } from '../../support/samples.js';
import { putBack, readCgf } from './edit-support.js';
import { animatedChunks, kneeClip, NO_TCB, skinnedChunks, TRIANGLE } from './fixtures.js';
import { convert, corners, names } from './support.js';

const SCRIPT = fileURLToPath(new URL('blender.py', import.meta.url));
const texture = makeModelTexture();
const windmill = {
  model: makeModel(),
  path: 'Objects/Windmill/windmill.cgf',
  files: { [texture.path]: texture.bytes },
};
const skinned = { model: farCryFile(skinnedChunks()), files: { 'model_kick.caf': kneeClip() } };

/** Takes each model through one run of Blender, with the Python of its `edit`, and puts the result back. */
async function throughBlender(jobs) {
  const box = sandbox();
  for (const [index, job] of jobs.entries())
    if (job.model) box.write({ [`${index}.glb`]: (await convert(job.model, job)).bytes });
  const listed = jobs.map(({ model, edit }, index) => ({
    edit,
    input: model && box.path(`${index}.glb`),
    output: box.path(`out${index}.glb`),
  }));
  box.write({ 'jobs.json': JSON.stringify(listed) });
  execFileSync('blender', ['-b', '--python-exit-code', '1', '--python', SCRIPT, '--', box.path('jobs.json')], {
    stdio: 'pipe',
  });
  return Promise.all(
    jobs.map((job, index) => putBack(box.read(`out${index}.glb`), job.model, { ...job, collision: false })),
  );
}

async function expectUnchanged(jobs) {
  const results = await throughBlender(jobs);
  expect(results.map(({ bytes, written }, index) => [bytes === jobs[index].model, written])).toEqual(
    jobs.map(() => [true, {}]),
  );
}

describe.skipIf(!hasProgram('blender'))('Blender', () => {
  it('leaves a model that it only imports and exports as it was', () => {
    const late = [
      node(8, 'latch', { object: 9, controllers: [10, -1, -1] }),
      mesh(9, TRIANGLE),
      controller(10, 9, [
        [49_000, 0, 0, 5, ...NO_TCB],
        [50_000, 0, 0, 9, ...NO_TCB],
      ]),
    ];
    return expectUnchanged([
      windmill,
      { ...windmill, collision: true },
      skinned,
      { model: farCryFile([...animatedChunks(), ...late]) },
    ]);
  });

  it.skipIf(!hasShared)('does the same for real models', () =>
    expectUnchanged(
      samples('cry/')
        .filter(({ file }) => /\.cg[fa]$/.test(file))
        .map(({ location }) => ({ model: readFileSync(location) })),
    ),
  );

  it('makes edits that the converted result shows', async () => {
    const [mill, body] = await throughBlender([
      {
        ...windmill,
        edit: `
for vertex in objects['tower'].data.vertices:
    if vertex.co.z > 9.6: vertex.co.z = 12
objects['entrance'].location.x = 1
bpy.ops.mesh.primitive_cube_add(size=1, location=(3, 0, 0.5))
bpy.context.object.name = 'crate'
red = bpy.data.materials.new('red')
red.diffuse_color = (1, 0, 0, 1)
bpy.context.object.data.materials.append(red)
picture = bpy.data.images['windmill']
picture.pixels = [1, 0, 1, 1] * (128 * 256)
picture.pack()`,
      },
      { ...skinned, edit: `objects['body'].vertex_groups['knee'].add([0], 1, 'REPLACE')` },
    ]);
    const shown = await convert(mill.bytes, windmill);
    const partsOf = (name) => shown.node(name).getMesh().listPrimitives();
    expect(Math.max(...corners(partsOf('tower')[0], 'POSITION').map(([, y]) => y))).toBe(12);
    expect(shown.node('entrance').getTranslation()[0]).toBeCloseTo(1);
    expect(names(partsOf('crate').map((part) => part.getMaterial()))).toEqual(['red']);
    expect(partsOf('crate')[0].getMaterial().getBaseColorFactor().map(Math.round)).toEqual([1, 0, 0, 1]);
    expect([...(await decodeImage(mill.written[texture.path], '')).data.subarray(0, 4)]).toEqual([255, 0, 255, 255]);
    const [before, after] = [windmill.model, mill.bytes].map(readCgf);
    expect(after.meshOf('sails').bytes).toEqual(before.meshOf('sails').bytes);
    expect(after.meshOf('tower').vertices).toHaveLength(before.meshOf('tower').vertices.length);
    expect(
      readCgf(body.bytes)
        .meshOf('body')
        .links[0].map((link) => link[4]),
    ).toEqual([0.5, 0.5]);
  });

  it('makes a model that becomes a CGF', async () => {
    const [{ bytes }] = await throughBlender([
      { edit: 'bpy.ops.mesh.primitive_uv_sphere_add(segments=8, ring_count=6)\nbpy.ops.object.shade_smooth()' },
    ]);
    const { vertices, faces } = readCgf(bytes).meshOf('Sphere');
    expect([vertices.length, faces.length, new Set(faces.map((face) => face[4])).size]).toEqual([42, 80, 1]);
  });
});
