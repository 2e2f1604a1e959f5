import { type Archive, type Entry, foldPath } from '../archive/index.js';
import { GrafsError } from '../io/index.js';
import { loadShortHash } from '../merge/short-hash.js';
import { isGame } from '../road/game.js';
import { displayPath, type NestedPath, type Tree } from '../road/tree.js';
import { containerAt, entryContent, hashed } from './content.js';
import type { Landmarks } from './manifest.js';

const SAMPLED_ENTRIES = 16;
const SAMPLED_CONTAINERS = 4;
const LARGEST_HASHED = 4 * 2 ** 20;
/** Another version of a game keeps at least these shares of the sampled names, and of their contents. */
const SHARE_OF_NAMES = 0.4;
const SHARE_OF_CONTENTS = 0.15;

async function byNameHash({ entries, directory }: Archive): Promise<Map<string, Entry>> {
  const hash = await loadShortHash();
  // Names that are guessed or come from a list differ between users, and what they stand for does not.
  return new Map(
    entries.map((entry) => [hash(foldPath(String(directory.identity?.(entry.name) ?? entry.path))), entry]),
  );
}

async function contentHash(tree: Tree, entry: Entry): Promise<string | undefined> {
  if (entry.size === 0 || entry.size > LARGEST_HASHED || tree.archive.damage(entry)) return undefined;
  return (await hashed(await entryContent(tree, entry))).sha256.slice(0, 8);
}

/** Samples the containers that a mod adds to. Loose files say little, so with them go the game's largest archives. */
export async function sampleLandmarks(game: Tree, containers: readonly NestedPath[]): Promise<Landmarks[]> {
  const trees = await Promise.all(containers.slice(0, SAMPLED_CONTAINERS).map((path) => game.open(path)));
  if (trees.every(({ archive }) => isGame(archive))) {
    const largest = game.archive.entries.toSorted((a, b) => b.size - a.size).slice(0, SAMPLED_CONTAINERS - 1);
    for (const entry of largest) trees.push(...[(await game.recogniseIfSound(entry)) ?? []].flat());
  }
  const opened = new Set(trees.map(({ path }) => path[0]));
  const found: Landmarks[] = [];
  for (const tree of trees) {
    const entries: string[] = [];
    for (const [name, entry] of [...(await byNameHash(tree.archive))]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .slice(0, SAMPLED_ENTRIES)) {
      const content = tree === game && opened.has(entry.path) ? undefined : await contentHash(tree, entry);
      entries.push(content ? `${name}:${content}` : name);
    }
    found.push({ path: tree.path, format: tree.archive.format.id, entries });
  }
  return found;
}

/** Throws unless the game is some version of the one that was sampled. */
export async function requireSameGame(game: Tree, landmarks: readonly Landmarks[], mod: string): Promise<void> {
  const refusal = (why: string): GrafsError =>
    new GrafsError('refused', `the mod "${mod}" is for another game: ${why}`, {
      file: game.archive.source.name,
      hint: 'Nothing was changed. If it is this game after all, --force installs it.',
    });
  let [names, foundNames, contents, foundContents] = [0, 0, 0, 0];
  for (const { path, format, entries } of landmarks) {
    const tree = await containerAt(game, path).catch((error) =>
      error instanceof GrafsError && error.code !== 'system' ? undefined : Promise.reject(error),
    );
    if (tree && tree.archive.format.id !== format) {
      throw refusal(`${displayPath(path)} is a ${tree.archive.format.id} archive here, not ${format}`);
    }
    const present = tree && (await byNameHash(tree.archive));
    for (const [name, content] of entries.slice(0, SAMPLED_ENTRIES).map((text) => text.split(':'))) {
      const entry = present?.get(name);
      names++;
      if (!tree || !entry) continue;
      foundNames++;
      if (content) contents++;
      if (content && content === (await contentHash(tree, entry))) foundContents++;
    }
  }
  if (foundNames < names * SHARE_OF_NAMES) throw refusal(`only ${foundNames} of ${names} sampled files are here`);
  if (contents > 1 && foundContents < contents * SHARE_OF_CONTENTS) {
    throw refusal(`only ${foundContents} of ${contents} sampled files have the same content`);
  }
}
