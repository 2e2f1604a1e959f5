import { baseName, EMPTY_FOLDER, type Folder, folderOf } from '../io/index.js';
import { type Input, inputSource } from '../library/open.js';
import type { Guess } from './guess.js';

export type { Guess, GuessedLayout } from './guess.js';

/** A file to guess at, with its name and the files beside it. */
export interface GuessInput {
  input: Input;
  name?: string;
  /** Where an index or a data file of the same name may be. */
  folder?: Folder;
}

export interface GuessOptions extends Omit<GuessInput, 'input'> {
  signal?: AbortSignal;
}

/**
 * Works out an unknown archive's layout, and writes a BMS script for it. Further files are more evidence: other archives
 * of the same format, or the index that belongs to the first.
 */
export async function guessLayout(
  inputs: Input | readonly (Input | GuessInput)[],
  options: GuessOptions = {},
): Promise<Guess> {
  const list: readonly (Input | GuessInput)[] = Array.isArray(inputs) ? inputs : [inputs];
  const given = list.map((each, index) => {
    const {
      input,
      name,
      folder = options.folder,
    } = 'input' in each ? each : { input: each, name: index === 0 ? options.name : undefined };
    return { source: inputSource(input, name), folder };
  });
  const named = given.map(({ source }) => [baseName(source.name), source] as const);
  const specimens = given.map(({ source, folder }) => ({ source, folder: folder ?? folderOf(named, EMPTY_FOLDER) }));
  // The search is loaded on first use.
  return (await import('./guess.js')).guessSpecimens(specimens, options.signal);
}
