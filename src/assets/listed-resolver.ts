import type { Resolver } from './converter.js';

const indexes = new WeakMap<readonly string[], Map<string, string[]>>();

/** A resolver over a flat list, such as an archive's. Pass the same `paths` array each time: it is indexed once. */
export function listedResolver(path: string, paths: readonly string[], read: Resolver['read']): Resolver {
  return { path, read, list: (folder) => indexOf(paths).get(folder) ?? [] };
}

function indexOf(paths: readonly string[]): Map<string, string[]> {
  const known = indexes.get(paths);
  if (known) return known;
  const folders = new Map<string, string[]>();
  for (let path of paths) {
    while (path !== '') {
      const slash = path.lastIndexOf('/');
      const folder = path.slice(0, Math.max(slash, 0));
      const name = path.slice(slash + 1);
      if (folders.get(folder)?.push(name)) break;
      folders.set(folder, [name]);
      path = folder;
    }
  }
  indexes.set(paths, folders);
  return folders;
}
