import { copyFileSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { execute, grafs, hasProgram, type Job, shell } from '../harness.js';
import { MB, makeFiles, noise } from '../inputs.js';

const run = (...args: string[]): void => execute(grafs(...args).run as string[]);
const CREATE = ['mod', 'create', 'archive', 'edited/archive', '-o'];

/** In a stored archive of 1 GB, one entry has a byte changed and one grows, so that all after it move. */
function makeArchives(): void {
  const paths = makeFiles('files', 200, 1, (index) => noise(5 * MB, index));
  run('create', 'archive', 'files', '--format', 'snowy-arf');
  mkdirSync('edit/d0', { recursive: true });
  const [first, middle] = [paths[0], paths[100]].map((path) => readFileSync(`files/${path}`));
  middle[MB] ^= 1;
  writeFileSync(`edit/${paths[0]}`, Buffer.concat([first.subarray(0, MB), noise(123, 999), first.subarray(MB)]));
  writeFileSync(`edit/${paths[100]}`, middle);
  rmSync('files', { recursive: true });
  run('update', 'archive', 'edit', '-o', 'edited/archive');
}

export default [
  {
    title: 'make a mod of a 1 GB archive',
    target: 2,
    prepare() {
      if (!hasProgram('xdelta3')) return 'it needs xdelta3';
      makeArchives();
      const xdelta = (output: string): string[] => ['xdelta3', '-e', '-s', 'archive', 'edited/archive', output];
      run(...CREATE, 'ours');
      execute(xdelta('theirs'));
      const [ours, theirs] = ['ours', 'theirs'].map((name) => statSync(name).size);
      if (ours > 1.5 * theirs) throw new Error(`the mod has ${ours} bytes, and the xdelta3 patch ${theirs}`);
      const before = (): void => mkdirSync('out');
      return {
        ours: { ...grafs(...CREATE, 'out/m.grafsmod'), before },
        peers: [{ label: 'xdelta3 -e', run: xdelta('out/m.vcdiff'), before }],
      };
    },
  },
  {
    title: 'install that mod',
    target: 0.5,
    prepare() {
      makeArchives();
      run(...CREATE, 'm.grafsmod');
      rmSync('edited', { recursive: true });
      const before = (): void => {
        mkdirSync('out');
        copyFileSync('archive', 'out/archive');
      };
      return {
        ours: { ...grafs('mod', 'install', 'm.grafsmod', 'out'), before },
        peers: [{ ...shell('cp + sync', 'cp out/archive out/copy && sync'), before }],
      };
    },
  },
] satisfies Job[];
