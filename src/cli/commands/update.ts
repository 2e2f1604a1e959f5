import { GrafsError } from '../../io/index.js';
import { updateArchiveFile } from '../../node/update/index.js';
import { defineCommand } from '../command.js';
import { writingJob } from '../job.js';
import { FORCE_OPTION, OPEN_OPTIONS, openOptions, THREADS_OPTION } from '../options.js';
import { printUpdate } from '../summary.js';

export const command = defineCommand({
  operands: 'ARCHIVE [DIR]',
  details: `Files that differ replace their entries, new files are added, and an entry with no file stays.
The archive is replaced only after the new one has been verified, and the original is kept as ARCHIVE.bak.
ARCHIVE may be a game's folder: then all of its files change, or none.`,
  options: {
    output: { value: 'OUT', short: 'o', help: 'write the new archive here and leave ARCHIVE alone' },
    remove: { value: 'GLOB', repeatable: true, help: 'remove the entries that match; repeatable' },
    'dry-run': { short: 'n', help: 'print what would change, and write nothing' },
    'no-record': { help: "ignore DIR's record of the extraction, and go by content alone" },
    ...FORCE_OPTION,
    ...OPEN_OPTIONS,
    ...THREADS_OPTION,
  },
  examples: [
    'update MedArt.cat art',
    'update "C:/Games/Far Cry" out',
    'update data.arf mod -o modded.arf',
    "update Objects.pak --remove '*.tmp' --dry-run",
  ],
  async run([path, folder], values) {
    const { output, remove, 'dry-run': dryRun = false } = values;
    if (folder === undefined && !remove && !output) throw new GrafsError('usage', 'give a folder, or --remove');
    const options = {
      ...openOptions(values),
      ...writingJob(),
      folder,
      output,
      remove,
      dryRun,
      force: values.force,
      record: !values['no-record'],
    };
    printUpdate(path, await updateArchiveFile(path, options), dryRun);
    return 0;
  },
});
