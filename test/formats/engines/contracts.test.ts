import fc from 'fast-check';
import { bethesdaBa2 } from '../../../src/formats/bethesda-ba2/index.js';
import { bethesdaBsa } from '../../../src/formats/bethesda-bsa/index.js';
import { godotPck } from '../../../src/formats/godot-pck/index.js';
import { unityFs } from '../../../src/formats/unityfs/index.js';
import { unrealIoStore } from '../../../src/formats/unreal-iostore/index.js';
import { unrealPak } from '../../../src/formats/unreal-pak/index.js';
import { valveVpk } from '../../../src/formats/valve-vpk/index.js';
import { noise } from '../../support/bytes.js';
import { describeContract } from '../contract.js';
import { buildBa2, buildBsa, buildMorrowind, dxt1, parseBa2, parseBsa, parseMorrowind } from './bethesda.js';
import { buildIoStore } from './iostore.js';
import { buildPak, parsePak } from './pak.js';
import { buildPck, parsePck } from './pck.js';
import { buildBundle, parseBundle } from './unity.js';
import { buildVpk, parseVpk } from './vpk.js';

const key = Buffer.from(noise(32));
const name = (index) => `${['', 'meshes/', 'a/b/'][index % 3]}file${index}.${['nif', 'txt', 'dds', 'wav'][index % 4]}`;
const inFolder = { name: (index) => `data/${name(index)}` };

/** `settings` go to the builder and the parser, and name the enrolment. */
function enrol(format, build, parse, { variant = false, ...settings }, contract = {}) {
  describeContract({
    format,
    name,
    variant,
    label: `${variant || ''} ${JSON.stringify({ ...settings, key: settings.key && true })}`,
    options: { key: settings.key?.toString('hex') },
    build: (files) => build(files, settings),
    parse: parse && ((bytes, files) => parse(bytes, format === valveVpk ? files : settings)),
    ...contract,
  });
}

for (const settings of [
  { version: 1, preload: 9, variant: '1' },
  { version: 1, parts: 2 },
  { version: 2, variant: '2' },
  { version: 2, parts: 2, preload: 9, signed: true },
])
  enrol(valveVpk, buildVpk, parseVpk, settings, { renameIsExact: false });

for (const settings of [
  { format: 0, variant: '2' },
  { format: 1, variant: '3' },
  { format: 2, variant: '4' },
  { format: 3, variant: '4.5' },
  { format: 0, program: 'macos' },
  { format: 1, program: 'linux' },
  { format: 2, program: 'windows', key },
  { format: 3, program: 'linux', key, plainDirectory: true },
])
  enrol(godotPck, buildPck, parsePck, settings, {
    renameIsExact: !settings.key,
    disguises: settings.program ? [] : undefined,
  });

enrol(bethesdaBsa, buildMorrowind, parseMorrowind, { variant: 'morrowind' });
for (const settings of [
  { version: 103, compressed: true, variant: 'oblivion-zlib' },
  { version: 104, embedded: true, variant: 'skyrim' },
  { version: 105, compressed: true, embedded: true, variant: 'skyrim-se-lz4' },
])
  enrol(bethesdaBsa, buildBsa, parseBsa, settings, { ...inFolder, renameIsExact: false });

for (const version of [1, 2, 3]) enrol(bethesdaBa2, buildBa2, parseBa2, { version });
const textures = fc.tuple(fc.constantFrom(4, 10, 64), fc.integer({ min: 1, max: 3 }), fc.nat());
enrol(
  bethesdaBa2,
  buildBa2,
  undefined,
  { version: 8, textures: true },
  { content: textures.map((shape) => dxt1(...shape)) },
);

for (const settings of [
  { version: 1, variant: '1' },
  { version: 3, codec: 'Zlib', variant: '3' },
  { version: 4, codec: 'Gzip', key, sealed: true },
  { version: 8, narrow: true, codec: 'Zlib', variant: '8a' },
  { version: 9, key },
  { version: 9, variant: '9' },
  { version: 10, codec: 'LZ4', variant: '10' },
  { version: 12, variant: '12' },
  { version: 11, codec: 'Zlib', key, sealed: true },
])
  enrol(unrealPak, buildPak, parsePak, settings, { renameIsExact: settings.version < 10 && !settings.sealed });
enrol(unrealPak, buildPak, undefined, { version: 11, codec: 'Zstd', key }, { renameIsExact: false });

for (const settings of [
  { version: 6 },
  { version: 6, engine: '2019.4.40f1', flags: 0x40, blockFlags: 0x40, blockSize: 2 ** 20 },
  { version: 7, engine: '2020.3.0f1', flags: 0xc2 },
  { version: 8, engine: '0.0.0', flags: 0x242 },
])
  enrol(unityFs, buildBundle, (bytes) => parseBundle(bytes).contents, settings, {
    name: (index) => `CAB-${index}`,
    renameIsExact: false,
  });

for (const settings of [
  { version: 3 },
  { version: 8, codec: 'Zlib', key, partitionSize: 4096 },
  { version: 10, codec: 'Oodle', key },
])
  enrol(unrealIoStore, buildIoStore, undefined, settings);
