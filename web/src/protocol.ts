import type { ErrorCode, Progress, ProjectEdits, ProjectFiles } from 'grafs';

// What the page and the worker say to each other. The page holds all state, and tells the worker whenever it changes.
// So a worker that is stuck in a script can be ended, and a new one takes up where it left off.

/** An error, in a form that survives the trip between threads. */
export interface Problem {
  message: string;
  hint?: string;
  missingFile?: string;
  code?: ErrorCode | 'cancelled';
}

export type Request =
  | { type: 'files'; files: ProjectFiles }
  | { type: 'edits'; edits: ProjectEdits }
  | { type: 'call'; id: number; method: string; input: unknown }
  | { type: 'abort'; id: number };

export type Reply = { id: number } & ({ progress: Progress } | { result: unknown } | { problem: Problem });
