import { closeSync, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { resolve } from 'node:path';
import { deflateSync } from 'node:zlib';
import { dice, number, png, wav } from '../../test/guess/contents.js';
import { grafs, hasProgram, type Job, type Side, shell } from '../harness.js';
import { compressible, MB, noise } from '../inputs.js';

const SCRIPTS = process.env.GRAFS_PUBLIC_SCRIPTS && resolve(process.env.GRAFS_PUBLIC_SCRIPTS);

/** Stands in for a peer where the target is a time. */
const allowed = (seconds: number): Side => ({ label: 'allowed', run: () => seconds });

/** An archive with a table of names, offsets and sizes at its end. Only the start of each entry is written. */
function makeArchive(count: number, bytes: number, written: number): void {
  const file = openSync('archive', 'w');
  const roll = dice(1);
  const rows: Uint8Array[] = [];
  let at = 12;
  for (let index = 0; index < count; index++) {
    const size = Math.floor((bytes / count) * (roll.int(500, 1500) / 1000));
    writeSync(file, noise(Math.min(size, written), index), 0, undefined, at);
    rows.push(Buffer.from(`data/file${index}.bin`.padEnd(40, '\0')), number(at, 8), number(size, 4));
    at += size;
  }
  writeSync(file, Buffer.concat(rows), 0, undefined, at);
  writeSync(file, Buffer.concat([number(count, 4), number(at, 8)]), 0, undefined, 0);
  closeSync(file);
}

/** Exit status 1 is the expected answer here. */
const failing = (...args: string[]): Side =>
  shell('grafs', `${(grafs(...args).run as string[]).map((word) => `"${word}"`).join(' ')}; [ $? = 1 ]`);

export default [
  {
    title: 'guess a 10 MB archive',
    target: 1,
    prepare() {
      makeArchive(800, 10 * MB, MB);
      return { ours: grafs('guess', 'archive'), peers: [allowed(2)] };
    },
  },
  {
    title: 'guess at 10 MB of small numbers, with no layout',
    target: 1,
    prepare() {
      writeFileSync(
        'numbers',
        noise(10 * MB, 1).map((byte, at) => (at % 4 < 2 ? byte : 0)),
      );
      return { ours: failing('guess', 'numbers'), peers: [allowed(2)] };
    },
  },
  {
    title: 'guess a 4 GB archive of 20,000 entries',
    target: 1,
    prepare() {
      makeArchive(20_000, 4400 * MB, 4096);
      return { ours: grafs('guess', 'archive'), peers: [allowed(10)], entries: 20_000 };
    },
  },
  {
    title: 'scan 1 GB with 3,000 files in it',
    target: 1,
    prepare() {
      const roll = dice(1);
      const known = [png(roll, 30_000), wav(roll, 60_000), deflateSync(compressible(30_000, 1))];
      const text = compressible(300_000, 2);
      const file = openSync('blob', 'w');
      for (let index = 0; index < 1000; index++)
        writeSync(file, Buffer.concat([...known, text, Buffer.alloc(100_000), noise(500_000, index)]));
      closeSync(file);
      return { ours: grafs('list', 'blob', '--scan'), peers: [{ ...allowed(2.5), label: '400 MB/s' }] };
    },
  },
  {
    title: 'identify a game of 50,000 files',
    target: 2,
    prepare() {
      if (!hasProgram('file')) return 'it needs file';
      const roll = dice(1);
      const kinds = Object.entries({
        png: png(roll, 3000),
        wav: wav(roll, 3000),
        txt: Buffer.from('name = value\n'.repeat(200)),
        ogg: Buffer.concat([Buffer.from('OggS\0\x02'), noise(3000, 1)]),
        bin: noise(3000, 2),
      });
      for (let index = 0; index < 50_000; index++) {
        const [extension, content] = kinds[index % kinds.length];
        if (index % 100 === 0) mkdirSync(`game/d${index / 100}`, { recursive: true });
        writeFileSync(`game/d${Math.floor(index / 100)}/f${index}.${extension}`, content);
      }
      return {
        ours: grafs('identify', 'game'),
        peers: [shell('file', 'find game -type f | file -f -')],
        entries: 50_000,
      };
    },
  },
  {
    title: 'find a script among the public ones, where none fits',
    target: 1,
    prepare() {
      if (!SCRIPTS) return 'it needs GRAFS_PUBLIC_SCRIPTS';
      makeArchive(800, 10 * MB, MB);
      return { ours: grafs('identify', 'archive', '--scripts', SCRIPTS), peers: [allowed(1)] };
    },
  },
] satisfies Job[];
