import type { RawEntry } from '../archive/entry.js';
import type { ReadContext } from '../archive/format.js';
import { baseName, EMPTY_FOLDER, MEMORY_SCRATCH, type Source, UTF8 } from '../io/index.js';
import { printable, ScriptError } from './errors.js';
import { showValue } from './language/message.js';
import { binaryOf, isText, type Value } from './language/values.js';
import { ScriptFile } from './runtime/file.js';
import type { Machine } from './runtime/machine.js';
import type { Tracer } from './runtime/tracer.js';
import { Script, type ScriptOptions } from './script.js';

/** Bytes that one statement read. */
export interface ScriptRead {
  /** A path in the archive's folder, or a memory file's name. */
  file: string;
  /** Whether `file` is the archive itself. */
  inArchive: boolean;
  offset: number;
  length: number;
  line: number;
  /** Empty for IDString. */
  variable: string;
  value: string;
}

export interface ScriptTrace {
  /** Each has the `line` of the Log that began it. */
  entries: (RawEntry & { line?: number })[];
  reads: ScriptRead[];
  /** Whether there were more reads than `mostReads`. */
  truncated: boolean;
  error?: { line: number; message: string };
}

export interface TraceOptions extends ScriptOptions, Partial<ReadContext> {
  mostReads?: number;
}

/** A trace answers while someone types, so it stops sooner than a real run. */
const TRACE_LIMITS = { steps: 200_000_000, entries: 200_000, memoryBytes: 512 * 2 ** 20 };

/** Runs a script and records what each line read. After an error, it returns what came before. */
export async function traceScript(
  text: Uint8Array | string,
  source: Source,
  options: TraceOptions = {},
): Promise<ScriptTrace> {
  const {
    mostReads = 200_000,
    fileName = baseName(source.name),
    folder = EMPTY_FOLDER,
    encoding = UTF8,
    scratch = MEMORY_SCRATCH,
  } = options;
  const script = new Script(text, { ...options, limits: { ...TRACE_LIMITS, ...options.limits } });
  const reads: ScriptRead[] = [];
  let truncated = false;
  let machine: Machine;
  const record = (file: ScriptFile, offset: number, length: number, value: Value): void => {
    truncated ||= reads.length >= mostReads;
    if (truncated) return;
    const { line, command, args } = script.parsed.statements[machine.at];
    const variable = command === 'idstring' ? '' : (args[0]?.text ?? '');
    const shown = isText(value)
      ? printable(binaryOf(value).slice(0, 256).replace(/\0+$/, ''), 80)
      : showValue(value, '', undefined, machine.bits);
    reads.push({ file: file.path, inArchive: file.source === source, offset, length, line, variable, value: shown });
  };
  const tracer: Tracer = {
    begin(started) {
      machine = started;
      reads.length = 0;
    },
    read(file, start, value) {
      record(file, start, file.position - start, value);
      return value;
    },
    log({ target, appended }) {
      if (target && !appended && !(target instanceof ScriptFile))
        Object.assign(target, { line: script.parsed.statements[machine.at].line });
    },
    pick(holder, offset, value, { width }) {
      if (holder instanceof ScriptFile) record(holder, offset, width, value);
      return value;
    },
  };
  const { entries, failure } = await script.run(
    source,
    { fileName, folder, encoding, scratch, names: [], key: options.key, signal: options.signal },
    { tracer },
  );
  const error = failure instanceof ScriptError ? { line: failure.line, message: failure.problem } : undefined;
  return { entries, reads, truncated, error };
}
