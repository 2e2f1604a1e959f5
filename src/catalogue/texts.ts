import type { Descriptor } from './descriptor.js';

const RPG_MAKER_DATA = ['.rxdata', '.rvdata', '.rvdata2'];

// biome-ignore format: a line for each converter
export const TEXT_CONVERTERS: readonly Descriptor[] = [
  { id: 'unreal-locres', magic: ['\x0e\x14\x74\x75\x67\x4a\x03\xfc'], extensions: ['.locres'], load: () => import('../assets/text/tables/unreal-locres.js') },
  { id: 'godot-text', magic: ['RSRC', 'RSCC'], extensions: ['.translation', '.scn', '.res'], load: () => import('../assets/text/tables/godot-strings.js') },
  { id: 'bethesda-strings', extensions: ['.strings', '.dlstrings', '.ilstrings'], load: () => import('../assets/text/tables/bethesda-strings.js') },
  { id: 'gta-gxt', magic: ['TKEY', 'TABL', [4, 'TABL']], extensions: ['.gxt'], load: () => import('../assets/text/tables/gta-gxt.js') },
  { id: 'westwood-csf', magic: [' FSC'], extensions: ['.csf'], load: () => import('../assets/text/tables/westwood-csf.js') },
  { id: 'valve-captions', magic: ['VCCD'], load: () => import('../assets/text/tables/valve-captions.js') },
  { id: 'gettext-mo', magic: ['\xde\x12\x04\x95', '\x95\x04\x12\xde'], extensions: ['.mo'], load: () => import('../assets/text/tables/gettext-mo.js') },
  { id: 'renpy-rpyc', magic: ['RENPY RPC2'], extensions: ['.rpyc', '.rpymc'], load: () => import('../assets/text/tables/renpy-rpyc.js') },
  { id: 'rpg-maker-data', extensions: RPG_MAKER_DATA, load: () => import('../assets/text/tables/rpg-maker-data.js') },
];

/** Converters that give source code. */
// biome-ignore format: a line for each converter
export const SCRIPT_CONVERTERS: readonly Descriptor[] = [
  { id: 'rpg-maker-scripts', extensions: RPG_MAKER_DATA, load: () => import('../assets/text/tables/rpg-maker-scripts.js') },
];
