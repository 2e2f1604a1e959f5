import type { Edit, RawEntry } from '../../archive/index.js';
import { GrafsError } from '../../io/index.js';

/** The fields of an entry whose data is in a file that is not there. */
export function inMissingFile(missingFile: string): Pick<RawEntry, 'damage' | 'missingFile'> {
  return { damage: `its data is in ${missingFile}, which is missing`, missingFile };
}

/** For writers that make their rows anew, and so cannot carry over one that they could not read. */
export function refuseKeepingDamaged<E extends RawEntry>(
  { items }: Pick<Edit<E>, 'items'>,
  isLost = (entry: E): boolean => entry.damage !== undefined,
): void {
  const kept = items.find(({ entry, content }) => entry && !content && isLost(entry));
  if (!kept) return;
  throw new GrafsError('damaged', `"${kept.name}" cannot be kept: ${kept.entry?.damage}`, {
    hint: 'Replace or remove that entry in the same update.',
  });
}
