import type { Entry, Failure, JobOptions } from '../archive/index.js';
import { baseName } from '../io/index.js';
import { blobOf } from '../library/blobs.js';
import { ZipWriter } from '../library/zip-writer.js';
import { type Deliver, extractEach } from '../road/extract/each.js';
import type { NestedPath } from '../road/tree.js';
import type { Project } from './project.js';
import type { Download } from './state.js';

export interface ExtractRequest {
  place: NestedPath;
  /** The paths, one a line. */
  paths: string;
  convert: boolean;
  /** The name of the new folder or ZIP. A single entry without one is downloaded by itself. */
  name?: string;
  /** Takes the files, in place of a download. */
  deliver?: Deliver;
}

export interface ExtractResult {
  count: number;
  download?: Download;
  failures: Failure[];
  notes: string[];
}

/** Extracts entries as the unsaved changes leave them. */
export async function extract(project: Project, request: ExtractRequest, job: JobOptions): Promise<ExtractResult> {
  const { place, paths, convert, name } = request;
  await project.requireUnchanged(place.slice(0, 1));
  const tree = await project.open(place);
  const { archive } = tree;
  const wanted = new Set(paths.split('\n'));
  const changes = new Map(project.changesAt(place).map((change) => [change.path, change]));
  const contents = project.contentsAt(place);
  const entries = archive.entries.filter(({ path }) => wanted.has(path) && !changes.has(path));
  const unchanged = entries.length;
  for (const { path, to = path, kind } of changes.values()) {
    if (!wanted.has(path) || kind === 'remove') continue;
    const source = contents.get(path) ?? (await archive.content(path));
    const { size } = source;
    const hint = archive.find(path)?.hint;
    entries.push({ name: to, path: to, source, offset: 0, size, storedSize: size, hint } satisfies Entry);
  }
  // A record says what the archive held. Unsaved content in it would later pass for a file that nobody edited.
  const record = name !== undefined && entries.length === unchanged;
  const files: Parameters<Deliver>[] = [];
  const zip = new ZipWriter();
  const gather: Deliver = (path, content, crc) =>
    name ? zip.add(path, content, job.signal, crc) : void files.push([path, content]);
  const { extraction, failures, notes } = await extractEach(tree, request.deliver ?? gather, {
    ...job,
    entries,
    convert,
    record,
    withCrc: name !== undefined && !request.deliver,
  });
  const result = {
    count: extraction.files.length,
    failures,
    notes: notes.filter((note) => !archive.notes.includes(note)),
  };
  if (request.deliver || result.count === 0) return result;
  // One entry is downloaded by itself, unless it converts to several files.
  if (files.length === 1) {
    const [[path, content]] = files;
    return { ...result, download: { name: baseName(path), blob: content instanceof Blob ? content : blobOf(content) } };
  }
  for (const [path, content] of files) await zip.add(path, content, job.signal);
  return { ...result, download: { name: `${name ?? baseName(paths)}.zip`, blob: zip.finish() } };
}
