import { appendFileSync, copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { createArchive } from '../../src/index.js';
import { execute, grafs, type Job, type Side } from '../harness.js';
import { makeFiles } from '../inputs.js';

// These rows are about the last column, so one run tells all: `--runs 0`.

const COUNT = Number(process.env.ENTRIES ?? 1_000_000);
const FOLDERS = 1000;
const TITLE = COUNT.toLocaleString('en');

const contentOf = (index: number): Uint8Array => Buffer.from(`\0${index}`);
const run = (...args: string[]): void => execute(grafs(...args).run as string[]);

async function writeZip(): Promise<void> {
  const files = Array.from({ length: COUNT }, (_, index): [string, Uint8Array] => [
    `d${Math.floor((index * FOLDERS) / COUNT)}/f${index}.bin`,
    contentOf(index),
  ]);
  const { archive } = await createArchive(files, { format: 'zip' });
  for (const chunk of archive.chunks()) appendFileSync('a.zip', chunk);
}

function edit(): void {
  mkdirSync('edit/d0', { recursive: true });
  writeFileSync('edit/d0/f0.bin', 'edited');
}

const update: Side = {
  ...grafs('update', 'out/a.zip', 'edit'),
  before() {
    mkdirSync('out');
    copyFileSync('a.zip', 'out/a.zip');
  },
};

function job(title: string, prepare: () => Promise<Side>): Job {
  return { title, prepare: async () => ({ ours: await prepare(), peers: [], entries: COUNT }) };
}

export default [
  job(`diff two ZIPs of ${TITLE} entries`, async () => {
    await writeZip();
    edit();
    run('update', 'a.zip', 'edit', '-o', 'b.zip');
    return { ...grafs('diff', 'a.zip', 'b.zip'), status: 1 };
  }),
  job(`update one of ${TITLE} entries`, async () => {
    await writeZip();
    edit();
    return update;
  }),
  job('the same from a whole extracted folder', async () => {
    await writeZip();
    run('extract', 'a.zip', '-o', 'edit');
    edit();
    return update;
  }),
  job(`create a ZIP of ${TITLE} files`, async () => {
    makeFiles('files', COUNT, FOLDERS, contentOf);
    return grafs('create', 'out/a.zip', 'files', '--format', 'zip');
  }),
] satisfies Job[];
