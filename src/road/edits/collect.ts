import { type Archive, foldPath, globMatcher, Meter, totalSize } from '../../archive/index.js';
import { baseName, CHUNK_BYTES, GrafsError, type Source } from '../../io/index.js';
import { hashOf, loadHashing, sameFingerprint } from '../fingerprint.js';
import { isGame } from '../game.js';
import { FolderRecord } from '../record/folder-record.js';
import type { History } from '../record/history.js';
import type { Extraction, RecordedFile } from '../record/record.js';
import { NESTED_SUFFIX, type Tree } from '../tree.js';
import { applyRemovals, requireEditsOrSameContent, requireSameBase } from './base-checks.js';
import { ContainerEdits, reportOrphans } from './container.js';
import { Edits } from './edits.js';
import { clutterNotes, type EditedFolder, folderTest, leftOutNote } from './folder.js';
import { followPath } from './nested-folders.js';
import { type Files, Scan } from './scan.js';
import type { Candidate, CollectOptions, Scope } from './scope.js';

/**
 * Works out which of a folder's files are the user's edits, and turns them into changes to a game or an archive.
 * It refuses where the same entry has also been changed by something else, such as a game patch.
 * `record` is the folder's own, where the caller has read it already.
 */
export async function collectEdits(
  tree: Tree,
  folder: EditedFolder | undefined,
  options: CollectOptions = {},
  record?: FolderRecord,
): Promise<Edits> {
  tree.archive.requireComplete();
  const edits = new Edits();
  for (const pattern of options.remove ?? []) await collectRemovals(tree, pattern, edits);
  if (!folder) return edits;
  const collector = new FolderEdits(folder, edits, options);
  const own = options.record === false ? undefined : (record ?? new FolderRecord(folder));
  await (isGame(tree.archive) ? collector.intoGame(tree, own) : collector.intoArchive(tree, own));
  edits.notes.push(...clutterNotes(collector.clutter));
  edits.refuseConflicts(tree.archive.source.name);
  return edits;
}

/** A pattern reaches into a nested archive only by naming its folder. */
async function collectRemovals(root: Tree, pattern: string, edits: Edits): Promise<void> {
  const { tree, path } = await followPath(root, pattern);
  const entries = await tree.archive.select([tree === root ? path : `./${path}`]);
  if (entries.length === 0) {
    throw new GrafsError('not-found', `no entry matches "${pattern}"`, { file: root.archive.source.name });
  }
  for (const entry of entries) edits.remove([...tree.path, entry.path], entry.size);
}

/** Finds which extraction each part of a folder came from, and which container it is to go back into. */
class FolderEdits {
  readonly clutter: string[] = [];
  private readonly folder: EditedFolder;
  private readonly edits: Edits;
  private readonly options: CollectOptions;

  constructor(folder: EditedFolder, edits: Edits, options: CollectOptions) {
    this.folder = folder;
    this.edits = edits;
    this.options = options;
  }

  async intoArchive(tree: Tree, record: FolderRecord | undefined): Promise<void> {
    const extraction = record?.extractionFor(this.options.name ?? tree.archive.context.fileName);
    const files = new Scan(this.folder, '', folderTest(tree.archive));
    this.edits.notes.push(...files.extracted.map(leftOutNote));
    await this.collect(tree, files, record, extraction);
  }

  /** The folder's own files are loose ones, and a subfolder with a record came from one of the game's archives. */
  async intoGame(game: Tree, record: FolderRecord | undefined, prefix = ''): Promise<void> {
    const files = new Scan(this.folder, prefix, () => this.options.record === false);
    if (!record?.extractions.length) await this.collect(game, files, undefined, undefined);
    for (const [index, extraction] of record?.extractions.entries() ?? []) {
      const history = (record as FolderRecord).historyOf(extraction);
      // A new file goes to the game if the folder holds loose files, and otherwise to the first of its archives.
      const takesNewFiles = index === Math.max(record?.extractions.findIndex((each) => each.isGame) ?? 0, 0);
      const own = takesNewFiles ? files : files.filter((path) => history.lineOf(path) !== undefined);
      if (!extraction.isGame) await this.intoArchiveOf(game, own, record as FolderRecord, extraction);
      else if (prefix === '') await this.collect(game, own, record, extraction);
      else this.edits.notes.push(leftOutNote(prefix.slice(0, -1)));
    }
    for (const subfolder of files.extracted) {
      const path = `${prefix}${subfolder}/`;
      const isInsideArchive = record?.extractions.some(({ isGame: isLoose }) => !isLoose);
      if (isInsideArchive) this.edits.notes.push(leftOutNote(prefix + subfolder));
      else await this.intoGame(game, new FolderRecord(this.folder, path), path);
    }
  }

