import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

/** The WebP library fetches its WebAssembly, which Node cannot do from a file, so it is read from the package. */
export function webpModule(path: string): WebAssembly.Module | undefined {
  return new WebAssembly.Module(readFileSync(createRequire(import.meta.url).resolve(`@jsquash/webp/codec/${path}`)));
}
