import { availableParallelism } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Meter, RawEntry } from '../../archive/index.js';
import { GrafsError } from '../../io/index.js';
import type { SharedFiles } from '../../road/asset-files.js';
import type { HelperThread } from './helper-thread.js';
import type { Assignment } from './messages.js';
import { serializeBatch } from './serialized-batch.js';

/** More threads than this would break the promise on memory before they helped. */
const DEFAULT_THREADS = 4;
/** In microseconds. They only decide how work is cut up, and whether a thread repays starting it. */
const COST = { batch: 6000, thread: 50_000, warmUp: 20_000 };
/** Enough for threads to share evenly, however wrong the estimate. */
const FEWEST_BATCHES = 48;
/** A thread has its next batches at hand while the main one is busy with its own. */
const BATCHES_IN_FLIGHT = 3;

/** Items that are worked on in batches, here or on other threads. */
export interface Work<Result> {
  assignment: Assignment;
  /** The items' indices, in the best order to take them in. */
  order: Uint32Array;
  /** Roughly, in microseconds. */
  costOf(index: number): number;
  /** Items take so long that starting with the largest matters more than their order. */
  isLargestFirst?: boolean;
  /** Pieces of memory up to this size are worth copying to another thread. */
  carriedBytes?: number;
  entriesOf(batch: Uint32Array): RawEntry[];
  runHere(entries: RawEntry[]): Promise<Result>;
  collect(batch: Uint32Array, result: Result): void;
  meter: Meter;
  files?: SharedFiles;
}

/** How many threads may work, the calling one included. */
export function threadCount(given: number | undefined): number {
  if (given === undefined) return Math.min(availableParallelism(), DEFAULT_THREADS);
  if (Number.isInteger(given) && given >= 1) return given;
  throw new GrafsError('usage', `threads must be a whole number from 1, not ${given}`);
}

/** Does the work on as many of `most` threads as pay. */
export async function share<Result>(work: Work<Result>, most: number): Promise<void> {
  const { batches, cost } = cutIntoBatches(work);
  const run = new Run(work, batches);
  const helpers: HelperThread[] = [];
  const hire = async (microsecondsLeft: number): Promise<void> => {
    while (helpers.length < Math.min(most - 1, run.batchesLeft - 1, Math.floor(microsecondsLeft / COST.thread))) {
      const thread = (await import('./helper-thread.js')).HelperThread.take();
      helpers.push(thread);
      void thread.ready.then((isReady) => {
        if (!isReady || run.isOver) return;
        thread.begin(work.assignment, { files: work.files, advance: (bytes) => work.meter.count(bytes) }, run.stop);
        for (let slot = 0; slot < BATCHES_IN_FLIGHT; slot++) run.feed(thread, slot * helpers.length);
      });
    }
  };
  try {
    await hire(cost);
    let start = 0;
    await run.workHere(async (done) => {
      // Codecs differ a hundredfold in speed, so the clock corrects the estimate. The first batch also loads code.
      start ||= Date.now();
      const spent = (Date.now() - start) * 1000;
      if (spent > COST.warmUp && done > 1) await hire((spent / (done - 1)) * run.batchesLeft);
      if (helpers.length > 0) await nextTurn();
    });
  } finally {
    await run.end();
    for (const thread of helpers) thread.release();
  }
}

function cutIntoBatches({ order, costOf, isLargestFirst }: Work<unknown>): { batches: Uint32Array[]; cost: number } {
  const cost = order.reduce((total, index) => total + costOf(index), 0);
  const full = Math.min(COST.batch, cost / FEWEST_BATCHES);
  const batches: { indices: Uint32Array; weight: number }[] = [];
  for (let first = 0, at = 0, filled = 0; at < order.length; ) {
    filled += costOf(order[at++]);
    if (filled < full && at < order.length) continue;
    batches.push({ indices: order.subarray(first, at), weight: Math.floor(filled / full) });
    first = at;
    filled = 0;
  }
  if (isLargestFirst) batches.sort((a, b) => b.weight - a.weight);
  return { batches: batches.map(({ indices }) => indices), cost };
}

/** Hands out batches: from the front to this thread and from the back to the others, so they rarely share a folder. */
class Run<Result> {
  readonly stop = new Int32Array(new SharedArrayBuffer(4));
  isOver = false;
  private readonly work: Work<Result>;
  private readonly waiting: Uint32Array[];
  private readonly unportable: Uint32Array[] = [];
  private readonly inFlight = new Set<Promise<void>>();
  private next = 0;
  private failure?: { error: unknown };

  constructor(work: Work<Result>, batches: Uint32Array[]) {
    this.work = work;
    this.waiting = batches;
  }

  get batchesLeft(): number {
    return this.waiting.length - this.next;
  }

  /** `between` is told how many batches this thread has taken. */
  async workHere(between: (done: number) => Promise<void>): Promise<void> {
    const { work } = this;
    for (let done = 0; ; ) {
      if (this.failure) throw this.failure.error;
      const batch = this.unportable.pop() ?? (this.batchesLeft > 0 ? this.waiting[this.next++] : undefined);
      if (batch) {
        work.collect(batch, await work.runHere(work.entriesOf(batch)));
        await between(++done);
      } else if (this.inFlight.size > 0) {
        // Waking now and then keeps progress and aborts going while a helper is on a large entry.
        let timer: NodeJS.Timeout | undefined;
        await Promise.race([...this.inFlight, new Promise((resolve) => (timer = setTimeout(resolve, 50)))]);
        clearTimeout(timer);
        await work.meter.add(0);
      } else return;
    }
  }

  /** Gives a thread one batch after another while more than `spare` are left. */
  feed(thread: HelperThread, spare: number): void {
    const { work } = this;
    while (!this.isOver && this.batchesLeft > spare) {
      const batch = work.isLargestFirst ? this.waiting[this.next++] : (this.waiting.pop() as Uint32Array);
      const serialized = this.serialize(batch);
      if (!serialized) {
        this.unportable.push(batch);
        continue;
      }
      const flight: Promise<void> = thread
        .run<Result>(serialized)
        .then((result) => {
          work.collect(batch, result);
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

  /** What cannot even be read for sending is left to this thread, which reports it as usual. */
  private serialize(batch: Uint32Array): ReturnType<typeof serializeBatch> {
    try {
      return serializeBatch(this.work.entriesOf(batch), this.work.carriedBytes);
    } catch (error) {
      if (error instanceof GrafsError) return undefined;
      throw error;
    }
  }
}
