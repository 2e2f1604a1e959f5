import { hasNewName, type Item, type RawEntry } from '../../archive/index.js';
import { type Encoding, GrafsError, latin1Text, untilNul } from '../../io/index.js';
import { asciiLower } from './stored-items.js';

// For archives that store folders as records of their own. Empty folders and the order of siblings survive an edit.

export interface TreeFolder<Leaf> {
  name: Uint8Array;
  children: TreeNode<Leaf>[];
  /** The folder's old record, where it has fields to keep. */
  record?: Uint8Array;
}

export interface TreeFile<Leaf> {
  name: Uint8Array;
  leaf: Leaf;
}

export type TreeNode<Leaf> = TreeFolder<Leaf> | TreeFile<Leaf>;

export const isFolder = <Leaf>(node: TreeNode<Leaf>): node is TreeFolder<Leaf> => 'children' in node;

const MAX_DEPTH = 64;
const MAX_NAME_BYTES = 1024;

/** Readers call it for each folder, so that a folder which contains itself ends in an error. */
export function requireDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw new GrafsError('limit', `its folders are nested more than ${MAX_DEPTH} deep`);
}

/** The NUL-ended name at an offset of a pool of names. */
export function nameInPool(pool: Uint8Array, offset: number): Uint8Array {
  if (offset >= pool.length) throw new GrafsError('damaged', 'a name lies outside the table of names');
  return untilNul(pool.subarray(offset, offset + MAX_NAME_BYTES));
}

/** Depth first, in the order of the children. */
export function leavesOf<Leaf>(folder: TreeFolder<Leaf>): Leaf[] {
  return folder.children.flatMap((child) => (isFolder(child) ? leavesOf(child) : [child.leaf]));
}

/** Each folder before those inside it. */
export function foldersOf<Leaf>(folder: TreeFolder<Leaf>): TreeFolder<Leaf>[] {
  return [folder, ...folder.children.filter(isFolder).flatMap(foldersOf)];
}

export interface TreeRules<Leaf> {
  encoding: Encoding;
  /** Turns each step of a new path into the format's own manner. */
  spell?(step: string): string;
  stepBytes?: number;
  caseSensitive?: boolean;
  /** Sorts the folders that gain a child. Without it, new children come last. */
  compare?(left: TreeNode<Leaf>, right: TreeNode<Leaf>): number;
}

/** The tree after an edit, with its items as leaves. Folders that the edit empties are dropped. */
export function editTree<E extends RawEntry>(
  root: TreeFolder<E>,
  items: readonly Item<E>[],
  { encoding, spell = (step) => step, stepBytes = MAX_NAME_BYTES, caseSensitive, compare }: TreeRules<Item<E>>,
): TreeFolder<Item<E>> {
  type Folder = TreeFolder<Item<E>>;
  const staying = new Map(items.filter((item) => !hasNewName(item)).map((item) => [item.entry, item]));
  const hadChildren = new Set<Folder>();
  const copy = (folder: TreeFolder<E>): Folder => {
    const children = folder.children.flatMap((child): TreeNode<Item<E>>[] => {
      if (isFolder(child)) return [copy(child)];
      const leaf = staying.get(child.leaf);
      return leaf ? [{ name: child.name, leaf }] : [];
    });
    const copied = { ...folder, children };
    if (folder.children.length > 0) hadChildren.add(copied);
    return copied;
  };
  const tree = copy(root);

  const keyOf = (name: Uint8Array): string => (caseSensitive ? latin1Text(name) : asciiLower(latin1Text(name)));
  const indexes = new Map<Folder, Map<string, TreeNode<Item<E>>>>();
  const grown = new Set<Folder>();
  for (const item of items.filter(hasNewName)) {
    const steps = item.name.split('/');
    requireDepth(steps.length);
    let folder = tree;
    for (const [depth, step] of steps.entries()) {
      const name = encoding.encode(spell(step));
      if (name.length > stepBytes) {
        throw new GrafsError('limit', `the name "${step}" takes ${name.length} bytes; the format allows ${stepBytes}`);
      }
      const index = indexes.get(folder) ?? new Map(folder.children.map((child) => [keyOf(child.name), child]));
      indexes.set(folder, index);
      const isFile = depth === steps.length - 1;
      let node = index.get(keyOf(name));
      if (node && isFolder(node) === isFile) {
        throw new GrafsError('refused', `"${steps.slice(0, depth + 1).join('/')}" would be both a file and a folder`);
      }
      if (!node || isFile) {
        node = isFile ? { name, leaf: item } : { name, children: [] };
        folder.children.push(node);
        index.set(keyOf(name), node);
        grown.add(folder);
      }
      if (isFolder(node)) folder = node;
    }
  }
  if (compare) for (const folder of grown) folder.children.sort(compare);
  for (const folder of foldersOf(tree).reverse()) {
    folder.children = folder.children.filter(
      (child) => !isFolder(child) || child.children.length > 0 || !hadChildren.has(child),
    );
  }
  return tree;
}
