import type { Descriptor } from './descriptor.js';

// biome-ignore format: a line for each format
export const ENGINE_FORMATS: readonly Descriptor[] = [
  { id: 'crytek-cgf', magic: ['CryTek\0', 'CrCh'], load: () => import('../formats/crytek/index.js') },
  { id: 'snowy-arf', magic: ['AR\0\0'], load: () => import('../formats/snowy-arf.js') },
  { id: 'build-grp', magic: ['KenSilverman'], load: () => import('../formats/build-grp.js') },
  { id: 'doom-wad', magic: ['PWAD', 'IWAD'], load: () => import('../formats/doom-wad/index.js') },
  { id: 'quake-pak', magic: ['PACK', 'SPAK'], load: () => import('../formats/quake-pak.js') },
  { id: 'ea-big', magic: ['BIGF', 'BIG4', 'BIGH', 'BIG', '\xc0\xfb', 'EB\0'], load: () => import('../formats/ea-big.js') },
  { id: 'renpy-rpa', magic: ['RPA-', 'ALT-', 'ZiX-'], load: () => import('../formats/renpy-rpa/index.js') },
  { id: 'rgssad', magic: ['RGSSAD\0'], load: () => import('../formats/rgssad/index.js') },
  { id: 'xp3', magic: ['XP3\r\n \n\x1a\x8b\x67\x01', 'MZ'], load: () => import('../formats/xp3/index.js') },
  { id: 'valve-vpk', magic: ['\x34\x12\xaa\x55'], load: () => import('../formats/valve-vpk/index.js') },
  { id: 'bethesda-bsa', magic: ['BSA\0', '\0\x01\0\0'], load: () => import('../formats/bethesda-bsa/index.js') },
  { id: 'bethesda-ba2', magic: ['BTDX'], load: () => import('../formats/bethesda-ba2/index.js') },
  { id: 'unityfs', magic: ['UnityFS\0', 'Unity'], load: () => import('../formats/unityfs/index.js') },
  { id: 'godot-pck', magic: ['GDPC', 'MZ', '\x7fELF', '\xcf\xfa', '\xce\xfa', '\xca\xfe'], load: () => import('../formats/godot-pck/index.js') },
  { id: 'unreal-pak', load: () => import('../formats/unreal-pak/index.js') },
  { id: 'unreal-iostore', magic: ['-==--==--==--==-'], load: () => import('../formats/unreal-iostore/index.js') },
  { id: 'gta-img', magic: ['VER2', 'VERF', '\x52\x2a\x4e\xa9'], extensions: ['.img', '.dir'], load: () => import('../formats/gta-img.js') },
  { id: 'microprose-cat', load: () => import('../formats/microprose-cat/index.js') },
  { id: 'zip', magic: ['PK'], fallback: true, load: () => import('../formats/zip/index.js') },
];
