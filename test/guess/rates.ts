import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { openArchive } from '../../src/index.js';
import { dice } from './contents.js';
import { inventVariedFormat } from './habits.js';
import { givesContents, guessAndList, specimenOf, verdict } from './judge.js';
import { buildArchive, inventFormat } from './layouts.js';

// Measures how often `guess` is right. See docs/guess.md for the commands.
const { values, positionals } = parseArgs({
  options: {
    only: { type: 'string' },
    from: { type: 'string', default: '0' },
    scripts: { type: 'boolean' },
    varied: { type: 'boolean' },
  },
  allowPositionals: true,
});
const [set, ...args] = positionals;
const LARGEST_FILE = 2 ** 26;
const filesBelow = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();

/** Each set gives cases with a label, files by name, and the true entries. An ordinary file has none. */
const SETS = {
  /** A JSON list of `file`, `entries` and perhaps `with`, and the folder that holds the files. */
  *listed(list, folder) {
    for (const { file, entries, with: others = [], class: kind } of JSON.parse(readFileSync(list, 'utf8'))) {
      if (!existsSync(join(folder, file))) console.log(`missing ${file}`);
      else {
        const files = [file, ...others].map((name) => [basename(name), readFileSync(join(folder, name))]);
        yield { label: `${file} ${kind ?? ''}`, files: Object.fromEntries(files), truth: entries };
      }
    }
  },

  /** The archives in a folder that grafs reads, with their first four bytes wiped where those are a signature. */
  async *wiped(folder) {
    for (const path of filesBelow(folder)) {
      const bytes = readFileSync(path);
      const archive = await openArchive(bytes, { name: path }).catch(() => undefined);
      const truth = archive?.entries.map(({ offset, storedSize, name }) => [offset, storedSize, name]) ?? [];
      const isWhole = archive?.directory.entries.every(({ source, parts }) => !parts && source.size === bytes.length);
      if (!isWhole || truth.filter(([, size]) => size > 0).length < 3) continue;
      if (/^[\w ]{2}/.test(bytes.toString('latin1', 0, 2))) bytes.fill(0, 0, 4);
      yield { label: `${archive.format.id} ${basename(path)}`, files: { 'game.dat': bytes }, truth };
    }
  },

  /** With --varied the formats have more of the habits of real ones. */
  async *generated(count) {
    for (let seed = Number(values.from); seed < Number(values.from) + Number(count); seed++) {
      const format = (values.varied ? inventVariedFormat : inventFormat)(seed);
      const label = `seed ${seed}: ${format.kind} ${format.place} ${format.names} ${format.scrambling} ${format.fields}`;
      const [own, other] = [await buildArchive(format, seed), await buildArchive(format, seed + 1)].map(specimenOf);
      yield { label, ...own, other };
    }
  },

  /** Binary files from these folders, at random. With --varied each extension has its turn, so that odd kinds are most. */
  *ordinary(count, ...folders) {
    const byExtension = new Map();
    for (const path of dice(Number(values.from)).shuffled(folders.flatMap(filesBelow))) {
      const { size } = statSync(path);
      if (size < 256 || size > LARGEST_FILE || /\.(a|rlib|zip|jar|whl|tar|deb|cpio|pak|wad)$/.test(path)) continue;
      const extension = values.varied ? extname(path).replace(/\d+/g, '') : '';
      if (!byExtension.has(extension)) byExtension.set(extension, []);
      byExtension.get(extension).push(path);
    }
    const turns = [...byExtension.values()].flatMap((paths) => paths.map((path, turn) => ({ path, turn })));
    let left = Number(count);
    for (const { path } of turns.sort((a, b) => a.turn - b.turn)) {
      const bytes = readFileSync(path);
      // Text is refused at a glance, so it would flatter the rate. Documents and modules that are ZIPs are archives.
      if (!bytes.includes(0) || bytes.subarray(0, 8).includes('PK\x03\x04')) continue;
      if (left-- === 0) return;
      yield { label: path, files: { [basename(path)]: bytes }, truth: [] };
    }
  },
};

const tally = { exact: 0, right: 0, none: 0, wrong: 0 };
let slowest = 0;
for await (const { label, files, truth, contents, other } of SETS[set](...args)) {
  if (values.only && !new RegExp(values.only).test(label)) continue;
  const before = process.cpuUsage().user;
  const { layout, listed } = await guessAndList(files);
  const seconds = (process.cpuUsage().user - before) / 1e6;
  slowest = Math.max(slowest, seconds);
  const places = verdict(listed, truth);
  const differs = places === 'exact' && contents && !(await givesContents(files, layout.script, contents));
  const result = differs ? 'right' : places;
  if (differs) console.log(`content ${label}`);
  tally[result]++;
  if (other && (result === 'exact' || result === 'right')) {
    const onOther = verdict((await guessAndList(other.files, () => ({ layout }))).listed, other.truth);
    if (onOther === 'exact' || onOther === 'right') tally.readsAnother = (tally.readsAnother ?? 0) + 1;
    else console.log(`single ${label}`);
  }
  if (result !== (truth.length > 0 ? 'exact' : 'none') || values.only)
    console.log(
      `${result} ${label} (${truth.length}; ${seconds.toFixed(1)} s) ${layout?.confidence ?? ''} ${layout?.summary ?? ''}`,
    );
  if (values.scripts)
    console.log(
      layout?.script,
      truth.slice(0, 3),
      listed?.slice(0, 3).map(({ offset, storedSize }) => [offset, storedSize]),
    );
}
console.log(tally, `at most ${slowest.toFixed(1)} s of processor time`);
