import { type Content, type GivenContent, GrafsError, type Source, stepsInside, toSource } from '../io/index.js';
import type { Archive } from './archive.js';
import { requireObject, requireText } from './arguments.js';
import { sameChunks } from './compare.js';
import { problemOf } from './content.js';
import type { Entry } from './entry.js';
import { foldPath } from './paths.js';
import { type JobOptions, Meter } from './progress.js';
import { TextIndex } from './text-index.js';

/**
 * One change. All changes of an update happen at once, so `path` always means the archive as it is now, and two
 * entries can swap names. A rename's `path` may be a folder.
 */
export type Change =
  | { operation: 'replace'; path: string; content: GivenContent }
  /** `storedName` is the exact name to store, as another archive had it. It may repeat. */
  | { operation: 'add'; path: string; content: GivenContent; storedName?: string }
  | { operation: 'remove'; path: string }
  | { operation: 'rename'; path: string; to: string };

/** Anything that `stepsInside` would change or refuse. */
const NEEDS_CLEANING = /[\\:\0]|(?:^|\/)\.{0,2}(?:\/|$)/;

type Pairs<Value> = Iterable<readonly [string, Value]> | Record<string, Value>;

/** Changes by kind, for callers who do not mind whether a path is there already. */
export interface Changes<Given extends GivenContent = Content> {
  /** Content by the path that it has afterwards. An entry there is replaced if it differs, and any other is added. */
  put?: Pairs<Given>;
  remove?: Iterable<Entry | string>;
  /** New paths by old paths, of entries or of folders. */
  rename?: Pairs<string>;
}

/** Changes that have been matched with entries, without those that would change nothing. */
export interface ResolvedChanges {
  replacements: Map<Entry, Source>;
  /** With clean and distinct paths. */
  additions: Put[];
  removed: Set<Entry>;
  /** New paths. */
  renames: Map<Entry, string>;
  notes: string[];
}

export function putEntries<Value = GivenContent>(pairs: Pairs<Value>): Iterable<readonly [string, Value]> {
  return Symbol.iterator in requireObject(pairs, 'a set of paths')
    ? (pairs as Iterable<readonly [string, Value]>)
    : Object.entries(pairs);
}

export async function resolveChanges(
  archive: Archive,
  changes: Changes<GivenContent> | readonly Change[],
  options: JobOptions,
): Promise<ResolvedChanges> {
  const { puts, remove, rename } = byKind(changes);
  const removed = new Set(remove.map((target) => archive.get(target)));
  const renames = resolveRenames(archive, rename, removed);
  const renamedTo = new Map([...renames].map(([entry, path]) => [foldPath(path), entry]));
  const meter = new Meter(
    'comparing',
    puts.reduce((total, { content }) => total + content.size, 0),
    options,
  );
  const claims = new Claims(archive);
  const replacements = new Map<Entry, Source>();
  const additions: Put[] = [];
  for (const put of puts) {
    const { operation, path, content } = put;
    const present = operation === 'replace' ? archive.get(path) : archive.find(path);
    const staying = present && !removed.has(present) && !renames.has(present) ? present : undefined;
    const arriving = renamedTo.size > 0 ? renamedTo.get(foldPath(path.replaceAll('\\', '/'))) : undefined;
    const entry = operation === 'replace' ? present : (arriving ?? staying);
    if (entry) {
      if (operation === 'add') throw refusal(archive, `"${path}" cannot be added: it has "${entry.path}" already`);
      if (removed.has(entry)) throw refusal(archive, `"${path}" cannot be both replaced and removed`);
      claims.claim(entry, path);
      if (!(await holds(archive, entry, content, meter))) replacements.set(entry, content);
      continue;
    }
    // A name that the archive lists under another guess is no collision while the content is the same.
    const twin = present || !archive.directory.identity ? undefined : archive.findByIdentity(path);
    if (twin && !removed.has(twin) && (await holds(archive, twin, content, meter))) continue;
    const clean = cleanPath(archive, path);
    additions.push(clean === path ? put : { ...put, path: clean });
  }
  const byPath = new TextIndex(additions, ({ path }) => path);
  const repeat = additions.find(({ path }, index) => byPath.indexOf(path) !== index);
  if (repeat) throw refusal(archive, `"${repeat.path}" is given twice`);
  const resolved = { replacements, additions, removed, renames, notes: [] };
  if (archive.directory.hides) unhide(archive, resolved);
  return resolved;
}

