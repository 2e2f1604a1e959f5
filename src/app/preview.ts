import type { Archive } from '../archive/index.js';
import type { Source } from '../io/index.js';
import { toBlob } from '../library/edit.js';
import { type EntryPreview, type Media, previewEntry } from '../road/preview.js';
import type { Project } from './project.js';
import type { EntryTarget } from './state.js';
import { sniffText } from './text-file.js';

const TEXT_BYTES = 256 * 1024;

export type ShownMedia =
  | { kind: Exclude<Media['kind'], 'text'>; title: string; blob: Blob }
  | { kind: 'text'; title: string; bytes: Uint8Array; size: number; encoding?: string };

export interface Preview {
  media?: ShownMedia;
  /** The format that opens the entry as an archive. */
  format?: string;
  /** The extension of the file that it converts to. */
  convertsTo?: string;
  parts?: EntryPreview['parts'];
  details: Record<string, string | number | boolean>;
  warnings: string[];
}

export async function preview(
  project: Project,
  request: EntryTarget & { only?: Media['kind']; textBytes?: number },
): Promise<Preview> {
  const { place, path, only, part, textBytes = TEXT_BYTES } = request;
  const tree = await project.open(place);
  const { archive } = tree;
  const content = project.unsaved(request);
  const { media, format, ...rest } = await previewEntry(tree, path, { content, only, part });
  // What the archive says of an entry, such as its checksum, is not true of new content.
  const result: Preview = {
    ...rest,
    format: format?.title,
    details: content ? {} : archive.details(archive.get(path)),
  };
  if (media && media.kind !== 'text') {
    const { kind, title, mime, content: shown } = media;
    return { ...result, media: { kind, title, blob: toBlob(shown).slice(0, shown.size, mime) } };
  }
  if (only || format || (!media && rest.convertsTo)) return result;
  const source = media?.content ?? content;
  const start = source?.head(textBytes).slice() ?? (await archive.head(archive.get(path), textBytes));
  const text = sniffText(start);
  if (!text && !media) return result;
  const { size } = source ?? archive.get(path);
  const encoding = rest.convertsTo === '.po' ? 'utf-8' : text?.encoding;
  return { ...result, media: { kind: 'text', title: media?.title ?? 'Text', bytes: start, size, encoding } };
}

/** The entry that the hex view is on, so that scrolling unpacks it once. */
const lastViewed = new WeakMap<Project, { archive: Archive; path: string; content: Promise<Source> }>();

export async function bytes(
  project: Project,
  request: EntryTarget & { offset: number; length: number },
): Promise<Uint8Array> {
  const { place, path, offset, length } = request;
  const { archive } = await project.open(place);
  let content = project.unsaved(request);
  if (!content && offset + length <= TEXT_BYTES) {
    return (await archive.head(archive.get(path), offset + length)).slice(offset);
  }
  if (!content) {
    let viewed = lastViewed.get(project);
    if (viewed?.archive !== archive || viewed.path !== path) viewed = { archive, path, content: archive.content(path) };
    lastViewed.set(project, viewed);
    content = await viewed.content;
  }
  return content.read(Math.min(offset, content.size), Math.max(Math.min(length, content.size - offset), 0)).slice();
}
