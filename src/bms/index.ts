import type { Directory, Format } from '../archive/format.js';
import { GrafsError, type Source, splitExtension } from '../io/index.js';
import { printable } from './errors.js';
import { Script, type ScriptOptions } from './script.js';

export { type ScriptRead, type ScriptTrace, type TraceOptions, traceScript } from './reads.js';
export type { ScriptOptions } from './script.js';

export interface ScriptProblem {
  line: number;
  message: string;
}

const NO_COMMANDS = 'the script has no commands';

/** A format with what it was made from, so that a mod can carry its script. */
export interface ScriptFormat extends Format {
  script: Pick<ScriptOptions, 'name' | 'bits'> & { text: Uint8Array | string; included: Map<string, Uint8Array> };
}

/** A QuickBMS or MultiEx script as a way to read and update archives. */
export function scriptFormat(text: Uint8Array | string, options: ScriptOptions = {}): ScriptFormat {
  const included = new Map<string, Uint8Array>();
  const beside = options.includes;
  const open = (path: string): Source | undefined => {
    const file = beside?.open(path);
    if (file) included.set(path, file.read());
    return file;
  };
  const script = new Script(text, { ...options, includes: beside && { open, list: () => beside.list() } });
  return {
    script: { text, name: options.name, bits: options.bits, included },
    id: 'script',
    title: options.name ?? 'script',
    games: [],
    extensions: [],
    updates: true,
    operations: ['replace', 'add', 'remove', 'rename'],
    // Only running a script tells whether it fits, and the user has chosen it.
    detect: () => 'likely',
    async read(source, context): Promise<Directory> {
      if (script.isEmpty) throw new GrafsError('script', NO_COMMANDS, { file: options.name });
      const { entries, failure, machine } = await script.run(source, context);
      if (failure && (entries.length === 0 || failure.code === 'limit')) throw failure;
      // Scripts turn a file down by printing why and stopping.
      const excuse = entries.length === 0 ? machine.unheard?.trim() : undefined;
      return {
        entries,
        notes: excuse ? [`the script says: ${printable(excuse.replace(/\s+/g, ' '), 300)}`] : [],
        failure,
        // An extension may come from the content, and so change with it.
        identity: (name) => splitExtension(name)[0],
        write: async (edit) => (await import('./repack/index.js')).repack({ script, source, context, entries }, edit),
      };
    },
  };
}

/** All that is wrong with a script or that grafs does not support, found without running it. */
export function checkScript(text: Uint8Array | string, options: ScriptOptions = {}): ScriptProblem[] {
  const script = new Script(text, options);
  const { problems } = script.compile();
  if (script.isEmpty) return [{ line: 1, message: NO_COMMANDS }];
  return problems.map(({ line, problem, statement }) => {
    const place = statement.script === (options.name ?? 'script') ? '' : ` in ${statement.script}`;
    return { line, message: `${problem}${place}: \`${printable(statement.text, 100)}\`` };
  });
}
