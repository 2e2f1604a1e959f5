import type { RowOf } from '../../io/index.js';
import { Flag, type Header } from './structures.js';

/** The bits of the header's `contentTypes`. A game skips an archive that does not declare the kind of file it wants. */
const Type = {
  meshes: 1,
  textures: 2,
  menus: 4,
  sounds: 8,
  voices: 0x10,
  texts: 0x20,
  trees: 0x40,
  fonts: 0x80,
  other: 0x100,
};
/** The first match counts. */
const TYPES: [path: RegExp, types: number][] = [
  [/^meshes\//i, Type.meshes],
  [/^textures\//i, Type.textures],
  [/^sound\//i, Type.sounds | Type.voices],
  [/\.(nif|lod|bto|btr|btt|dtl|kfm?|hkx)$/i, Type.meshes],
  [/\.dds$/i, Type.textures],
  [/\.xml$/i, Type.menus | Type.other],
  [/\.(wav|fuz)$/i, Type.sounds],
  [/\.(lip|mp3|ogg)$/i, Type.voices],
  [/\.(txt|htm|bat|scc)$/i, Type.texts],
  [/\.spt$/i, Type.trees],
  [/\.(fnt|tex)$/i, Type.fonts],
];
const OBLIVION_ONLY = Type.menus | Type.texts | Type.fonts;
/** By version: the bits that its games do not use. */
const UNUSED: Record<number, number> = { 103: 0, 104: OBLIVION_ONLY, 105: OBLIVION_ONLY | Type.other };

type Declared = Pick<RowOf<typeof Header>, 'flags' | 'contentTypes'>;

/** The header's flags and content types once it has files of these new names too. */
export function declaredFor(header: RowOf<typeof Header>, names: readonly string[]): Declared {
  let types = 0;
  for (const name of names) types |= TYPES.find(([path]) => path.test(name))?.[1] ?? Type.other;
  // The game looks sounds up by their names, and so does the Creation Kit with scripts.
  const needsNames = types & Type.sounds || names.some((name) => /\.pex$/i.test(name));
  return {
    flags:
      (header.flags | (needsNames ? Flag.retainFileNames : 0) | (types & Type.meshes ? Flag.retainStrings : 0)) >>> 0,
    contentTypes: (header.contentTypes | (types & ~UNUSED[header.version])) >>> 0,
  };
}
