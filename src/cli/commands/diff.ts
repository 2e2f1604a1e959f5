import { diffFiles } from '../../node/diff.js';
import { isFolder } from '../../node/inputs.js';
import { defineCommand } from '../command.js';
import { readingJob, writingJob } from '../job.js';
import { JSON_OPTION, OPEN_OPTIONS, openOptions, THREADS_OPTION } from '../options.js';
import { reportFailures } from '../report.js';
import { json, output, outputEach } from '../terminal.js';

const TROUBLE = 2;

export const command = defineCommand({
  operands: 'OLD NEW',
  details: `Two game folders are compared down to the entries of their archives.
Exit status: 0 if they are the same, 1 if they differ, 2 on an error.`,
  options: {
    ...JSON_OPTION,
    output: { value: 'DIR', short: 'o', help: 'write the differences as a folder that update takes' },
    overwrite: { help: 'with -o, replace files that are already there and differ' },
    recursive: { short: 'r', help: 'also look into the nested archives that differ' },
    sizes: { help: 'give the sizes before and after, as is done for folders' },
    ...OPEN_OPTIONS,
    ...THREADS_OPTION,
  },
  examples: ['diff data.arf.bak data.arf', 'diff game-1.0 game-1.1', 'diff original.pak modded.pak -o my-mod'],
  errorStatus: TROUBLE,
  async run([oldPath, newPath], values) {
    const { sizes, written, ...paths } = await diffFiles(oldPath, newPath, {
      ...openOptions(values),
      ...(values.output === undefined ? readingJob() : writingJob()),
      output: values.output,
      recursive: values.recursive,
      existing: values.overwrite ? 'overwrite' : 'refuse',
    });
    const withSizes = values.sizes || isFolder(oldPath);
    const sizeOf = (path: string): string => {
      const both = [sizes.get(path)?.old, sizes.get(path)?.new].filter((size) => size !== undefined);
      return withSizes ? ` (${both.join(' -> ')} bytes)` : '';
    };
    if (values.json) output(`${json({ ...paths, sizes: withSizes ? Object.fromEntries(sizes) : undefined })}\n`);
    else
      for (const [kind, each] of Object.entries(paths))
        outputEach(each, (path) => `${kind.padEnd(7)} ${path}${sizeOf(path)}\n`);
    reportFailures(newPath, written?.failures ?? []);
    if (written?.failures.length) return TROUBLE;
    return sizes.size > 0 ? 1 : 0;
  },
});
