import { statSync } from 'node:fs';
import { type Entry, inStoredOrder, type JobOptions } from '../../archive/index.js';
import { runBatch } from '../../road/jobs/batch.js';
import { addResult, startJob } from '../../road/jobs/run-here.js';
import { type BatchResult, emptyResult, type Job, type Runner, type Task } from '../../road/jobs/task.js';
import { ifPossible } from '../system-errors.js';
import { DiskSink } from './sink.js';
import { share, threadCount, type Work } from './threads.js';

export interface ThreadOptions extends JobOptions {
  /** The most threads to work on, the calling one included. The default is one a core, up to 4. */
  threads?: number;
}

/** Roughly, in microseconds. */
const COST = { entry: 15, byte: 0.0006, decodedByte: 0.003, convertedByte: 0.1 };
const WARM_UP_BYTES = 20_000_000;

/** For a job on all of a file that is about to be opened: if it is large, a thread starts meanwhile. */
export async function expectWorkOn(path: string, { threads }: ThreadOptions): Promise<void> {
  const size = ifPossible(() => statSync(path).size) ?? 0;
  if (size >= WARM_UP_BYTES && threadCount(threads) > 1) (await import('./helper-thread.js')).HelperThread.warmUp();
}

/** Runs jobs on as many threads as pay. What they write goes below `folder`, which must hold nothing but their files. */
export function onThreads({ threads }: ThreadOptions, folder?: string): Runner {
  const most = threadCount(threads);
  return (job) => runJob(job, most, folder);
}

async function runJob(job: Job, most: number, folder: string | undefined): Promise<BatchResult> {
  const { entries, task } = job;
  const { meter, context } = startJob(job, folder === undefined ? undefined : new DiskSink(folder));
  const total = emptyResult(entries.length);
  const work: Work<BatchResult> = {
    assignment: { task, folder },
    order: inStoredOrder(entries),
    costOf: (index) => costOf(entries[index], task),
    entriesOf: (batch) => Array.from(batch, (index) => entries[index]),
    runHere: (batch) => runBatch(batch as Entry[], task, context),
    collect: (batch, result) => addResult(job, total, batch, result),
    meter,
    files: context.files,
  };
  await share(work, most);
  return total;
}

function costOf({ size, codec, cipher, parts }: Entry, { write, convert }: Task): number {
  const isCoded = codec || parts || (cipher && !cipher.limit);
  return (write ? COST.entry : 1) + size * (convert ? COST.convertedByte : isCoded ? COST.decodedByte : COST.byte);
}
