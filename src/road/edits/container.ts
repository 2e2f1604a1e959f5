import { Claims, type Entry } from '../../archive/index.js';
import { duplicateNameCounts } from '../duplicate-names.js';
import { sameFingerprint } from '../fingerprint.js';
import { isGame } from '../game.js';
import { packedAs } from '../record/history.js';
import type { RecordedFile } from '../record/record.js';
import type { Tree } from '../tree.js';
import { AssetLookup, type Origin } from './asset-lookup.js';
import { type ConvertedFile, considerConverted } from './converted-files.js';
import { isClutter } from './folder.js';
import { NestedFolders } from './nested-folders.js';
import { considerAdding, considerReplacing, measureEntry } from './raw-file.js';
import { addConflict, type Candidate, type Scope } from './scope.js';

/** Poedit compiles each PO that it saves into one of these beside it. The PO is the edit, and this is not. */
const COMPILED_PO = /\.mo$/;

/** The files in a nested archive's folder. */
interface NestedGroup {
  entry: string;
  candidates: Candidate[];
}

/** Matches the files of one container's folder with its entries, and goes on into the archives nested in it. */
export class ContainerEdits {
  private readonly scope: Scope;
  private readonly tree: Tree;
  /** The path of the container's folder in the record, ending in `/`; empty for the outermost. */
  private readonly prefix: string;
  private readonly claims: Claims;
  private readonly assets: AssetLookup;
  private duplicates?: Map<Entry, number>;

  constructor(scope: Scope, tree: Tree, prefix = '') {
    this.scope = scope;
    this.tree = tree;
    this.prefix = prefix;
    this.claims = new Claims(tree.archive);
    // With no record to say that the raw file is unedited, a PNG beside it is a file of its own.
    const isKnown = (path: string): boolean => scope.history?.lineOf(path)?.size !== undefined;
    this.assets = new AssetLookup(
      tree,
      ({ path }) =>
        !scope.options.isGone?.([...tree.path, path]) && (!scope.files.has(prefix + path) || isKnown(prefix + path)),
    );
  }

  async collect(candidates: readonly Candidate[]): Promise<void> {
    const { scope, tree, prefix } = this;
    const folders = new NestedFolders(tree, prefix, scope.history?.extraction.nested ?? []);
    const nested = new Map<string, NestedGroup>();
    const converted = new Map<Entry, ConvertedFile[]>();
    const compiled: Candidate[] = [];
    for (const candidate of candidates) {
      const found = await folders.around((candidate.line?.entry ?? candidate.path).slice(prefix.length));
      if (!found && !candidate.line && COMPILED_PO.test(candidate.path)) compiled.push(candidate);
      else if (!found) await this.consider(candidate, converted);
      else if (!nested.get(found.folder)?.candidates.push(candidate)) {
        nested.set(found.folder, { entry: found.entry, candidates: [candidate] });
      }
    }
    const convertedPaths = new Set([...converted.values()].flat().map(({ path }) => path));
    for (const candidate of compiled) {
      if (!convertedPaths.has(candidate.path.replace(COMPILED_PO, '.po'))) await this.consider(candidate, converted);
    }
    for (const [entry, files] of converted) await considerConverted(scope, tree, entry, files);
    for (const [folder, group] of nested) await this.collectNested(`${prefix}${folder}/`, group);
  }

  private async consider(candidate: Candidate, converted: Map<Entry, ConvertedFile[]>): Promise<void> {
    const { scope, tree } = this;
    const { edits, history } = scope;
    const { path, file } = candidate;
    if (!candidate.line && scope.options.onlyRecordedLooseFiles && isGame(tree.archive)) return;
    const { entry, line } = await this.match(candidate);
    if (!entry) return considerAdding(scope, tree, path.slice(this.prefix.length), candidate);
    if (edits.isRemoved([...tree.path, entry.path])) {
      if (history) edits.removedFiles.push({ history, path, file });
    } else if (line && this.hasLostDuplicate(entry, line)) {
      if (await history?.isAsExtracted(line, file)) return;
      addConflict(scope, path, 'edited here, and another entry of that name has gone');
    } else if (line?.asset) {
      const each = { path, file, line, isRecorded: line === candidate.line };
      if (!converted.get(entry)?.push(each)) converted.set(entry, [each]);
    } else await considerReplacing(scope, tree, entry, candidate);
  }

  private async match({ path, line, file }: Candidate): Promise<{ entry?: Entry; line?: RecordedFile }> {
    const { scope, tree, prefix } = this;
    if (line) {
      const renamed = (line.packed ?? []).flatMap(({ renamedTo }) => renamedTo ?? []).reverse();
      const paths = [(line.entry ?? path).slice(prefix.length), ...renamed];
      return { entry: paths.map((each) => tree.archive.findByIdentity(each)).find(Boolean), line };
    }
    const relative = path.slice(prefix.length);
    const entry = tree.archive.find(relative);
    if (!entry) return this.lineFor(path, isClutter(path) ? undefined : await this.assets.originOf(relative));
    // Two recorded files may well be one entry under an old and a new name, but a new file must be alone with its entry.
    if (scope.history?.lineOf(prefix + entry.path) && scope.files.has(prefix + entry.path))
      this.claims.claim(entry, entry.path);
    this.claims.claim(entry, relative);
    const origin = await this.assets.inPlaceOrigin(entry, file);
    return origin ? this.lineFor(path, origin) : { entry };
  }

  private lineFor(path: string, origin: Origin | undefined): { entry?: Entry; line?: RecordedFile } {
    if (!origin?.converted) return { entry: origin?.entry };
    const { entry, converted } = origin;
    return { entry, line: { path, ...converted.file, entry: this.prefix + entry.path, asset: converted.asset } };
  }

  /** If so, the file's path may have come to mean another entry of the same name. */
  private hasLostDuplicate(entry: Entry, { duplicates }: RecordedFile): boolean {
    if (duplicates === undefined) return false;
    this.duplicates ??= duplicateNameCounts(this.tree.archive);
    return (this.duplicates.get(entry) ?? 1) < duplicates;
  }

  /** A nested folder's edits go on top of the user's own version of that archive, or else of the stored one. */
  private async collectNested(prefix: string, { entry: path, candidates }: NestedGroup): Promise<void> {
    const { scope, tree } = this;
    const { edits, history } = scope;
    const entry = tree.archive.findByIdentity(path);
    if (!entry) return reportOrphans(scope, candidates, path);
    const target = [...tree.path, entry.path];
    if (edits.isRemoved(target)) return;
    const inner = await tree.child(entry.path, edits.putsIn(tree.path));
    await new ContainerEdits(scope, inner, prefix).collect(candidates);

    // An archive that holds the user's own version of it stays theirs to replace, with the edits inside it too.
    const line = history?.lineOf(this.prefix + path);
    if (!history || !line?.packed || edits.putAt(target)) return;
    const present = await measureEntry(history, tree.archive, entry);
    if (!present || sameFingerprint(line, present) || packedAs(line, present)) {
      edits.pendingLines.push({ history, line, target, content: inner.archive.source });
    }
  }
}

/** For the files of an archive that is gone. */
export async function reportOrphans(scope: Scope, candidates: readonly Candidate[], archive: string): Promise<void> {
  for (const { path, file, line } of candidates) {
    if (line ? await scope.history?.isAsExtracted(line, file) : isClutter(path)) continue;
    addConflict(scope, path, `edited here, but ${archive} is no longer there`);
  }
}
