import { GrafsError } from '../../io/index.js';
import type { AssetContext } from '../converter.js';
import { Finder } from '../finder.js';

export const PALETTE_BYTES = 768;

/** The file that holds a game's palette, at the first of `paths` that is found near the asset. It is never guessed. */
export async function paletteFile({ files }: AssetContext, paths: readonly string[]): Promise<Uint8Array> {
  const finder = new Finder(files);
  for (const wanted of paths) {
    const path = await finder.nearest(wanted);
    if (path === undefined) continue;
    const bytes = await finder.read(path);
    if (bytes.length >= PALETTE_BYTES) return bytes;
    throw new GrafsError('damaged', `its palette, ${path}, has only ${bytes.length} bytes`);
  }
  const hint = `Work in the game's folder, or put the game's ${paths[0]}, or the archive that has it, beside this file.`;
  throw new GrafsError('not-found', `its palette, ${paths[0]}, was not found`, { hint });
}
