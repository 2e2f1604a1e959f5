import type { Descriptor } from './descriptor.js';

// biome-ignore format: a line for each converter
export const MODEL_CONVERTERS: readonly Descriptor[] = [
  { id: 'crytek-model', magic: ['CryTek\0', 'CrCh'], extensions: ['.cgf', '.cga', '.chr', '.skin'], load: () => import('../assets/model/index.js') },
];
