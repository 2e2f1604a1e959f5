import type { Format } from '../archive/index.js';
import type { AssetFacts, AssetKind, Converter } from '../assets/index.js';
import { GrafsError } from '../io/index.js';
import { CLASSIC_FORMATS } from './classic-formats.js';
import { Catalogue, type Clues, type Descriptor } from './descriptor.js';
import { ENGINE_FORMATS } from './formats.js';
import { MODEL_CONVERTERS } from './models.js';
import { FILE_CONVERTERS, PICTURE_CONVERTERS, PICTURE_FORMATS } from './pictures.js';
import { SOUND_CONVERTERS, SOUND_FORMATS } from './sounds.js';
import { SCRIPT_CONVERTERS, TEXT_CONVERTERS } from './texts.js';

export * from './descriptor.js';

export interface ConverterDescriptor extends Descriptor {
  /** What a listing shows such a file as, before any of it is read. */
  kind: AssetKind;
}

function ofKind(kind: AssetKind, descriptors: readonly Descriptor[]): ConverterDescriptor[] {
  return descriptors.map((descriptor) => ({ ...descriptor, kind }));
}

export const formats: Catalogue<Format> = new Catalogue([
  ...ENGINE_FORMATS,
  ...CLASSIC_FORMATS,
  ...[...PICTURE_FORMATS, ...SOUND_FORMATS].map((descriptor) => ({ holdsAssets: true, ...descriptor })),
  { id: 'scan', fallback: false, load: () => import('../scan/format.js') },
]);

export const converters: Catalogue<Converter, ConverterDescriptor> = new Catalogue([
  ...ofKind('model', MODEL_CONVERTERS),
  ...ofKind('picture', PICTURE_CONVERTERS),
  ...ofKind('sound', SOUND_CONVERTERS),
  ...ofKind('text', TEXT_CONVERTERS),
  ...ofKind('file', [...FILE_CONVERTERS, ...SCRIPT_CONVERTERS]),
]);

export async function formatById(id: string): Promise<Format> {
  const descriptor = formats.find(id.toLowerCase());
  if (descriptor) return formats.load(descriptor);
  throw new GrafsError('usage', `unknown format "${id}"`, {
    hint: `If a plug-in adds it, give --plugin MODULE. The others are ${formats.descriptors.map(({ id }) => id).join(', ')}.`,
  });
}

/** Whether a file may be in a format of assets. No code is loaded to say. */
export function mayHoldAssets(clues: Clues): boolean {
  return formats.matching(clues).some(({ holdsAssets }) => holdsAssets);
}

/** The converter for a file that starts with `head`, which is its first HEAD_BYTES. */
export async function findConverter(head: Uint8Array, facts: AssetFacts): Promise<Converter | undefined> {
  for (const descriptor of converters.candidates({ ...facts, head })) {
    const converter = await converters.load(descriptor);
    if (converter.detect(head, facts)) return converter;
  }
  return undefined;
}
