import {
  type Archive,
  baseName,
  convertBack,
  type Entry,
  GrafsError,
  type JobOptions,
  Meter,
  outputExtensions,
  type Source,
  splitExtension,
  toBlob,
  updateArchive,
} from 'grafs';
import type { Change, DroppedFile, Item, Place, Saved } from '../protocol.js';
import { blobOf, PooledBlob } from './blobs.js';
import { contentOf, headOf, openPlace, openStep, reopenWorkspace, requireUnchanged, sizeOf } from './places.js';
import { converterOfHead } from './preview.js';
import { commonMedia } from './sniff.js';
import { ZipWriter } from './zip-writer.js';

/** Files up to this size are copied when they are dropped, so that working on them further does not spoil the change. */
const COPIED_BYTES = 64 * 2 ** 20;

export interface Incoming extends DroppedFile {
  /** The file's own name, where `path` is that of the entry it was dropped on. */
  name: string;
}

interface Staging {
  place: Place;
  files: Incoming[];
  /** The unsaved changes at this place. A removal has no content. */
  earlier: Map<string, Blob | undefined>;
}

/** Turns dropped files into changes. A file that equals the entry that it would replace makes none. */
export async function stage({ place, files, earlier }: Staging, job: JobOptions): Promise<Change[]> {
  const archive = await openPlace(place);
  const meter = new Meter('reading', files.length, job);
  const findOriginal = originalFinder(archive);
  const claimed = new Set<string>();
  const changes: Change[] = [];
  for (const { path: given, name, file } of files) {
    const added = earlier.get(given);
    const entry = archive.find(given) ?? (added ? undefined : await findOriginal(given));
    const path = entry?.path ?? given;
    if (claimed.has(path.toLowerCase())) {
      throw new GrafsError('refused', `two of the files stand for "${path}"`, { hint: 'Drop only one of them.' });
    }
    claimed.add(path.toLowerCase());
    const target = entry ? { path } : added && { path, content: added };
    const notes = [`From ${name}`];
    const content =
      (target && (await replacement(archive, target, new PooledBlob(file, name), notes))) ??
      (file.size <= COPIED_BYTES ? new Blob([await file.arrayBuffer()]) : file);
    if (!entry || earlier.has(path) || !(await holds(archive, entry, content))) {
      changes.push({ place, kind: entry ? 'replace' : 'add', path, content, sizeBefore: entry?.size, notes });
    }
    await meter.add(1);
  }
  return changes;
}

/** Larger files count as changed until they are saved, which compares them anyway. So does a damaged entry. */
async function holds(archive: Archive, entry: Entry, content: Blob): Promise<boolean> {
  if (entry.size !== content.size || entry.size > COPIED_BYTES) return false;
  const before = await archive.read(entry).catch(() => undefined);
  const after = new Uint8Array(await content.arrayBuffer());
  return before?.length === after.length && before.every((byte, at) => byte === after[at]);
}

/** Finds the entry that `0001.png` or `a.dds.png` was converted from. */
function originalFinder(archive: Archive): (path: string) => Promise<Entry | undefined> {
  let byStem: Map<string, Entry | undefined> | undefined;
  return async (path) => {
    const [stem, extension] = splitExtension(path.toLowerCase());
    if (extension !== '.png' && extension !== '.glb') return undefined;
    if (!byStem) {
      byStem = new Map();
      for (const entry of archive.entries) {
        const [key] = splitExtension(entry.path.toLowerCase());
        byStem.set(key, byStem.has(key) ? undefined : entry);
      }
    }
    const entry = archive.find(stem) ?? byStem.get(stem);
    return entry && (await convertsTo(archive, entry)) === extension ? entry : undefined;
  };
}

async function convertsTo(archive: Archive, item: Item): Promise<string | undefined> {
  // A damaged entry is no picture any more, and a good file repairs it.
  const head = await headOf(archive, item, 256).catch(() => new Uint8Array());
  const converter = await converterOfHead(head, item);
  return converter && outputExtensions(converter.kind)[0];
}

/** A PNG in the format of the entry that it replaces. Any other file goes in as it is. */
async function replacement(archive: Archive, target: Item, file: Source, notes: string[]): Promise<Blob | undefined> {
  const dropped = commonMedia(file.head(16));
  if (!dropped || dropped.kind === 'audio' || sizeOf(archive, target) === 0) return undefined;
  const output = await convertsTo(archive, target);
  if (!output) return undefined;
  if (output === '.png' && dropped.type !== 'image/png') {
    const reason = `a ${dropped.title} cannot be converted to the format of ${baseName(target.path)}`;
    throw new GrafsError('refused', reason, { file: file.name, hint: 'Save the picture as a PNG.' });
  }
  notes[0] = `Converted from ${file.name}`;
  return blobOf(await convertBack(file, await contentOf(archive, target), (warning) => notes.push(warning)));
}

/** Builds and verifies the new archives, from the innermost out. The dropped files are only read. */
export async function save(changes: Change[], job: JobOptions): Promise<Saved> {
  const files = await reopenWorkspace();
  const edited = new Set(changes.map(({ place }) => place[0].path));
  for (const path of edited) requireUnchanged(files, path);
  const outputs = await newContent(files, changes, 0, job);
  for (const path of [...edited, ...outputs.keys()]) if (files.find(path)) requireUnchanged(files, path);

  const paths = [...outputs.keys()];
  if (paths.length === 0) return { paths };
  if (paths.length === 1)
    return { paths, download: { name: baseName(paths[0]), blob: toBlob([...outputs.values()][0]) } };
  const zip = new ZipWriter();
  const meter = new Meter('writing', outputs.size, job);
  for (const [path, source] of outputs) {
    await zip.add(path, toBlob(source), job.signal);
    await meter.add(1);
  }
  return { paths, download: { name: `${splitExtension(baseName(paths[0]))[0]}-edited.zip`, blob: zip.finish() } };
}

/** The new content of an archive's entries: from the changes made in it, and from those in archives inside it. */
async function newContent(
  archive: Archive,
  changes: Change[],
  depth: number,
  job: JobOptions,
): Promise<Map<string, Source>> {
  const put = new Map<string, Source>();
  const nested = new Map<string, Change[]>();
  for (const change of changes) {
    const step = change.place[depth];
    if (step) (nested.get(step.path) ?? nested.set(step.path, []).get(step.path))?.push(change);
    else if (change.content) put.set(change.path, new PooledBlob(change.content, change.path));
  }
  const rebuilt = new Set<string>();
  for (const [path, inside] of nested) {
    const inner = await openStep(archive, inside[0].place[depth], job);
    const remove = inside
      .filter(({ place, content }) => place.length === depth + 1 && !content)
      .map(({ path }) => path);
    const edited = await updateArchive(inner, { put: await newContent(inner, inside, depth + 1, job), remove }, job);
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    const parts = [...edited.siblings].map(([name, source]): [string, Source] => [folder + name, source]);
    if (edited.archive !== inner.source) parts.unshift([path, edited.archive]);
    for (const [name, source] of parts) {
      const part = archive.find(name)?.path ?? name;
      if (rebuilt.has(part) || (part !== path && put.has(part))) {
        const hint = 'Undo the changes that were made through one of its files, and save those afterwards.';
        throw new GrafsError('conflict', 'two changes would both rewrite this file', { file: part, hint });
      }
      rebuilt.add(part);
      put.set(part, source);
    }
  }
  return put;
}
