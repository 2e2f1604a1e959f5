/** CryEngine's green points down the picture and glTF's up. Its two-channel maps also hold Y first, and no Z. */
export function toGltfNormals(rgba: Uint8Array): void {
  const hasZ = storesZ(rgba);
  for (let at = 0; at < rgba.length; at += 4) {
    const [x, y] = hasZ ? [rgba[at], rgba[at + 1]] : [rgba[at + 1], rgba[at]];
    rgba[at] = x;
    rgba[at + 1] = 255 - y;
    // Also where Z is stored, since unused areas are black or grey, which is no direction at all.
    rgba[at + 2] = Math.round(127.5 + Math.sqrt(Math.max(0, 127.5 ** 2 - (x - 127.5) ** 2 - (y - 127.5) ** 2)));
    rgba[at + 3] = 255;
  }
}

/** The way back for one pixel. `hasZ` says which of CryEngine's two layouts to write. */
export function toCryNormal([x, y, z]: Uint8Array, hasZ: boolean): number[] {
  return hasZ ? [x, 255 - y, z] : [255 - y, x];
}

export function storesZ(rgba: Uint8Array): boolean {
  return rgba.some((value, at) => at % 4 === 2 && value > 128);
}
