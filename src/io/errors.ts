/** Why a job failed, for programs to branch on. */
export type ErrorCode =
  | 'damaged'
  | 'unknown-format'
  | 'unsupported'
  | 'limit'
  | 'script'
  | 'not-found'
  | 'refused'
  | 'conflict'
  | 'verification'
  | 'system'
  | 'usage';

export interface ErrorContext {
  file?: string;
  offset?: number;
  /** What the user can try next. */
  hint?: string;
  /** The file that should be beside this one, and is not. */
  missingFile?: string;
  cause?: unknown;
}

/** A failure caused by the input or the system. Any other error that grafs throws is a bug or an abort. */
export class GrafsError extends Error {
  override readonly name = 'GrafsError';
  readonly code: ErrorCode;
  /** The message without the file and offset. */
  readonly reason: string;
  readonly file?: string;
  readonly offset?: number;
  readonly hint?: string;
  readonly missingFile?: string;

  constructor(code: ErrorCode, reason: string, { file, offset, hint, missingFile, cause }: ErrorContext = {}) {
    const place = offset === undefined ? '' : ` (at offset ${hex(offset)})`;
    super(`${file ? `${file}: ` : ''}${reason}${place}`, cause === undefined ? undefined : { cause });
    this.code = code;
    this.reason = reason;
    this.file = file;
    this.offset = offset;
    this.hint = hint;
    this.missingFile = missingFile;
  }
}

/** Names `file` in an error from code that did not know it. Other errors pass through. */
export function inFile(error: unknown, file: string): unknown {
  if (!(error instanceof GrafsError) || error.file) return error;
  const { code, reason, offset, hint, missingFile, cause } = error;
  return new GrafsError(code, reason, { file, offset, hint, missingFile, cause });
}

/** Whether the input is at fault, rather than the disk or a bug. A caller may then go on without that input. */
export function isBadInput(error: unknown): error is GrafsError {
  return error instanceof GrafsError && error.code !== 'system';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hex(value: number): string {
  return `${value < 0 ? '-' : ''}0x${Math.abs(value).toString(16).toUpperCase()}`;
}
