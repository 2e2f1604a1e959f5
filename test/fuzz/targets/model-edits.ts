import { WebIO } from '@gltf-transform/core';
import { farCryFile } from '../../../examples/model/chunks.js';
import { convertAsset, convertBack, encodeAsset, MemorySource } from '../../../src/index.js';
import { animatedChunks, skinnedChunks } from '../../assets/model/fixtures.js';

const named = (model) => new MemorySource(model, 'house.cgf');

/** A GLB with a moved vertex, so that the writer has work to do. */
async function editedGlb(model) {
  const document = await new WebIO().readBinary((await convertAsset(named(model))).bytes);
  document.getRoot().listMeshes()[0].listPrimitives()[0].getAttribute('POSITION').setElement(0, [0.1, 0.2, 0.3]);
  return new WebIO().writeBinary(document);
}

const models = { skinned: farCryFile(skinnedChunks()), animated: farCryFile(animatedChunks()) };
const edits = { skinned: await editedGlb(models.skinned), animated: await editedGlb(models.animated) };

export default [
  ...Object.entries(models).flatMap(([kind, model]) => [
    { name: `edit of a ${kind} model`, seeds: () => [edits[kind]], run: (input) => convertBack(input, named(model)) },
    {
      name: `${kind} model under an edit`,
      seeds: () => [model],
      run: (input) => convertBack(edits[kind], named(input)),
    },
  ]),
  { name: 'new model', seeds: () => Object.values(edits), run: (input) => encodeAsset(input, 'house.cgf') },
];
