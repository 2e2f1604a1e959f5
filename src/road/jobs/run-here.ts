import { ContentReader, inStoredOrder, Meter, totalSize } from '../../archive/index.js';
import { AssetFiles } from '../asset-files.js';
import { SavedRun } from '../record/saved-content.js';
import { runBatch } from './batch.js';
import { type BatchContext, type BatchResult, emptyResult, type Job, type Runner, type Sink } from './task.js';

/** Small enough that an expansion bomb is noticed before it has filled the disk. */
const ENTRIES_AT_ONCE = 64;

/** Books a job's entries, and gives what its batches need on the calling thread. */
export function startJob(job: Job, sink?: Sink): { meter: Meter; context: BatchContext } {
  const { tree, entries, task, budget } = job;
  budget.book(entries);
  const phase = task.write ? 'extracting' : task.search ? 'searching' : 'verifying';
  const meter = new Meter(phase, totalSize(entries), job);
  const files = AssetFiles.of(tree);
  return {
    meter,
    context: { reader: new ContentReader(), sink, files, texts: new SavedRun(), advance: (bytes) => meter.add(bytes) },
  };
}

/** Adds the result of a batch, whose entries have these indices in the job, to the job's. */
export function addResult(job: Job, total: BatchResult, indices: Uint32Array, result: BatchResult): void {
  let unannounced = 0;
  for (let at = 0; at < indices.length; at++) {
    total.sizes[indices[at]] = result.sizes[at];
    total.hashes[indices[at]] = result.hashes[at];
    unannounced += Math.max(result.sizes[at] - job.entries[indices[at]].size, 0);
  }
  for (const [at, remark] of result.remarks) total.remarks.set(indices[at], remark);
  total.texts.push(...result.texts);
  job.budget.spend(unannounced);
}

/** Runs jobs on the calling thread. */
export function runHere(sink?: Sink): Runner {
  return async (job) => {
    const { context } = startJob(job, sink);
    const total = emptyResult(job.entries.length);
    const order = inStoredOrder(job.entries);
    for (let first = 0; first < order.length; first += ENTRIES_AT_ONCE) {
      const indices = order.subarray(first, first + ENTRIES_AT_ONCE);
      const entries = Array.from(indices, (index) => job.entries[index]);
      addResult(job, total, indices, await runBatch(entries, job.task, context));
    }
    return total;
  };
}
