import { type MessagePort, parentPort } from 'node:worker_threads';
import { ContentReader, type Entry } from '../../archive/index.js';
import { CHUNK_BYTES, GrafsError, type Source } from '../../io/index.js';
import { runBatch } from '../../road/jobs/batch.js';
import type { BatchContext, Task } from '../../road/jobs/task.js';
import { SavedRun } from '../../road/record/saved-content.js';
import type { Assignment, FromWorker, ToWorker } from './messages.js';
import { deserializeBatch, type SerializedBatch } from './serialized-batch.js';
import { DiskSink } from './sink.js';

const REPORT_BYTES = 32 * CHUNK_BYTES;

type RunBatch = (entries: Entry[]) => Promise<unknown>;
type Advance = BatchContext['advance'];

const port = parentPort as MessagePort;
const requests = new Map<number, (reply: Extract<ToWorker, { kind: 'answer' }>) => void>();
let lastRequest = 0;
let unreported = 0;
let job: { plugins: string[]; run: Promise<RunBatch>; sources: Map<number, Source> };
let queue = Promise.resolve();

function send(message: FromWorker): void {
  port.postMessage(message);
}

function takeUnreported(): number {
  const bytes = unreported;
  unreported = 0;
  return bytes;
}

function ask<Value>(method: 'list' | 'read', path: string): Promise<Value> {
  return new Promise((resolve, reject) => {
    requests.set(++lastRequest, ({ value, failure }) =>
      failure ? reject(new GrafsError(failure.code, failure.reason)) : resolve(value as Value),
    );
    send({ kind: 'ask', request: lastRequest, method, path });
  });
}

function startJob({ assignment, plugins, stop }: Extract<ToWorker, { kind: 'job' }>): void {
  const advance = (bytes: number): undefined => {
    if (Atomics.load(stop, 0) !== 0) throw new DOMException('The job was stopped', 'AbortError');
    unreported += bytes;
    if (unreported >= REPORT_BYTES) send({ kind: 'progress', bytes: takeUnreported() });
  };
  job = { plugins, run: runnerOf(assignment, advance), sources: new Map() };
}

async function runnerOf(assignment: Assignment, advance: Advance): Promise<RunBatch> {
  if ('task' in assignment) return taskRunner(assignment.task, assignment.folder, advance);
  const doer = new (await import('../../archive/chores.js')).ChoreDoer({ add: advance });
  return (entries) => doer.run(assignment, entries);
}

function taskRunner(task: Task, folder: string | undefined, advance: Advance): RunBatch {
  const listings = new Map<string, Promise<readonly string[]>>();
  const context: BatchContext = {
    reader: new ContentReader(),
    sink: folder === undefined ? undefined : new DiskSink(folder),
    texts: new SavedRun(),
    files: {
      list(path) {
        const listing = listings.get(path) ?? ask<readonly string[]>('list', path);
        listings.set(path, listing);
        return listing;
      },
      read: (path) => ask('read', path),
    },
    advance,
  };
  return (entries) => runBatch(entries, task, context);
}

async function work(batch: SerializedBatch): Promise<void> {
  try {
    if (job.plugins.length > 0) await (await import('../plugins.js')).loadPlugins(job.plugins);
    const result = await (await job.run)(deserializeBatch(batch, job.sources));
    send({ kind: 'done', result, bytes: takeUnreported() });
  } catch (thrown) {
    const { message, stack, code, errno, syscall } = thrown as NodeJS.ErrnoException;
    send({ kind: 'thrown', error: Object.assign(new Error(message), { stack }), fields: { code, errno, syscall } });
  }
}

port.on('message', (message: ToWorker) => {
  if (message.kind === 'job') startJob(message);
  else if (message.kind === 'batch') queue = queue.then(() => work(message.batch));
  else {
    requests.get(message.request)?.(message);
    requests.delete(message.request);
  }
});
send({ kind: 'ready' });
