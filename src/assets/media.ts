import { sameBytes } from '#platform/bytes';
import type { AssetKind, Medium } from './converter.js';

interface MediumDescriptor<Kind extends AssetKind> {
  /** What its files end in, the usual one first. A plain file keeps whichever extension it has. */
  extensions: readonly string[];
  load(): Promise<Medium<Kind>>;
}

const plainFiles: Medium<'file'> = {
  export: (file) => file,
  import: ({ bytes }, original) => (original && sameBytes(bytes, original.bytes) ? undefined : bytes),
};

const MEDIA: { [Kind in AssetKind]: MediumDescriptor<Kind> } = {
  picture: { extensions: ['.png'], load: async () => (await import('./images/medium.js')).png },
  sound: {
    extensions: ['.wav', '.ogg', '.mp3', '.mid', '.xwma', '.m4a', '.opus', '.mp2'],
    load: async () => (await import('./sound/medium.js')).wavOrStream,
  },
  text: { extensions: ['.po', '.csv'], load: async () => (await import('./text/medium.js')).poOrCsv },
  model: { extensions: ['.glb'], load: async () => (await import('./model/medium.js')).glb },
  file: { extensions: [], load: async () => plainFiles },
};

export function loadMedium<Kind extends AssetKind>(kind: Kind): Promise<Medium<Kind>> {
  return MEDIA[kind].load();
}

/** The extensions of the files that a kind of asset is converted to. */
export function outputExtensions(kind: AssetKind): readonly string[] {
  return MEDIA[kind].extensions;
}
