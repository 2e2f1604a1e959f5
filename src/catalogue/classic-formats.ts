import type { Descriptor } from './descriptor.js';

/** Nintendo's archives may be under Yaz0, Yay0 or LZ77, whose header is one byte unless it has a signature. */
const PACKED = ['Yaz0', 'Yaz1', 'Yay0', 'LZ77', 'CMPR', '\x10', '\x11'];
const ERF = [
  'ERF V1.0',
  'MOD V1.0',
  'HAK V1.0',
  'SAV V1.0',
  'NWM V1.0',
  'ERF V1.1',
  'MOD V1.1',
  'HAK V1.1',
  'SAV V1.1',
  'NWM V1.1',
];

// biome-ignore format: a line for each format
export const CLASSIC_FORMATS: readonly Descriptor[] = [
  { id: 'nintendo-sarc', magic: ['SARC', ...PACKED], load: () => import('../formats/nintendo/sarc.js') },
  { id: 'nintendo-narc', magic: ['NARC', ...PACKED], load: () => import('../formats/nintendo/narc.js') },
  { id: 'nintendo-u8', magic: ['\x55\xaa\x38\x2d', ...PACKED], load: () => import('../formats/nintendo/u8.js') },
  { id: 'nintendo-rarc', magic: ['RARC', ...PACKED], load: () => import('../formats/nintendo/rarc.js') },
  { id: 'bioware-erf', magic: [...ERF, 'ERF E1.0', 'MOD E1.0', 'HAK E1.0', 'E\0R\0F\0 \0V\0'], load: () => import('../formats/bioware/erf.js') },
  { id: 'bioware-rim', magic: ['RIM V1.0'], load: () => import('../formats/bioware/rim.js') },
  { id: 'bioware-bif', magic: ['BIFFV1  ', 'BIFCV1.0', 'BIF V1.0'], load: () => import('../formats/bioware/bif.js') },
  { id: 'bioware-key', magic: ['KEY V1  '], load: () => import('../formats/bioware/key.js') },
  { id: 'infinity-sav', magic: ['SAV V1.0'], load: () => import('./scripts/formats.js') },
  { id: 'darkforces-gob', magic: ['GOB\n', 'GOB \x14'], load: () => import('./scripts/formats.js') },
  { id: 'maxis-dbpf', magic: ['DBPF'], load: () => import('../formats/dbpf/index.js') },
  { id: 'blizzard-mpq', magic: ['MPQ\x1a', 'MPQ\x1b', 'HM3W'], extensions: ['.mpq', '.w3m', '.w3x', '.w3n'], load: () => import('../formats/blizzard-mpq/index.js') },
  { id: 'gmod-gma', magic: ['GMAD'], load: () => import('../formats/gmod-gma.js') },
  { id: 'descent-hog', magic: ['DHF', 'D2X', 'HOG2'], load: () => import('../formats/descent-hog.js') },
  { id: 'cri-awb', magic: ['AFS2'], load: () => import('../formats/cri/awb.js') },
  { id: 'cri-afs', magic: ['AFS\0', 'AFS '], load: () => import('../formats/cri/afs.js') },
  { id: 'cri-cpk', magic: ['CPK '], load: () => import('../formats/cri/cpk.js') },
  { id: 'electron-asar', magic: [[16, '{"files":']], load: () => import('../formats/electron-asar.js') },
  { id: 'ragnarok-grf', magic: ['Master of Magic\0', 'Event Horizon\0'], load: () => import('../formats/ragnarok-grf/index.js') },
  { id: 'sony-psarc', magic: ['PSAR'], load: () => import('../formats/sony-psarc.js') },
  { id: 'might-and-magic-lod', magic: ['LOD\0'], load: () => import('../formats/might-and-magic/lod.js') },
  { id: 'totalwar-pack', magic: ['PFH0', 'PFH2', 'PFH3', 'PFH4', 'PFH5', 'PFH6', 'MFH'], load: () => import('../formats/totalwar-pack.js') },
  { id: 'gamemaker-data', magic: [[8, 'GEN8'], [8, 'AUDO']], load: () => import('../formats/gamemaker/data.js') },
  { id: 'gamemaker-assets', extensions: ['txtr', 'audo'], holdsAssets: true, load: () => import('../formats/gamemaker/assets.js') },
  { id: 'fallout-dat', magic: [[8, '\0\0\0\0']], load: () => import('../formats/fallout/dat1.js') },
  { id: 'arma-pbo', magic: ['\0sreV'], fallback: true, load: () => import('../formats/arma-pbo.js') },
  { id: 'gothic-vdf', load: () => import('../formats/gothic-vdf.js') },
  { id: 'fallout2-dat', load: () => import('../formats/fallout/dat2.js') },
  { id: 'westwood-mix', load: () => import('../formats/westwood/mix.js') },
  { id: 'westwood-pak', load: () => import('../formats/westwood/pak.js') },
];
