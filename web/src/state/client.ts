import type { JobOptions, ProjectEdits, ProjectFiles } from 'grafs';
import type { Problem, Reply, Request } from '../protocol.js';
import type { Methods } from '../worker/methods.js';
import { edits, workspace } from './session.js';

/** What a call is about. */
export interface View {
  files?: ProjectFiles;
  edits: ProjectEdits;
}

interface Call {
  request: Request;
  view: View;
  options: JobOptions;
  resolve(result: never): void;
  reject(problem: Problem): void;
  /** Set once the caller has given up. It ends the worker unless that answers first. */
  deadline?: ReturnType<typeof setTimeout>;
}

const CANCELLED: Problem = { message: 'Cancelled.', code: 'cancelled' };

/** Calls the worker. Failures are Problems. */
export class Client {
  private readonly patienceMs: number;
  private readonly calls = new Map<number, Call>();
  private worker?: Worker;
  /** What the worker has been told. */
  private told?: View;
  private lastId = 0;

  /** `patienceMs` is how long an aborted call may keep the worker busy before that is replaced. */
  constructor(patienceMs: number) {
    this.patienceMs = patienceMs;
  }

  /** A call is about what the user has open, unless it is given another `view`. */
  call<Name extends keyof Methods>(
    method: Name,
    input: Parameters<Methods[Name]>[1],
    options: JobOptions = {},
    view: View = { files: workspace.peek(), edits: edits.peek() },
  ): Promise<Awaited<ReturnType<Methods[Name]>>> {
    return new Promise((resolve, reject) => {
      if (options.signal?.aborted) return reject(CANCELLED);
      const id = ++this.lastId;
      const request: Request = { type: 'call', id, method, input };
      const call = { request, view, options, resolve, reject };
      this.calls.set(id, call);
      options.signal?.addEventListener('abort', () => this.abort(id), { once: true });
      this.post(call);
    });
  }

  /** Like `call`, for work on the user's files. Cancelling asks it to stop, and waits to hear whether it was in time. */
  finish<Name extends keyof Methods>(
    method: Name,
    input: Parameters<Methods[Name]>[1],
    { signal, onProgress }: JobOptions,
  ): Promise<Awaited<ReturnType<Methods[Name]>>> {
    const result = this.call(method, input, { onProgress });
    const request: Request = { type: 'abort', id: this.lastId };
    signal?.addEventListener('abort', () => this.worker?.postMessage(request), { once: true });
    return result;
  }

  start(): Worker {
    if (this.worker) return this.worker;
    const worker = new Worker(new URL('../worker/main.ts', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data }: MessageEvent<Reply>) => this.receive(data);
    worker.onerror = () => this.fail();
    this.told = undefined;
    this.worker = worker;
    return worker;
  }

  private post({ request, view }: Call): void {
    const worker = this.start();
    const { files, edits } = view;
    const isNew = files !== this.told?.files;
    if (files && isNew) worker.postMessage({ type: 'files', files } satisfies Request);
    if (isNew || edits !== this.told?.edits) worker.postMessage({ type: 'edits', edits } satisfies Request);
    this.told = view;
    worker.postMessage(request);
  }

  private receive(reply: Reply): void {
    const call = this.calls.get(reply.id);
    if (!call) return;
    if ('progress' in reply) {
      if (!call.deadline) call.options.onProgress?.(reply.progress);
      return;
    }
    this.calls.delete(reply.id);
    clearTimeout(call.deadline);
    if ('problem' in reply) call.reject(reply.problem);
    else call.resolve(reply.result as never);
  }

  private abort(id: number): void {
    const call = this.calls.get(id);
    if (!call) return;
    call.reject(CANCELLED);
    call.deadline = setTimeout(() => this.replaceWorker(), this.patienceMs);
    this.worker?.postMessage({ type: 'abort', id } satisfies Request);
  }

  private replaceWorker(): void {
    this.worker?.terminate();
    this.worker = undefined;
    for (const [id, call] of this.calls) {
      clearTimeout(call.deadline);
      if (call.deadline) this.calls.delete(id);
      else this.post(call);
    }
  }

  private fail(): void {
    for (const call of this.calls.values()) {
      clearTimeout(call.deadline);
      call.reject({ message: 'The background worker stopped.', hint: 'Try again, or reload the page.' });
    }
    this.calls.clear();
    this.replaceWorker();
  }
}

/** Browsing: listings, previews and jobs. A job that the user cancels, and that does not stop, ends it. */
export const client = new Client(1000);
