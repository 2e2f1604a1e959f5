import { guessFiles } from '../../node/guess.js';
import { defineCommand } from '../command.js';
import { JSON_OPTION } from '../options.js';
import { output, print, tell, json as toJson } from '../terminal.js';

export const command = defineCommand({
  operands: 'FILE…',
  details:
    'Further files are more evidence: archives of the same format, or an index. The exit status is 1 if no layout is found.',
  options: {
    output: { value: 'SCRIPT', short: 'o', help: 'write the script to this file, not to standard output' },
    force: { help: 'replace that file even if grafs guess did not write it' },
    ...JSON_OPTION,
  },
  examples: ['guess data.bin -o data.bms', 'guess level1.pac level2.pac sounds.pac'],
  async run(paths, { output: scriptPath, force, json }) {
    const guess = await guessFiles(paths, { output: scriptPath, force });
    const { layout, seen } = guess;
    if (json) output(`${toJson(guess)}\n`);
    if (!layout) {
      tell(`grafs: ${paths[0]}: no layout was found`);
      for (const line of seen) tell(`  ${line}`);
      tell('With --scan, list and extract find the known files inside it without a table.');
      return 1;
    }
    if (!json && scriptPath === undefined) output(layout.script);
    // Standard output is for the script, unless that goes to a file.
    const report = json || scriptPath === undefined ? tell : print;
    report(`${paths[0]}: ${layout.summary}`);
    for (const line of layout.evidence) report(`  ${line}`);
    report(
      layout.confidence === 'sure'
        ? 'The layout is sure.'
        : 'The layout is likely, not sure: look at some entries before you rely on it.',
    );
    for (const name of layout.unread) report(`${name}: the script does not read this file`);
    if (scriptPath !== undefined) report(`wrote ${scriptPath}`);
    return 0;
  },
});
