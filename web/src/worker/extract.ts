import { baseName, blobOf, type Deliver, type Entry, extractEach, type JobOptions, PooledBlob, ZipWriter } from 'grafs';
import type { Extracted, Extraction, Place } from '../protocol.js';
import { FolderWriter } from './folder-writer.js';
import { openPlace, requireUnchanged } from './places.js';

export async function extract(request: Extraction & { place: Place }, job: JobOptions): Promise<Extracted> {
  const { place, paths, changed, convert, record = false, name, folder } = request;
  const tree = await openPlace(place);
  if (place.length > 0) requireUnchanged(tree.root, place[0].path);
  const wanted = new Set(paths.split('\n'));
  const unsaved = Array.from(changed, ([path, blob]): Entry => {
    const { size } = blob;
    return {
      name: path,
      path,
      source: new PooledBlob(blob, path),
      offset: 0,
      size,
      storedSize: size,
      hint: tree.archive.find(path)?.hint,
    };
  });
  const entries = [...tree.archive.entries.filter(({ path }) => !changed.has(path)), ...unsaved].filter(({ path }) =>
    wanted.has(path),
  );
  const run = async (deliver: Deliver): Promise<Extracted> => {
    const { extraction, failures, notes } = await extractEach(tree, deliver, { ...job, entries, convert, record });
    return {
      count: extraction.files.length,
      failures,
      notes: notes.filter((note) => !tree.archive.notes.includes(note)),
    };
  };

  if (folder && name) {
    const writer = await FolderWriter.create(folder, name);
    const result = await run((path, content) => writer.add(path, content)).finally(() => writer.finish());
    const { failures } = writer;
    return {
      ...result,
      failures: [...result.failures, ...failures],
      count: result.count - failures.length,
      folderName: writer.name,
    };
  }
  // One entry is downloaded by itself, unless it converts to several files.
  const files: Parameters<Deliver>[] = [];
  const zip = new ZipWriter();
  const result = await run((path, content) =>
    name ? zip.add(path, content, job.signal) : void files.push([path, content]),
  );
  if (files.length === 1) {
    const [[path, content]] = files;
    return { ...result, download: { name: baseName(path), blob: content instanceof Blob ? content : blobOf(content) } };
  }
  for (const file of files) await zip.add(...file, job.signal);
  return {
    ...result,
    download: result.count > 0 ? { name: `${name ?? baseName(paths)}.zip`, blob: zip.finish() } : undefined,
  };
}
