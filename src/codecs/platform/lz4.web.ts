export function unpackNatively(_block: Uint8Array, _size: number): Uint8Array | undefined {
  return undefined;
}
