import type { Directory, RawEntry } from '../../archive/index.js';
import { type Content, type Source, toSource } from '../../io/index.js';
import { changesNothing } from './stored-items.js';

/** An archive that is compressed as a whole. It is held in memory while it is open. */
export interface Packing {
  name: string;
  unpack(source: Source): Promise<Uint8Array>;
  /** `original` is the file being replaced, whose header is kept. */
  pack(plain: Uint8Array, original: Source): Promise<Content>;
}

/** Reads the archive inside a packing, and packs it again after an edit. */
export async function readPacked<E extends RawEntry>(
  source: Source,
  packing: Packing | undefined,
  read: (plain: Source) => Directory<E>,
): Promise<Directory<E>> {
  if (!packing) return read(source);
  const directory = read(toSource(await packing.unpack(source), source.name));
  return {
    ...directory,
    variant: [directory.variant, packing.name].filter(Boolean).join('-'),
    async write(edit) {
      // No two compressors give the same bytes.
      if (changesNothing(edit)) return { archive: source };
      const rewrite = (await directory.write?.(edit)) ?? {};
      const archive = rewrite.archive && toSource(await packing.pack(rewrite.archive.read(), source), source.name);
      return { ...rewrite, archive };
    },
  };
}
