import fc from 'fast-check';
import { buildGrp as grp } from '../../src/formats/build-grp.js';
import { doomWad } from '../../src/formats/doom-wad/index.js';
import { eaBig } from '../../src/formats/ea-big.js';
import { gtaImg } from '../../src/formats/gta-img.js';
import { quakePak } from '../../src/formats/quake-pak.js';
import { renpyRpa } from '../../src/formats/renpy-rpa/index.js';
import { rgssad } from '../../src/formats/rgssad/index.js';
import { xp3 } from '../../src/formats/xp3/index.js';
import { be32, noise } from '../support/bytes.js';
import * as made from './classic-builders.js';
import { describeContract } from './contract.js';

const inFolder = (index) => `data/${'a'.repeat(index % 5)}${index}.bin`;

/** Enrols one format once for each set of its builder's options. */
function enrol(shared, build, cases) {
  for (const [label, [variant, options]] of Object.entries(cases)) {
    describeContract({ name: inFolder, ...shared, label, variant, build: (files) => build(files, options) });
  }
}

// Its builder puts junk after each name, which a longer name would overwrite.
enrol({ format: quakePak, parse: made.parsePak, name: (index) => `data/${index}.bin` }, made.buildPak, {
  Quake: ['quake', {}],
  'table first, aligned': [false, { tableFirst: true, alignment: 4 }],
  SiN: ['sin', { signature: 'SPAK', nameSize: 120 }],
});

enrol({ format: doomWad, parse: made.parseWad, name: (index) => `LUMP${index}` }, made.buildWad, {
  PWAD: ['PWAD', {}],
  'IWAD, aligned': ['IWAD', { signature: 'IWAD', alignment: 4 }],
});

enrol({ format: grp, parse: made.parseGrp, name: (index) => `TILES${index}.ART` }, made.buildGrp, {
  plain: [undefined, ''],
  'with bytes after the last file': [false, 'trailer'],
});

enrol({ format: eaBig, parse: made.parseBig }, made.buildBig, {
  BIGF: ['BIGF', { sizeField: be32, alignment: 64 }],
  BIG4: ['BIG4', { signature: 'BIG4', trailer: 'L253\0\0\0\0' }],
  C0FB: ['C0FB', { signature: 'C0FB' }],
});

const wholeSectors = fc.tuple(fc.nat(3), fc.nat()).map(([sectors, seed]) => noise(sectors * 2048, seed));
enrol(
  {
    format: gtaImg,
    parse: made.parseImg,
    content: wholeSectors,
    mayEndEarly: true,
    name: (index) => `car${index}.dff`,
  },
  made.buildImg,
  { 'version 1': ['1', 1], 'version 2': ['2', 2] },
);

describeContract({ format: rgssad, variant: '1', build: made.buildRgss1, name: inFolder });
describeContract({ format: rgssad, variant: '3', build: made.buildRgss3, name: inFolder });

enrol({ format: renpyRpa, renameIsExact: false }, made.buildRpa, {
  '3.0': ['3.0', {}],
  '2.0 with prefixes': ['2.0', { version: 'RPA-2.0', prefix: 16 }],
  '3.2 in segments': [false, { version: 'RPA-3.2', split: true }],
  'ALT-1.0': [false, { version: 'ALT-1.0' }],
});

enrol({ format: xp3, renameIsExact: false, parse: made.parseXp3 }, made.buildXp3, {
  'version 1': ['1', { version: 1 }],
  'version 2, compressed, in segments': ['2', { compress: true, split: true }],
  'inside a program': [false, { inProgram: true }],
});
