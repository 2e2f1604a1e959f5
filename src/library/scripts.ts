import type { Format } from '../archive/index.js';
import type { ScriptOptions, ScriptProblem, ScriptTrace, TraceOptions } from '../bms/index.js';
import { scriptText } from './arguments.js';
import { type Input, inputSource } from './open.js';
import { withSecondOpinion } from './second-opinion.js';

// The script engine is loaded on first use, since most archives need none.

/** A QuickBMS or MultiEx script as a format, for `openArchive`. */
export async function loadScript(text: string | Uint8Array, options?: ScriptOptions): Promise<Format> {
  return withSecondOpinion((await import('../bms/index.js')).scriptFormat(scriptText(text), options));
}

/** All that is wrong with a script or that grafs does not support, found without running it. */
export async function checkScript(text: string | Uint8Array, options?: ScriptOptions): Promise<ScriptProblem[]> {
  return (await import('../bms/index.js')).checkScript(scriptText(text), options);
}

/** Runs a script and records what each line read. After an error, it returns what came before. */
export async function traceScript(
  text: string | Uint8Array,
  input: Input,
  options?: TraceOptions,
): Promise<ScriptTrace> {
  return (await import('../bms/index.js')).traceScript(scriptText(text), inputSource(input), options);
}
