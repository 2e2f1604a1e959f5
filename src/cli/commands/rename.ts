import { renameInArchiveFile } from '../../node/update/index.js';
import { defineCommand } from '../command.js';
import { writingJob } from '../job.js';
import { FORCE_OPTION, OPEN_OPTIONS, openOptions } from '../options.js';
import { printUpdate } from '../summary.js';

const { only: _, ...OPENING } = OPEN_OPTIONS;

export const command = defineCommand({
  operands: 'ARCHIVE OLD NEW',
  details: `OLD may be a folder, and a NEW that ends in / takes the entry into that folder.
The archive is replaced only after the new one has been verified, and the original is kept as ARCHIVE.bak.`,
  options: {
    output: { value: 'OUT', short: 'o', help: 'write the new archive here and leave ARCHIVE alone' },
    'dry-run': { short: 'n', help: 'print what would change, and write nothing' },
    ...FORCE_OPTION,
    ...OPENING,
  },
  examples: ['rename data.arf text/menu.txt text/menu_en.txt', 'rename Objects.pak vehicles/jeep vehicles/buggy'],
  async run([path, from, to], values) {
    const { output, force, 'dry-run': dryRun = false } = values;
    const options = { ...openOptions(values), ...writingJob(), output, force, dryRun };
    printUpdate(path, await renameInArchiveFile(path, from, to, options), dryRun);
    return 0;
  },
});
