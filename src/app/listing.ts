import { type Archive, type Entry, type JobOptions, Meter, type Operation, type Problem } from '../archive/index.js';
import { type AssetKind, HEAD_BYTES } from '../assets/index.js';
import { hasPlainName } from '../identify/plain.js';
import { GrafsError, splitExtension } from '../io/index.js';
import { assetKindOf } from '../library/capabilities.js';
import { recognise } from '../library/open.js';
import { converterOf } from '../road/entry-assets.js';
import type { NestedPath, Tree } from '../road/tree.js';
import type { Project } from './project.js';
import { placeKey, type Reader } from './state.js';

const KEY_TRIAL_BYTES = 2 ** 20;
/** Among more files, those with plain names are not opened to see whether they are archives in disguise. */
const THOROUGH_FILES = 200;

export interface Listing {
  /** Another than was asked for, where that is only the index of an archive. */
  place: NestedPath;
  format: string;
  operations: readonly Operation[];
  size: number;
  notes: string[];
  /** Why the reader stopped part-way. */
  failure?: string;
  /** How many entries run past the end of their file. */
  cutOff: number;
  /** The names of the files that should be beside it, and are not. */
  missingParts: string[];
  isKeyWrong: boolean;
  /** One a line, which crosses threads far faster than an array does. A path holds no control characters. */
  paths: string;
  sizes: Float64Array;
  storedSizes: Float64Array;
  offsets: Float64Array;
  /** By an entry's index. */
  kinds: (AssetKind | undefined)[];
  problems: Map<number, Problem>;
}

/** An archive's entries. `reader` is tried in place of the one in use, and null tries none. */
export async function list(
  project: Project,
  { place, reader }: { place: NestedPath; reader?: Reader | null },
): Promise<Listing> {
  const readers = new Map(project.edits.readers);
  if (reader) readers.set(placeKey(place), reader);
  else if (reader === null) readers.delete(placeKey(place));
  const asked = await project.open(place, readers);
  const main = mainFileOf(asked);
  const tree = main ? await project.open([...place.slice(0, -1), main]) : asked;
  const { archive } = tree;
  const { entries, directory } = archive;
  const [sizes, storedSizes, offsets] = [0, 1, 2].map(() => new Float64Array(entries.length));
  const problems = new Map<number, Problem>();
  let cutOff = 0;
  entries.forEach((entry, index) => {
    sizes[index] = entry.size;
    storedSizes[index] = entry.storedSize;
    offsets[index] = entry.offset;
    const problem = archive.problem(entry);
    if (problem) problems.set(index, problem);
    if (problem && !entry.damage && archive.isCutOff(entry)) cutOff++;
  });
  const missing = Array.from(problems.values(), ({ missingFile }) => missingFile ?? []);
  return {
    place: tree.path,
    format: archive.format.title,
    operations: tree.parent ? archive.operations : project.given.isFolder ? FOLDER_OPERATIONS : ['replace'],
    size: archive.source.size,
    notes: [...archive.notes],
    failure: directory.failure?.message,
    cutOff,
    missingParts: [...new Set(missing.flat())],
    isKeyWrong: await isKeyWrong(archive),
    paths: entries.map((entry) => entry.path).join('\n'),
    sizes,
    storedSizes,
    offsets,
    kinds: kindsOf(entries),
    problems,
  };
}

const FOLDER_OPERATIONS: readonly Operation[] = ['replace', 'add', 'remove', 'rename'];

/** The data file of a pair, where this is its index. Both open as one archive, which must have one place. */
function mainFileOf({ archive, parts }: Tree): string | undefined {
  const [stem] = splitExtension(archive.context.fileName.toLowerCase());
  const isPair = archive.directory.isSecondary && parts.length === 1;
  return isPair && splitExtension(parts[0].toLowerCase())[0].endsWith(stem) ? parts[0] : undefined;
}

function kindsOf(entries: readonly Entry[]): Listing['kinds'] {
  const known = new Map<string, AssetKind | undefined>();
  return entries.map(({ path, hint }) => {
    const clues = `${splitExtension(path)[1]}\n${hint?.type}`;
    if (!known.has(clues)) known.set(clues, assetKindOf({ path, hint }));
    return known.get(clues);
  });
}

/** A clear index opens with any key, so only the entries can tell. */
async function isKeyWrong(archive: Archive): Promise<boolean> {
  if (!archive.context.key) return false;
  const isTelling = (entry: Entry): boolean =>
    Boolean(entry.cipher ?? entry.parts?.[0]?.cipher) && entry.size < KEY_TRIAL_BYTES && !archive.problem(entry);
  const trials = archive.entries.filter(isTelling).slice(0, 3);
  for (const entry of trials) if (await archive.read(entry).catch(() => undefined)) return false;
  return trials.length > 0;
}

/** A dropped file that a native format reads. */
export interface Recognised {
  path: string;
  format: string;
  /** It is a model, or the index of another file. */
  isMinor: boolean;
}

/** Which of the dropped files are archives. */
export async function survey(project: Project, _: undefined, job: JobOptions): Promise<Recognised[]> {
  const game = await project.open([]);
  const meter = new Meter('looking for archives', game.archive.entries.length, job);
  const found: Recognised[] = [];
  const isCrowded = game.archive.entries.length > THOROUGH_FILES;
  for (const entry of game.archive.entries) {
    if (isCrowded && hasPlainName(entry.path)) continue;
    try {
      const { content, context } = await game.input(entry.path);
      const { format, archive } = await recognise(content, context, { isThorough: true });
      if (format) {
        const isIndex = archive?.directory.isSecondary && mainFileOf(await game.child(entry.path));
        const isMinor = Boolean(isIndex || (await converterOf(game, entry, content.head(HEAD_BYTES))));
        found.push({ path: entry.path, format: format.title, isMinor });
      }
    } catch (error) {
      // A file that cannot be read says so when it is selected.
      if (!(error instanceof GrafsError)) throw error;
    }
    await meter.add(1);
  }
  return found;
}

/** The indices of numbers, or of the lines of a text, in ascending order. Digits in text count as numbers. */
export function sort(_: Project, values: string | Float64Array): Uint32Array {
  const keys = typeof values === 'string' ? naturalKeys(values) : values;
  return new Uint32Array(keys.length)
    .map((_, index) => index)
    .sort((a, b) => (keys[a] < keys[b] ? -1 : keys[a] > keys[b] ? 1 : a - b));
}

/** Comparing padded keys is several times faster than a numeric Intl.Collator. */
function naturalKeys(lines: string): string[] {
  return lines
    .toLowerCase()
    .replace(/\d+/g, (digits) => digits.padStart(10, '0'))
    .split('\n');
}
