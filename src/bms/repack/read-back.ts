import { StoredComparer, sameChunks } from '../../archive/compare.js';
import { ContentReader } from '../../archive/content.js';
import type { RawEntry } from '../../archive/entry.js';
import type { Item } from '../../archive/format.js';
import { GrafsError, splitExtension } from '../../io/index.js';
import type { Run } from '../runtime/run.js';
import type { Draft } from './layout/draft.js';
import { Refusal } from './refusal.js';
import { plain } from './trace/numbers.js';

/** Refuses a draft over which the script does not list `items`. */
export function requireSameList(items: readonly Item[], { entries, failure }: Run, { trace, solver }: Draft): void {
  const differs = items.findIndex(({ name, entry, content }, index) => {
    const found = entries[index];
    // A guessed extension may change with the content.
    const isNamedAlike = found && (found.name === name || splitExtension(found.name)[0] === splitExtension(name)[0]);
    return !isNamedAlike || (!content && found.size !== entry?.size);
  });
  if (!failure && differs < 0 && entries.length === items.length) return;
  const [expected, found] = [items[differs], entries[differs]];
  const isRenamed = entries.length === items.length && found?.name !== expected?.name;
  const wrongEntry = !expected
    ? 'list more entries'
    : isRenamed
      ? `list "${expected.name}" as "${found.name}"`
      : `no longer list "${expected.name}" as it should`;
  const flipped = trace.comparisons.find(
    ({ left, right, outcome }) =>
      outcome(plain(left), plain(right)) !== outcome(solver.valueOf(left), solver.valueOf(right)),
  );
  const statement = failure ? undefined : (flipped ?? trace.segments[0])?.statement;
  throw new Refusal(`the script would then ${failure ? `fail: ${failure.reason}` : wrongEntry}`, statement);
}

/** Whether an entry decodes to the given bytes. One that cannot be decoded does not. */
export async function holds(
  entry: RawEntry,
  chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
): Promise<boolean> {
  try {
    return await sameChunks(new ContentReader().chunks(entry), chunks);
  } catch (error) {
    if (error instanceof GrafsError && error.code !== 'system') return false;
    throw error;
  }
}

/** Whether each entry of a run has the content of its item, new or kept. */
export async function holdsAll(items: readonly Item[], { entries }: Run): Promise<boolean> {
  const comparer = new StoredComparer();
  for (const [index, entry] of entries.entries()) {
    const { content } = items[index];
    const original = items[index].entry as RawEntry;
    if (!content && comparer.sameAtOnce(original, entry)) continue;
    if (!content && (await comparer.same(original, entry, { add: () => undefined }))) continue;
    if (!(await holds(entry, content?.chunks() ?? new ContentReader().chunks(original)))) return false;
  }
  return true;
}