/** Takes out what would make the game pass over new content, unless the same update changes that too. */
function unhide(archive: Archive, changes: ResolvedChanges): void {
  const { replacements, additions, removed, renames, notes } = changes;
  const changed = new Set(additions.filter(({ storedName }) => storedName === undefined).map(({ path }) => path));
  for (const name of renames.values()) changed.add(name);
  for (const entry of replacements.keys()) if (!renames.has(entry)) changed.add(entry.name);
  const hiddenBy = (name: string): string | undefined => archive.directory.hides?.(name);
  const note = (name: string): unknown =>
    notes.push(`"${name}" is left out, as the game would not load "${hiddenBy(name)}" beside it`);
  for (const entry of archive.entries) {
    if (!changed.has(hiddenBy(entry.name) ?? '') || replacements.has(entry) || renames.has(entry) || removed.has(entry))
      continue;
    removed.add(entry);
    note(entry.name);
  }
  changes.additions = additions.filter(({ path }) => {
    const hidden = hiddenBy(path);
    const present = hidden === undefined ? undefined : archive.find(hidden);
    if (!changed.has(hidden ?? '') && !(present && !removed.has(present))) return true;
    note(path);
    return false;
  });
}

export interface Put {
  operation?: 'replace' | 'add';
  path: string;
  content: Source;
  storedName?: string;
}

interface ChangesByKind {
  puts: Put[];
  remove: (Entry | string)[];
  rename: (readonly [string, string])[];
}

function byKind(changes: Changes<GivenContent> | readonly Change[]): ChangesByKind {
  if (!Array.isArray(requireObject(changes, 'the changes'))) {
    const { put = [], remove = [], rename = [], ...others } = changes as Changes<GivenContent>;
    const [unknown] = Object.keys(others);
    if (unknown) throw new GrafsError('usage', `changes have put, remove and rename, but no "${unknown}"`);
    return {
      puts: [...putEntries(put)].map(([path, content]) => ({ path, content: sourceOf(content, path) })),
      remove: typeof remove === 'string' ? [remove] : Array.from(requireObject(remove, 'the paths to remove')),
      rename: [...putEntries(rename)],
    };
  }
  const sorted: ChangesByKind = { puts: [], remove: [], rename: [] };
  for (const change of changes as readonly Change[]) {
    requireObject(change, 'a change');
    const { operation, path } = change;
    if (operation === 'remove') sorted.remove.push(path);
    else if (operation === 'rename') sorted.rename.push([path, change.to]);
    else if (operation === 'replace' || operation === 'add') {
      const content = sourceOf(change.content, path);
      sorted.puts.push(content === change.content ? (change as Put) : { ...change, content });
    } else throw new GrafsError('usage', `"${operation}" is none of replace, add, remove and rename`);
  }
  return sorted;
}

function sourceOf(content: GivenContent, path: string): Source {
  return toSource(content, requireText(path, "an entry's path"));
}

function resolveRenames(archive: Archive, pairs: ChangesByKind['rename'], removed: Set<Entry>): Map<Entry, string> {
  const renames = new Map<Entry, string>();
  for (const [from, to] of pairs) {
    const moves = movesOf(archive, from, to);
    for (const [entry, path] of moves) {
      if (renames.has(entry)) throw refusal(archive, `"${entry.path}" is renamed twice`);
      if (removed.has(entry)) {
        if (archive.find(from) !== entry) continue;
        throw refusal(archive, `"${entry.path}" cannot be both renamed and removed`);
      }
      if (path !== entry.name.replaceAll('\\', '/')) renames.set(entry, path);
    }
  }
  for (const [entry, path] of renames) {
    const other = archive.find(path);
    if (!other || other === entry || renames.has(other) || removed.has(other)) continue;
    if (archive.limits.caseSensitive && other.path !== path && other.name !== path) continue;
    const reason = `"${entry.path}" cannot be renamed to "${path}": there is an entry "${other.path}" already`;
    throw refusal(archive, reason, 'Rename or remove that one first.');
  }
  if (renames.size > 0) refuseFolderNames(archive, renames, removed);
  return renames;
}

