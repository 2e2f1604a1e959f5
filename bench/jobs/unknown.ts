import { appendFileSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { deflateSync, gzipSync } from 'node:zlib';
import { allowance, grafs, hasProgram, type Job, shell } from '../harness.js';
import { compressible, MB, makeFiles, noise } from '../inputs.js';

const PUBLIC_SCRIPTS = process.env.GRAFS_PUBLIC_SCRIPTS && resolve(process.env.GRAFS_PUBLIC_SCRIPTS);
const SCAN_BYTES_A_SECOND = 400 * MB;
const NAME_BYTES = 24;
const ROW_BYTES = NAME_BYTES + 8;

const scan: Job = {
  title: '--scan of 1 GB with 200 streams in it',
  target: 1,
  prepare() {
    for (let index = 0; index < 200; index++) {
      const stream = (index % 2 ? deflateSync : gzipSync)(compressible(100_000, index));
      appendFileSync('blob', Buffer.concat([noise(5 * MB - stream.length, index), stream]));
    }
    return { ours: grafs('list', 'blob', '--scan'), peers: [allowance(statSync('blob').size / SCAN_BYTES_A_SECOND)] };
  },
};

/** A signature, a count, a row with a name, an offset and a size for each entry, and the data. */
function guess(size: string, count: number, usualBytes: number, seconds: number): Job {
  return {
    title: `guess an archive of ${size}`,
    target: 1,
    prepare() {
      const pool = noise(usualBytes * 2, 1);
      const table = Buffer.alloc(8 + count * ROW_BYTES);
      table.writeUInt32LE(count, table.write('BNCH'));
      writeFileSync('archive', table);
      for (let index = 0, offset = table.length; index < count; index++) {
        const length = usualBytes / 2 + Math.floor(((index * 0.618) % 1) * usualBytes);
        const row = table.subarray(8 + index * ROW_BYTES);
        row.write(`data/f${index}.bin`);
        row.writeUInt32LE(offset, NAME_BYTES);
        row.writeUInt32LE(length, NAME_BYTES + 4);
        appendFileSync('archive', pool.subarray(index, index + length));
        offset += length;
      }
      writeFileSync('archive', table, { flag: 'r+' });
      return { ours: grafs('guess', 'archive'), peers: [allowance(seconds)] };
    },
  };
}

const STARTS = ['DDS |\0\0\0', '\x89PNG\r\n\x1a\n', 'OggS\0\x02', 'RIFF\0\0\0\0WAVEfmt ', '<?xml version="1.0"?>', ''];

const identify: Job = {
  title: 'identify a game of 50,000 files',
  target: 2,
  prepare() {
    if (!hasProgram('file')) return 'it needs file';
    mkdirSync('game');
    makeFiles('game', 50_000, 400, (index) =>
      Buffer.concat([Buffer.from(STARTS[index % STARTS.length], 'latin1'), noise(500 + (index % 3000), index)]),
    );
    return { ours: grafs('identify', 'game'), peers: [shell('file', 'find game -type f | file -f -')] };
  },
};

/** Small numbers give the most false leads, and with no layout the search spends all of its effort. */
const noLayout: Job = {
  title: 'guess at 10 MB of small numbers, with no layout',
  target: 1,
  prepare() {
    writeFileSync(
      'numbers',
      noise(10 * MB, 1).map((byte, at) => (at % 4 < 2 ? byte : 0)),
    );
    const command = (grafs('guess', 'numbers').run as string[]).map((word) => `"${word}"`).join(' ');
    return { ours: shell('grafs', `${command}; [ $? = 1 ]`), peers: [allowance(2)] };
  },
};

const finder: Job = {
  title: 'search the public scripts for a file that none reads',
  target: 1,
  prepare() {
    if (!PUBLIC_SCRIPTS) return 'it needs GRAFS_PUBLIC_SCRIPTS';
    writeFileSync('archive', Buffer.concat([Buffer.from('BNCH\x10\0\0\0'), noise(10 * MB, 1)]));
    return { ours: grafs('identify', 'archive', '--scripts', PUBLIC_SCRIPTS), peers: [allowance(1)] };
  },
};

export default [
  scan,
  guess('10 MB', 500, 20_000, 2),
  guess('4 GB', 2000, 2 * MB, 10),
  noLayout,
  identify,
  finder,
] satisfies Job[];
