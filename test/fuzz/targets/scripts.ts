import { scriptFormat } from '../../../src/bms/index.js';
import { updateArchive } from '../../../src/library/edit.js';
import { openArchive } from '../../../src/library/open.js';
import { verifyArchive } from '../../../src/road/inspect.js';
import { ALL_LAYOUTS, filler, MEMBERS } from '../../bms/layouts/index.js';
import { ARCHIVE } from '../../bms/layouts/layout.js';

const limits = { steps: 300_000, entries: 200, memoryBytes: 2 ** 22 };
const members = MEMBERS.slice(1, 5);
const layouts = ALL_LAYOUTS.filter(({ build }) => build(members)[ARCHIVE]?.length < 4096);

const EVERY_KIND = `set A binary "k\\x01\\n"
string B p "%04x %s %.2f" 7 A 3
string N S "a 'b c'" C D
string B R "0" "x"
string B s "%d" E
xmath E "(E << 2) + ~N && 4"
findloc F regex "[a-z]+" 0 ""
getbits G 5
getct H unicode 0
putarray 0 -1 A G
sortarray 0 1
log MEMORY_FILE 0 9
put G variable2 MEMORY_FILE
callfunction SHOW 0 G
slog "" -1 4
startfunction SHOW
print "%SHOW_ARG1|x% %A|dump%"
endfunction`;

async function run(script: string | Uint8Array, input: Uint8Array): Promise<void> {
  const archive = await openArchive(input, { format: scriptFormat(script, { limits }) });
  await verifyArchive(archive);
  const entry = archive.entries[input.length % archive.entries.length];
  if (entry) await updateArchive(archive, { put: [[entry.path, filler(script.length % 700, 2)]] });
}

/** A seed's first byte picks the layout, whose other half stays as it is. */
const layoutOf = (input: Uint8Array) => layouts[(input[0] ?? 0) % layouts.length];

export default [
  {
    name: 'script text',
    seeds: () =>
      [...layouts.map(({ script }) => script), EVERY_KIND].map((script, index) =>
        Uint8Array.of(index, ...Buffer.from(script)),
      ),
    run: (input: Uint8Array) => run(input.subarray(1), layoutOf(input).build(members)[ARCHIVE]),
  },
  {
    name: 'archive under a script',
    seeds: () => layouts.map(({ build }, index) => Uint8Array.of(index, ...build(members)[ARCHIVE])),
    run: (input: Uint8Array) => run(layoutOf(input).script, input.subarray(1)),
  },
];
