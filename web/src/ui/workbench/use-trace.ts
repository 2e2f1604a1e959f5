import type { EntryTarget, Trace } from 'grafs';
import { useEffect, useState } from 'preact/hooks';
import type { Problem } from '../../protocol.js';
import { Client } from '../../state/client.js';
import { draft, draftScript } from '../../state/drafts.js';
import { workspace } from '../../state/session.js';

const TYPING_PAUSE_MS = 120;

/** A half-typed loop may never end, so scripts run in a worker of their own that the next keystroke replaces. */
const tracer = new Client(300);

const NO_TRACE: Trace = {
  entries: [],
  reads: [],
  prints: [],
  problems: [],
  isTruncated: false,
  isCut: false,
  compiles: true,
};

export interface Tracing {
  trace: Trace;
  /** Why there is no trace, where no line is to blame. */
  problem?: Problem;
  isRunning: boolean;
}

/** What the draft makes of the subject. The last answer stays until the next is there. */
export function useTrace(target: EntryTarget): Tracing {
  const [answer, setAnswer] = useState<Omit<Tracing, 'isRunning'> & { text?: string }>({ trace: NO_TRACE });
  const { text } = draft.value;
  useEffect(() => {
    const controller = new AbortController();
    const timer = setTimeout(() => {
      tracer.call('trace', { ...target, script: draftScript() }, { signal: controller.signal }).then(
        (trace) => setAnswer((last) => ({ trace: withLastGood(trace, last.trace), text })),
        (problem: Problem) => controller.signal.aborted || setAnswer({ trace: NO_TRACE, problem, text }),
      );
    }, TYPING_PAUSE_MS);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [target, text, workspace.value]);
  return { ...answer, isRunning: answer.text !== text };
}

/** While a line is half typed, the colours and entries of the last run stay. */
function withLastGood(trace: Trace, last: Trace): Trace {
  return trace.compiles || last === NO_TRACE ? trace : { ...last, problems: trace.problems };
}
