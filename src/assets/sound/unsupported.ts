import { GrafsError } from '../../io/index.js';
import type { Part, Warn } from '../converter.js';
import type { Sound } from './sound.js';

/** A sound in a codec that grafs lacks is not a failure: it stays as it is, and the user hears why. */
export async function unlessUnsupported(decode: () => Sound | Promise<Sound>, warn: Warn): Promise<Part<Sound>[]> {
  try {
    return [{ asset: await decode() }];
  } catch (error) {
    if (!(error instanceof GrafsError && error.code === 'unsupported')) throw error;
    warn(`it is left as it is: ${error.reason}`);
    return [];
  }
}
