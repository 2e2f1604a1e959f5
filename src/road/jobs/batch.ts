import { type Entry, problemOf } from '../../archive/index.js';
import { GrafsError } from '../../io/index.js';
import { loadHashing } from '../fingerprint.js';
import { RawOutput } from './raw-output.js';
import { type BatchContext, type BatchResult, emptyResult, type Handler, type Outcome, type Task } from './task.js';

/** The same on every thread and platform. A bad entry is remarked on; a full disk ends the job. */
export async function runBatch(entries: readonly Entry[], task: Task, context: BatchContext): Promise<BatchResult> {
  const result = emptyResult(entries.length);
  const handle = await handlerFor(task, context);
  let warning: string | undefined;
  const noteWarning = (reason: string): void => {
    warning = reason;
  };
  const onWrongChecksum = task.ignoreChecksums ? noteWarning : undefined;
  for (let index = 0; index < entries.length; index++) {
    let outcome: Outcome;
    warning = undefined;
    try {
      const pending = handle(entries[index], onWrongChecksum);
      outcome = pending instanceof Promise ? await pending : pending;
    } catch (error) {
      if (!(error instanceof GrafsError)) throw error;
      outcome = {
        size: 0,
        remark: { failure: { reason: error.reason, hint: error.hint, kind: problemOf(entries[index])?.kind } },
      };
    }
    if (warning) outcome.remark = { ...outcome.remark, warnings: [warning, ...(outcome.remark?.warnings ?? [])] };
    result.sizes[index] = outcome.size;
    result.hashes[index] = outcome.hash ?? 0;
    if (outcome.remark) result.remarks.set(index, outcome.remark);
  }
  result.texts = context.texts.take();
  return result;
}

async function handlerFor(task: Task, context: BatchContext): Promise<Handler> {
  if (task.write?.fingerprints) await loadHashing();
  if (task.search) return (await import('../search/searching.js')).searching(task, task.search, context);
  if (task.convert) return (await import('./converting.js')).converting(task, context);
  const { reader, sink } = context;
  const { write } = task;
  return (entry, onWrongChecksum) => {
    const linking = write && !write.fingerprints ? sink?.link?.(write.prefix + entry.path, entry) : undefined;
    if (linking) return linking.then(() => context.advance(entry.size)).then(() => ({ size: entry.size }));
    const output = new RawOutput(entry, task, context);
    const whole = reader.whole(entry, onWrongChecksum);
    return whole ? output.takeWhole(whole) : output.takeAll(reader.chunks(entry, onWrongChecksum));
  };
}
