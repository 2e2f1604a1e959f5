export const unpackNatively: ((frame: Uint8Array, bound: number, spare?: Uint8Array) => Uint8Array) | undefined =
  undefined;

export function startLibrary(start: () => Promise<void>): Promise<void> {
  return start();
}
