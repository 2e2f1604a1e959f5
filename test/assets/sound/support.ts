import { spawnSync } from 'node:child_process';
import { sandbox } from '../../support/cli.js';

/** The samples that ffmpeg finds in a file. Ogg goes to oggdec, since ffmpeg's own decoder miscounts short files. */
export function playedSamples(name, bytes) {
  const box = sandbox({ [name]: bytes });
  const args = ['-v', 'error', '-i', name, '-f', 's16le', '-'];
  const [program, ...rest] = name.endsWith('.ogg') ? ['oggdec', '-Q', '-R', '-o', '-', name] : ['ffmpeg', ...args];
  const { status, stdout, stderr } = spawnSync(program, rest, { cwd: box.root, maxBuffer: 2 ** 28 });
  if (status !== 0) throw new Error(`${program} cannot read ${name}: ${stderr}`);
  return new Int16Array(new Uint8Array(stdout).buffer);
}
