import type { Failure, JobOptions } from '../archive/index.js';
import { baseName } from '../io/index.js';
import { diffTrees, type TreeDifference } from '../road/diff.js';
import { grepArchive } from '../road/inspect.js';
import type { Line, Query } from '../road/search/query.js';
import type { NestedPath } from '../road/tree.js';
import { survey } from './listing.js';
import { Project } from './project.js';
import { type ProjectFiles, placeKey } from './state.js';

const MOST_LINES = 20_000;

export interface Match extends Partial<Line> {
  path: NestedPath;
}

export interface Found {
  matches: Match[];
  /** How many lines match, of which `matches` may be only the first. */
  total: number;
  files: number;
  failures: Failure[];
}

/** Searches all the user's files as they are stored, and the archives in them. */
export async function search(
  project: Project,
  { text, ...query }: Pick<Query, 'ignoreCase' | 'regex'> & { text: string },
  job: JobOptions,
): Promise<Found> {
  const game = await project.openStored();
  const { hits, failures } = await grepArchive(game, text, { ...job, ...query, lines: true, recursive: true });
  const matches: Match[] = [];
  for (const hit of hits) {
    if (matches.length >= MOST_LINES) break;
    const path = hit.nestedPath;
    for (const line of hit.lines.length > 0 ? hit.lines.slice(0, MOST_LINES) : [{}]) matches.push({ ...line, path });
  }
  const total = hits.reduce((sum, { lines }) => sum + Math.max(lines.length, 1), 0);
  return { matches, total, files: hits.length, failures };
}

export interface Compared {
  kind: TreeDifference['kind'];
  /** In the other version, and in the user's own files. */
  other?: { path: NestedPath; size: number };
  own?: { path: NestedPath; size: number };
}

/** What the user's files, or the archive at `place`, have that another version has not, and the other way round. */
export async function compare(
  project: Project,
  { place, other }: { place: NestedPath; other: ProjectFiles },
  job: JobOptions,
): Promise<{ differences: Compared[]; readers: Project['edits']['readers'] }> {
  const theirs = new Project(other);
  const isWholeGame = other.isFolder === true || (place.length === 0 && other.files.length > 1);
  const ownPlace = isWholeGame ? [] : place.length > 0 ? place : [await counterpart(project, other.files[0].path, job)];
  const otherPlace = isWholeGame ? [] : [await counterpart(theirs, ownPlace[ownPlace.length - 1], job)];
  const readers = new Map(
    [...project.edits.readers]
      .filter(([key]) => key.startsWith(placeKey(ownPlace)))
      .map(([key, reader]) => [placeKey(otherPlace) + key.slice(placeKey(ownPlace).length), reader]),
  );
  theirs.setEdits({ changes: [], readers });
  const [older, newer] = [await theirs.open(otherPlace), await (await project.openStored()).open(ownPlace)];
  const side = (found: TreeDifference['older']): Compared['own'] =>
    found && { path: [...found.tree.path, found.entry.path], size: found.entry.size };
  const differences = await diffTrees(older, newer, { ...job, recursive: true });
  return {
    differences: differences.map(({ kind, older, newer }) => ({ kind, other: side(older), own: side(newer) })),
    readers,
  };
}

/** The file of that name, or else the first archive. */
async function counterpart(project: Project, path: string, job: JobOptions): Promise<string> {
  const { entries } = (await project.open([])).archive;
  const named = entries.find((entry) => baseName(entry.path).toLowerCase() === baseName(path).toLowerCase());
  return (named ?? (await survey(project, undefined, job)).find(({ isMinor }) => !isMinor) ?? entries[0]).path;
}
