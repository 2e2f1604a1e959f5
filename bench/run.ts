import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism, machine, tmpdir, type } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { type Contest, type Job, peakMemory, timeOnce } from './harness.js';

// npm run bench -- [--runs N] [--fastest] [--list] [GROUP | GROUP:WORD | WORD]…
// A group is a file in `jobs`, and a word picks the jobs that have it in their title. `--runs 0` reports the checking run.
const { values, positionals: choices } = parseArgs({
  options: { runs: { type: 'string', default: '5' }, fastest: { type: 'boolean' }, list: { type: 'boolean' } },
  allowPositionals: true,
});
/** Small jobs mostly measure Node's start. These are the ones that a user waits for. */
const HEADLINE_GROUP = 'game';
const GROUPS = readdirSync(new URL('jobs', import.meta.url))
  .map((file) => basename(file, '.ts'))
  .sort((a, b) => Number(b === HEADLINE_GROUP) - Number(a === HEADLINE_GROUP));
const RUNS = Number(values.runs);
/** Runs shorter than this are mostly noise, and cheap to repeat. */
const SHORT_SECONDS = 0.2;

// Reading those certificates would slow every start of Node, and users have none.
delete process.env.NODE_EXTRA_CA_CERTS;

function isChosen(group: string, { title }: Job): boolean {
  const picks = (choice: string): boolean => {
    const [name, ...word] = choice.split(':');
    return GROUPS.includes(name) ? name === group && title.includes(word.join(':')) : title.includes(choice);
  };
  return choices.length === 0 || choices.some(picks);
}

function median(numbers: number[]): number {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

/** The sides take turns, after one round that warms the cache, checks that they do the same work and takes our memory. */
async function measure({ ours, peers, outcome }: Contest): Promise<{ seconds: number[]; peak?: number }> {
  const sides = [ours, ...peers];
  const outcomes = new Set<string | undefined>();
  const first: number[] = [];
  let peak: number | undefined;
  for (const side of sides) {
    const probed = side === ours ? await peakMemory(side) : undefined;
    peak ??= probed?.megabytes;
    first.push(probed?.seconds ?? (await timeOnce(side)));
    if (outcomes.add(outcome?.(side)).size > 1) throw new Error(`${side.label} gave a different result`);
  }
  if (RUNS === 0) return { seconds: first, peak };
  const times = sides.map((): number[] => []);
  for (let round = 0; round < (Math.max(...first) < SHORT_SECONDS ? RUNS * 5 : RUNS); round++) {
    for (const [index, side] of sides.entries()) times[index].push(await timeOnce(side));
  }
  return { seconds: times.map((each) => (values.fastest ? Math.min(...each) : median(each))), peak };
}

async function row({ title, target, prepare }: Job): Promise<{ cells: string[]; ratio?: number }> {
  const contest = await prepare();
  if (typeof contest === 'string') return { cells: [title, `not run: ${contest}`, '', '', '', ''] };
  const { seconds, peak } = await measure(contest);
  const [ours, ...others] = seconds;
  const ratio = others.length > 0 ? others[0] / ours : undefined;
  const isOverMemory = peak !== undefined && peak > 200 + ((contest.entries ?? 0) * 300) / 1e6;
  const cells = [
    title,
    ours.toFixed(3),
    contest.peers.map(({ label }, index) => `${label} ${others[index].toFixed(3)}`).join(', ') || 'no peer here',
    ratio === undefined ? '' : `${ratio.toFixed(2)}x`,
    target === undefined || ratio === undefined
      ? ''
      : `${Number(target.toFixed(2))}x${ratio < target ? ' **missed**' : ''}`,
    peak === undefined ? '' : `${peak.toFixed(0)}${isOverMemory ? ' **over**' : ''}`,
  ];
  return { cells, ratio };
}

const chosen: { group: string; jobs: Job[]; headline: Job[] }[] = [];
for (const group of GROUPS) {
  const { default: all, headline = [] }: { default: Job[]; headline?: Job[] } = await import(`./jobs/${group}.ts`);
  const jobs = all.filter((job) => isChosen(group, job));
  if (jobs.length > 0) chosen.push({ group, jobs, headline });
}
if (chosen.length === 0) {
  console.error(`No job matches. The groups are ${GROUPS.join(', ')}.`);
  process.exit(2);
}
if (values.list) {
  for (const { group, jobs } of chosen) for (const { title } of jobs) console.log(`${group}:${title}`);
  process.exit();
}

console.log(
  `${type()} ${machine()}, ${availableParallelism()} cores, Node ${process.versions.node}. ${values.fastest ? 'Fewest' : 'Median'} seconds, whole process.`,
);
const home = process.cwd();
for (const { group, jobs, headline } of chosen) {
  console.log(`\n| ${group} | grafs | peers | speed-up | target | peak MB |\n|---|---|---|---|---|---|`);
  const ratios: number[] = [];
  for (const job of jobs) {
    const folder = mkdtempSync(join(tmpdir(), 'grafs-bench-'));
    process.chdir(folder);
    try {
      const { cells, ratio } = await row(job);
      if (ratio !== undefined && headline.includes(job)) ratios.push(ratio);
      console.log(`| ${cells.join(' | ')} |`);
    } catch (error) {
      console.log(`| ${job.title} | failed: ${(error as Error).message.replaceAll('\n', ' ')} | | | | |`);
      process.exitCode = 1;
    } finally {
      process.chdir(home);
      rmSync(folder, { recursive: true, force: true });
    }
  }
  if (ratios.length > 0 && ratios.length === headline.length) {
    const mean = ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length);
    console.log(`| geometric mean of the first ${ratios.length} | | | ${mean.toFixed(2)}x | | |`);
  }
}
