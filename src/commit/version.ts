import { type JobOptions, Meter } from '../archive/progress.js';
import type { FileSystem } from '../files/file-system.js';
import { withFile } from '../files/helpers.js';
import type { Source } from '../io/index.js';

/** A file's content, as `SIZE-XXH64`. Null stands for no file. Copying or moving a folder changes no version. */
export type Version = string | null;

export interface VersionHasher {
  update(chunk: Uint8Array): void;
  version(): string;
}

/** Below this, starting a thread takes longer than it saves. */
const THREAD_BYTES = 128 * 2 ** 20;

let xxhash: ReturnType<typeof import('xxhash-wasm').default> | undefined;

/** SHA-256 of a large archive would take longer than writing it, and versions need no defence against forgery. */
export async function versionHasher(): Promise<VersionHasher> {
  xxhash ??= import('xxhash-wasm').then((module) => module.default());
  const hash = (await xxhash).create64();
  let size = 0;
  return {
    update(chunk) {
      size += chunk.length;
      hash.update(chunk);
    },
    version: () => `${size}-${hash.digest().toString(16).padStart(16, '0')}`,
  };
}

export async function versionOfSource(source: Source, job: JobOptions = {}): Promise<string> {
  const hasher = await versionHasher();
  const meter = new Meter('checking', source.size, job);
  // Pieces this small stay in the processor's cache between the read and the hash.
  for (const chunk of source.chunks(0, source.size, new Uint8Array(Math.min(source.size, 256 * 1024)))) {
    hasher.update(chunk);
    await meter.add(chunk.length);
  }
  return hasher.version();
}

export function sizeOfVersion(version: string): number {
  return Number.parseInt(version, 10);
}

export function isVersion(value: unknown): value is Version {
  return value === null || (typeof value === 'string' && /^\d+-[0-9a-f]{16}$/.test(value));
}

/** The versions of a folder's files, each read once. */
export class Versions {
  private readonly files: FileSystem;
  private readonly job: JobOptions;
  private readonly known = new Map<string, Promise<Version>>();

  constructor(files: FileSystem, job: JobOptions = {}) {
    this.files = files;
    this.job = job;
  }

  of(path: string): Promise<Version> {
    const version = this.known.get(path) ?? this.read(path);
    this.known.set(path, version);
    return version;
  }

  /** Starts on the largest of these files, if another thread can read it while the caller gets on with its work. */
  async readAhead(paths: Iterable<string>): Promise<void> {
    const { files, job } = this;
    if (!files.versionOnThread) return;
    let largest = { path: '', size: THREAD_BYTES };
    for (const path of paths) {
      const { size = 0 } = (await files.stat(path)) ?? {};
      if (size > largest.size && !this.known.has(path)) largest = { path, size };
    }
    const { path } = largest;
    if (path === '') return;
    const version = files.versionOnThread(path, job.signal).then((found) => found ?? this.read(path));
    // The failure is reported by whoever asks for the version.
    version.catch(() => {});
    this.known.set(path, version);
  }

  /** A file of another size is not read. */
  async is(path: string, version: Version): Promise<boolean> {
    const stat = await this.files.stat(path);
    if (version === null || !stat) return version === null && !stat;
    return stat.size === sizeOfVersion(version) && (await this.of(path)) === version;
  }

  private async read(path: string): Promise<Version> {
    const isFile = (await this.files.stat(path))?.kind === 'file';
    return isFile ? withFile(this.files, path, (file) => versionOfSource(file, this.job)) : null;
  }
}
