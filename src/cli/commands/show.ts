import { openArchiveFile, using } from '../../node/open.js';
import { defineCommand } from '../command.js';
import { OPEN_OPTIONS, openOptions } from '../options.js';
import { reportNotes } from '../report.js';
import { output } from '../terminal.js';

export const command = defineCommand({
  operands: 'ARCHIVE ENTRY',
  options: OPEN_OPTIONS,
  examples: ['show data.arf menu.xml', 'show MedArt.cat 0067.wvl > 0067.wvl'],
  async run([path, name], values) {
    return using(await openArchiveFile(path, openOptions(values)), async (archive) => {
      reportNotes(path, archive.notes);
      if (!archive.find(name)) archive.requireComplete();
      const warn = (reason: string): void => reportNotes(`${path}: ${name}`, [reason]);
      for await (const chunk of archive.chunks(archive.get(name), warn)) output(chunk);
      return 0;
    });
  },
});
