import { encode, farCryFile, text } from '../../../examples/model/chunks.js';
import { listedResolver } from '../../../src/assets/index.js';
import { convertAsset } from '../../../src/index.js';
import { MemorySource } from '../../../src/io/index.js';
import {
  animatedChunks,
  compiledChunks,
  compiledSkinChunks,
  kneeClip,
  laterFile,
  MTL,
  packedClip,
  skinnedChunks,
} from '../../assets/model/fixtures.js';

const skinned = farCryFile(skinnedChunks());
const compiled = laterFile(compiledChunks());
const textFile = (content) => encode(text(content, content.length));

function convert(model, files = {}) {
  const resolver = listedResolver('house.cgf', Object.keys(files), async (path) => files[path]);
  return convertAsset(new MemorySource(model, 'house.cgf'), { resolver });
}

export default [
  {
    name: 'model',
    seeds: () => [
      skinned,
      compiled,
      farCryFile(animatedChunks()),
      laterFile(compiledSkinChunks(), { bigEndian: true }),
    ],
    run: (input) => convert(input),
  },
  {
    name: 'model clip',
    seeds: () => [kneeClip(0x826), kneeClip(0x827), packedClip()],
    run: (input) => convert(skinned, { 'house_walk.caf': input }),
  },
  {
    name: 'model clip list',
    seeds: () => [textFile('$AnimDir = .\nwalk = a.caf // slow\n$Include = house.cal')],
    run: (input) => convert(skinned, { 'house.cal': input, 'a.caf': kneeClip() }),
  },
  {
    name: 'model material file',
    seeds: () => [textFile(MTL)],
    run: (input) => convert(compiled, { 'house.mtl': input }),
  },
];
