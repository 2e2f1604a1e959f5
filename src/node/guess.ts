import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { type Guess, guessLayout } from '../guess/index.js';
import { GrafsError } from '../io/index.js';
import { DiskFolder } from './disk-folder.js';
import { FileSource } from './file-source.js';
import { isFolder } from './inputs.js';
import { ifPossible, reporting } from './system-errors.js';
import { expandWildcards } from './wildcards.js';

export interface GuessFileOptions {
  /** Where to write the script, if a layout is found. */
  output?: string;
  /** Replace that file even if it is not an earlier guess. */
  force?: boolean;
  signal?: AbortSignal;
}

/** Works out the layout of the archive at the first path. Further paths are more evidence. */
export async function guessFiles(
  paths: readonly string[],
  { output, force, signal }: GuessFileOptions = {},
): Promise<Guess> {
  const files = expandWildcards(paths);
  const folderPath = files.find(isFolder);
  if (folderPath)
    throw new GrafsError('usage', `${folderPath} is a folder`, {
      hint: 'grafs identify lists its largest unknown files.',
    });
  if (output !== undefined) await checkOutput(output, force);
  const folders: DiskFolder[] = [];
  try {
    const inputs = files.map((path) => {
      const disk = new DiskFolder(dirname(path));
      const input = new FileSource(path);
      disk.opened.set(basename(path), input);
      folders.push(disk);
      // An index lies right beside its data, and a game's whole tree would take long to list.
      return {
        input,
        folder: { open: (name: string) => disk.open(name), list: () => ifPossible(() => readdirSync(disk.root)) ?? [] },
      };
    });
    const guess = await guessLayout(inputs, { signal });
    const { layout } = guess;
    if (layout && output !== undefined) await reporting(output, () => writeFileSync(output, layout.script));
    return guess;
  } finally {
    for (const folder of folders) folder.close();
  }
}

/** A slip of the hand could name an archive. Only a script may be written over, and one written by hand only with `force`. */
async function checkOutput(path: string, force?: boolean): Promise<void> {
  if (!existsSync(path)) return;
  const file = await reporting(path, () => new FileSource(path));
  const head = Buffer.from(file.head(256));
  file.close();
  if (head.length === 0 || head.toString('latin1').startsWith('# Guessed by grafs') || (force && !head.includes(0)))
    return;
  const hint = head.includes(0) ? 'Choose another name.' : 'Choose another name, or replace it with --force.';
  throw new GrafsError('refused', 'it exists, and is not a script that grafs guess wrote', { file: path, hint });
}
