import fc from 'fast-check';
import { noise } from '../../support/bytes.js';
import * as computer from './computer.js';
import * as consoles from './consoles.js';
import { buildMpq } from './mpq.js';
import * as nintendo from './nintendo.js';

const inFolder = (index) => `dir/file${String(index).padStart(2, '0')}.bin`;
const flat = (index) => `file${String(index).padStart(2, '0')}.bin`;
const numbered = (index) => `${String(index).padStart(5, '0')}.bin`;
const resource = (index) => `file${index}.2da`;
const keyed = (digits) => (index) => `0000000A_0000000B_${String(index).padStart(digits, '0')}.bin`;
/** Formats without names give an entry the extension of its content, so this must look like no type of file. */
const typeless = fc.tuple(fc.nat(3000), fc.nat()).map(([length, seed]) => noise(length, seed).fill(0xa5, 0, 32));
const filled = typeless.filter(({ length }) => length > 0);
const names = (name) => ({ names: Array.from({ length: 120 }, (_, index) => name(index)) });

const unsigned = { disguises: [] };
const after = { disguises: ['after'] };
const notAfter = { disguises: ['before', 'signature'] };
const notBefore = { disguises: ['after', 'signature'] };
const repacked = { renameIsExact: false, variant: false, ...unsigned };
const byNumber = { name: numbered, content: typeless, edits: ['replace', 'add'] };

const enrol = (id, label, build, options = {}) => ({ id, label, build, name: inFolder, ...options });
const having = (build, options) => (files) => build(files, options);

