import { baseName, folderOfPath, splitExtension } from '../io/index.js';
import type { Resolver } from './converter.js';

const MAX_STEPS = 16;
const foldedListings = new WeakMap<readonly string[], Map<string, string[]>>();

function join(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

/** A path as an asset gives it, made fit to show and to search for. */
export function tidyPath(written: string): string {
  return written.trim().replace(/[\\/]+/g, '/');
}

/** Finds the files that an asset needs, in any letter case. It only ever follows names that the resolver listed. */
export class Finder {
  readonly folder: string;
  /** The asset's file name without its extension. */
  readonly stem: string;
  private readonly resolver: Resolver;
  private readonly listings = new Map<string, readonly string[]>();

  constructor(resolver: Resolver) {
    this.resolver = resolver;
    this.folder = folderOfPath(resolver.path);
    this.stem = splitExtension(baseName(resolver.path))[0];
  }

  read(path: string): Promise<Uint8Array> {
    return this.resolver.read(path);
  }

  async siblings(): Promise<string[]> {
    return (await this.list(this.folder)).map((name) => join(this.folder, name));
  }

  /** A file at a fixed place in the game, such as `gfx/palette.lmp`: under the asset's folder, or the nearest above. */
  nearest(path: string): Promise<string | undefined> {
    const steps = path.split('/');
    return this.belowAncestors(this.folder, steps.slice(0, -1), steps.slice(-1));
  }

  /**
   * Paths are relative to a game root that nobody tells us, and may start with the author's own folders. So each tail
   * of the path, longest first, is tried under `from` and its ancestors, and the bare name under `from` alone.
   */
  async find(written: string, extensions: readonly string[], from: string = this.folder): Promise<string | undefined> {
    const [stem] = splitExtension(tidyPath(written));
    const folders = stem.split('/').filter((step) => step !== '' && step !== '.');
    const name = folders.pop() ?? '';
    const names = extensions.map((extension) => name + extension);
    for (let count = Math.min(folders.length, MAX_STEPS); count > 0; count--) {
      const found = await this.belowAncestors(from, folders.slice(-count), names);
      if (found) return found;
    }
    return (await this.below(from, [], names)) ?? this.below(this.folder, [], names);
  }

  private async belowAncestors(from: string, steps: string[], names: string[]): Promise<string | undefined> {
    for (let root = from; ; root = folderOfPath(root)) {
      const found = await this.below(root, steps, names);
      if (found || root === '') return found;
    }
  }

  private async below(root: string, steps: string[], names: string[]): Promise<string | undefined> {
    let folders = [root];
    for (const step of steps) folders = await this.matches(folders, step);
    for (const name of names) {
      const [found] = await this.matches(folders, name);
      if (found) return found;
    }
    return undefined;
  }

  /** An archive can hold both `Objects/` and `objects/`, so there may be several. */
  private async matches(folders: string[], name: string): Promise<string[]> {
    const paths: string[] = [];
    for (const folder of folders) {
      const spellings = byLowerCase(await this.list(folder)).get(name.toLowerCase()) ?? [];
      paths.push(...spellings.map((spelling) => join(folder, spelling)));
    }
    return paths;
  }

  private async list(folder: string): Promise<readonly string[]> {
    const listing = this.listings.get(folder) ?? (await this.resolver.list(folder));
    this.listings.set(folder, listing);
    return listing;
  }
}

function byLowerCase(listing: readonly string[]): Map<string, string[]> {
  let folded = foldedListings.get(listing);
  if (folded) return folded;
  folded = new Map();
  for (const name of listing) {
    const key = name.toLowerCase();
    if (!folded.get(key)?.push(name)) folded.set(key, [name]);
  }
  foldedListings.set(listing, folded);
  return folded;
}
