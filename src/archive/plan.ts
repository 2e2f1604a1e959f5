import { folderOfPath, type GivenContent, GrafsError, inFile, type Source } from '../io/index.js';
import type { Archive } from './archive.js';
import { type Change, type Changes, holds, type ResolvedChanges, resolveChanges } from './changes.js';
import { type ForceOption, requireAllowed, requireDistinctNames, requireSize } from './check-change.js';
import { overrunOf } from './content.js';
import type { Entry } from './entry.js';
import type { Edit, Item, Proposal, Rewrite } from './format.js';
import { type JobOptions, Meter } from './progress.js';
import { Storer } from './store.js';

export interface EditOptions extends JobOptions, ForceOption {
  /** The archive is a format's blank, which its writer has to finish even if nothing is added. */
  isBlank?: boolean;
}

/** What an update does, by path. An entry that is both renamed and replaced is under its old path in `replaced`. */
export interface ChangeSummary {
  replaced: string[];
  added: string[];
  removed: string[];
  renamed?: { from: string; to: string }[];
}

/** An edited archive that has been laid out, but neither written nor verified. */
export interface Plan extends Required<ChangeSummary> {
  original: Archive;
  archive: Source;
  /** The other files that change, by their path in the archive's folder. */
  siblings: Map<string, Source>;
  /** What the new archive must list, in order. */
  expected: Item[];
  /** What given content will read back as, where that differs: padded to sectors, or with a header made anew. */
  readBack: ReadonlyMap<Source, Source>;
  /** What the user should know, such as why an entry was removed unasked. */
  notes: string[];
}

export function isEmptyChange({ replaced, added, removed, renamed = [] }: ChangeSummary): boolean {
  return replaced.length + added.length + removed.length + renamed.length === 0;
}

export async function planUpdate(
  archive: Archive,
  changes: Changes<GivenContent> | readonly Change[],
  options: EditOptions = {},
): Promise<Plan> {
  archive.requireComplete();
  return planResolved(archive, await resolveChanges(archive, changes, options), options);
}

async function planResolved(archive: Archive, changes: ResolvedChanges, options: EditOptions): Promise<Plan> {
  const { replacements, additions, removed, renames } = changes;
  const items = itemsOf(archive, changes);
  const summary = {
    replaced: [...replacements.keys()].map((entry) => entry.path),
    added: additions.map(({ path }) => path),
    removed: [...removed].map((entry) => entry.path),
    renamed: [...renames].map(([entry, to]) => ({ from: entry.path, to })),
  };
  const rewrite = isEmptyChange(summary) && !options.isBlank ? {} : await write(archive, items, [...removed], options);
  const readBack = rewrite.order ? changedContents(items, rewrite.order) : new Map<Source, Source>();
  // A file that differs only in what the format does not store is no change after all.
  const before = replacements.size;
  for (const [entry, content] of replacements) {
    const stored = readBack.get(content);
    if (stored && (await holds(archive, entry, stored))) replacements.delete(entry);
  }
  if (replacements.size < before) {
    const plan = await planResolved(archive, changes, options);
    return { ...plan, readBack: new Map([...readBack, ...plan.readBack]) };
  }
  return {
    ...summary,
    original: archive,
    archive: rewrite.archive ?? archive.source,
    siblings: rewrite.siblings ?? new Map(),
    expected: rewrite.order ?? items,
    readBack,
    notes: changes.notes,
  };
}

function itemsOf(archive: Archive, changes: ResolvedChanges): Item[] {
  const { replacements, additions, removed, renames } = changes;
  const folders = additions.length + renames.size > 0 ? storedFolderNames(archive) : undefined;
  const nameFor = (path: string): string => {
    const folder = folderOfPath(path);
    const stored = folders?.get(folder) ?? folder;
    return stored === folder ? path : stored + path.slice(folder.length);
  };
  // An array that grows leaves twice its size behind as garbage.
  const items = new Array<Item>(archive.entries.length - removed.size + additions.length);
  let count = 0;
  for (const entry of archive.entries) {
    if (removed.has(entry)) continue;
    const content = replacements.get(entry);
    const path = renames.get(entry);
    if (path !== undefined) items[count++] = { operation: 'rename', name: nameFor(path), entry, content };
    else if (content) items[count++] = { operation: 'replace', name: entry.name, entry, content };
    else items[count++] = { operation: 'keep', name: entry.name, entry };
  }
  for (const { path, content, storedName } of additions) {
    items[count++] = {
      operation: 'add',
      name: storedName?.replaceAll('\\', '/') ?? nameFor(path),
      storedName,
      content,
    };
  }
  return items;
}

/** Folders whose stored names were changed to be safe, so that a file added to one joins its neighbours. */
function storedFolderNames(archive: Archive): Map<string, string> {
  const folders = new Map<string, string>();
  for (const { name, path } of archive.entries) {
    const folder = folderOfPath(path);
    if (folder !== '' && !folders.has(folder)) folders.set(folder, folderOfPath(name.replaceAll('\\', '/')));
  }
  return folders;
}

function changedContents(items: Item[], expected: Item[]): Map<Source, Source> {
  const given = new Map(
    items.flatMap(({ entry, name, content }) => (content ? [[entry ?? name, content] as const] : [])),
  );
  const changed = new Map<Source, Source>();
  for (const { entry, name, content } of expected) {
    const original = content && given.get(entry ?? name);
    if (original && original !== content) changed.set(original, content);
  }
  return changed;
}

/** Made as they are asked for, since there may be millions. */
function* proposalsOf(items: Item[], removed: Entry[]): Generator<Proposal> {
  for (const entry of removed) yield { operation: 'remove', entry, name: entry.name };
  for (const { operation, entry, name, storedName, content } of items) {
    if (operation === 'keep') continue;
    yield { operation, entry, name, size: content?.size, isCopy: storedName !== undefined };
    if (operation === 'rename' && content) yield { operation: 'replace', entry, name, size: content.size };
  }
}

async function write(archive: Archive, items: Item[], removed: Entry[], options: EditOptions): Promise<Rewrite> {
  const { directory, source, context } = archive;
  try {
    requireAllowed(archive, { [Symbol.iterator]: () => proposalsOf(items, removed) }, options);
    requireDistinctNames(archive, items);
    for (const { entry, content } of items) {
      if (content || !entry || !overrunOf(entry)) continue;
      const hint = 'Replace or remove that entry in the same update, or start from a whole copy of the archive.';
      throw new GrafsError('damaged', overrunOf(entry) as string, { file: archive.nameOf(entry as Entry), hint });
    }
    const withContent = items.filter(({ content }) => content);
    const total = withContent.reduce((sum, { content }) => sum + (content as Source).size, 0);
    const storer = new Storer(withContent, context, new Meter('packing', total, options));
    const edit: Edit = {
      items,
      removed,
      force: options.force,
      store: (content, recipe, original) => storer.store(content, recipe, original),
      storeBlocks: (blocks, codec, original) => storer.storeBlocks(blocks, codec, original),
      checksum: ((content, algorithm) => storer.checksum(content, algorithm)) as Edit['checksum'],
    };
    const rewrite = (await directory.write?.(edit)) ?? {};
    if (rewrite.archive) requireSize(archive, source.size, rewrite.archive, options);
    for (const [path, file] of rewrite.siblings ?? []) {
      requireSize(archive, context.folder.open(path)?.size ?? 0, file, options);
    }
    return rewrite;
  } catch (error) {
    throw inFile(error, source.name);
  }
}
