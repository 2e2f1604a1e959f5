let xxhash: ReturnType<typeof import('xxhash-wasm').default> | undefined;

/** Gives a function from text to nine characters at most, which tell lines or keys apart without giving their text away. */
export async function loadShortHash(): Promise<(text: string) => string> {
  xxhash ??= import('xxhash-wasm').then((module) => module.default());
  const { h64 } = await xxhash;
  const digits = 36 ** 9;
  return (text) => Number(h64(text) % BigInt(digits)).toString(36);
}
