import { runScript } from '../../src/guess/trial.js';
import { guessLayout, loadScript, openArchive } from '../../src/index.js';
import { folderOf, MemorySource } from '../../src/io/index.js';

/** An entry's own header, such as its unpacked size, may be counted as its data or not. */
const HEADER_BYTES = 16;
/** The share of entries on which a listing and the truth must agree. Readers differ over end marks and name tables. */
const AGREEMENT = 0.9;

/** Guesses at the first of some files, and runs the script. */
export async function guessAndList(files, guess) {
  const sources = Object.entries(files).map(([name, bytes]) => [name, new MemorySource(bytes, name)]);
  const [[, source]] = sources;
  const folder = folderOf(sources);
  const { layout } = guess
    ? guess(files)
    : await guessLayout(sources.map(([name, input]) => ({ name, input, folder })));
  return { layout, listed: layout && (await runScript(layout.script, { source, folder })) };
}

/**
 * Compares a listing with the true entries, each `[offset, storedSize, name]`. `exact` has every one and no other, with
 * its name. `right` has nearly all of their places.
 */
export function verdict(listed, truth) {
  if (!listed) return 'none';
  const found = listed.filter(({ storedSize }) => storedSize > 0);
  const wanted = truth.filter(([, size]) => size > 0);
  const byEnd = new Map(found.map((entry) => [entry.offset + entry.storedSize, entry]));
  const matchOf = ([offset, size]) => {
    const entry = byEnd.get(offset + size);
    return entry && Math.abs(entry.offset - offset) <= HEADER_BYTES ? entry : undefined;
  };
  const matched = wanted.filter(matchOf);
  if (matched.length < AGREEMENT * Math.max(found.length, wanted.length)) return 'wrong';
  const leaf = (name) => name.trim().split(/[/\\]/).at(-1).split('.')[0].toLowerCase();
  const isNamed = matched.every((entry) => !entry[2] || leaf(matchOf(entry).name) === leaf(entry[2]));
  return isNamed && matched.length === wanted.length && found.length === wanted.length ? 'exact' : 'right';
}

/** Whether a script gives the content of a generated archive's first entries, which their places alone do not show. */
export async function givesContents(files, script, contents) {
  const sources = Object.entries(files).map(([name, bytes]) => [name, new MemorySource(bytes, name)]);
  const options = { format: await loadScript(script), name: sources[0][0], folder: folderOf(sources) };
  const archive = await openArchive(sources[0][1], options);
  const filled = archive.entries.filter(({ storedSize }) => storedSize > 0);
  for (const [index, content] of contents.slice(0, 8).entries()) {
    const read = await archive.read(filled[index]).catch(() => undefined);
    // With offsets alone, an entry includes its padding.
    if (!read || !content.equals(read.subarray(0, content.length))) return false;
  }
  return true;
}

/** The files of a generated archive, and its true entries. */
export function specimenOf({ data, index, entries, hasNames }) {
  return {
    files: { 'game.dat': data, ...(index && { 'game.idx': index }) },
    truth: entries.map(({ at, stored, name }) => [at, stored.length, hasNames ? name : null]),
    contents: entries.map(({ content }) => content).filter(({ length }) => length > 0),
  };
}
