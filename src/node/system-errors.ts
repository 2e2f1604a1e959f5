import { sep } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { GrafsError } from '../io/index.js';

const HINTS: Record<string, string | undefined> = {
  ENOSPC: 'The disk is full. Free some space and try again.',
  EDQUOT: 'The disk quota is used up. Free some space and try again.',
  EACCES: 'Check its permissions.',
  EBUSY: 'Close the game or any other program that has it open.',
};

export function errorCode(error: unknown): string | undefined {
  return error instanceof GrafsError ? errorCode(error.cause) : (error as NodeJS.ErrnoException | undefined)?.code;
}

/** A failed system call as a GrafsError about `file`, or about the call's own path. Other errors pass through. */
export function fromSystem(error: unknown, file?: string): unknown {
  const { errno, code, path, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  if (error instanceof GrafsError || !syscall || !code) return error;
  const reason = getSystemErrorMap().get(errno as number)?.[1] ?? code;
  return new GrafsError(code === 'ENOENT' ? 'not-found' : 'system', reason, {
    file: file ?? path,
    hint: HINTS[code],
    cause: error,
  });
}

/** Runs a public operation so that its system failures name `file`. */
export async function reporting<Result>(
  file: string | undefined,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw withShortPath(fromSystem(error, file));
  }
}

/** Files are written by their real paths. One below the current folder is named as the user would name it. */
function withShortPath(error: unknown): unknown {
  if (!(error instanceof GrafsError) || error.code !== 'system') return error;
  const here = `${ifPossible(() => process.cwd())}${sep}`;
  if (!error.file?.startsWith(here)) return error;
  return new GrafsError('system', error.reason, { ...error, file: error.file.slice(here.length), cause: error.cause });
}

/** For a call whose failure means "not there", such as reading a folder that may be missing or closed to us. */
export function ifPossible<Result>(call: () => Result): Result | undefined {
  try {
    return call();
  } catch (error) {
    if (errorCode(error)) return undefined;
    throw error;
  }
}
