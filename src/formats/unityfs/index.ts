import { ALL_OPERATIONS, defineFormat, signatureBid } from '../../archive/index.js';
import { findFrame } from './frame.js';
import type { BundleEntry } from './read.js';

/** With the first bytes of the version. The older three are recognised only to be refused by name. */
const SIGNATURES = ['UnityFS', 'UnityWeb', 'UnityRaw', 'UnityArchive'].map((name) => `${name}\0\0\0\0`);

export const unityFs = defineFormat<BundleEntry>({
  id: 'unityfs',
  title: 'UnityFS bundle',
  games: ['Games made with Unity 5.3 and later'],
  extensions: ['.unity3d', '.bundle', '.assetbundle', '.ab'],
  versions: '6, 7 and 8; stored, LZ4 and LZMA',
  operations: ALL_OPERATIONS,
  isOftenBehindJunk: true,
  detect: (source) => signatureBid(source, SIGNATURES),
  findFrame,
  read: async (source, context) =>
    (await import('./read.js')).readBundle(source, context, async (file, edit) =>
      (await import('./write.js')).writeBundle(file, edit),
    ),
});
