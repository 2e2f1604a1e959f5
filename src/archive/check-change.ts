import { GrafsError, inFile, type Source } from '../io/index.js';
import type { Archive } from './archive.js';
import { cleanPath, movesOf } from './changes.js';
import { type Bounds, hasNewName, type Item, type Limits, type Operation, type Proposal } from './format.js';
import { foldPath } from './paths.js';
import { areSurelyDistinct } from './repeats.js';

export interface ForceOption {
  /** Go on although the game may ignore or reject the result. */
  force?: boolean;
}

/** A change without its content. */
export interface ChangeOutline {
  operation: Operation;
  path: string;
  /** The new path, for a rename. */
  to?: string;
  /** The size of the new content, if it is known. */
  size?: number;
}

/** In any encoding, with room for a byte order mark. */
const MOST_BYTES_A_CHARACTER = 8;
const FORCE_HINT = '--force goes on all the same.';

/** Why one change would be refused, or undefined. It reads no content, so an update may still find another reason. */
export function checkChange(
  archive: Archive,
  change: ChangeOutline,
  options: ForceOption = {},
): GrafsError | undefined {
  const { operation, path, to = '', size } = change;
  try {
    archive.requireComplete();
    let proposals: Proposal[];
    if (operation === 'add') proposals = [{ operation, name: cleanPath(archive, path), size }];
    else if (operation === 'rename') {
      proposals = movesOf(archive, path, to).map(([entry, name]) => ({ operation, entry, name }));
    } else proposals = [{ operation, entry: archive.get(path), name: archive.get(path).name, size }];
    requireAllowed(archive, proposals, options);
    const moving = new Set(proposals.map(({ entry }) => entry));
    for (const { name } of proposals.filter(({ operation }) => operation === 'add' || operation === 'rename')) {
      const other = archive.find(name);
      const isTaken = other && !moving.has(other) && (!archive.limits.caseSensitive || other.path === name);
      if (isTaken) throw nameTaken(name, other.path);
    }
    return undefined;
  } catch (error) {
    if (error instanceof GrafsError) return inFile(error, archive.source.name) as GrafsError;
    throw error;
  }
}

/** Throws unless the archive takes these changes, as far as its declared operations and limits and the game go. */
export function requireAllowed(archive: Archive, proposals: Iterable<Proposal>, { force }: ForceOption): void {
  const { operations, limits, directory, format } = archive;
  let count = archive.entries.length;
  let changed: Set<string> | undefined;
  const alsoChanges = (name: string): boolean => {
    changed ??= new Set([...proposals].flatMap((each) => [each.name, each.entry?.name ?? each.name]).map(foldPath));
    return changed.has(foldPath(name));
  };
  const nameBytes = Math.min(limits.nameBytes ?? Infinity, limits.engine?.nameBytes ?? Infinity);
  const entryBytes = Math.min(limits.entryBytes ?? Infinity, limits.engine?.entryBytes ?? Infinity);
  for (const proposal of proposals) {
    const { operation, name, size, isCopy } = proposal;
    if (!operations.includes(operation)) throw notOffered(archive, operation);
    count += Number(operation === 'add') - Number(operation === 'remove');
    if (operation === 'add' || operation === 'rename') {
      if (limits.flatNames && !isCopy && name.includes('/')) {
        throw new GrafsError('refused', `"${name}" is in a folder, and ${format.title} archives have none`, {
          hint: 'The game finds a file by its bare name. Move it out of the folder.',
        });
      }
      if (name.length * MOST_BYTES_A_CHARACTER > nameBytes) {
        const { length } = archive.context.encoding.encode(name);
        requireBound(archive, limits, 'nameBytes', length, force, `the name "${name}" takes ${length} bytes`);
      }
    }
    if (size !== undefined && size > entryBytes)
      requireBound(archive, limits, 'entryBytes', size, force, `"${name}" takes ${size} bytes`);
    const objection = force || isCopy ? undefined : directory.objection?.(proposal, alsoChanges);
    if (objection) {
      throw new GrafsError('refused', objection.reason, { hint: `${objection.hint ?? ''} ${FORCE_HINT}`.trim() });
    }
  }
  const before = archive.entries.length;
  requireBound(archive, limits, 'entries', count, force, `it would have ${count} entries`, before);
}

/** Throws where a file of the edited archive has grown too large. */
export function requireSize(archive: Archive, before: number, after: Source, { force }: ForceOption): void {
  requireBound(archive, archive.limits, 'archiveBytes', after.size, force, `it would take ${after.size} bytes`, before);
}

/** An archive that was past a bound `before` was made for an engine that takes it, so only crossing one is refused. */
function requireBound(
  archive: Archive,
  limits: Limits,
  key: keyof Bounds,
  value: number,
  force: boolean | undefined,
  what: string,
  before = 0,
): void {
  const crosses = (bound: number | undefined): boolean => bound !== undefined && value > bound && before <= bound;
  const advice = key === 'entries' || key === 'archiveBytes' ? 'Put some of the files in a second archive.' : undefined;
  if (crosses(limits[key])) {
    throw new GrafsError('limit', `${what}; ${archive.format.title} allows ${limits[key]}`, { hint: advice });
  }
  const { engine } = limits;
  if (force || !engine || !crosses(engine[key])) return;
  const hint = `${advice ?? ''} If your game's engine takes more, --force goes on.`.trim();
  throw new GrafsError('limit', `${what}; ${engine.name} allows ${engine[key]}`, { hint });
}

function notOffered({ format, variant, directory, operations }: Archive, operation: Operation): GrafsError {
  const kind = `this ${format.title} archive${variant ? ` (variant ${variant})` : ''}`;
  if (operations.length > 0) {
    return new GrafsError('unsupported', `grafs cannot ${operation} entries in ${kind}`, {
      hint: `It can ${operations.join(', ')}.`,
    });
  }
  const why = directory.readOnlyReason ? `: ${directory.readOnlyReason}` : '';
  return new GrafsError('unsupported', `${kind} is read-only${why}`);
}

/** Throws where a new name is one that the game cannot tell from another. Repeats that the archive had may stay. */
export function requireDistinctNames(archive: Archive, items: readonly Item[]): void {
  const isFresh = (item: Item): boolean => hasNewName(item) && item.storedName === undefined;
  const fresh = items.filter(isFresh);
  if (fresh.length === 0) return;
  if (
    items.length === fresh.length &&
    areSurelyDistinct(
      fresh.map(({ name }) => name),
      foldPath,
    )
  )
    return;
  const { caseSensitive } = archive.limits;
  const keyOf = (name: string): string => (caseSensitive ? name : foldPath(name)).replaceAll('\\', '/');
  const names = new Map<string, string>();
  for (const { name } of fresh) {
    const other = names.get(keyOf(name));
    if (other !== undefined) throw nameTaken(name, other);
    names.set(keyOf(name), name);
  }
  for (const item of items) {
    const name = isFresh(item) ? undefined : names.get(keyOf(item.name));
    if (name !== undefined) throw nameTaken(name, item.name);
  }
}

function nameTaken(name: string, other: string): GrafsError {
  const reason =
    name === other ? `there is an entry "${name}" already` : `"${other}" and "${name}" are one name to the game`;
  return new GrafsError('refused', reason, { hint: 'Rename or remove one of them.' });
}
