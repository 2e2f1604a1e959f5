import type { JobOptions } from '../archive/index.js';
import { Meter } from '../archive/index.js';
import { type FileSystem, withFile } from '../files/index.js';
import type { Source } from '../io/index.js';

/** A file's content, as `SIZE-XXH64`. Null stands for no file. Copying or moving a folder changes no version. */
export type Version = string | null;

export interface VersionHasher {
  update(chunk: Uint8Array): void;
  version(): string;
}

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
  private readonly known = new Map<string, Version>();

  constructor(files: FileSystem, job: JobOptions = {}) {
    this.files = files;
    this.job = job;
  }

  async of(path: string): Promise<Version> {
    if (!this.known.has(path)) {
      const isFile = (await this.files.stat(path))?.kind === 'file';
      this.known.set(path, isFile ? await withFile(this.files, path, (file) => versionOfSource(file, this.job)) : null);
    }
    return this.known.get(path) as Version;
  }

  /** A file of another size is not read. */
  async is(path: string, version: Version): Promise<boolean> {
    const stat = await this.files.stat(path);
    if (version === null || !stat) return version === null && !stat;
    return stat.size === sizeOfVersion(version) && (await this.of(path)) === version;
  }
}
