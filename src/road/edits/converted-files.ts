import { sameBytes } from '#platform/bytes';
import type { Entry } from '../../archive/index.js';
import { type EditedFile, outputExtensions } from '../../assets/index.js';
import { GrafsError, type Source, splitExtension } from '../../io/index.js';
import { converterOf, exportEntry, type Imported, importEntry } from '../entry-assets.js';
import { type Fingerprint, fingerprintOf, sameFingerprint } from '../fingerprint.js';
import { type History, packedAs } from '../record/history.js';
import type { Packed, RecordedFile } from '../record/record.js';
import type { NestedPath, Tree } from '../tree.js';
import { addConflict, type Candidate, type Scope } from './scope.js';

/** A converted file. One that the record does not know has the line that an extraction would have given it. */
export interface ConvertedFile extends Candidate {
  line: RecordedFile;
  isRecorded: boolean;
}

/** What an asset's edits are applied to, and which of its files that takes. */
interface Basis {
  original: Uint8Array;
  files: readonly ConvertedFile[];
}

/** Takes the edited PNGs, POs, WAVs or GLBs of one entry back into it. */
export async function considerConverted(
  scope: Scope,
  tree: Tree,
  entry: Entry,
  files: readonly ConvertedFile[],
): Promise<void> {
  const { edits, history, options } = scope;
  const edited: ConvertedFile[] = [];
  for (const each of files) {
    const present = await (history?.measureFile(each.file) ?? fingerprintOf(each.file.chunks()));
    if (!sameFingerprint(each.line, present)) edited.push(each);
  }
  if (edited.length === 0 && !files.some(({ line }) => line.packed)) return;
  const { archive } = tree;
  const current = await archive.read(entry);
  const basis = history
    ? await chooseBasis(scope, history, tree, entry, current, files, edited)
    : { original: current, files: edited };
  if (!basis) return;

  const imported = await importEntry(tree, entry, basis.original, basis.files.map(editedFile), {
    force: options.force,
    encoding: options.encoding ?? history?.extraction.options.encoding,
    pending: (path) => (edits.putAt(path)?.isReached ? edits.putAt(path)?.content : undefined),
  });
  const origin = scope.prefix + (edited[0] ?? files[0]).path;
  const target = [...tree.path, entry.path];
  const overwritten = history && !options.force && (await overwrittenChange(history, tree, entry, basis, imported));
  if (overwritten) {
    addConflict(
      scope,
      (edited[0] ?? files[0]).path,
      `it edits ${overwritten}, and a file that it was made from has changed`,
    );
    return;
  }
  const isChanged = !sameBytes(imported.bytes, current);
  // What is said of a translation gives a line of the translator's file.
  const subject = outputExtensions('text').includes(splitExtension(origin)[1].toLowerCase()) ? origin : entry.path;
  for (const warning of imported.warnings) edits.notes.push(`${subject}: ${warning}`);
  if (!isChanged && imported.reached.length === 0) return;
  const kept = archive.context.scratch.keep(imported.bytes);
  if (isChanged) edits.put({ path: target, content: kept, origin, sizeBefore: entry.size });
  for (const other of imported.reached) edits.put({ ...other, origin, isReached: true });
  if (history) await remember(scope, history, basis, files, { target, content: kept, reached: imported.reached });
}

/**
 * A file that the edit replaces, such as a model's texture, if a patch may have changed it. The record has no
 * fingerprints of those, but the asset converts to the same bytes as it did only while none of them has changed.
 */
async function overwrittenChange(
  history: History,
  tree: Tree,
  entry: Entry,
  { original, files }: Basis,
  { reached }: Imported,
): Promise<string | undefined> {
  const lines = files.filter(({ isRecorded }) => isRecorded).map(({ line }) => line);
  const ownWrites = lines.flatMap((line) => (line.packed ?? []).flatMap((packed) => packed.reached ?? []));
  for (const { path, sizeBefore } of lines.length > 0 ? reached : []) {
    if (sizeBefore === undefined) continue;
    const present = await fingerprintOf((await tree.root.content(path))?.chunks() ?? []);
    if (ownWrites.some((own) => sameFingerprint(own, present))) continue;
    // The record does not say whether collision faces were asked for.
    for (const collision of [false, true]) {
      const again = await exportEntry(tree, entry, original, {
        collision,
        encoding: history.extraction.options.encoding,
      });
      const bytes = again.files.find(({ part }) => part === (lines[0].asset?.part ?? ''))?.bytes;
      if (bytes && sameFingerprint(lines[0], await history.measure([bytes]))) return undefined;
    }
    return path.at(-1);
  }
  return undefined;
}

