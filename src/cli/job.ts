import type { JobOptions, Progress } from '../archive/index.js';
import { byteSize, showStatus } from './terminal.js';

/** Work that ends sooner shows no bar. */
const QUIET_MS = 300;
const BAR_WIDTH = 24;
/** Below this, collecting garbage is best left to the engine. */
const LARGE_HEAP_BYTES = 200_000_000;
const SIGNALS = { SIGINT: 130, SIGTERM: 143, SIGHUP: 129 };

let interruption: AbortController | undefined;
let isListening = false;

export class Interrupted extends Error {
  readonly exitCode: number;

  constructor(exitCode: number) {
    super('interrupted');
    this.exitCode = exitCode;
  }
}

/** A progress bar on a terminal, for work that leaves nothing to clean up when Ctrl-C ends it. */
export function readingJob(): JobOptions {
  const start = Date.now();
  return {
    onProgress(progress) {
      if (Date.now() - start < QUIET_MS) return;
      if (process.stderr.isTTY) showStatus(bar(progress).slice(0, (process.stderr.columns || 80) - 1));
    },
  };
}

/**
 * The same for work that writes: Ctrl-C aborts it so that it removes its temporary files. The handlers come with the
 * first progress, since a handler would keep Ctrl-C from ending a script that is busy before that.
 */
export function writingJob(): JobOptions {
  const { onProgress } = readingJob();
  const phases = new Set<string>();
  interruption ??= new AbortController();
  return {
    signal: interruption.signal,
    onProgress(progress) {
      onProgress?.(progress);
      if (!phases.has(progress.phase)) collectGarbage();
      phases.add(progress.phase);
      if (isListening) return;
      isListening = true;
      for (const [signal, code] of Object.entries(SIGNALS))
        process.once(signal, () => interruption?.abort(new Interrupted(code)));
    },
  };
}

/** V8 lets a heap double between collections, so what one phase of a very large job leaves would add to the next. */
function collectGarbage(): void {
  if (process.memoryUsage().heapUsed < LARGE_HEAP_BYTES) return;
  process.getBuiltinModule('node:v8').setFlagsFromString('--expose-gc');
  process.getBuiltinModule('node:vm').runInNewContext('gc()');
}

function bar({ phase, done, total }: Progress): string {
  if (total === 0) return phase;
  const filled = Math.round((done / total) * BAR_WIDTH);
  const percent = String(Math.floor((done / total) * 100)).padStart(3);
  return `${phase} [${'#'.repeat(filled).padEnd(BAR_WIDTH, '-')}] ${percent}% of ${byteSize(total)}`;
}
