import type { Descriptor } from './descriptor.js';

// biome-ignore format: a line for each converter
export const PICTURE_CONVERTERS: readonly Descriptor[] = [
  { id: 'wvl', magic: [[4, '\x9c\0\0\0']], extensions: ['.wvl'], load: () => import('../assets/images/wvl/index.js') },
  { id: 'dds', magic: ['DDS '], extensions: ['.dds'], load: () => import('../assets/images/dds/index.js') },
  { id: 'pcx', magic: ['\x0a'], extensions: ['.pcx'], load: () => import('../assets/images/pcx/index.js') },
  { id: 'bmp', magic: ['BM'], extensions: ['.bmp'], load: () => import('../assets/images/bmp/index.js') },
  { id: 'tga', extensions: ['.tga'], load: () => import('../assets/images/tga/index.js') },
  { id: 'unity-texture', hints: ['unity-texture'], extensions: ['.texture2d', '.cubemap'], load: () => import('../assets/unity/texture.js') },
  { id: 'godot-texture', magic: ['GDST', 'GST2'], extensions: ['.stex', '.ctex'], load: () => import('../assets/images/godot/index.js') },
  { id: 'vtf', magic: ['VTF\0'], extensions: ['.vtf'], load: () => import('../assets/images/vtf.js') },
  { id: 'quake-lmp', extensions: ['.lmp'], containers: ['quake-wad'], load: () => import('../assets/images/quake/lmp.js') },
  { id: 'quake-miptex', extensions: ['.mip'], load: () => import('../assets/images/quake/miptex.js') },
  { id: 'quake-wal', extensions: ['.wal'], load: () => import('../assets/images/quake/miptex.js') },
  { id: 'doom-flat', hints: ['doom-flat'], extensions: ['.lmp'], containers: ['doom-wad'], load: () => import('../assets/images/doom/index.js') },
  { id: 'doom-picture', hints: ['doom-sprite', 'doom-patch'], extensions: ['.lmp'], containers: ['doom-wad'], load: () => import('../assets/images/doom/index.js') },
  { id: 'build-tile', extensions: ['.tile'], load: () => import('../assets/images/build-tile.js') },
  { id: 'renderware-texture', extensions: ['.txn'], load: () => import('../assets/images/renderware.js') },
  { id: 'tlg', magic: ['TLG'], extensions: ['.tlg'], load: () => import('../assets/images/tlg/index.js') },
  { id: 'tim', magic: ['\x10\0\0\0'], extensions: ['.tim'], load: () => import('../assets/images/tim.js') },
  { id: 'tim2', magic: ['TIM2'], extensions: ['.tm2', '.tim2'], load: () => import('../assets/images/tim2.js') },
  { id: 'ktx', magic: ['\xabKTX '], extensions: ['.ktx', '.ktx2'], load: () => import('../assets/images/ktx.js') },
  { id: 'pvr', magic: ['PVR\x03', [44, 'PVR!']], extensions: ['.pvr'], load: () => import('../assets/images/pvr.js') },
];

/** Converters that unwrap a plain file, such as a font. */
// biome-ignore format: a line for each converter
export const FILE_CONVERTERS: readonly Descriptor[] = [
  { id: 'unity-object', hints: ['unity-object'], extensions: ['.object'], load: () => import('../assets/unity/object.js') },
  { id: 'rpg-maker-picture', extensions: ['.rpgmvp', '.png_'], load: () => import('../assets/rpg-maker/picture.js') },
  { id: 'doom-png', containers: ['doom-wad'], load: () => import('../assets/images/doom/index.js') },
];

/** A serialized file has no signature, only its version, from Unity 3.5's to a few past the newest. */
const UNITY_VERSIONS = Array.from(
  { length: 17 },
  (_, index) => [8, `\0\0\0${String.fromCharCode(9 + index)}`] as const,
);

/** Files that hold several pictures or objects. */
// biome-ignore format: a line for each format
export const PICTURE_FORMATS: readonly Descriptor[] = [
  { id: 'unity-serialized', magic: UNITY_VERSIONS, extensions: ['.assets', '.sharedassets'], load: () => import('../formats/unity-serialized/index.js') },
  { id: 'quake-wad', magic: ['WAD2', 'WAD3'], extensions: ['.wad'], load: () => import('../formats/quake-wad.js') },
  { id: 'build-art', magic: ['BUILDART'], extensions: ['.art'], load: () => import('../formats/build-art.js') },
  { id: 'renderware-txd', magic: ['\x16\0\0\0'], extensions: ['.txd'], load: () => import('../formats/renderware-txd.js') },
];
