import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Entry, inStoredOrder, type JobOptions } from '../../archive/index.js';
import { GrafsError } from '../../io/index.js';
import { runBatch } from '../../road/jobs/batch.js';
import { addResult, startJob } from '../../road/jobs/run-here.js';
import {
  type BatchContext,
  type BatchResult,
  emptyResult,
  type Job,
  type Runner,
  type Task,
} from '../../road/jobs/task.js';
import { ifPossible } from '../system-errors.js';
import type { HelperThread } from './helper-thread.js';
import { serializeBatch } from './serialized-batch.js';
import { DiskSink } from './sink.js';

export interface ThreadOptions extends JobOptions {
  /** The most threads to work on, the calling one included. The default is one a core, up to 4. */
  threads?: number;
}

/** More threads than this would break the promise on memory before they helped. */
const DEFAULT_THREADS = 4;
/** Rough costs in microseconds. They only decide how work is cut up, and whether a thread repays starting it. */
const COST = {
  entry: 15,
  byte: 0.0006,
  decodedByte: 0.003,
  convertedByte: 0.1,
  batch: 6000,
  thread: 50_000,
  warmUp: 20_000,
};
const WARM_UP_BYTES = 20_000_000;
/** Enough for threads to share evenly, however wrong the estimate. */
const FEWEST_BATCHES = 48;
/** A thread has its next batches at hand while the main one is busy with its own. */
const BATCHES_IN_FLIGHT = 3;

function helperLimit({ threads }: ThreadOptions): number {
  return (threads ?? Math.min(availableParallelism(), DEFAULT_THREADS)) - 1;
}

/** For a job on all of a file that is about to be opened: if it is large, a thread starts meanwhile. */
export async function expectWorkOn(path: string, options: ThreadOptions): Promise<void> {
  const size = ifPossible(() => statSync(path).size) ?? 0;
  if (size >= WARM_UP_BYTES && helperLimit(options) > 0) (await import('./helper-thread.js')).HelperThread.warmUp();
}

/** Runs jobs on as many threads as pay. What they write goes below `folder`, which must hold nothing but their files. */
export function onThreads(options: ThreadOptions, folder?: string): Runner {
  const { threads } = options;
  if (threads !== undefined && !(Number.isInteger(threads) && threads >= 1)) {
    throw new GrafsError('usage', `threads must be a whole number from 1, not ${threads}`);
  }
  return (job) => runJob(job, options, folder);
}

async function runJob(job: Job, options: ThreadOptions, folder: string | undefined): Promise<BatchResult> {
  const { entries, task } = job;
  const { meter, context } = startJob(job, folder === undefined ? undefined : new DiskSink(folder));
  const { batches, cost } = cutIntoBatches(entries, task);
  const run = new Run(job, batches);
  const most = helperLimit(options);
  const threads: HelperThread[] = [];
  const hire = async (microsecondsLeft: number): Promise<void> => {
    while (threads.length < Math.min(most, run.batchesLeft - 1, Math.floor(microsecondsLeft / COST.thread))) {
      const thread = (await import('./helper-thread.js')).HelperThread.take();
      threads.push(thread);
      void thread.ready.then((isReady) => {
        if (!isReady || run.isOver) return;
        thread.begin(task, folder, { files: context.files, advance: (bytes) => void meter.count(bytes) }, run.stop);
        for (let slot = 0; slot < BATCHES_IN_FLIGHT; slot++) run.feed(thread, slot * threads.length);
      });
    }
  };
  try {
    await hire(cost);
    let start = 0;
    await run.workHere(context, async (done) => {
      // Codecs differ a hundredfold in speed, so the clock corrects the estimate. The first batch also loads code.
      start ||= Date.now();
      const spent = (Date.now() - start) * 1000;
      if (spent > COST.warmUp && done > 1) await hire((spent / (done - 1)) * run.batchesLeft);
      if (threads.length > 0) await nextTurn();
    });
  } finally {
    await run.end();
    for (const thread of threads) thread.release();
  }
  return run.result;
}

function cutIntoBatches(entries: readonly Entry[], task: Task): { batches: Uint32Array[]; cost: number } {
  const costOf = ({ size, codec, cipher, parts }: Entry): number => {
    const isCoded = codec || parts || (cipher && !cipher.limit);
    return (
      (task.write ? COST.entry : 1) +
      size * (task.convert ? COST.convertedByte : isCoded ? COST.decodedByte : COST.byte)
    );
  };
  const cost = entries.reduce((total, entry) => total + costOf(entry), 0);
  const full = Math.min(COST.batch, cost / FEWEST_BATCHES);
  const order = inStoredOrder(entries);
  const batches: Uint32Array[] = [];
  for (let first = 0, at = 0, filled = 0; at < order.length; ) {
    filled += costOf(entries[order[at++]]);
    if (filled < full && at < order.length) continue;
    batches.push(order.subarray(first, at));
    first = at;
    filled = 0;
  }
  return { batches, cost };
}

/** Hands out batches: from the front to this thread and from the back to the others, so they rarely share a folder. */
class Run {
  readonly result: BatchResult;
  readonly stop = new Int32Array(new SharedArrayBuffer(4));
  isOver = false;
  private readonly job: Job;
  private readonly waiting: Uint32Array[];
  private readonly unportable: Uint32Array[] = [];
  private readonly inFlight = new Set<Promise<void>>();
  private next = 0;
  private failure?: { error: unknown };

  constructor(job: Job, batches: Uint32Array[]) {
    this.job = job;
    this.waiting = batches;
    this.result = emptyResult(job.entries.length);
  }

  get batchesLeft(): number {
    return this.waiting.length - this.next;
  }

  /** `between` is told how many batches this thread has taken. */
  async workHere(context: BatchContext, between: (done: number) => Promise<void>): Promise<void> {
    for (;;) {
      if (this.failure) throw this.failure.error;
      const batch = this.next < this.waiting.length ? this.waiting[this.next++] : this.unportable.pop();
      if (batch) {
        addResult(this.job, this.result, batch, await runBatch(this.entriesOf(batch), this.job.task, context));
        await between(Math.max(this.next, 1));
      } else if (this.inFlight.size > 0) {
        // Waking now and then keeps progress and aborts going while a helper is on a large entry.
        let timer: NodeJS.Timeout | undefined;
        await Promise.race([...this.inFlight, new Promise((resolve) => (timer = setTimeout(resolve, 50)))]);
        clearTimeout(timer);
        await context.advance(0);
      } else return;
    }
  }

  /** Gives a thread one batch after another while more than `spare` are left. */
  feed(thread: HelperThread, spare: number): void {
    while (!this.isOver && this.batchesLeft > spare) {
      const batch = this.waiting.pop() as Uint32Array;
      const serialized = serializeBatch(this.entriesOf(batch));
      if (!serialized) {
        this.unportable.push(batch);
        continue;
      }
      const flight: Promise<void> = thread
        .run(serialized)
        .then((result) => {
          addResult(this.job, this.result, batch, result);
          this.feed(thread, spare);
        })
        .catch((error) => {
          this.failure ??= { error };
        })
        .finally(() => this.inFlight.delete(flight));
      this.inFlight.add(flight);
      return;
    }
  }

  /** No thread may still be writing when the caller cleans up or closes the archive. */
  async end(): Promise<void> {
    this.isOver = true;
    Atomics.store(this.stop, 0, 1);
    await Promise.all(this.inFlight);
  }

  private entriesOf(batch: Uint32Array): Entry[] {
    return Array.from(batch, (index) => this.job.entries[index]);
  }
}
