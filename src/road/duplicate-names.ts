import { type Archive, type Entry, foldPath, safePath } from '../archive/index.js';

/**
 * For each entry whose name repeats, how many entries have that name. Such entries are told apart only by their
 * order, so when one goes, the paths of the later ones come to mean other entries.
 */
export function duplicateNameCounts({ entries }: Archive): Map<Entry, number> {
  const keyOf = ({ name }: Entry): string => foldPath(safePath(name));
  const groups = new Map(
    entries.filter(({ path }) => path.includes('~')).map((entry): [string, Entry[]] => [keyOf(entry), []]),
  );
  if (groups.size > 0) for (const entry of entries) groups.get(keyOf(entry))?.push(entry);
  return new Map(
    [...groups.values()].flatMap((group) =>
      group.length > 1 ? group.map((entry) => [entry, group.length] as const) : [],
    ),
  );
}
