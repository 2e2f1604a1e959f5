import type { Chore } from '../../archive/index.js';
import type { ErrorCode } from '../../io/index.js';
import type { Task } from '../../road/jobs/task.js';
import type { SerializedBatch } from './serialized-batch.js';

/** What a thread is to do with each batch. A task's files go below `folder`. */
export type Assignment = { task: Task; folder?: string } | Chore;

export type ToWorker =
  | { kind: 'job'; assignment: Assignment; plugins: string[]; stop: Int32Array }
  | { kind: 'batch'; batch: SerializedBatch }
  | { kind: 'answer'; request: number; value?: unknown; failure?: { code: ErrorCode; reason: string } };

/** A system error's own fields do not survive cloning. */
export type ThrownFields = Pick<NodeJS.ErrnoException, 'code' | 'errno' | 'syscall'>;

export type FromWorker =
  | { kind: 'ready' }
  | { kind: 'progress'; bytes: number }
  | { kind: 'done'; result: unknown; bytes: number }
  | { kind: 'thrown'; error: Error; fields: ThrownFields }
  /** Only the main thread can see the files around an asset. */
  | { kind: 'ask'; request: number; method: 'list' | 'read'; path: string };
