import { damageOf, type Entry, type JobOptions } from '../archive/index.js';
import { scriptFinder } from '../bms/finder/index.js';
import { checkScript, type ScriptProblem, type ScriptRead, traceScript } from '../bms/index.js';
import { type Guess, guessLayout } from '../guess/index.js';
import type { Project } from './project.js';
import type { EntryTarget, UserScript } from './state.js';

const MOST_ENTRIES = 200_000;
const MOST_PRINTS = 1000;

export interface TracedRead extends Omit<ScriptRead, 'file' | 'inArchive'> {
  /** Set where it read a memory file or another file than the one on show. */
  elsewhere?: string;
}

export interface TracedEntry extends Pick<Entry, 'name' | 'offset' | 'size' | 'storedSize' | 'damage'> {
  /** Where its bytes lie in the file on show. */
  ranges: [offset: number, length: number][];
}

export interface Trace {
  entries: TracedEntry[];
  reads: TracedRead[];
  prints: string[];
  problems: ScriptProblem[];
  /** Whether later reads were left out. */
  isTruncated: boolean;
  /** Whether the run was ended after these entries, though nothing was wrong. */
  isCut: boolean;
  /** False where a line does not compile, as while it is half typed. */
  compiles: boolean;
}

/** Runs a script for the workbench. A line that does not compile is reported even if the run never reaches it. */
export async function trace(
  project: Project,
  target: EntryTarget & { script: UserScript },
  { signal }: JobOptions,
): Promise<Trace> {
  const { place, path, script } = target;
  const { content: source, context } = await (await project.open(place)).input(path, project.unsaved(target));
  const options = project.scriptOptions(script);
  const problems = checkScript(script.bytes, options);
  const compiles = problems.length === 0;
  const prints: string[] = [];
  const { entries, reads, truncated, error } = await traceScript(script.bytes, source, {
    ...context,
    ...options,
    signal,
    limits: { entries: MOST_ENTRIES },
    print: (message) => void (prints.length < MOST_PRINTS && prints.push(message)),
  });
  const isCut = error !== undefined && entries.length >= MOST_ENTRIES;
  if (error && !isCut && !problems.some(({ line }) => line === error.line)) problems.push(error);
  return {
    problems,
    prints,
    compiles,
    isCut,
    isTruncated: truncated,
    reads: reads.map(({ file, inArchive, ...read }) => (inArchive ? read : { ...read, elsewhere: file })),
    entries: entries.map((entry) => {
      const { name, offset, size, storedSize, parts } = entry;
      const extents = (parts ?? [entry]).filter((part) => part.source === source);
      const ranges = extents.map((part): [number, number] => [part.offset, part.storedSize]);
      return { name, offset, size, storedSize, ranges, damage: damageOf(entry) };
    }),
  };
}

/** The id of the script that reads a file, found as `--scripts` finds it. */
export async function findScript(
  project: Project,
  target: EntryTarget & { scripts: UserScript[] },
  { signal }: JobOptions,
): Promise<string | undefined> {
  const { content, context } = await (await project.open(target.place)).input(target.path, project.unsaved(target));
  const find = scriptFinder(
    // A format is titled after its script, so the title tells which was found.
    target.scripts.map((script) => ({
      text: script.bytes,
      options: { ...project.scriptOptions(script), name: script.id },
    })),
  );
  return (await find(content, { ...context, signal }))?.title;
}

export async function guess(project: Project, target: EntryTarget, { signal }: JobOptions): Promise<Guess> {
  const { content, context } = await (await project.open(target.place)).input(target.path, project.unsaved(target));
  return guessLayout(content, { name: context.fileName, folder: context.folder, signal });
}
