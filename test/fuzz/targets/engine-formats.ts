import {
  createArchive,
  folderOf,
  MemorySource,
  openArchive,
  updateArchive,
  verifyArchive,
} from '../../../src/index.js';
import { buildBa2, buildBsa, buildMorrowind, dxt1 } from '../../formats/engines/bethesda.js';
import { buildIoStore } from '../../formats/engines/iostore.js';
import { buildPak } from '../../formats/engines/pak.js';
import { buildPck } from '../../formats/engines/pck.js';
import { buildBundle } from '../../formats/engines/unity.js';
import { buildVpk } from '../../formats/engines/vpk.js';
import { filesFrom } from '../../support/builders.js';
import { noise } from '../../support/bytes.js';

const files = filesFrom({ 'a/one.txt': 'text '.repeat(10), 'a/empty.txt': '', 'b.nif': noise(30), 'c/d.dds': 'x' });
const key = Buffer.from(noise(32));
const texture = dxt1(8, 2);
const textures = buildBa2(filesFrom({ 'a.dds': texture, 'b.dds': dxt1(4, 1) }), { textures: true });

const stores = [{ version: 3 }, { codec: 'Zlib' }, { version: 10, key }].map((each) => buildIoStore(files, each));

const flatPak = await createArchive(
  files.map(({ name, content }) => [name, content]),
  { format: 'unreal-pak', variant: '15' },
);

/** The writer gets the damaged archive too, even where its sums are wrong. */
const target = (format, build, settings, others = []) => ({
  name: format,
  seeds: () => [...settings.map((each) => build(files, each)), ...others],
  async run(input) {
    const archive = await openArchive(input, { format, key: key.toString('hex') });
    const [first, second, third] = archive.entries;
    const put = [...(first ? [first.path] : []), 'new/added.dds'].map((path) => [path, texture]);
    const outcomes = await Promise.allSettled([
      verifyArchive(archive),
      updateArchive(archive, {
        put,
        remove: second ? [second] : [],
        rename: third ? [[third.path, 'new/name.nif']] : [],
      }),
    ]);
    // A bug outranks a refusal.
    const errors = outcomes.flatMap((outcome) => outcome.reason ?? []);
    if (errors.length > 0) throw errors.find((error) => error.name !== 'GrafsError') ?? errors[0];
  },
});

export default [
  target(
    'valve-vpk',
    buildVpk,
    [{ version: 1 }, { preload: 4, signed: true }],
    [buildVpk(files, { parts: 1 })['test_dir.vpk']],
  ),
  target('godot-pck', buildPck, [
    { format: 0 },
    { format: 1, program: 'linux' },
    { program: 'windows', key },
    { format: 3, key, plainDirectory: true },
  ]),
  target(
    'bethesda-bsa',
    buildBsa,
    [{ version: 103 }, { version: 104, compressed: true, embedded: true }, { compressed: true }],
    [buildMorrowind(files)],
  ),
  target('bethesda-ba2', buildBa2, [{ version: 1 }, { version: 3 }], [textures]),
  target(
    'unreal-pak',
    buildPak,
    [
      { version: 1 },
      { version: 4, codec: 'Zlib' },
      { version: 9, key },
      { codec: 'LZ4' },
      { codec: 'Zlib', key, sealed: true },
      { version: 12, codec: 'Oodle' },
    ],
    [flatPak.archive.read()],
  ),
  {
    name: 'unreal-iostore',
    seeds: () => stores.map((store) => store['game.utoc']),
    async run(input) {
      // The version, which few mutations touch, tells which data file goes with this table.
      const store = stores.find((each) => each['game.utoc'][16] === input[16]) ?? stores[0];
      const folder = folderOf([['game.ucas', new MemorySource(store['game.ucas'])]]);
      await verifyArchive(
        await openArchive(input, { name: 'game.utoc', format: 'unreal-iostore', key: key.toString('hex'), folder }),
      );
    },
  },
  target('unityfs', buildBundle, [
    { flags: 0x40, blockSize: 32 },
    { version: 8, engine: '0.0.0', flags: 0x2c2, blockFlags: 0x40 },
  ]),
  {
    name: 'DDS into a BA2',
    seeds: () => [texture],
    run: async (input) => updateArchive(await openArchive(textures), { put: { 'b.dds': input } }),
  },
];
