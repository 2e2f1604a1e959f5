import { type Entry, isPlain } from '../../archive/index.js';
import { concatBytes, copyOf } from '../../io/index.js';
import { blobOf } from '../../library/blobs.js';
import { toBlob } from '../../library/edit.js';
import { runHere } from '../jobs/run-here.js';
import { type FileWriter, HELD_PREFIX, type Sink } from '../jobs/task.js';
import type { Tree } from '../tree.js';
import { type Extracted, extractTree, recordFiles, type TreeExtractOptions } from './extract.js';

/** Larger files become Blobs, which need not fit in memory. */
const SMALL_BYTES = 2 * 2 ** 20;

/** Takes one whole file, which is the receiver's to keep. A promise is awaited before the next. */
export type Deliver = (path: string, content: Uint8Array | Blob) => Promise<void> | void;

/** Extracts without a file system: each file is handed over once it is whole and has its final name. */
export async function extractEach(tree: Tree, deliver: Deliver, options: TreeExtractOptions = {}): Promise<Extracted> {
  const held = new Map<string, Blob>();
  const take: Deliver = (path, content) => {
    if (!path.startsWith(HELD_PREFIX)) return deliver(path, content);
    held.set(path, content instanceof Blob ? content : blobOf(content));
  };
  const sink: Sink = {
    create: (path) => gathering((content) => take(path, content)),
    link(path, entry: Entry) {
      if (entry.size <= SMALL_BYTES || entry.checksum || !isPlain(entry)) return undefined;
      return Promise.resolve(take(path, toBlob(entry.source.slice(entry.offset, entry.size))));
    },
  };
  const move = (from: string, to: string): ReturnType<Deliver> => {
    const content = held.get(from) as Blob;
    held.delete(from);
    return deliver(to, content);
  };
  const extracted = await extractTree(tree, { run: runHere(sink), move }, options);
  if (options.record === false || extracted.extraction.files.length === 0) return extracted;
  for (const { path, chunks } of recordFiles(extracted)) await deliver(path, concatBytes([...chunks]));
  return extracted;
}

function gathering(finish: (content: Uint8Array | Blob) => Promise<void> | void): FileWriter {
  const parts: (Uint8Array<ArrayBuffer> | Blob)[] = [];
  return {
    write: (chunk) =>
      void parts.push(parts.length === 0 && chunk.length <= SMALL_BYTES ? copyOf(chunk) : blobOf(chunk)),
    close: () => finish(parts.length === 1 ? parts[0] : new Blob(parts)),
    discard() {},
  };
}
