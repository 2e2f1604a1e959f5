/** In a browser the WebP library fetches its own WebAssembly. */
export function webpModule(_path: string): WebAssembly.Module | undefined {
  return undefined;
}
