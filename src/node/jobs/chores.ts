import { ChoreDoer, type ChoreResult, type Chores, entriesOfAll } from '../../archive/index.js';
import { CHUNK_BYTES } from '../../io/index.js';
import { share, threadCount, type Work } from './threads.js';

/** Copying content to another thread costs little beside compressing it. */
const CARRIED_BYTES = 16 * CHUNK_BYTES;

export function runChores(
  { chore, count, costOf, entriesOf, collect, meter }: Chores,
  threads?: number,
): Promise<void> {
  const doer = new ChoreDoer(meter);
  const isPacking = chore.chore === 'pack';
  const work: Work<ChoreResult> = {
    assignment: chore,
    order: new Uint32Array(count).map((_, index) => index),
    costOf,
    isLargestFirst: isPacking,
    carriedBytes: isPacking ? CARRIED_BYTES : undefined,
    entriesOf: (batch) => entriesOfAll(batch, entriesOf),
    runHere: (entries) => doer.run(chore, entries),
    collect,
    meter,
  };
  return share(work, threadCount(threads));
}
