import { HEAD_BYTES } from '../assets/index.js';
import { converters, findConverter, formats } from '../catalogue/index.js';
import { FILE_TYPES, type FileKind, type FileType, looksLikeText, PLAIN_TEXT } from '../io/file-types.js';
import { NO_BYTES, splitExtension } from '../io/index.js';

/** What a file is that no format reads as an archive. */
export interface PlainFile {
  /** In words, such as `PNG image`. */
  type: string;
  kind: FileKind | 'other';
  /** The id of the converter that reads it. */
  converter?: string;
}

/** As much of a file as `file-type` wants to see. */
export const IDENTIFIED_BYTES = 4100;

const KINDS_BY_MIME: [RegExp, FileKind][] = [
  [/^image\//, 'picture'],
  [/^audio\//, 'sound'],
  [/^video\//, 'video'],
  [/^font\/|font/, 'font'],
  [/^model\/|blender|fbx/, 'model'],
  [/^text\//, 'text'],
  [/zip|tar|cpio|archive|compressed|rpm|deb|arj|lzh|asar|diskimage/, 'archive'],
  [/compress|lzip/, 'compressed'],
  [/pdf|document|postscript/, 'document'],
];

const TEXT_EXTENSIONS = /^\.(txt|json|xml|ini|cfg|csv|lua|js|html?|md|ya?ml|po|log|py|rpy|gd|glsl|hlsl|shader|h|c|cs)$/;

/** Files of these kinds may be archives, or have one in them. */
const CONTAINER_KINDS: readonly FileKind[] = ['archive', 'program', 'compressed'];

/** An archive with no header starts as its first entry does. One that is also misnamed is not looked for below this size. */
const SMALL_BYTES = 2 ** 16;

/** Whether a file is just what it starts as, so that no archive format need be asked. */
export function isPlainlyItself(
  head: Uint8Array,
  type: FileType | undefined,
  path: string,
  size: number,
  isThorough: boolean,
): boolean {
  const extension = splitExtension(path)[1].toLowerCase();
  const isSmall = size < SMALL_BYTES && !isThorough;
  if (!type)
    return (
      (TEXT_EXTENSIONS.test(extension) || (isSmall && !head.includes(0))) && head.length > 0 && looksLikeText(head)
    );
  const isBelieved = `.${type.extension}` === extension || isSmall;
  return isBelieved && !CONTAINER_KINDS.includes(type.kind);
}

/** The same by the name alone, for where even reading each file's start takes too long. */
export function hasPlainName(path: string): boolean {
  const extension = splitExtension(path)[1].toLowerCase();
  const clues = { head: NO_BYTES, path };
  if (formats.matching(clues).length > 0) return false;
  const type = FILE_TYPES.find((known) => `.${known.extension}` === extension);
  if (type) return !CONTAINER_KINDS.includes(type.kind);
  // Tables of text have common extensions, such as .dat, and a model may be an archive of chunks.
  return (
    TEXT_EXTENSIONS.test(extension) ||
    converters.matching(clues).some(({ kind }) => kind !== 'text' && kind !== 'model')
  );
}

/** Names an asset or an ordinary file from its first IDENTIFIED_BYTES. */
export async function describePlain(
  head: Uint8Array,
  path: string,
  size: number,
  known: FileType | undefined,
): Promise<PlainFile | undefined> {
  if (size === 0) return { type: 'empty', kind: 'other' };
  const converter = await findConverter(head.subarray(0, HEAD_BYTES), { path, size });
  if (converter) {
    const kind = converters.find(converter.id)?.kind;
    return {
      type: converter.title,
      kind: kind === undefined || kind === 'file' ? 'other' : kind,
      converter: converter.id,
    };
  }
  const type =
    known ?? (looksLikeText(head) && !head.subarray(2, 64).every((byte) => byte > 0x7f) ? PLAIN_TEXT : undefined);
  if (type) return { type: type.title, kind: type.kind };
  const { fileTypeFromBuffer } = await import('file-type');
  // It gives up with an error where a structure goes on past the head.
  const found = await fileTypeFromBuffer(head).catch(() => undefined);
  if (!found) return undefined;
  const kind = KINDS_BY_MIME.find(([pattern]) => pattern.test(found.mime))?.[1] ?? 'other';
  return { type: `${found.ext.toUpperCase()} ${kind === 'other' ? 'file' : kind}`, kind };
}
