import type { Format } from '../archive/index.js';
import { type AssetKind, outputExtensions } from '../assets/index.js';
import { fileTypeOf, looksLikeText } from '../io/file-types.js';
import { GrafsError, MemorySource, type Source } from '../io/index.js';
import { recognise } from '../library/open.js';
import { converterOf, exportEntry } from './entry-assets.js';
import type { Tree } from './tree.js';

const SNIFFED_BYTES = 1024;
/** A larger compressed entry is not unpacked just to be looked at. */
const UNPACKED_BYTES = 128 * 2 ** 20;

/** Something that a browser can show or play. */
export interface Media {
  kind: Exclude<AssetKind, 'file'>;
  title: string;
  /** Text has none. SVG and HTML can run code, so they count as text. */
  mime?: string;
  content: Source;
}

export interface EntryPreview {
  media?: Media;
  /** The format that opens it as an archive. */
  format?: Format;
  /** The extension of the file that it converts to. */
  convertsTo?: string;
  /** Where it converts to several files, such as a cube map's faces: their parts' names, and the one that `media` is. */
  parts?: { names: string[]; shown: string };
  warnings: string[];
}

/** The format that reads an entry as an archive, or that is sure of it. `content` stands in for the stored one. */
export async function formatOfEntry(tree: Tree, path: string, content?: Source): Promise<Format | undefined> {
  const input = await tree.input(path, content);
  const choice = { container: tree.archive.format.id, hint: tree.archive.find(path)?.hint };
  return (await recognise(input.content, input.context, { ...choice, isThorough: !tree.parent })).format;
}

/** What an entry is, and its content in a common format. With `only`, no other kind of media is made. */
export async function previewEntry(
  tree: Tree,
  path: string,
  { content, only, part }: { content?: Source; only?: Media['kind']; part?: string } = {},
): Promise<EntryPreview> {
  const { archive } = tree;
  const stored = archive.find(path);
  const entry = { path, size: (content ?? archive.get(path)).size, hint: stored?.hint };
  const head = content?.head(SNIFFED_BYTES) ?? (await archive.head(archive.get(path), SNIFFED_BYTES));
  const converter = await converterOf(tree, entry, head);
  const preview: EntryPreview = { warnings: [], convertsTo: converter && outputExtensions(converter.kind)[0] };
  const isCostly = !content && entry.size > UNPACKED_BYTES && Boolean(stored?.codec || stored?.cipher || stored?.parts);
  const kind = converter?.kind ?? fileTypeOf(head)?.kind;
  if (head.length === 0 || isCostly || (only && kind !== only && kind !== 'file')) return preview;
  const source = content ?? (await archive.content(path));
  if (!only) preview.format = await formatOfEntry(tree, path, source);
  if (!converter) return { ...preview, media: preview.format ? undefined : mediaOf(source) };
  try {
    const { files, warnings } = await exportEntry(tree, entry, source.read());
    const file = files.find((each) => each.part === part) ?? files[0];
    const media = mediaOf(file ? new MemorySource(file.bytes) : source);
    return {
      ...preview,
      warnings,
      convertsTo: file?.extension,
      parts: files.length > 1 ? { names: files.map((each) => each.part), shown: file.part } : undefined,
      media: media && { ...media, title: converter.title },
    };
  } catch (error) {
    if (!(error instanceof GrafsError)) throw error;
    return { ...preview, warnings: [`It cannot be shown as a ${converter.title}: ${error.reason}`] };
  }
}

function mediaOf(content: Source): Media | undefined {
  const head = content.head(SNIFFED_BYTES);
  const { kind, title = '', mime } = fileTypeOf(head) ?? {};
  if (mime && (kind === 'picture' || kind === 'sound' || kind === 'model')) return { kind, title, mime, content };
  return looksLikeText(head) ? { kind: 'text', title: 'Text', content } : undefined;
}
