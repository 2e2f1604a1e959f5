import { renameSync } from 'node:fs';
import { GrafsError } from '../io/index.js';
import { errorCode } from './system-errors.js';

/** What Windows answers while a virus scanner, an indexer or the game has a file open. */
const HELD_CODES = ['EPERM', 'EACCES', 'EBUSY'];
/** Elsewhere these codes are final, but for a Windows share or a Windows disk under WSL. */
const PATIENCE_MS = process.platform === 'win32' ? 60_000 : 2000;
const LONGEST_PAUSE_MS = 100;

/** Tries `call` until it succeeds, and yields the milliseconds to wait between tries. */
function* attempts(file: string, call: () => void): Generator<number> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let pause = 10; ; pause = Math.min(pause + 10, LONGEST_PAUSE_MS)) {
    try {
      call();
      return;
    } catch (cause) {
      if (!HELD_CODES.includes(errorCode(cause) ?? '')) throw cause;
      if (Date.now() > deadline) {
        const hint = 'Close the game and any other program that has it open, check its permissions, and try again.';
        throw new GrafsError('system', 'it is in use by another program, or is protected', { file, hint, cause });
      }
    }
    yield pause;
  }
}

/** Repeats a call for as long as another program may be holding `file` only briefly. */
export async function retryWhileHeld(file: string, call: () => void): Promise<void> {
  for (const pause of attempts(file, call)) await new Promise((resume) => setTimeout(resume, pause));
}

/** `renameSync` with the same patience. */
export function renameWithRetry(from: string, to: string): void {
  for (const pause of attempts(to, () => renameSync(from, to)))
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
}
