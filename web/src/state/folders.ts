import { computed, signal } from '@preact/signals';
import { rows } from './rows.js';

export interface FolderNode {
  /** With a trailing slash, or empty for the root. */
  path: string;
  name: string;
  depth: number;
  /** Its entries, with those of its subfolders. */
  count: number;
  parent?: FolderNode;
  children: FolderNode[];
}

export const expanded = signal<ReadonlySet<string>>(new Set(['']));

export const rootFolder = computed((): FolderNode => {
  const root: FolderNode = { path: '', name: '', depth: 0, count: 0, children: [] };
  const nodes = new Map([['', root]]);
  const nodeOf = (path: string): FolderNode => {
    const known = nodes.get(path);
    if (known) return known;
    const start = path.lastIndexOf('/', path.length - 2) + 1;
    const parent = nodeOf(path.slice(0, start));
    const node = { path, name: path.slice(start, -1), depth: parent.depth + 1, count: 0, parent, children: [] };
    parent.children.push(node);
    nodes.set(path, node);
    return node;
  };
  let last = root;
  for (const { shownPath: path } of rows.value) {
    const end = path.lastIndexOf('/') + 1;
    if (end !== last.path.length || !path.startsWith(last.path)) last = nodeOf(path.slice(0, end));
    for (let node: FolderNode | undefined = last; node; node = node.parent) node.count++;
  }
  return root;
});

const collator = new Intl.Collator(undefined, { numeric: true });

/** The tree as the lines on show. */
export const folderLines = computed((): FolderNode[] => {
  const lines: FolderNode[] = [];
  const visit = (node: FolderNode): void => {
    lines.push(node);
    if (expanded.value.has(node.path)) node.children.sort((a, b) => collator.compare(a.name, b.name)).forEach(visit);
  };
  visit(rootFolder.value);
  return lines;
});

export function setExpanded(path: string, isOpen: boolean): void {
  const paths = new Set(expanded.value);
  if (isOpen) paths.add(path);
  else paths.delete(path);
  expanded.value = paths;
}
