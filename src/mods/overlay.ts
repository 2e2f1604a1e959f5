import type { Archive, Change, EditOptions, Entry } from '../archive/index.js';
import { baseName, folderOfPath, GrafsError, MemorySource, type Source, splitExtension } from '../io/index.js';
import { createArchive } from '../library/edit.js';
import { diffTrees } from '../road/diff.js';
import { displayPath, type Tree } from '../road/tree.js';
import { entryContent } from './content.js';

interface Engine {
  /** A name under which the engine lays the file over `archive`. `beside` are the names in that folder. */
  fileName(mod: string, archive: string, beside: readonly string[]): string;
  /** How to make the game load it. */
  usage(file: string, folder: string): string;
}

function nextPak(beside: readonly string[]): string {
  let number = 0;
  while (beside.some((name) => name.toLowerCase() === `pak${number}.pak`)) number++;
  return `pak${Math.max(number, 1)}.pak`;
}

const ENGINES: Record<string, Engine | undefined> = {
  'unreal-pak': {
    fileName: (mod) => `${mod}_P.pak`,
    usage: (_, folder) => `Put it into ${folder}, under a name that ends in _P.pak.`,
  },
  'doom-wad': { fileName: (mod) => `${mod}.wad`, usage: (file) => `Start the game with -file ${file}.` },
  'godot-pck': {
    fileName: (mod) => `${mod}.pck`,
    usage: () => 'The game, or its mod loader, has to load it with ProjectSettings.load_resource_pack.',
  },
  'quake-pak': {
    fileName: (_, __, beside) => nextPak(beside),
    usage: (_, folder) => `Put it into ${folder} as the next pakN.pak, with no gap in the numbers.`,
  },
  zip: {
    fileName: (mod, archive) => `zz_${mod}${splitExtension(archive)[1]}`,
    usage: (_, folder) => `Put it into ${folder}, under a name that sorts after the game's own archives.`,
  },
};

export interface Overlay {
  file: Source;
  /** The name that the engine needs, or a fitting one. */
  fileName: string;
  /** How to make the game load it. */
  usage: string;
  entries: string[];
  variant?: string;
}

/** The changed entries, whole, as an archive that the engine lays over the game's own. */
export async function createOverlay(
  original: Tree,
  edited: Tree,
  options: EditOptions & { name: string; only?: readonly string[]; fileName?: string; beside?: readonly string[] },
): Promise<Overlay> {
  const refusal = (reason: string): GrafsError =>
    new GrafsError('refused', reason, { file: original.archive.source.name, hint: 'Make a mod without --overlay.' });
  const changed = new Map<Tree, Entry[]>();
  const remaps: Entry[] = [];
  const differences = await diffTrees(original, edited, options);
  for (const { path, older, newer } of differences) {
    if (path.length === 1) throw refusal(`${path[0]} is a file of its own, which an overlay cannot hold`);
    if (newer && !changed.has(newer.tree)) changed.set(newer.tree, []);
    if (newer) changed.get(newer.tree)?.push(newer.entry);
    else if (older?.tree.archive.format.id === 'godot-pck' && path[1].endsWith('.remap')) remaps.push(older.entry);
    else throw refusal(`an overlay cannot remove ${displayPath(path)}`);
  }
  const [first] = changed.keys();
  if (!first) throw new GrafsError('refused', 'nothing differs, so there is no overlay to make');
  const { format, directory, variant, context } = first.archive;
  const engine = ENGINES[format.id];
  if (!engine) throw refusal(`grafs knows no way to lay files over a ${format.title} archive`);
  const [archivePath] = first.path;
  const folder = folderOfPath(archivePath);
  const stranger = [...changed.keys()].find(
    ({ archive, path }) => archive.format.id !== format.id || folderOfPath(path[0]) !== folder,
  );
  if (stranger) throw refusal(`one overlay cannot cover both ${archivePath} and ${stranger.path[0]}`);

  const mountPoint = commonFolder([...changed.keys()].map(({ archive }) => archive.directory.mountPoint));
  const additions: Change[] = [];
  for (const [tree, entries] of changed) {
    const prefix = tree.archive.directory.mountPoint?.slice(mountPoint?.length) ?? '';
    const wanted = new Set(tree.archive.withCompanions(entries));
    for (const entry of tree.archive.entries.filter((each) => wanted.has(each))) {
      const content = await entryContent(tree, entry);
      additions.push({ operation: 'add', path: prefix + entry.path, content, storedName: prefix + entry.name });
    }
  }
  for (const entry of remaps) additions.push(remapToItself(entry));

  const stem = options.name.replace(/[^\w-]+/g, '_');
  const beside = original.archive.entries
    .filter(({ path }) => folderOfPath(path) === folder)
    .map(({ path }) => baseName(path));
  const fileName = engine.fileName(stem, archivePath, options.beside ?? beside);
  const created = await createArchive(additions, {
    ...options,
    format: format.id,
    name: options.fileName ?? fileName,
    variant: usableVariant(first.archive, directory.overlayVariant ?? variant),
    mountPoint,
    encoding: context.encoding.name,
    scratch: context.scratch,
  });
  const usage = engine.usage(options.fileName ?? fileName, folder || `the folder of ${archivePath}`);
  return { file: created.archive, fileName, usage, entries: created.added, variant: created.variant };
}

function usableVariant({ format }: Archive, variant: string | undefined): string | undefined {
  return variant !== undefined && format.create?.variants?.includes(variant) ? variant : undefined;
}

function commonFolder([first, ...others]: (string | undefined)[]): string | undefined {
  let common = first;
  while (common && others.some((other) => !other?.startsWith(common as string)))
    common = common.replace(/[^/]*\/?$/, '');
  return common;
}

/** Godot follows a `.remap` to the compiled script. A patch pack cannot remove it, but can point it back at the source. */
function remapToItself({ name, path }: Entry): Change {
  const target = `res://${name.replace(/^res:\/\//, '').replace(/\.remap$/, '')}`;
  const content = new MemorySource(new TextEncoder().encode(`[remap]\n\npath=${JSON.stringify(target)}\n`));
  return { operation: 'add', path, storedName: name, content };
}
