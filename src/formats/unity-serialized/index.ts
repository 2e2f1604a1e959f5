import { bid, defineFormat } from '../../archive/index.js';
import { latin1Text } from '../../io/index.js';
import type { ObjectEntry } from './entries.js';
import { readHeader } from './header.js';

export const unitySerialized = defineFormat<ObjectEntry>({
  id: 'unity-serialized',
  title: 'Unity serialized file',
  games: ['Games made with Unity 5 and later'],
  extensions: ['.assets', '.sharedassets'],
  versions: '14 to 22, which are Unity 5 to 6',
  operations: ['replace'],
  holdsAssets: true,
  hasSignature: false,
  detect(source) {
    const header = readHeader(source);
    const hasVersion = header && /^\d+\.\d+\.\d/.test(latin1Text(source.head(header.size + 16).subarray(header.size)));
    return hasVersion || header?.fileSize === source.size
      ? bid('likely', "it starts with a serialized file's header")
      : undefined;
  },
  read: async (source, context) => (await import('./read.js')).readSerializedFile(source, context),
});