  /** The archive is opened only if something of it may have been edited. */
  private async intoArchiveOf(game: Tree, files: Files, record: FolderRecord, extraction: Extraction): Promise<void> {
    const scope = this.scopeOf(files, record, extraction);
    const candidates = await this.candidates(scope);
    const path = locateArchive(game.archive, record.prefix, extraction.archive);
    if (path === undefined) return reportOrphans(scope, candidates, extraction.archive);
    if (this.edits.isRemoved([path]) || (candidates.length === 0 && !extraction.removals?.length)) return;
    const { format, encoding, names } = extraction.options;
    const loaded = await this.options.loadReading?.(extraction.options);
    game.setReading([path], loaded ?? { format, encoding, names: typeof names === 'string' ? undefined : names });
    await this.apply(await game.child(path, this.edits.putsIn([])), scope, candidates);
  }

  private async collect(
    tree: Tree,
    files: Files,
    record: FolderRecord | undefined,
    extraction: Extraction | undefined,
  ): Promise<void> {
    const scope = this.scopeOf(files, record, extraction);
    const candidates = await this.candidates(scope);
    await this.apply(tree, scope, candidates);
    if (scope.history && !scope.isSameVersion) await requireEditsOrSameContent(scope, tree, candidates);
  }

  private async apply(tree: Tree, scope: Scope, candidates: readonly Candidate[]): Promise<void> {
    const { history } = scope;
    const version = isGame(tree.archive) ? undefined : this.options.versionOf?.(tree.path);
    if (history && version !== undefined && history.extraction.versions.includes(version)) {
      scope.isSameVersion = true;
      this.edits.knownVersions.push({ history, path: tree.path });
    }
    if (history) {
      requireSameBase(scope, history.extraction, tree);
      await applyRemovals(scope, history, tree);
    }
    await new ContainerEdits(scope, tree).collect(candidates);
  }

  private scopeOf(files: Files, record: FolderRecord | undefined, extraction: Extraction | undefined): Scope {
    const { edits, options, clutter } = this;
    if (record && !edits.records.includes(record)) edits.records.push(record);
    return {
      edits,
      options,
      clutter,
      files,
      meter: new Meter(
        'comparing',
        (extraction?.files ?? []).reduce((total, { size = 0 }) => total + size, 0),
        options,
      ),
      history: extraction && record?.historyOf(extraction),
      prefix: record?.prefix ?? '',
      // A game's folder has no one version, so content decides on a loose file that was not extracted.
      isSameVersion: extraction?.isGame === true,
    };
  }

  /** The files that are wanted, without those that are certainly as they were extracted. */
  private async candidates(scope: Scope): Promise<Candidate[]> {
    const { files, history, prefix, meter } = scope;
    if (history) await loadHashing();
    const { only } = this.options;
    const isWanted = only?.length ? await globMatcher(only) : undefined;
    const candidates: Candidate[] = [];
    for (const path of files.paths()) {
      const line = history?.lineOf(path);
      // A converted file is also picked by the name of its entry, as it was when extracting.
      if (isWanted && ![path, prefix + path, line?.entry ?? path].some(isWanted)) continue;
      if (history?.cameFromAnotherArchive(path)) continue;
      const file = files.open(path);
      if (!file) continue;
      const isUntouched = history && line && this.isUntouched(history, line, file);
      if (!(isUntouched instanceof Promise ? await isUntouched : isUntouched)) candidates.push({ path, file, line });
      const pause = meter.add(file.size);
      if (pause) await pause;
    }
    scope.meter = new Meter('comparing', totalSize(candidates.map(({ file }) => file)), this.options);
    return candidates;
  }

  /** It returns no promise for a small file, which waiting would cost as much as the rest. */
  private isUntouched(history: History, line: RecordedFile, file: Source): boolean | Promise<boolean> {
    if (line.packed || line.size !== file.size) return false;
    if (line.stamp && this.folder.isUnchanged?.(file, line.stamp, history.extraction.time)) return true;
    // A CRC is no proof for a raw file, which is then compared with its entry.
    if (line.hash === undefined && !line.asset) return false;
    if (line.hash !== undefined && file.size <= CHUNK_BYTES) return hashOf(file.read()) === line.hash;
    return history.measure(file.chunks()).then((measured) => sameFingerprint(line, measured));
  }
}

/** The game's file that a folder was extracted from: the one that the folder is named after, or the only one of that name. */
function locateArchive(game: Archive, prefix: string, name: string): string | undefined {
  const beside = prefix.endsWith(`${NESTED_SUFFIX}/`) && game.find(prefix.slice(0, -NESTED_SUFFIX.length - 1));
  if (beside) return beside.path;
  const [first, second] = game.entries.filter((entry) => foldPath(baseName(entry.name)) === foldPath(name));
  // A folder that lies where an archive did stands for that one, not for one of the same name elsewhere.
  if (prefix.endsWith(`${NESTED_SUFFIX}/`) && prefix.slice(0, -1).includes('/')) return undefined;
  if (!second) return first?.path;
  const reason = `the folder came from ${name}, which could be ${first.path} or ${second.path}`;
  throw new GrafsError('conflict', reason, { file: game.source.name, hint: 'Give update that archive itself.' });
}
