import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** One contestant: a program with its arguments, run in the job's folder, or a function that returns its own seconds. */
export interface Side {
  label: string;
  run: string[] | (() => number | Promise<number>);
  /** Untimed, before each run. The folder `out` is removed anyway. */
  before?(): void;
  /** The exit status of a good run, if not 0. */
  status?: number;
}

export interface Contest {
  ours: Side;
  /** The first is the one that the target is about. */
  peers: Side[];
  /** Describes what a run left, such as `treeDigest('out')`. It must be the same after every side's run. */
  outcome?(side: Side): string;
  /** For the limit on memory. */
  entries?: number;
}

export interface Job {
  title: string;
  /** The first peer's time over ours that is aimed for. */
  target?: number;
  /** Makes the inputs in the current folder, which is empty. A string says why the job cannot run here. */
  prepare(): Contest | string | Promise<Contest | string>;
}

const CLI = fileURLToPath(new URL('../dist/cli/grafs.cjs', import.meta.url));

export function grafs(...args: string[]): Side {
  return { label: 'grafs', run: [process.execPath, CLI, ...args] };
}

/** Stands for a peer where the target is a time. */
export function allowance(seconds: number): Side {
  return { label: 'allowed', run: () => seconds };
}

export function shell(label: string, command: string): Side {
  return { label, run: ['sh', '-c', command] };
}

export function hasProgram(name: string): boolean {
  return spawnSync(name, ['--help'], { stdio: 'ignore' }).error === undefined;
}

export function execute([program, ...args]: string[], expected = 0): void {
  const { status, stderr, error } = spawnSync(program, args, {
    stdio: ['ignore', 'ignore', 'pipe'],
    maxBuffer: 2 ** 28,
  });
  if (error || status !== expected)
    throw new Error(`${program} ${args.join(' ')} failed: ${error?.message ?? stderr.toString().slice(-500)}`);
}

/** A hash of the paths and contents below a folder, apart from grafs's record. */
export function treeDigest(folder: string): string {
  const hash = createHash('sha1');
  const visit = (prefix: string): void => {
    for (const child of readdirSync(join(folder, prefix), { withFileTypes: true }).sort((a, b) =>
      a.name < b.name ? -1 : 1,
    )) {
      if (child.name === '.grafs') continue;
      if (child.isDirectory()) visit(`${prefix}${child.name}/`);
      else hash.update(`${prefix}${child.name}\0`).update(readFileSync(join(folder, prefix, child.name)));
    }
  };
  visit('');
  return hash.digest('hex');
}

/** Every run starts with no output and with nothing waiting to be written to disk. */
function reset(side: Side): void {
  rmSync('out', { recursive: true, force: true });
  side.before?.();
  spawnSync('sync');
}

export async function timeOnce(side: Side): Promise<number> {
  reset(side);
  if (typeof side.run === 'function') return side.run();
  const start = performance.now();
  execute(side.run, side.status);
  return (performance.now() - start) / 1000;
}

/** Peak resident memory in MB, worker threads included, of one run. Undefined for other programs than ours. */
export async function peakMemory(side: Side): Promise<{ megabytes: number; seconds: number } | undefined> {
  if (typeof side.run === 'function' || side.run[1] !== CLI) return undefined;
  // The kernel's own high-water mark is per program. The portable one can be inherited from the benchmark itself.
  const probe = `process.on('exit', () => {
    const fs = require('node:fs');
    const status = fs.existsSync('/proc/self/status') ? fs.readFileSync('/proc/self/status', 'utf8') : '';
    fs.writeFileSync('peak.txt', /VmHWM:\\s*(\\d+)/.exec(status)?.[1] ?? String(process.resourceUsage().maxRSS));
  });`;
  writeFileSync('peak.cjs', probe);
  const seconds = await timeOnce({ ...side, run: [side.run[0], '--require', './peak.cjs', ...side.run.slice(1)] });
  return { megabytes: (Number(readFileSync('peak.txt', 'utf8')) * 1024) / 1e6, seconds };
}
