import { blobOf } from 'grafs';
import type { DroppedFile } from '../protocol.js';

/** The example archives are made on the spot, so that the app ships no binaries. */
export async function example(name: string): Promise<DroppedFile[]> {
  const { exampleArchive } = await import('../../../examples/example-archives.js');
  return [{ path: name, file: blobOf(await exampleArchive(name)) }];
}
