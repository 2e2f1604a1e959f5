import { type Entry, isPlain, type JobOptions, Meter } from '../archive/index.js';
import { loadChecksum } from '../codecs/index.js';
import { keepAll, type Source } from '../io/index.js';
import type { NestedPath, Tree } from '../road/tree.js';

/** Bytes with their SHA-256. Where one is optional, undefined stands for a file that is not there. */
export interface Hashed {
  source: Source;
  sha256: string;
}

export async function hashed(source: Source, job: JobOptions = {}): Promise<Hashed> {
  const hasher = (await loadChecksum('sha256'))();
  const meter = new Meter('checking', source.size, job);
  for (const chunk of source.chunks()) {
    hasher.update(chunk);
    await meter.add(chunk.length);
  }
  const digits = Array.from(hasher.digest() as Uint8Array, (byte) => byte.toString(16).padStart(2, '0'));
  return { source, sha256: digits.join('') };
}

/** Unpacked content goes to the scratch store, so that a mod of many entries is not held in memory. */
export async function entryContent({ archive }: Tree, entry: Entry): Promise<Source> {
  if (isPlain(entry)) return archive.content(entry);
  return keepAll(archive.context.scratch, archive.chunks(entry), archive.nameOf(entry));
}

/** The archive at a path, or undefined if a file on the way is missing. */
export async function containerAt(tree: Tree, [step, ...rest]: NestedPath): Promise<Tree | undefined> {
  if (step === undefined) return tree;
  const entry = tree.archive.findByIdentity(step);
  return entry && containerAt(await tree.child(entry.path), rest);
}

export async function contentAt(game: Tree, path: NestedPath, job?: JobOptions): Promise<Hashed | undefined> {
  const container = await containerAt(game, path.slice(0, -1));
  const entry = container?.archive.findByIdentity(path[path.length - 1]);
  return container && entry && hashed(await entryContent(container, entry), job);
}
