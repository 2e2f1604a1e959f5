import { GrafsError } from '../../io/index.js';
import { defineCommand } from '../command.js';
import { writingJob } from '../job.js';
import {
  FORCE_OPTION,
  OPEN_OPTIONS,
  openOptions,
  PLUGIN_OPTION,
  TEXT_OPTION,
  THREADS_OPTION,
  textFormat,
} from '../options.js';
import { reportNotes } from '../report.js';
import { printBackups } from '../summary.js';
import { print } from '../terminal.js';

export const command = defineCommand({
  operands: 'INPUT… [OUTPUT]',
  details: `With -o, it converts every asset among the files and folders: to PNG, PO, WAV or GLB.
Otherwise OUTPUT's extension decides, and --like takes an edited file back to the game's format.
A different file that is already at OUTPUT is kept as OUTPUT.bak.`,
  options: {
    output: { value: 'DIR', short: 'o', help: 'write the converted files of all inputs here' },
    like: { value: 'FILE', help: 'write it in the format and manner of this original' },
    ...TEXT_OPTION,
    collision: { help: "keep a mesh's invisible collision faces" },
    clip: { value: 'FILE', repeatable: true, help: 'add this animation to the model; repeatable' },
    overwrite: { help: 'replace files that are already there, without keeping them' },
    only: { ...OPEN_OPTIONS.only, help: 'with -o, only the files that match; repeatable' },
    encoding: { value: 'NAME', help: 'the encoding of text in formats that do not name theirs' },
    key: OPEN_OPTIONS.key,
    ...FORCE_OPTION,
    ...PLUGIN_OPTION,
    ...THREADS_OPTION,
  },
  examples: [
    'convert 0067.wvl 0067.png',
    'convert Textures Objects -o out',
    'convert merc.cgf merc.glb --clip walk.caf',
    'convert new.png jeep.dds --like jeep.dds',
  ],
  async run(inputs, values) {
    const { output, collision, clip: clips, like, overwrite, force } = values;
    const options = { ...openOptions(values), scripts: undefined, collision, text: textFormat(values.text) };
    if (output === undefined) {
      if (inputs.length !== 2) throw new GrafsError('usage', 'give INPUT and OUTPUT, or any inputs and -o DIR');
      const { convertFile } = await import('../../node/convert.js');
      const { written, warnings, backups } = await convertFile(inputs[0], inputs[1], {
        ...options,
        clips,
        like,
        overwrite,
        force,
      });
      reportNotes(inputs[0], warnings);
      print(`${inputs[0]}: converted to ${written.join(', ')}`);
      printBackups(backups);
      return 0;
    }
    if (like !== undefined || clips)
      throw new GrafsError('usage', '--like and --clip are for one INPUT and its OUTPUT, without -o');
    const [{ extractFiles }, { ExtractionReport }] = await Promise.all([
      import('../../node/extract/many.js'),
      import('../extraction-report.js'),
    ]);
    const report = new ExtractionReport();
    const existing = overwrite ? 'overwrite' : 'refuse';
    const visits = extractFiles(inputs, {
      ...options,
      ...writingJob(),
      output,
      existing,
      convert: true,
      onlyAssets: true,
    });
    for await (const visited of visits) {
      const isForeign = visited.error?.code === 'unknown-format';
      const reason = 'not a picture, text, sound or model that grafs converts';
      const { input } = visited;
      report.add(
        isForeign ? { input, error: new GrafsError('unknown-format', reason, { file: input.path }) } : visited,
        true,
      );
    }
    if (report.status === 0 && report.converted === 0)
      throw new GrafsError('not-found', 'nothing to convert was found', { file: inputs.join(', ') });
    if (report.converted > 0) report.printConversion();
    return report.status;
  },
});
