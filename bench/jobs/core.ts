import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { type Contest, execute, grafs, hasProgram, type Job, type Side, shell, treeDigest } from '../harness.js';
import { compressible, MB, makeFiles, noise } from '../inputs.js';

function create(format: string): void {
  execute(grafs('create', 'archive', 'files', '--format', format).run as string[]);
}

const makesOut = { before: (): void => mkdirSync('out') };

function besideTar(count: number, folders: number, content: (index: number) => Uint8Array): Contest {
  makeFiles('files', count, folders, content);
  create('snowy-arf');
  execute(['tar', 'cf', 'archive.tar', '-C', 'files', '.']);
  rmSync('files', { recursive: true });
  const tar: Side = { label: 'tar xf', run: ['tar', 'xf', 'archive.tar', '-C', 'out'], ...makesOut };
  return {
    ours: grafs('extract', 'archive', '-o', 'out'),
    peers: [tar],
    outcome: () => treeDigest('out'),
    entries: count,
  };
}

function besideUnzip(count: number, content: (index: number) => Uint8Array): Contest | string {
  if (!hasProgram('zip') || !hasProgram('unzip')) return 'it needs zip and unzip';
  makeFiles('files', count, 50, content);
  execute(['sh', '-c', 'cd files && zip -qr ../archive.zip .']);
  const unzip: Side = { label: 'unzip', run: ['unzip', '-q', 'archive.zip', '-d', 'out'] };
  return {
    ours: grafs('extract', 'archive.zip', '-o', 'out'),
    peers: [unzip],
    outcome: () => treeDigest('out'),
    entries: count,
  };
}

/** The first entry grows, so that all the others move. */
function besideCopy(format: string, fromExtraction: boolean): Contest {
  const [first] = makeFiles('files', 200, 1, (index) => noise(5 * MB, index));
  create(format);
  rmSync('files', { recursive: true });
  if (fromExtraction) execute(grafs('extract', 'archive', '-o', 'edit').run as string[]);
  else mkdirSync('edit/d0', { recursive: true });
  writeFileSync(`edit/${first}`, noise(5 * MB + 123, 999));
  const before = (): void => {
    mkdirSync('out');
    copyFileSync('archive', 'out/archive');
  };
  return {
    ours: { ...grafs('update', 'out/archive', 'edit'), before },
    peers: [{ ...shell('cp + sync', 'cp out/archive out/copy && sync'), before }],
  };
}

const small = (index: number): Uint8Array => noise(100 + ((index * 7) % 300), index);

export default [
  {
    title: 'list a small archive',
    target: 1 / 1.9,
    prepare() {
      makeFiles('files', 50, 5, small);
      create('snowy-arf');
      return { ours: grafs('list', 'archive'), peers: [{ label: 'node -e 0', run: [process.execPath, '-e', '0'] }] };
    },
  },
  { title: 'extract 100,000 small entries', target: 1, prepare: () => besideTar(100_000, 100, small) },
  {
    title: 'extract 1 GB, 5 MB an entry',
    target: 1,
    prepare: () => besideTar(200, 4, (index) => noise(5 * MB, index)),
  },
  { title: 'update one entry of 1 GB', target: 0.5, prepare: () => besideCopy('snowy-arf', false) },
  { title: 'the same in a ZIP', target: 0.5, prepare: () => besideCopy('zip', false) },
  { title: 'the same from a whole extracted folder', target: 0.5, prepare: () => besideCopy('snowy-arf', true) },
  {
    title: 'extract a ZIP of 200 MB, 1 MB an entry',
    target: 2,
    prepare: () => besideUnzip(200, (index) => compressible(MB, index)),
  },
  {
    title: 'extract a ZIP of 10,000 entries, 1 to 40 kB',
    target: 2,
    prepare: () => besideUnzip(10_000, (index) => compressible(1000 + ((index * 7919) % 39_000), index)),
  },
] satisfies Job[];