/** Whoever renames a file to a folder's name most likely meant to move it there, as `mv` would. */
function refuseFolderNames(archive: Archive, renames: Map<Entry, string>, removed: Set<Entry>): void {
  const arriving = new Map([...renames].map(([entry, path]) => [foldPath(path), entry]));
  for (const other of archive.entries) {
    if (renames.has(other) || removed.has(other)) continue;
    const path = foldPath(other.path);
    for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
      const entry = arriving.get(path.slice(0, end));
      if (!entry) continue;
      const to = renames.get(entry);
      const reason = `"${entry.path}" cannot be renamed to "${to}": that is a folder`;
      throw refusal(archive, reason, `To move it there, write "${to}/".`);
    }
  }
}

/** The new path of an entry, or of each entry below a folder. A `to` that ends in `/` takes the entry into that folder. */
export function movesOf(archive: Archive, from: string, to: string): [entry: Entry, path: string][] {
  for (const path of [from, to]) requireText(path, 'a path in a rename');
  const endsInSlash = /[\\/]$/;
  const entry = endsInSlash.test(from) ? undefined : archive.find(from);
  const storedSteps = ({ name, path }: Entry): string[] => {
    const [stored, shown] = [name.split(/[\\/]/), path.split('/')];
    return stored.length >= shown.length ? stored.slice(-shown.length) : shown;
  };
  if (entry) return [[entry, cleanPath(archive, endsInSlash.test(to) ? to + storedSteps(entry).at(-1) : to)]];
  const folder = stepsInside(from) ?? [];
  const prefix = `${foldPath(folder.join('/'))}/`;
  const below = archive.entries.filter(({ path }) => foldPath(path).startsWith(prefix));
  if (below.length === 0) {
    throw new GrafsError('not-found', `has no entry or folder "${from}"`, { file: archive.source.name });
  }
  return below.map((each) => [
    each,
    cleanPath(archive, [to || '.', ...storedSteps(each).slice(folder.length)].join('/')),
  ]);
}

export function cleanPath(archive: Archive, path: string): string {
  const clean = NEEDS_CLEANING.test(path) ? stepsInside(path)?.join('/') : path;
  if (clean) return clean;
  throw refusal(archive, `"${path}" is not a relative path inside the archive`);
}

function refusal(archive: Archive, reason: string, hint?: string): GrafsError {
  return new GrafsError('refused', reason, { file: archive.source.name, hint });
}

/** Refuses two files that stand for one entry, since either choice would lose the other. */
export class Claims {
  private readonly archive: Archive;
  private readonly paths = new Map<Entry, string>();

  constructor(archive: Archive) {
    this.archive = archive;
  }

  claim(entry: Entry, path: string): void {
    const other = this.paths.get(entry);
    if (other !== undefined) {
      const reason = `"${other}" and "${path}" both stand for the entry "${entry.path}"`;
      throw refusal(this.archive, reason, 'Rename or remove one of them.');
    }
    this.paths.set(entry, path);
  }
}

/** Whether an entry's content is `content`. One that cannot be read holds nothing, so that a good file repairs it. */
export async function holds(archive: Archive, entry: Entry, content: Source, meter?: Meter): Promise<boolean> {
  if (entry.size !== content.size && !hasOpenSize(entry)) return false;
  try {
    return await sameChunks(archive.chunks(entry), content.chunks(), meter);
  } catch (error) {
    if (error instanceof GrafsError && (error.code === 'damaged' || problemOf(entry))) return false;
    throw error;
  }
}

export function hasOpenSize(entry: Entry): boolean {
  return entry.sizeIsHint === true || entry.parts?.some((part) => part.sizeIsHint) === true;
}