function editedFile({ file, line }: ConvertedFile): EditedFile {
  const extension = splitExtension(line.path)[1].toLowerCase();
  return { name: file.name, part: line.asset?.part ?? '', extension, bytes: file.read() };
}

/** Undefined if there is nothing to do, or a conflict. */
async function chooseBasis(
  scope: Scope,
  history: History,
  tree: Tree,
  entry: Entry,
  current: Uint8Array,
  files: readonly ConvertedFile[],
  edited: readonly ConvertedFile[],
): Promise<Basis | undefined> {
  const present = await history.measure([current]);
  const entryPath = files[0].line.entry as string;
  const packedParts = history.packedPartsOf(entryPath);
  const last = packedParts.map((line) => packedAs(line, present)).find(Boolean);
  if (last && (await isApplied(history, tree, files, present))) return undefined;
  const extracted = extractedAs(scope, history, files, present);
  const isAsExtracted = sameFingerprint(extracted, present);
  if (!last && !isAsExtracted) {
    if (edited.length === 0) return undefined;
    // A table of text applies by key, and says which rows no longer fit.
    const converter = await converterOf(tree, entry, current);
    if (converter?.kind === 'text') return { original: current, files: edited };
    const how = extracted
      ? 'edited here, and changed in the archive'
      : 'not extracted here, and the archive has changed';
    for (const { path } of edited) addConflict(scope, path, how);
    return undefined;
  }
  // Starting from the original again loses less than editing an edit, but would undo that of a part whose file is gone.
  const lines = new Set(files.map(({ line }) => line));
  const hasAllParts = packedParts.every((line) => lines.has(line));
  const base = last?.base ?? extracted;
  const original =
    (last && hasAllParts && base && (await findOriginal(scope, history, [...tree.path, entry.path], base))) || current;
  const isPristine = sameFingerprint(extracted, await history.measure([original]));
  return { original, files: isPristine && !last?.reached ? edited : files };
}

async function findOriginal(
  { options }: Scope,
  history: History,
  path: NestedPath,
  wanted: Partial<Fingerprint>,
): Promise<Uint8Array | undefined> {
  const saved = await history.saved.find(wanted);
  if (saved) return saved;
  for await (const content of options.inBackups?.(path) ?? []) {
    if (sameFingerprint(wanted, await history.measure([content]))) return content;
  }
  return undefined;
}

/** What the entry held when its files were converted, if that is known. */
function extractedAs(
  { isSameVersion }: Scope,
  history: History,
  files: readonly ConvertedFile[],
  present: Fingerprint,
): Partial<Fingerprint> | undefined {
  const recorded = files.find(({ isRecorded }) => isRecorded);
  if (recorded) return recorded.line.asset;
  const raw = history.lineOf(files[0].line.entry as string);
  if (raw) return packedAs(raw, present) ? present : raw;
  return isSameVersion ? present : undefined;
}

/** Whether the entry, and all that its edit reached, are what the last update made of these same files. */
async function isApplied(
  history: History,
  tree: Tree,
  files: readonly ConvertedFile[],
  present: Fingerprint,
): Promise<boolean> {
  let reached: Packed['reached'];
  for (const { line, file } of files) {
    const packed = packedAs(line, present);
    if (!packed || !sameFingerprint(packed.file, await history.measureFile(file))) return false;
    reached = packed.reached;
  }
  for (const other of reached ?? []) {
    const content = await tree.root.content(other.path).catch((error) => {
      if (!(error instanceof GrafsError)) throw error;
    });
    if (!content || !sameFingerprint(other, await fingerprintOf(content.chunks()))) return false;
  }
  return true;
}

async function remember(
  { edits }: Scope,
  history: History,
  { original }: Basis,
  files: readonly ConvertedFile[],
  result: Pick<Imported, 'reached'> & { target: string[]; content: Source },
): Promise<void> {
  await history.saved.add(original);
  const base = await fingerprintOf([original]);
  const { target, content } = result;
  const reached = result.reached.map(({ path }) => path);
  for (const { line, file } of files) {
    const facts = { base, file: await fingerprintOf(file.chunks()) };
    edits.pendingLines.push({ history, line, target, content, facts, reached });
  }
}
