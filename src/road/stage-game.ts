import { type Archive, cleanPath, type EditOptions, foldPath, holds, movesOf, verifyPlan } from '../archive/index.js';
import type { Commit } from '../commit/index.js';
import { joinPath } from '../files/helpers.js';
import { baseName, folderOf, folderOfPath, GrafsError, type Source } from '../io/index.js';
import { GameFile } from './game-folder.js';
import {
  type Level,
  type NestedChange,
  type Repacked,
  type StoredContents,
  type Summary,
  settle,
  summarise,
  verifyInMemory,
} from './stage.js';
import { pathKey, type Tree } from './tree.js';

/** What `commit` takes, by real paths in the game's folder. */
export interface StagedGame
  extends Required<Pick<Commit, 'deletions' | 'archives' | 'verify' | 'inputs' | 'entryChanges'>> {
  writes: Map<string, Source>;
  summary: Summary;
  stored: StoredContents;
}

/** Turns changes at any depth of a game into its files' new contents. `verify` is still to be run on them. */
export async function stageGame(
  game: Tree,
  changes: readonly NestedChange[],
  options: EditOptions = {},
): Promise<StagedGame> {
  const stored: StoredContents = new Map();
  const level = await settle(game, changes, options, stored);
  for (const [path, content] of level.put) stored.set(pathKey([path]), { content });
  const realPath = realPaths(game.archive);
  const { files, summary } = await changedFiles(game.archive, level, changes, realPath);
  const repacked = level.repacked.filter((each) => [...each.files.keys()].some((path) => files.has(realPath(path))));
  const archives = repacked.map(({ tree, files: own }) => [
    ...new Set([tree.path[0], ...tree.parts, ...own.keys()].map(realPath)),
  ]);
  return {
    writes: new Map([...files].filter((file): file is [string, Source] => file[1] !== null)),
    deletions: [...files.keys()].filter((path) => files.get(path) === null),
    archives,
    inputs: [...new Set([...archives.flat(), ...files.keys()])].flatMap((path) => {
      const source = game.archive.find(path)?.source;
      return source instanceof GameFile ? [[path, source] as const] : [];
    }),
    entryChanges: new Map(repacked.map((each, index) => [archives[index][0], each.summary])),
    async verify(written) {
      for (const each of repacked) {
        // Where two archives share a file, what was written has the later one's changes too.
        const isFinal = [...each.files].every(([path, content]) => level.put.get(path) === content);
        await (isFinal
          ? verifyWritten(each, realPath(each.tree.path[0]), written, options)
          : verifyInMemory(each.plan, options));
      }
    },
    summary: summarise(summary, repacked),
    stored,
  };
}

async function changedFiles(
  game: Archive,
  { put, remove, rename, repacked }: Level,
  changes: readonly NestedChange[],
  realPath: (path: string) => string,
): Promise<{ files: Map<string, Source | null>; summary: Summary }> {
  const files = new Map<string, Source | null>(remove.map(({ name }) => [name, null]));
  const summary: Summary = { replaced: [], added: [], removed: remove.map(({ path }) => path), renamed: [], notes: [] };
  for (const [entry, to] of rename.flatMap((pair) => movesOf(game, ...pair))) {
    if (game.find(to)) throw new GrafsError('refused', `"${to}" is there already`, { file: game.source.name });
    files.set(entry.name, null).set(realPath(to), entry.source);
    summary.renamed.push({ from: entry.path, to });
  }
  const given = new Set(changes.filter(({ path }) => path.length === 1).map(({ path }) => foldPath(path[0])));
  const rewritten = new Set(repacked.flatMap((archive) => [...archive.files.keys()]));
  for (const [path, content] of put) {
    const entry = game.find(path);
    const isKnownToDiffer = rewritten.has(path) && !given.has(foldPath(path));
    if (entry && !isKnownToDiffer && !files.has(entry.name) && (await holds(game, entry, content))) continue;
    files.set(realPath(path), content);
    summary[entry ? 'replaced' : 'added'].push(path);
  }
  return { files, summary };
}

/** How a path is spelt on disk. A new file joins an existing folder whatever the letter case, as on Windows. */
function realPaths(game: Archive): (path: string) => string {
  let folders: Map<string, string> | undefined;
  const realFolder = (folder: string): string => {
    if (folder === '') return '';
    if (!folders) {
      folders = new Map();
      for (const { name } of game.entries) {
        for (let above = folderOfPath(name); above !== ''; above = folderOfPath(above))
          folders.set(foldPath(above), above);
      }
    }
    return folders.get(foldPath(folder)) ?? joinPath(realFolder(folderOfPath(folder)), baseName(folder));
  };
  return (given) => {
    const entry = game.find(given);
    if (entry) return entry.name;
    const path = cleanPath(game, given);
    if (/(^|\/)\.grafs/i.test(path)) throw new GrafsError('refused', `"${path}" is a name that grafs keeps for itself`);
    return joinPath(realFolder(folderOfPath(path)), baseName(path));
  };
}

function verifyWritten(
  { plan }: Repacked,
  path: string,
  written: ReadonlyMap<string, Source>,
  options: EditOptions,
): Promise<void> {
  const prefix = path.slice(0, path.length - baseName(path).length);
  const { fileName, folder } = plan.original.context;
  const beside = [...written].flatMap(([name, file]) =>
    name.startsWith(prefix) ? [[name.slice(prefix.length), file] as const] : [],
  );
  return verifyPlan(
    plan,
    { archive: written.get(path) ?? plan.archive, fileName, folder: folderOf(beside, folder) },
    options,
  );
}
