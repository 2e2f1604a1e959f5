import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { GrafsError, messageOf } from '../../io/index.js';
import type { SharedFiles } from '../../road/asset-files.js';
import { loadedPlugins } from '../plugins.js';
import type { Assignment, FromWorker, ToWorker } from './messages.js';
import type { SerializedBatch } from './serialized-batch.js';

/** Threads outlive a job for a moment, so that a run of jobs pays for starting them once. */
const IDLE_MS = 2000;
const idle: HelperThread[] = [];

interface Waiter {
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

interface Served {
  files?: SharedFiles;
  advance(bytes: number): void;
}

/** The main thread's end of a worker. */
export class HelperThread {
  /** False if it could not start, in which case the other threads do its share. */
  readonly ready: Promise<boolean>;
  private readonly worker: Worker;
  private readonly waiters: Waiter[] = [];
  private context?: Served;
  private idleTimer?: NodeJS.Timeout;
  private isBroken = false;

  /** Starts one ahead of need, while the main thread is still reading a directory. */
  static warmUp(): void {
    if (idle.length === 0) new HelperThread().release();
  }

  static take(): HelperThread {
    const thread = idle.pop() ?? new HelperThread();
    clearTimeout(thread.idleTimer);
    thread.worker.ref();
    return thread;
  }

  private constructor() {
    // The descriptors that it reads belong to the main thread, and the host program's flags are not meant for it.
    this.worker = new Worker(createRequire(import.meta.url).resolve('#worker'), {
      trackUnmanagedFds: false,
      execArgv: [],
      // Little of what a thread makes lasts, and the default would take 48 MB of the promise on memory.
      resourceLimits: { maxYoungGenerationSizeMb: 12 },
    });
    this.ready = new Promise((resolve) => {
      this.worker.once('message', () => resolve(true));
      this.worker.on('error', (error) => {
        this.isBroken = true;
        resolve(false);
        for (const waiter of this.waiters.splice(0)) waiter.reject(error);
      });
    });
    this.worker.on('message', (message: FromWorker) => this.receive(message));
  }

  /** Setting `stop[0]` makes it give up its batches. */
  begin(assignment: Assignment, context: Served, stop: Int32Array): void {
    this.context = context;
    this.send({ kind: 'job', assignment, plugins: loadedPlugins(), stop });
  }

  run<Result>(batch: SerializedBatch): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiters.push({ resolve, reject });
      this.send({ kind: 'batch', batch });
    });
  }

  release(): void {
    this.context = undefined;
    this.worker.unref();
    if (this.isBroken) return;
    idle.push(this);
    this.idleTimer = setTimeout(() => {
      idle.splice(idle.indexOf(this), 1);
      void this.worker.terminate();
    }, IDLE_MS).unref();
  }

  private send(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  private receive(message: FromWorker): void {
    if (message.kind === 'progress' || message.kind === 'done') this.context?.advance(message.bytes);
    if (message.kind === 'done') this.waiters.shift()?.resolve(message.result);
    else if (message.kind === 'thrown') this.waiters.shift()?.reject(Object.assign(message.error, message.fields));
    else if (message.kind === 'ask') void this.answer(message);
  }

  private async answer({ request, method, path }: Extract<FromWorker, { kind: 'ask' }>): Promise<void> {
    try {
      this.send({ kind: 'answer', request, value: await this.context?.files?.[method](path) });
    } catch (error) {
      const code = error instanceof GrafsError ? error.code : 'damaged';
      this.send({ kind: 'answer', request, failure: { code, reason: messageOf(error) } });
    }
  }
}
