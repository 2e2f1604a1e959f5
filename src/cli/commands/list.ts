import { type Archive, type Entry, totalSize } from '../../archive/index.js';
import { openArchiveFile, using } from '../../node/open.js';
import { defineCommand } from '../command.js';
import { JSON_OPTION, OPEN_OPTIONS, openOptions } from '../options.js';
import { reportFailures, reportNotes } from '../report.js';
import { byteSize, count, json, output, outputEach, outputJsonList, print } from '../terminal.js';

export const command = defineCommand({
  operands: 'ARCHIVE',
  options: { ...JSON_OPTION, ...OPEN_OPTIONS },
  examples: ['list MedArt.cat', "list Objects.pak --only '*.cgf' --json", 'list data.bin --script game.bms'],
  async run([path], values) {
    return using(await openArchiveFile(path, openOptions(values)), async (archive) => {
      const entries = await archive.select(values.only);
      (values.json ? printJson : printTable)(archive, entries);
      reportNotes(path, archive.notes);
      const damaged = entries.filter((entry) => archive.isCutOff(entry));
      reportFailures(
        path,
        damaged.map((entry) => ({ path: entry.path, reason: archive.damage(entry) as string })),
      );
      archive.requireComplete();
      return damaged.length > 0 ? 1 : 0;
    });
  },
});

/** Paths are safe to print as they are. */
function printTable(archive: Archive, entries: readonly Entry[]): void {
  const width = Math.max(String(entries.reduce((largest, { size }) => Math.max(largest, size), 0)).length, 4);
  output(`${'size'.padStart(width)}  path\n`);
  outputEach(entries, (entry) => {
    const problem = archive.problem(entry);
    return `${String(entry.size).padStart(width)}  ${entry.path}${problem ? `  (${problem.kind})` : ''}\n`;
  });
  const variant = archive.variant === undefined ? '' : `, variant ${archive.variant}`;
  print(
    `${count(entries.length, 'entry', 'entries')}, ${byteSize(totalSize(entries))}, ${archive.format.id}${variant}`,
  );
}

function printJson(archive: Archive, entries: readonly Entry[]): void {
  const variant = archive.variant === undefined ? '' : `"variant":${json(archive.variant)},`;
  output(`{"format":${json(archive.format.id)},${variant}"notes":${json(archive.notes)},"entries":`);
  outputJsonList(entries, (entry) => {
    entry.locate?.();
    const { path, size, offset, storedSize, name, codec, cipher } = entry;
    const problem = archive.problem(entry);
    return {
      path,
      size,
      offset: offset + (archive.frame?.before ?? 0),
      storedSize,
      name,
      codec: codec?.name,
      cipher: cipher?.name,
      ...archive.details(entry),
      damage: problem?.reason,
      problem: problem?.kind,
    };
  });
  output('}\n');
}
