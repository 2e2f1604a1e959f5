import { type Identity, summariseIdentities } from '../../identify/index.js';
import { identifyFiles } from '../../node/identify.js';
import { isFolder } from '../../node/inputs.js';
import { columns, defineCommand } from '../command.js';
import { JSON_OPTION, OPEN_OPTIONS, openOptions } from '../options.js';
import { byteSize, count, output, outputJsonList, print, printable, tell } from '../terminal.js';

const UNKNOWN_FILES_SHOWN = 10;
/** Lines are written together, unless they are slow to come. */
const MOST_WAITING_MS = 100;

export const command = defineCommand({
  operands: 'PATH…',
  details: 'Content decides, not the extension. Folders are walked, and end with a summary.',
  options: { ...JSON_OPTION, ...OPEN_OPTIONS },
  examples: ['identify "C:/Games/Far Cry"', 'identify data.bin --scripts ~/bms --json'],
  async run(paths, values) {
    const identities: Identity[] = [];
    let [waiting, writtenAt] = ['', 0];
    const flush = (): void => {
      output(waiting);
      [waiting, writtenAt] = ['', Date.now()];
    };
    for await (const identity of identifyFiles(paths, openOptions(values))) {
      identities.push(identity);
      if (!identity.isUnreadable && !values.json) waiting += `${printable(lineFor(identity))}\n`;
      if (identity.isUnreadable || Date.now() - writtenAt > MOST_WAITING_MS) flush();
      if (identity.isUnreadable) tell(`grafs: ${identity.path}: ${identity.problem}`);
    }
    flush();
    if (values.json) {
      outputJsonList(identities, jsonFor);
      output('\n');
    } else if (paths.some(isFolder)) printSummary(identities);
    return identities.some(({ isUnreadable }) => isUnreadable) ? 1 : 0;
  },
});

function lineFor({ path, format, type, entries, problem, variant, converter, engine }: Identity): string {
  const remark =
    problem ?? (entries === undefined ? converter && `converter ${converter}` : count(entries, 'entry', 'entries'));
  const facts = [
    `${format ?? type ?? 'unknown'}${remark ? ` (${remark})` : ''}`,
    variant && `variant ${variant}`,
    engine && `engine ${engine}`,
  ];
  return `${path}: ${facts.filter(Boolean).join(', ')}`;
}

function jsonFor({
  path,
  format,
  script,
  problem,
  variant,
  type,
  kind,
  converter,
  engine,
  size,
  isUnreadable,
}: Identity): object {
  return {
    path,
    format,
    script,
    problem,
    variant,
    engine,
    ...(format === null && !isUnreadable && { type, kind, converter, size }),
  };
}

function printSummary(identities: Identity[]): void {
  const { kinds, engines, unknown } = summariseIdentities(identities);
  if (kinds.length === 0) return;
  const table = (title: string, rows: string[][]): void => {
    print();
    print(title);
    for (const line of columns(rows.map((row) => row.map(printable))).split('\n')) print(line);
  };
  table(
    'By kind:',
    kinds.map(({ kind, files, bytes }) => [kind, count(files, 'file'), byteSize(bytes)]),
  );
  if (engines.length > 0)
    table(
      'Engine:',
      engines.map(({ engine, files, example }) => [
        engine,
        `${example}${files > 1 ? ` and ${count(files - 1, 'other file')}` : ''}`,
      ]),
    );
  if (unknown.length === 0) return;
  table(
    'Largest unknown files:',
    unknown.slice(0, UNKNOWN_FILES_SHOWN).map(({ path, size }) => [byteSize(size), path]),
  );
  print('Try grafs guess FILE to work one out, or grafs list FILE --scan to find the known files inside it.');
}
