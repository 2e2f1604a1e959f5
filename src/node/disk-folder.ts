import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Folder, stepsInside } from '../io/index.js';
import { FileSource } from './file-source.js';
import { ifPossible } from './system-errors.js';
import { isInside, walk } from './walk.js';

/** A folder on disk. Names match in any letter case, as on Windows, and a link that leads outside is not followed. */
export class DiskFolder implements Folder {
  readonly root: string;
  /** By their paths below the root, as spelt on disk. */
  readonly opened = new Map<string, FileSource>();
  private readonly listings = new Map<string, Map<string, string>>();

  constructor(root: string) {
    this.root = root;
  }

  open(path: string): FileSource | undefined {
    const found = this.locate(path);
    if (found === undefined) return undefined;
    const known = this.opened.get(found);
    if (known) return known;
    const location = join(this.root, found);
    const real = ifPossible(() => realpathSync.native(location));
    if (!real || !isInside(realpathSync.native(this.root), real) || !statSync(real).isFile()) return undefined;
    const source = new FileSource(location);
    this.opened.set(found, source);
    return source;
  }

  /** How an existing path is spelt on disk. */
  locate(path: string): string | undefined {
    const steps = stepsInside(path);
    if (!steps?.length) return undefined;
    let found = '';
    for (const step of steps) {
      const exists = ifPossible(() => statSync(join(this.root, found, step), { throwIfNoEntry: false }));
      const name = exists ? step : this.listing(found).get(step.toLowerCase());
      if (name === undefined) return undefined;
      found += found ? `/${name}` : name;
    }
    return found;
  }

  list(): string[] {
    const isReadable = (folder: string): boolean =>
      ifPossible(() => readdirSync(join(this.root, folder))) !== undefined;
    return [...walk(this.root, isReadable)].filter(([, child]) => child.isFile()).map(([path]) => path);
  }

  /** Closes one file, which the next `open` opens again. */
  release(path: string): void {
    this.opened.get(path)?.close();
    this.opened.delete(path);
  }

  close(): void {
    for (const source of this.opened.values()) source.close();
  }

  private listing(folder: string): Map<string, string> {
    let listing = this.listings.get(folder);
    if (!listing) {
      const names = ifPossible(() => readdirSync(join(this.root, folder))) ?? [];
      listing = new Map(names.map((name) => [name.toLowerCase(), name]));
      this.listings.set(folder, listing);
    }
    return listing;
  }
}
