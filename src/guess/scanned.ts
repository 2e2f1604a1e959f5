import type { ReadContext } from '../archive/index.js';
import { EMPTY_FOLDER, MEMORY_SCRATCH, UTF8 } from '../io/index.js';
import { type FoundFile, findFiles } from '../scan/find-files.js';
import type { Region } from './region.js';
import type { Range } from './subject.js';

const CONTEXT: ReadContext = { fileName: '', folder: EMPTY_FOLDER, encoding: UTF8, names: [], scratch: MEMORY_SCRATCH };
const WINDOW_BYTES = 2 ** 18;

/** The known files and streams that lie wholly in a range. */
export async function knownFilesIn({ source }: Region, [start, end]: Range): Promise<FoundFile[]> {
  const files = await findFiles(source.slice(start, Math.min(end, source.size) - start), CONTEXT);
  return files.map((file) => ({ ...file, offset: start + file.offset }));
}

const samples = new WeakMap<Region, FoundFile[]>();

/** Those at the start, in the middle and at the end of a file, in order. */
export async function sampleOfKnownFiles(data: Region): Promise<FoundFile[]> {
  let files = samples.get(data);
  if (files) return files;
  files = [];
  const starts = data.size > 3 * WINDOW_BYTES ? [0, (data.size - WINDOW_BYTES) / 2, data.size - WINDOW_BYTES] : [];
  const windows = starts.map((start): Range => [Math.floor(start), Math.floor(start) + WINDOW_BYTES]);
  // One byte in, a scan cannot take the whole file for an archive that it knows.
  for (const [start, end] of windows.length > 0 ? windows : [[0, data.size]])
    files.push(...(await knownFilesIn(data, [Math.max(start, 1), end])));
  samples.set(data, files);
  return files;
}
