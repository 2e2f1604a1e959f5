import { viewOf } from '../../../io/index.js';
import type { AssetContext } from '../../converter.js';
import { eachChangedColour, type PaletteRules, rgbPalette } from '../../pixels/palette.js';
import { gamePalette, PALETTE_BYTES } from '../game-palette.js';

export const TRANSPARENT = 255;
/** Quake's last two rows of colours ignore light. */
const FULLBRIGHTS = 224;

export interface QuakePalette {
  palette: Uint32Array;
  rules: Pick<PaletteRules, 'isOwn' | 'glowsFrom'>;
}

/** Half-Life's pictures carry their own palette after the pixels: a count, which not every tool sets, and the colours. */
function ownColours(tail: Uint8Array): number {
  if (tail.length >= 2 + PALETTE_BYTES) return 256;
  const count = tail.length >= 2 ? viewOf(tail).getUint16(0, true) : 0;
  return tail.length >= 2 + count * 3 ? count : 0;
}

/** `tail` is what follows the pixels. */
export async function quakePalette(tail: Uint8Array, context: AssetContext): Promise<QuakePalette> {
  const count = ownColours(tail);
  if (count > 0) return { palette: rgbPalette(tail.subarray(2, 2 + count * 3)), rules: { isOwn: count === 256 } };
  const palette = await gamePalette(context, ['gfx/palette.lmp', 'palette.lmp', 'id1/gfx/palette.lmp']);
  return { palette, rules: { glowsFrom: FULLBRIGHTS } };
}

export async function quake2Palette(context: AssetContext): Promise<QuakePalette> {
  const paths = ['pics/colormap.pcx', 'colormap.pcx', 'baseq2/pics/colormap.pcx'];
  const palette = await gamePalette(context, paths, (pcx) => rgbPalette(pcx.subarray(-PALETTE_BYTES)));
  // Walls show the last entry as it is, but OpenGL renderers make it a hole, so no pixel takes it by being near.
  return { palette, rules: { glowsFrom: TRANSPARENT } };
}

export function withNewPalette(tail: Uint8Array, before: Uint32Array, after: Uint32Array): Uint8Array {
  const copy = new Uint8Array(tail);
  eachChangedColour(before, after, (index, colour) => copy.set(colour.subarray(0, 3), 2 + index * 3));
  return copy;
}
