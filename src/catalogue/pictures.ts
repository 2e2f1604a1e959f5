import type { Descriptor } from './descriptor.js';

// biome-ignore format: a line for each converter
export const PICTURE_CONVERTERS: readonly Descriptor[] = [
  { id: 'wvl', magic: [[4, '\x9c\0\0\0']], extensions: ['.wvl'], load: () => import('../assets/images/index.js') },
  { id: 'dds', magic: ['DDS '], extensions: ['.dds'], load: () => import('../assets/images/index.js') },
  { id: 'pcx', magic: ['\x0a'], extensions: ['.pcx'], load: () => import('../assets/images/index.js') },
  { id: 'bmp', magic: ['BM'], extensions: ['.bmp'], load: () => import('../assets/images/index.js') },
  { id: 'tga', extensions: ['.tga'], load: () => import('../assets/images/index.js') },
];

/** Converters that unwrap a plain file, such as a font. */
// biome-ignore format: a line for each converter
export const FILE_CONVERTERS: readonly Descriptor[] = [
];

/** Files that hold several pictures or objects. */
// biome-ignore format: a line for each format
export const PICTURE_FORMATS: readonly Descriptor[] = [
];
