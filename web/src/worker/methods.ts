import {
  blobOf,
  type DroppedFile,
  type EntryTarget,
  type ExtractRequest,
  type ExtractResult,
  type JobOptions,
  type Project,
  projectJobs,
} from 'grafs';
import { FolderWriter } from './folder-writer.js';

const THUMBNAIL_PIXELS = 320;
const jobs = projectJobs();

/** The library's jobs, and those that need a browser. */
export const METHODS = { ...jobs, example, extractToFolder, thumbnail };
export type Methods = typeof METHODS;

/** The example archives are made on the spot, so that the app ships no binaries. */
async function example(_: Project, name: string): Promise<DroppedFile[]> {
  const { exampleArchive } = await import('../../../examples/example-archives.js');
  return [{ path: name, file: blobOf(await exampleArchive(name)) }];
}

async function extractToFolder(
  project: Project,
  { folder, ...request }: ExtractRequest & { folder: FileSystemDirectoryHandle },
  job: JobOptions,
): Promise<ExtractResult> {
  const writer = new FolderWriter(folder);
  const deliver = writer.add.bind(writer);
  const result = await jobs.extract(project, { ...request, deliver }, job).finally(() => writer.finish());
  const { failures } = writer;
  return { ...result, failures: [...result.failures, ...failures], count: result.count - failures.length };
}

/** A small picture of an image entry. */
async function thumbnail(project: Project, target: EntryTarget): Promise<Blob | undefined> {
  const { media } = await jobs.preview(project, { ...target, only: 'picture' });
  if (media?.kind !== 'picture') return undefined;
  const bitmap = await createImageBitmap(media.blob);
  try {
    const scale = THUMBNAIL_PIXELS / Math.max(bitmap.width, bitmap.height);
    if (scale >= 1) return media.blob;
    const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
    const context = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
    context.imageSmoothingQuality = 'high';
    context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
    return await canvas.convertToBlob();
  } finally {
    bitmap.close();
  }
}
