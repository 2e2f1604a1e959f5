import { GrafsError } from '../../io/index.js';
import { createArchiveFile } from '../../node/update/create.js';
import { defineCommand } from '../command.js';
import { writingJob } from '../job.js';
import { FORCE_OPTION, OPEN_OPTIONS, openOptions, PLUGIN_OPTION, THREADS_OPTION } from '../options.js';
import { reportNotes } from '../report.js';
import { printBackups } from '../summary.js';
import { count, print } from '../terminal.js';

export const command = defineCommand({
  operands: 'ARCHIVE DIR',
  options: {
    format: { value: 'ID', help: 'the format to write (required; see grafs formats)' },
    variant: {
      value: 'NAME',
      help: "which of the format's variants (default: like DIR's archive, or those beside ARCHIVE)",
    },
    'mount-point': { value: 'PATH', help: 'where the game is to find the files, for formats that say so' },
    only: { ...OPEN_OPTIONS.only, help: 'only the files that match; repeatable' },
    names: OPEN_OPTIONS.names,
    encoding: OPEN_OPTIONS.encoding,
    ...FORCE_OPTION,
    ...PLUGIN_OPTION,
    ...THREADS_OPTION,
  },
  examples: ['create mod.pak mod --format zip', 'create model.cgf chunks --format crytek-cgf --variant 0x746'],
  async run([path, folder], { format, plugin: plugins, 'mount-point': mountPoint, ...values }) {
    if (!format) throw new GrafsError('usage', '--format is missing', { hint: 'grafs formats lists the formats.' });
    const { added, backups, notes, variant } = await createArchiveFile(path, folder, {
      ...values,
      ...writingJob(),
      format,
      plugins,
      threads: openOptions(values).threads,
      mountPoint,
    });
    reportNotes(folder, notes);
    print(`${path}: created with ${count(added.length, 'entry', 'entries')}`);
    if (variant) print(`variant ${variant.name}, ${variant.reason}`);
    printBackups(backups);
    return 0;
  },
});
