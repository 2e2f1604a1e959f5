import type { Extraction } from '../record/record.js';
import { NESTED_SUFFIX, type Tree } from '../tree.js';
import { folderTest } from './folder.js';

/** Knows which folders stand for nested archives: from the record, or else by opening the entry they are named after. */
export class NestedFolders {
  private readonly tree: Tree;
  private readonly entries = new Map<string, string | undefined>();
  private readonly holdsFolder: (folder: string) => boolean;

  /** `prefix` is the path of the tree's own folder in the record. */
  constructor(tree: Tree, prefix: string, recorded: Extraction['nested']) {
    this.tree = tree;
    this.holdsFolder = folderTest(tree.archive);
    for (const { folder, entry } of recorded) {
      if (folder.startsWith(prefix)) this.entries.set(folder.slice(prefix.length), entry.slice(prefix.length));
    }
  }

  /** The outermost such folder on a path, and the path of its archive's entry. */
  async around(path: string): Promise<{ folder: string; entry: string } | undefined> {
    if (!path.includes(NESTED_SUFFIX)) return undefined;
    for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
      const folder = path.slice(0, end);
      if (!this.entries.has(folder)) this.entries.set(folder, await this.byContent(folder));
      const entry = this.entries.get(folder);
      if (entry !== undefined) return { folder, entry };
    }
    return undefined;
  }

  private async byContent(folder: string): Promise<string | undefined> {
    const { tree } = this;
    const entry = folder.endsWith(NESTED_SUFFIX)
      ? tree.archive.find(folder.slice(0, -NESTED_SUFFIX.length))
      : undefined;
    if (!entry || this.holdsFolder(folder)) return undefined;
    // The files are meant for inside that entry, so if it cannot be opened they must not be added beside it.
    await tree.child(entry.path);
    return entry.path;
  }
}

/** Follows a path as it lies in an extracted folder, such as `a.zip_files/b.txt`, to the archive that it ends in. */
export async function followPath(tree: Tree, given: string): Promise<{ tree: Tree; path: string }> {
  const path = given.replaceAll('\\', '/');
  const found = await new NestedFolders(tree, '', []).around(path);
  return found ? followPath(await tree.child(found.entry), path.slice(found.folder.length + 1)) : { tree, path: given };
}
