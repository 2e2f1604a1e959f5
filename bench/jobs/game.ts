import { copyFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { codecs } from '../../src/codecs/index.js';
import { type Contest, execute, grafs, hasProgram, type Job, shell, treeDigest } from '../harness.js';
import { MB, makeFiles, noise } from '../inputs.js';

const QUICKBMS = process.env.QUICKBMS && resolve(process.env.QUICKBMS);
/** Debian's `freedoom` puts its two games here. */
const GAME_DATA = resolve(process.env.GAME_DATA ?? '/usr/share/games/doom');
/** Packing the archives takes longer than the races, so they may be kept in a folder from one run to the next. */
const KEPT_INPUTS = process.env.KEPT_INPUTS && resolve(process.env.KEPT_INPUTS);
const NO_DATA = 'set GAME_DATA to a folder of uncompressed game files';
const ENTRIES = 12_000;
const FILES_IN_ZIP = 3000;
const SMALL_FILES = 100_000;
const PER_FOLDER = 128;
/** Sizes are log-normal, which with these gives about 620 MB. */
const SIZES = { median: 12_000, spread: 1.73, most: 4 * MB };

function gameData(): Buffer {
  const paths = readdirSync(GAME_DATA, { recursive: true, encoding: 'utf8' }).map((name) => join(GAME_DATA, name));
  return Buffer.concat(paths.sort().flatMap((path) => (statSync(path).isFile() ? [readFileSync(path)] : [])));
}

/** Pieces of real game files, the same in every run. */
function gameFiles(count: number): Buffer[] {
  const data = gameData();
  const random = noise(count * 12, 1);
  return Array.from({ length: count }, (_, index) => {
    const [radius, angle, place] = [0, 4, 8].map((at) => (random.readUInt32LE(index * 12 + at) + 0.5) / 2 ** 32);
    const normal = Math.sqrt(-2 * Math.log(radius)) * Math.cos(2 * Math.PI * angle);
    const size = Math.min(Math.ceil(SIZES.median * Math.exp(SIZES.spread * normal)), SIZES.most, data.length);
    const start = Math.floor(place * (data.length - size));
    return data.subarray(start, start + size);
  });
}

const script = (codec: string): string => `comtype ${codec}
get FILES long
for i = 0 < FILES
  getdstring NAME 24
  get OFFSET long
  get ZSIZE long
  get SIZE long
  clog NAME OFFSET ZSIZE SIZE
next i
`;

async function packArchive(name: string): Promise<Buffer> {
  const packer = await codecs.load(`${name}_compress`);
  const table = Buffer.alloc(4 + ENTRIES * 36);
  table.writeUInt32LE(ENTRIES);
  let offset = table.length;
  const packed = gameFiles(ENTRIES).map((file, index) => {
    const bytes = Buffer.from(packer.decode(file, file.length, { name }));
    const row = table.subarray(4 + index * 36);
    row.write(`d${Math.floor(index / PER_FOLDER)}/f${index}.bin`);
    for (const [field, value] of [offset, bytes.length, file.length].entries())
      row.writeUInt32LE(value, 24 + field * 4);
    offset += bytes.length;
    return bytes;
  });
  return Buffer.concat([table, ...packed]);
}

async function writeArchive(name: string): Promise<void> {
  const kept = KEPT_INPUTS && join(KEPT_INPUTS, `game-${name}`);
  if (kept && existsSync(kept)) copyFileSync(kept, 'archive');
  else {
    writeFileSync('archive', await packArchive(name));
    if (kept) copyFileSync('archive', kept);
  }
  writeFileSync('script.bms', script(name));
}

function extraction([codec, target]: [string, number]): Job {
  return {
    title: `a game's 12,000 entries, ${codec}`,
    target,
    async prepare() {
      if (!existsSync(GAME_DATA)) return NO_DATA;
      await writeArchive(codec);
      return {
        ours: grafs('bms', '-q', '-o', 'script.bms', 'archive', 'out'),
        peers: QUICKBMS
          ? [{ label: 'QuickBMS', run: [QUICKBMS, '-q', '-o', '-Y', 'script.bms', 'archive', 'out'] }]
          : [],
        outcome: () => treeDigest('out'),
        entries: ENTRIES,
      };
    },
  };
}

function writeFolder(): string | undefined {
  if (!existsSync(GAME_DATA)) return NO_DATA;
  if (!hasProgram('zip') || !hasProgram('7z')) return 'it needs zip and 7z';
  const files = gameFiles(FILES_IN_ZIP);
  makeFiles('in', files.length, Math.ceil(files.length / PER_FOLDER), (index) => files[index]);
  return undefined;
}

const zipExtraction: Job = {
  title: 'extract a ZIP of 3,000 of those files',
  target: 2,
  prepare() {
    const problem = writeFolder();
    if (problem) return problem;
    execute(['sh', '-c', 'cd in && zip -qr ../a.zip .']);
    return {
      ours: grafs('extract', 'a.zip', '-o', 'out'),
      peers: [{ label: '7z x', run: ['7z', 'x', '-oout', 'a.zip'] }],
      outcome: () => treeDigest('out'),
    };
  },
};

const ZIPPING: Contest = {
  ours: grafs('create', 'out/a.zip', 'in', '--format', 'zip'),
  peers: [shell('zip -r', 'mkdir out && cd in && zip -qr ../out/a.zip .')],
  outcome() {
    execute(['unzip', '-q', 'out/a.zip', '-d', 'out/check']);
    return treeDigest('out/check');
  },
};

const zipCreation: Job = { title: 'create that ZIP, verified', target: 2.5, prepare: () => writeFolder() ?? ZIPPING };

const smallZipCreation: Job = {
  title: 'create a ZIP of 100,000 small files',
  target: 1,
  prepare() {
    if (!existsSync(GAME_DATA)) return NO_DATA;
    if (!hasProgram('zip')) return 'it needs zip';
    const data = gameData();
    makeFiles('in', SMALL_FILES, 100, (index) => {
      const start = Math.floor((index / SMALL_FILES) * data.length);
      return data.subarray(start, start + 100 + ((index * 7) % 300));
    });
    return { ...ZIPPING, entries: SMALL_FILES };
  },
};

const hasOwnZstd = 'zstdDecompressSync' in process.getBuiltinModule('node:zlib');
const TARGETS = { zlib: 2, lz4: 1.2, lzo1x: 1.3, lzss: 1.5, zstd: hasOwnZstd ? 1.3 : 0.8 };

export const headline: Job[] = Object.entries(TARGETS).map(extraction);
export default [...headline, zipExtraction, zipCreation, smallZipCreation] satisfies Job[];
