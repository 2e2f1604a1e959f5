import type { ErrorCode } from '../../io/index.js';
import type { BatchResult, Task } from '../../road/jobs/task.js';
import type { SerializedBatch } from './serialized-batch.js';

export type ToWorker =
  | { kind: 'job'; task: Task; folder?: string; plugins: string[]; stop: Int32Array }
  | { kind: 'batch'; batch: SerializedBatch }
  | { kind: 'answer'; request: number; value?: unknown; failure?: { code: ErrorCode; reason: string } };

/** A system error's own fields do not survive cloning. */
export type ThrownFields = Pick<NodeJS.ErrnoException, 'code' | 'errno' | 'syscall'>;

export type FromWorker =
  | { kind: 'ready' }
  | { kind: 'progress'; bytes: number }
  | { kind: 'done'; result: BatchResult; bytes: number }
  | { kind: 'thrown'; error: Error; fields: ThrownFields }
  /** Only the main thread can see the files around an asset. */
  | { kind: 'ask'; request: number; method: 'list' | 'read'; path: string };
