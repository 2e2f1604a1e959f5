import { type Backup, listBackupFiles, restoreArchiveFile } from '../../node/update/restore.js';
import { columns, defineCommand } from '../command.js';
import { readingJob, writingJob } from '../job.js';
import { JSON_OPTION, PLUGIN_OPTION } from '../options.js';
import { nearby } from '../summary.js';
import { output, outputJsonList, print, printable, tell } from '../terminal.js';

const STATES: Record<Backup['state'], string> = {
  edited: 'restore puts this back',
  current: 'the same as the present version',
  other: 'of another version',
  unknown: 'not in the ledger',
  missing: 'missing',
};

export const command = defineCommand({
  operands: 'ARCHIVE',
  details: 'ARCHIVE may be a game folder. The edited version is kept as ARCHIVE.edited, and the backup stays.',
  options: {
    list: { help: 'list the backups and change nothing' },
    backup: { value: 'N|FILE', help: 'put back this backup, by its number in the list or by its name' },
    force: { help: 'also replace a version that grafs did not write, such as a patch' },
    ...JSON_OPTION,
    ...PLUGIN_OPTION,
  },
  examples: ['restore MedArt.cat', 'restore "C:\\Games\\Quake" --list', 'restore pak0.pak --backup 1 --force'],
  async run([archive], { list, backup, force, json, plugin }) {
    if (plugin) await (await import('../../node/plugins.js')).loadPlugins(plugin);
    if (list) {
      const backups = await listBackupFiles(archive, readingJob());
      if (json) outputJsonList(backups);
      else if (backups.length === 0) print(`${archive}: no backups`);
      else output(`${columns(backups.map(row))}\n`);
      return 0;
    }
    const onSkip = (path: string): void => tell(`grafs: ${nearby(path)}: left as it is, since grafs did not write it`);
    const restored = await restoreArchiveFile(archive, { ...writingJob(), backup, force, onSkip });
    if (json) outputJsonList(restored);
    else if (restored.length === 0) print(`${archive}: nothing to restore, as it is the same as its backup`);
    for (const { path, backup, edited } of json ? [] : restored) {
      print(backup ? `restored ${nearby(path)} from ${nearby(backup)}` : `removed ${nearby(path)}, which was added`);
      if (edited) print(`kept the edited version as ${nearby(edited)}`);
    }
    return 0;
  },
});

function row({ archive, number, files, time, state }: Backup): string[] {
  const names = files.map(nearby).join(', ') || `no ${nearby(archive)}`;
  return [String(number), names, time?.slice(0, 16).replace('T', ' ') ?? '', STATES[state]].map(printable);
}
