import { GrafsError } from '../../io/index.js';
import type { Codec } from '../types.js';
import { fromLibrary } from './failures.js';

/** It is under the GPL, so it is never bundled: the user installs it. Bundlers pass over a name that they cannot see. */
const PACKAGE = ['ooz', 'wasm'].join('-');

interface Ooz {
  decompress(input: Uint8Array, size: number): Uint8Array;
}

/**
 * Kraken, Mermaid, Selkie and Leviathan. A stream holds neither its size nor its end, so the stated size must be exact,
 * and a parameter of one byte says how many bytes of padding follow the stream.
 */
export async function loadOodle(): Promise<Codec> {
  const ooz: Ooz = await import(/* @vite-ignore */ PACKAGE).catch((cause) => {
    const install = `npm install ${PACKAGE}, with -g if grafs was installed so; the browser app cannot load it`;
    throw new GrafsError('unsupported', `Oodle needs the package ${PACKAGE} beside grafs (${install})`, { cause });
  });
  return {
    decode(stored, size, { parameter }) {
      const input = stored.subarray(0, stored.length - (parameter?.length === 1 ? parameter[0] : 0));
      try {
        return size === 0 ? new Uint8Array(0) : ooz.decompress(input, size);
      } catch (error) {
        throw fromLibrary(error);
      }
    },
  };
}