/** Each version of each format, with what the contract needs to know of it. The fuzzer takes its seeds from here too. */
// biome-ignore format: a line for each
export const ENROLMENTS = [
  enrol('nintendo-sarc', 'little-endian', nintendo.buildSarc, { parse: nintendo.parseSarc, renameIsExact: false }),
  enrol('nintendo-sarc', 'big-endian, no names', having(nintendo.buildSarc, { little: false, named: false, alignment: 128 }), { parse: nintendo.parseSarc, variant: 'big-endian', renameIsExact: false, options: names(inFolder) }),
  enrol('nintendo-sarc', 'Yaz0', (files) => nintendo.yaz0(nintendo.buildSarc(files)), repacked),
  enrol('nintendo-narc', 'named', nintendo.buildNarc, { renameIsExact: false }),
  enrol('nintendo-narc', 'numbered', having(nintendo.buildNarc, { named: false }), byNumber),
  enrol('nintendo-narc', 'LZ77', (files) => nintendo.lz77(nintendo.buildNarc(files)), repacked),
  enrol('nintendo-u8', '', nintendo.buildU8, { parse: nintendo.parseU8 }),
  enrol('nintendo-rarc', '', nintendo.buildRarc, { parse: nintendo.parseRarc, renameIsExact: false }),
  enrol('nintendo-rarc', 'Yay0', (files) => nintendo.yay0(nintendo.buildRarc(files)), repacked),
  enrol('westwood-pak', 'Kyrandia', computer.buildWestwoodPak, { name: (index) => flat(index).toUpperCase(), ...after }),
  enrol('westwood-pak', 'Dune II', having(computer.buildWestwoodPak, { ending: 'zero' }), { name: (index) => flat(index).toUpperCase(), mayEndEarly: true, variant: false, ...unsigned }),
  enrol('westwood-pak', 'Eye of the Beholder', having(computer.buildWestwoodPak, { ending: 'size' }), { name: (index) => flat(index).toUpperCase(), variant: false, ...after }),
  enrol('westwood-mix', 'Tiberian Dawn', computer.buildMix, { name: flat, parse: computer.parseMix, options: names(flat), ...after }),
  enrol('westwood-mix', 'Red Alert', having(computer.buildMix, { flags: 0x10000 }), { name: flat, parse: computer.parseMix, options: names(flat), variant: false, ...unsigned }),
  enrol('bioware-erf', '1.0', computer.buildErf, { name: resource }),
  enrol('bioware-erf', '1.1', having(computer.buildErf, { version: 'V1.1', kind: 'HAK' }), { name: (index) => `a_longer_name_for_${resource(index)}`, variant: '1.1', ...after }),
  enrol('bioware-erf', '2.0', computer.buildErf2, { name: flat, variant: false, ...after }),
  enrol('bioware-erf', '2.2', having(computer.buildErf2, { packed: true }), { name: flat, variant: false, ...after }),
  enrol('bioware-rim', '', computer.buildRim, { name: resource }),
  enrol('bioware-bif', '', computer.buildBif, { name: (index) => numbered(index).replace('bin', 'itm') }),
  enrol('bioware-bif', 'BIFC', having(computer.buildBif, { packing: 'bifc' }), { name: (index) => numbered(index).replace('bin', 'itm'), ...after }),
  enrol('bioware-bif', 'CBF', having(computer.buildBif, { packing: 'cbf' }), { name: (index) => numbered(index).replace('bin', 'itm'), ...after }),
  enrol('bioware-key', '', computer.buildKey, { name: (index) => `item${index}.itm`, ...after }),
  enrol('infinity-sav', '', computer.buildSav, { name: flat, ...unsigned }),
  enrol('darkforces-gob', 'Dark Forces', computer.buildGob, { name: (index) => flat(index).toUpperCase() }),
  enrol('darkforces-gob', 'Jedi Knight', having(computer.buildGob, { jediKnight: true }), { variant: 'jedi-knight', ...after }),
  enrol('arma-pbo', '', computer.buildPbo, after),
  enrol('arma-pbo', 'Flashpoint', having(computer.buildPbo, { bare: true, packed: true }), { variant: false, ...after }),
  enrol('gmod-gma', '', computer.buildGma),
  enrol('totalwar-pack', 'PFH5', computer.buildTotalWar),
  enrol('totalwar-pack', 'PFH3', having(computer.buildTotalWar, { version: 3, times: true }), { variant: 'pfh3', ...after }),
  enrol('totalwar-pack', 'PFH6', having(computer.buildTotalWar, { version: 6, times: true }), { variant: false, ...after }),
  enrol('descent-hog', 'DHF', computer.buildHog, { name: flat, ...notAfter }),
  enrol('descent-hog', 'D2X', having(computer.buildHog, { signature: 'D2X' }), { name: (index) => `a long ${flat(index)}`, content: filled, variant: 'd2x', ...unsigned }),
  enrol('descent-hog', 'HOG2', having(computer.buildHog, { signature: 'HOG2' }), { name: flat, variant: 'hog2', ...after }),
  enrol('fallout-dat', '', computer.buildFallout, { name: (index) => `ART/${flat(index).toUpperCase()}`, ...after }),
  enrol('fallout2-dat', '', computer.buildFallout2, unsigned),
  enrol('maxis-dbpf', '1.0', having(computer.buildDbpf, { major: 1 }), { name: keyed(8), variant: '1.0' }),
  enrol('maxis-dbpf', '1.1', having(computer.buildDbpf, { major: 1, wide: true }), { name: keyed(16), variant: '1.1' }),
  enrol('maxis-dbpf', '2.1', having(computer.buildDbpf, { packed: true }), { name: keyed(16), variant: '2.1' }),
  enrol('gothic-vdf', '', computer.buildVdf, { name: (index) => inFolder(index).toUpperCase(), ...after }),
  enrol('might-and-magic-lod', 'VI', computer.buildLod, { name: flat, variant: false }),
  enrol('might-and-magic-lod', 'VIII', having(computer.buildLod, { game: 'MMVIII' }), { name: flat, variant: false }),
  enrol('might-and-magic-lod', 'Heroes III', having(computer.buildLod, { game: 'heroes' }), { name: flat }),
  enrol('electron-asar', '', computer.buildAsar, { renameIsExact: false, ...after }),
  enrol('ragnarok-grf', '0x200', computer.buildGrf, { renameIsExact: false }),
  enrol('ragnarok-grf', '0x300', having(computer.buildGrf, { version: 0x300 }), repacked),
  enrol('cri-afs', 'named', consoles.buildAfs, { name: flat, ...notBefore }),
  enrol('cri-afs', 'pointer before the data', having(consoles.buildAfs, { pointerLast: true }), { name: flat, variant: false, ...notBefore }),
  enrol('cri-afs', 'numbered', having(consoles.buildAfs, { named: false }), { ...byNumber, variant: false }),
  enrol('cri-awb', '', consoles.buildAwb, { name: numbered, content: typeless }),
  enrol('cri-cpk', 'by name', consoles.buildCpk, { renameIsExact: false }),
  enrol('cri-cpk', 'by id', having(consoles.buildCpk, { byId: true }), { name: numbered, content: typeless, renameIsExact: false }),
  enrol('sony-psarc', '', consoles.buildPsarc, { renameIsExact: false }),
  enrol('sony-psarc', 'absolute paths', having(consoles.buildPsarc, { absolute: true }), repacked),
  enrol('blizzard-mpq', '', buildMpq, { options: names(inFolder), renameIsExact: false }),
  enrol('blizzard-mpq', 'an encrypted map', having(buildMpq, { secret: true, map: true }), { options: names(inFolder), edits: ['replace', 'add', 'remove'], ...repacked }),
];
