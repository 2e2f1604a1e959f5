import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { getBounds } from '@gltf-transform/core';
import fc from 'fast-check';
import validator from 'gltf-validator';
import { describe, expect, it } from 'vitest';
import { controller, farCryFile, node } from '../../../examples/model/chunks.js';
import { modelConverter } from '../../../src/assets/model/index.js';
import { GrafsError, viewOf } from '../../../src/io/index.js';
import targets from '../../fuzz/targets/models.js';
import { hasShared, samples } from '../../support/samples.js';
import { kneeClip, laterFile, NO_TCB, simpleModel } from './fixtures.js';
import { convert, names, round } from './support.js';

it('claims models by content, but no animations', () => {
  const claims = (bytes, name) => modelConverter.detect(bytes.subarray(0, 256), { size: bytes.length, path: name });
  expect([claims(simpleModel(), '0001.dat'), claims(laterFile([node(1, 'a')]), 'a.skin')]).toEqual([true, true]);
  expect([claims(kneeClip(), '0001.dat'), claims(laterFile([node(1, 'a')]), 'a.ANM')]).toEqual([false, false]);
  expect(claims(simpleModel().subarray(0, 10), 'a.cgf')).toBe(false);
});

describe('bad input', () => {
  it('salvages a file whose table offset was never written', async () => {
    const model = simpleModel();
    viewOf(model).setInt32(16, -1);
    const { triangles, warnings } = await convert(model);
    expect([triangles, warnings]).toEqual([1, [expect.stringContaining('recovered')]]);
  });

  it('is refused when a small file asks for a huge model', async () => {
    const keys = Array.from({ length: 1000 }, (_, key) => [key * 1e6, key, 0, 0, ...NO_TCB]);
    const model = farCryFile([node(2, 'a', { controllers: [3, -1, -1] }), controller(3, 9, keys)]);
    await expect(convert(model)).rejects.toMatchObject({ code: 'limit' });
  });

  it.each(targets)('as a $name gives a valid GLB or a GrafsError', async ({ seeds, run }) => {
    const word = fc.oneof(fc.integer({ min: -2, max: 9 }), fc.integer(), fc.constantFrom(0x7fc00000, 0x50000000, 1));
    const edits = fc.array(fc.tuple(fc.nat(), word), { maxLength: 6 });
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...seeds()),
        edits,
        fc.option(fc.nat(), { freq: 2 }),
        async (seed, changes, cut) => {
          const bytes = seed.slice();
          for (const [at, value] of changes) viewOf(bytes).setInt32((at % (bytes.length - 3)) & ~3, value, true);
          const result = await run(bytes.subarray(0, (cut ?? Infinity) % (bytes.length + 1) || bytes.length)).catch(
            (error) => {
              if (!(error instanceof GrafsError)) throw error;
            },
          );
          const report = result && (await validator.validateBytes(result.bytes));
          expect(report?.issues.messages.filter(({ severity }) => severity === 0) ?? []).toEqual([]);
        },
      ),
    );
  });
});

describe.skipIf(!hasShared)('real models', () => {
  const all = samples('cry/');
  const models = all.filter(({ file }) => /\.(cgf|cga|chr|skin)$/.test(file));
  const convertSample = (name, options) => {
    const files = Object.fromEntries(all.map(({ location }) => [basename(location), readFileSync(location)]));
    return convert(files[name], { path: name, files, ...options });
  };

  it.each(models)('$file has the triangles and names that another reader found', async ({ file, expected }) => {
    const { root, triangles } = await convertSample(basename(file), { collision: true });
    expect(triangles).toBe(expected.triangles);
    expect(names(root.listNodes())).toEqual(expect.arrayContaining(expected.nodes));
    if (expected.materials) expect(expected.materials).toEqual(expect.arrayContaining(names(root.listMaterials())));
    if (expected.bones) expect(root.listSkins()[0].listJoints()).toHaveLength(expected.bones);
  });

  it('reads half-float positions and the clip beside the model', async () => {
    const { root } = await convertSample('frankenstein.cga');
    const { min, max } = getBounds(root.getDefaultScene());
    expect(round([max[0] - min[0], max[1] - min[1]])).toEqual([0.2, 0.4]);
    expect(names(root.listAnimations())).toEqual(['switch_on']);
  });
});
