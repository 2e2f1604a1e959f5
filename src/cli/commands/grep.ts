import { grepFiles } from '../../node/grep.js';
import { isFolder } from '../../node/inputs.js';
import { expandWildcards } from '../../node/wildcards.js';
import type { Hit } from '../../road/inspect.js';
import { defineCommand } from '../command.js';
import { readingJob } from '../job.js';
import { OPEN_OPTIONS, openOptions, THREADS_OPTION } from '../options.js';
import { reportError, reportFailures } from '../report.js';
import { outputEach, printable } from '../terminal.js';

const TROUBLE = 2;

export const command = defineCommand({
  operands: 'TEXT INPUT…',
  details: `TEXT is sought as UTF-8, as UTF-16LE and in --encoding: in entries, in loose files, and in the text that
extract --convert would write. Folders are walked.
Exit status: 0 if found, 1 if not, 2 on an error.`,
  options: {
    'ignore-case': { short: 'i', help: 'in any letter case' },
    'extended-regexp': { short: 'E', help: 'TEXT is a regular expression, matched against each line' },
    'line-number': { short: 'n', help: 'print the lines that match, with their numbers' },
    recursive: { short: 'r', help: 'also search the archives inside archives' },
    ...OPEN_OPTIONS,
    ...THREADS_OPTION,
  },
  examples: [
    'grep "Game Over" data.arf',
    "grep jeep.dds FCData --only '*.cgf'",
    'grep -i -n -E "new (game|quest)" game',
  ],
  errorStatus: TROUBLE,
  async run([text, ...given], values) {
    const paths = expandWildcards(given);
    const { 'ignore-case': ignoreCase, 'extended-regexp': regex, 'line-number': lines, recursive } = values;
    const options = { ...openOptions(values), ...readingJob(), ignoreCase, regex, lines, recursive };
    const namesArchives = paths.length > 1 || isFolder(paths[0]);
    let isFound = false;
    let hadTrouble = false;
    for await (const visited of grepFiles(text, paths, options)) {
      const { path } = visited.input;
      const { hits, failures, damage } = visited.error
        ? { hits: [], failures: [], damage: visited.error }
        : visited.result;
      outputEach(hits, (hit) =>
        describe(hit.path === '' ? path : `${namesArchives ? `${path}: ` : ''}${hit.path}`, hit),
      );
      reportFailures(path, failures);
      if (damage) reportError(damage);
      isFound ||= hits.length > 0;
      hadTrouble ||= damage !== undefined || failures.length > 0;
    }
    if (hadTrouble) return TROUBLE;
    return isFound ? 0 : 1;
  },
});

function describe(place: string, { lines }: Hit): string {
  const shown = lines.map(
    ({ file, number, text }) => `${place}${file ? ` (${file})` : ''}:${number}:${text.replaceAll('\t', ' ')}`,
  );
  return (shown.length > 0 ? shown : [place]).map((line) => `${printable(line)}\n`).join('');
}
