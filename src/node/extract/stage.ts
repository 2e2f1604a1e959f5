import { existsSync, lstatSync, mkdirSync, readdirSync, rmdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Failure, sameChunks } from '../../archive/index.js';
import { GrafsError } from '../../io/index.js';
import { FileSource } from '../file-source.js';
import { isFolder } from '../inputs.js';
import { renameWithRetry } from '../retry.js';
import { ifPossible } from '../system-errors.js';
import { clearAbandoned, createWorkspace, removeTree } from '../workspace.js';

/** What to do about a file that is already there and differs. */
export type Existing = 'refuse' | 'overwrite' | 'keep';

/** The moves that put a stage's files in place, and what stands in the way of the others. */
export interface Placement {
  moves: string[];
  /** Files or whole folders. */
  blocked: Failure[];
  /** Files that were there and stay, as asked. */
  kept: { path: string }[];
}

/**
 * A temporary folder that is filled first and moved into place afterwards, so that no file is ever seen half-written.
 * A new output folder takes one rename. In an existing one, each new file or folder takes one.
 */
export class Stage {
  readonly path: string;
  readonly target: string;
  /** The output folder does not exist yet. */
  isFresh: boolean;

  constructor(target: string) {
    this.target = resolve(target);
    this.isFresh = !lstatSync(this.target, { throwIfNoEntry: false });
    if (!this.isFresh && !isFolder(this.target))
      throw new GrafsError('refused', 'it exists and is not a folder', { file: target });
    const parent = dirname(this.target);
    if (this.isFresh) mkdirSync(parent, { recursive: true });
    else clearAbandoned(this.target);
    clearAbandoned(parent);
    this.path = createWorkspace(this.isFresh ? parent : this.target, 'extract');
  }

  /** Renames the whole stage. False if the output folder exists, or has appeared since, and must be merged into. */
  becomeTarget(): boolean {
    this.isFresh &&= !existsSync(this.target);
    if (this.isFresh) renameWithRetry(this.path, this.target);
    return this.isFresh;
  }

  async plan(
    existing: Existing,
    folder = '',
    placement: Placement = { moves: [], blocked: [], kept: [] },
  ): Promise<Placement> {
    const isTargetEmpty = readdirSync(join(this.target, folder)).every((name) => name.startsWith('.grafs'));
    for (const child of readdirSync(join(this.path, folder), { withFileTypes: true })) {
      const path = folder + child.name;
      if (path.startsWith('.grafs')) continue;
      const there = isTargetEmpty ? undefined : lstatSync(join(this.target, path), { throwIfNoEntry: false });
      const block = (reason: string): unknown => placement.blocked.push({ path, reason });
      if (!there) placement.moves.push(path);
      else if (child.isDirectory()) {
        if (there.isDirectory()) await this.plan(existing, `${path}/`, placement);
        else
          block(`a ${there.isSymbolicLink() ? 'link, which is never followed,' : 'file'} is where this folder belongs`);
      } else if (there.isDirectory()) block('a folder is where this file belongs');
      else if (existing === 'overwrite') placement.moves.push(path);
      else if (existing === 'keep') placement.kept.push({ path });
      else if (!there.isFile()) block('a link is in its place, and was not followed; --overwrite replaces it');
      else if (!(await this.isInPlace(path)))
        block('a different file is already there, and was kept; --overwrite replaces it');
    }
    return placement;
  }

  move({ moves }: Placement): void {
    for (const path of moves) renameWithRetry(`${this.path}/${path}`, `${this.target}/${path}`);
  }

  discard(): void {
    // Trying the cheap call first spares a stage that has been renamed or emptied the recursive one.
    if (existsSync(this.path) && !ifPossible(() => rmdirSync(this.path) ?? true)) removeTree(this.path);
  }

  private async isInPlace(path: string): Promise<boolean> {
    const staged = new FileSource(join(this.path, path));
    const there = ifPossible(() => new FileSource(join(this.target, path)));
    try {
      return there?.size === staged.size && (await sameChunks(staged.chunks(), there.chunks()));
    } finally {
      staged.close();
      there?.close();
    }
  }
}
