import { ALL_OPERATIONS, defineFormat, signatureBid } from '../../archive/index.js';
import type { Ba2Entry } from './read.js';

export const bethesdaBa2 = defineFormat<Ba2Entry>({
  id: 'bethesda-ba2',
  title: 'Bethesda BA2',
  games: ['Fallout 4', 'Fallout 76', 'Starfield'],
  extensions: ['.ba2'],
  versions: '1, 2, 3, 7 and 8; general and texture archives; zlib and LZ4',
  operations: ALL_OPERATIONS,
  limits: { nameBytes: 0xffff },
  // The version is a small number, which sets the file apart from text.
  detect: (source) => (source.startsWith('\0\0', 6) ? signatureBid(source, 'BTDX') : undefined),
  read: async (source, context) =>
    (await import('./read.js')).readBa2(source, context, async (file, edit) =>
      (await import('./write.js')).writeBa2(file, edit),
    ),
});
