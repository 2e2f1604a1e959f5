import { sandbox } from '../support/cli.js';

/** Guesses at the first of some files. The search is several times as fast in the built command as under the test runner. */
export function byCommand(given) {
  return JSON.parse(sandbox(given).grafs('guess', Object.keys(given)[0], '--json').out);
}

export const guessAt = (bytes) => byCommand({ 'a.dat': bytes });
