import { folderOfPath, GrafsError } from '../../io/index.js';
import type { AssetContext, Resolver } from '../converter.js';
import { Finder } from '../finder.js';
import { rgbPalette } from '../pixels/palette.js';

export const PALETTE_BYTES = 768;

/** By the listing of the root, which stands for the game. A worker thread would otherwise ask for the file each time. */
const known = new WeakMap<readonly string[], Map<string, Promise<Uint32Array>>>();

/** A game's palette, from the first of `paths` that is found near the asset. It is never guessed. Do not modify it. */
export async function gamePalette(
  { files }: AssetContext,
  paths: readonly string[],
  parse: (file: Uint8Array) => Uint32Array = (file) => rgbPalette(file.subarray(0, PALETTE_BYTES)),
): Promise<Uint32Array> {
  const root = await files.list('');
  const palettes = known.get(root) ?? new Map<string, Promise<Uint32Array>>();
  const key = `${folderOfPath(files.path)}:${paths[0]}`;
  const palette = palettes.get(key) ?? paletteFile(files, paths).then(parse);
  known.set(root, palettes.set(key, palette));
  return palette;
}

async function paletteFile(files: Resolver, paths: readonly string[]): Promise<Uint8Array> {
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
