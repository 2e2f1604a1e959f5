import { type Entry, isPlain } from '../../archive/index.js';
import { blobRange, concatBytes, copyOf } from '../../io/index.js';
import { blobOf } from '../../library/blobs.js';
import { runHere } from '../jobs/run-here.js';
import { HELD_PREFIX, type Sink } from '../jobs/task.js';
import type { Tree } from '../tree.js';
import { type Extracted, extractTree, recordFiles, type TreeExtractOptions } from './extract.js';

/** Larger files become Blobs, which need not fit in memory. */
const SMALL_BYTES = 2 * 2 ** 20;

/** Takes one whole file, which is the receiver's to keep, with its CRC-32 if that is known. A promise is awaited before the next. */
export type Deliver = (path: string, content: Uint8Array | Blob, crc?: number) => Promise<void> | void;

export interface ExtractEachOptions extends TreeExtractOptions {
  /** Sums the files as they pass, so that a ZIP need not read them again. */
  withCrc?: boolean;
}

/** Extracts without a file system: each file is handed over once it is whole and has its final name. */
export async function extractEach(tree: Tree, deliver: Deliver, options: ExtractEachOptions = {}): Promise<Extracted> {
  const crc32 = options.withCrc ? (await import('#platform/crc32')).crc32 : undefined;
  const held = new Map<string, [content: Blob, crc?: number]>();
  const take: Deliver = (path, content, crc) => {
    if (!path.startsWith(HELD_PREFIX)) return deliver(path, content, crc);
    held.set(path, [content instanceof Blob ? content : blobOf(content), crc]);
  };
  const sink: Sink = {
    create(path, entry) {
      const stored = entry && storedBlob(entry);
      const parts: (Uint8Array<ArrayBuffer> | Blob)[] = stored ? [stored] : [];
      const known = entry && storedCrc(entry);
      const sum = known === undefined ? crc32 : undefined;
      let crc = sum ? 0 : known;
      return {
        write(chunk) {
          if (sum) crc = sum(chunk, crc);
          if (!stored) parts.push(parts.length === 0 && chunk.length <= SMALL_BYTES ? copyOf(chunk) : blobOf(chunk));
        },
        close: () => take(path, parts.length === 1 ? parts[0] : new Blob(parts), crc),
        discard() {},
      };
    },
    link(path, entry) {
      const stored = entry.checksum ? undefined : storedBlob(entry);
      return stored && Promise.resolve(take(path, stored));
    },
  };
  const move = (from: string, to: string): ReturnType<Deliver> => {
    const file = held.get(from) as [Blob, number?];
    held.delete(from);
    return deliver(to, ...file);
  };
  const extracted = await extractTree(tree, { run: runHere(sink), move }, options);
  if (options.record === false || extracted.extraction.files.length === 0) return extracted;
  for (const { path, chunks } of recordFiles(extracted)) await deliver(path, concatBytes([...chunks]));
  return extracted;
}

/** A large entry's content as a part of the user's own file, which costs no copy. */
function storedBlob(entry: Entry): Blob | undefined {
  if (entry.size <= SMALL_BYTES || !isPlain(entry)) return undefined;
  return blobRange(entry.source, entry.offset, entry.size);
}

function storedCrc({ checksum }: Entry): number | undefined {
  return checksum?.algorithm === 'crc32' && !checksum.ofStored ? (checksum.value as number) : undefined;
}
