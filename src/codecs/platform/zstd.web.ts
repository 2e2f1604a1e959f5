export const unpackNatively: ((frame: Uint8Array, bound: number) => Uint8Array) | undefined = undefined;
