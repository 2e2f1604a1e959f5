import { appendFileSync, copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { deflateSync } from 'node:zlib';
import { type Contest, execute, grafs, type Job, type Side, shell, treeDigest } from '../harness.js';
import { compressible, MB, makeFiles, noise } from '../inputs.js';

const QUICKBMS = process.env.QUICKBMS && resolve(process.env.QUICKBMS);
const NAME_BYTES = 24;
const ROW_BYTES = NAME_BYTES + 12;

/** What an archive holds, and how it stores it. */
export interface Load {
  count: number;
  folders: number;
  content(index: number): Uint8Array;
  compressed?: boolean;
}

const SMALL: Load = { count: 100_000, folders: 100, content: (index) => noise(100 + ((index * 7) % 300), index) };
const ZLIB: Load = { count: 200, folders: 1, content: (index) => compressible(MB, index), compressed: true };
export const evenly = (count: number, size: number): Load => ({
  count,
  folders: 1,
  content: (index) => noise(size, index),
});
const STORED = evenly(100, 5 * MB);

/** A signature, a count, a row for each entry, and the data. The paths are those of `makeFiles`. */
function writeArchive({ count, folders, content, compressed }: Load, path = 'archive'): void {
  const table = Buffer.alloc(8 + count * ROW_BYTES);
  table.writeUInt32LE(count, table.write('BNCH'));
  writeFileSync(path, table);
  let offset = table.length;
  for (let index = 0; index < count; index++) {
    const plain = content(index);
    const stored = compressed ? deflateSync(plain) : plain;
    const row = 8 + index * ROW_BYTES;
    table.write(`d${Math.floor((index * folders) / count)}/f${index}.bin`, row);
    for (const [field, value] of [offset, stored.length, plain.length].entries())
      table.writeUInt32LE(value, row + NAME_BYTES + field * 4);
    appendFileSync(path, stored);
    offset += stored.length;
  }
  writeFileSync(path, table, { flag: 'r+' });
}

export const LOG = 'log NAME OFFSET SIZE';

function writeScript(perEntry: string): void {
  const row = `getdstring NAME ${NAME_BYTES}\nget OFFSET long\nget ZSIZE long\nget SIZE long`;
  writeFileSync('script.bms', `idstring "BNCH"\nget FILES long\nfor i = 0 < FILES\n${row}\n${perEntry}\nnext i\n`);
}

const makesOut = { before: (): void => mkdirSync('out') };
const sameFiles = { outcome: (): string => treeDigest('out') };
const extractByScript = grafs('extract', 'archive', '--script', 'script.bms', '-o', 'out');

function quickbms(...args: string[]): Side[] {
  return QUICKBMS ? [{ label: 'QuickBMS', run: [QUICKBMS, ...args], ...makesOut }] : [];
}

export function extraction(title: string, target: number, load: Load, perEntry: string, showsExtract = true): Job {
  return {
    title,
    target,
    prepare() {
      writeArchive(load);
      writeScript(perEntry);
      const peers = quickbms('-q', '-o', 'script.bms', 'archive', 'out');
      // `grafs bms` does QuickBMS's work. `extract` also takes each file's CRC for the record.
      const alternatives = showsExtract ? [{ ...extractByScript, label: 'grafs extract' }] : [];
      const ours = grafs('bms', '-q', '-o', 'script.bms', 'archive', 'out');
      return { ours, peers: peers.length > 0 ? [...peers, ...alternatives] : [], ...sameFiles, entries: load.count };
    },
  };
}

const DECRYPT_LOOP = `
  log MEMORY_FILE OFFSET SIZE
  math KEY = 0x1234
  for j = 0 < SIZE
    getvarchr BYTE MEMORY_FILE j
    math BYTE ^ KEY
    math KEY + 0x3b
    putvarchr MEMORY_FILE j BYTE
  next j
  log NAME 0 SIZE MEMORY_FILE`;
const FILE_XOR = `filexor "0x11 0x82 0x33 0xc4 0x55" OFFSET\n${LOG}\nfilexor ""`;
const CLOG = 'clog NAME OFFSET ZSIZE SIZE';
const listByScript = grafs('list', 'archive', '--script', 'script.bms');

export const headline: Job[] = [
  extraction('decrypt 16 MB in a GetVarChr, Math, PutVarChr loop', 20, evenly(1, 16 * MB), DECRYPT_LOOP),
  extraction('FileXor over 200 MB, 5-byte key', 3, evenly(200, MB), FILE_XOR),
  extraction('extract 200 MB of zlib entries, 1 MB each', 1.8, ZLIB, CLOG),
  extraction('extract 100,000 entries of about 250 bytes', 1.5, SMALL, LOG),
  extraction('extract 500 MB stored, 5 MB each', 0.85, STORED, LOG),
  {
    title: 'list 100,000 entries',
    target: 0.6,
    prepare() {
      writeArchive(SMALL);
      writeScript(LOG);
      return { ours: listByScript, peers: quickbms('-l', 'script.bms', 'archive'), entries: SMALL.count };
    },
  },
];

/** The same files in a native format, beside the script and `tar`. */
function native(title: string, load: Load, command: 'extract' | 'list'): Job {
  return {
    title: `native: ${title}`,
    target: 1,
    prepare(): Contest {
      writeArchive(load);
      writeScript(load.compressed ? CLOG : LOG);
      makeFiles('files', load.count, load.folders, load.content);
      execute(grafs('create', 'native', 'files', '--format', load.compressed ? 'zip' : 'snowy-arf').run as string[]);
      execute(['tar', load.compressed ? 'czf' : 'cf', 'archive.tar', '-C', 'files', '.']);
      rmSync('files', { recursive: true });
      const entries = load.count;
      if (command === 'list')
        return { ours: grafs('list', 'native'), peers: [{ ...listByScript, label: 'script' }], entries };
      const tar: Side = { label: 'tar xf', run: ['tar', 'xf', 'archive.tar', '-C', 'out'], ...makesOut };
      const peers = [{ ...extractByScript, label: 'script' }, tar];
      return { ours: grafs('extract', 'native', '-o', 'out'), peers, ...sameFiles, entries };
    },
  };
}

const manyArchives: Job = {
  title: 'extract a folder of 1,000 small archives',
  target: 2,
  prepare() {
    mkdirSync('game');
    for (let archive = 0; archive < 1000; archive++)
      writeArchive(
        { count: 10, folders: 1, content: (index) => noise(2000, archive * 10 + index) },
        `game/${archive}.dat`,
      );
    writeScript(LOG);
    const loop = `cd game && for f in *; do "${QUICKBMS}" -q -o -Y ../script.bms "$f" "../out/$f"_files || exit; done`;
    return {
      ours: grafs('extract', 'game', '--script', 'script.bms', '-o', 'out'),
      peers: QUICKBMS ? [{ ...shell('a loop over QuickBMS', loop), ...makesOut }] : [],
      ...sameFiles,
    };
  },
};

/** The first entry grows, so that all the others move. */
const update: Job = {
  title: 'update one entry of 1 GB through a script',
  target: 0.5,
  prepare() {
    writeArchive(evenly(200, 5 * MB));
    writeScript(LOG);
    makeFiles('edit', 1, 1, () => noise(5 * MB + 123, 999));
    const before = (): void => {
      mkdirSync('out');
      copyFileSync('archive', 'out/archive');
    };
    return {
      ours: { ...grafs('update', 'out/archive', 'edit', '--script', 'script.bms'), before },
      peers: [{ ...shell('cp + sync', 'cp out/archive out/copy && sync'), before }],
    };
  },
};

export default [
  ...headline,
  native('200 MB deflated', ZLIB, 'extract'),
  native('100,000 small entries', SMALL, 'extract'),
  native('500 MB stored', STORED, 'extract'),
  native('list 100,000 entries', SMALL, 'list'),
  manyArchives,
  update,
] satisfies Job[];
