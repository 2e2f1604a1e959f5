import { GrafsError } from '../../io/index.js';
import { extractFiles } from '../../node/extract/many.js';
import { defineCommand } from '../command.js';
import { ExtractionReport } from '../extraction-report.js';
import { writingJob } from '../job.js';
import { OPEN_OPTIONS, openOptions, TEXT_OPTION, THREADS_OPTION, textFormat } from '../options.js';

export const command = defineCommand({
  operands: 'INPUT…',
  details: `With several inputs or a folder, each archive gets a subfolder NAME.EXT_files.
With --convert, a folder's loose pictures, texts, sounds and models are converted too.`,
  options: {
    output: { value: 'DIR', short: 'o', help: 'where to write (default: NAME.EXT_files)' },
    convert: { help: 'write pictures as PNG, text as PO, sounds as WAV and models as GLB' },
    ...TEXT_OPTION,
    collision: { help: "with --convert, keep meshes' invisible collision faces" },
    recursive: { short: 'r', help: 'also extract the archives inside the archive' },
    overwrite: { help: 'replace files that are already there and differ' },
    ...OPEN_OPTIONS,
    ...THREADS_OPTION,
  },
  examples: [
    'extract MedArt.cat -o art --convert',
    'extract FCData -o out --recursive',
    "extract data.arf --only 'gfx/*.dds'",
  ],
  async run(inputs, values) {
    const { output, convert, collision, recursive, only } = values;
    const existing = values.overwrite ? 'overwrite' : 'refuse';
    const text = textFormat(values.text);
    const options = {
      ...openOptions(values),
      ...writingJob(),
      output,
      convert,
      collision,
      text,
      recursive,
      existing,
    } as const;
    const report = new ExtractionReport();
    for await (const visited of extractFiles(inputs, options)) report.add(visited, only !== undefined);
    const file = inputs.join(', ');
    if (report.inputs === 0)
      throw new GrafsError('not-found', convert ? 'no archive or asset found' : 'no archive found', { file });
    if (report.status === 0 && report.files === 0 && only)
      throw new GrafsError('not-found', `no entry matches ${only.join(', ')}`, { file });
    if (convert && report.files > 0) report.printConversion();
    return report.status;
  },
});
