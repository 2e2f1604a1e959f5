import { Archive, bidOf, type Format, type Frame, type ReadContext, SCORE } from '../archive/index.js';
import { type Descriptor, formats } from '../catalogue/index.js';
import { FILE_TYPE_HEAD_BYTES, fileTypeOf } from '../io/file-types.js';
import { GrafsError, latin1Bytes, latin1Text, type Source, splitExtension } from '../io/index.js';

// Games hide their archives from tools in two cheap ways: with junk before the header, and with another signature.

/** How far into a file a header is looked for, by what else says that the file is of that format. */
const REACH = { given: 16 * 2 ** 20, named: 2 ** 16, otherwise: 1024 };
/** Shorter signatures occur by chance. */
const SHORTEST_MAGIC = 3;
const MOST_TRIES = 16;
/** The padding that may follow an archive which is said to run to the end of its file. */
const PADDING_BYTES = 2048;

interface Magic {
  descriptor: Descriptor;
  offset: number;
  text: string;
}

function magicsOf(descriptor: Descriptor | undefined): Magic[] {
  return (descriptor?.magic ?? []).map((sign) => {
    const [offset, text] = typeof sign === 'string' ? [0, sign] : sign;
    return { descriptor: descriptor as Descriptor, offset, text };
  });
}

/** Zeros are too common in binary files to count. */
function isTelling({ text }: Magic): boolean {
  return text.replaceAll('\0', '').length >= SHORTEST_MAGIC;
}

let searchable: { count: number; magics: Magic[]; anyOf: RegExp } | undefined;

/** Plug-ins may add to the catalogue at any time. */
function searchableMagics(): { magics: Magic[]; anyOf: RegExp } {
  const { descriptors } = formats;
  if (searchable?.count !== descriptors.length) {
    const magics = descriptors.flatMap(magicsOf).filter(({ text }) => text.length >= SHORTEST_MAGIC);
    const escaped = (byte: string): string => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`;
    const anyOf = new RegExp(
      magics
        .filter(isTelling)
        .map(({ text }) => text.replace(/\W/g, escaped))
        .join('|'),
    );
    searchable = { count: descriptors.length, magics, anyOf };
  }
  return searchable;
}

function* headerPlaces(text: string, magics: Magic[]): Generator<{ descriptor: Descriptor; before: number }> {
  for (const { descriptor, offset, text: magic } of magics) {
    let at = offset;
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      at = text.indexOf(magic, at + 1);
      if (at < 0) break;
      yield { descriptor, before: at - offset };
    }
  }
}

/** The archive in a file that the user says is of this format, although it does not start as one. */
export async function salvageAs(format: Format, source: Source, context: ReadContext): Promise<Archive | undefined> {
  const magics = magicsOf(formats.find(format.id));
  const head = latin1Text(source.head(REACH.given));
  const likeness = ({ offset, text }: Magic): number =>
    [...text].filter((byte, at) => head[offset + at] === byte).length;
  const frames: Frame[] = [
    ...[...headerPlaces(head, magics)].map(({ before }) => ({ before, after: 0 })),
    ...magics
      .filter(({ offset, text }) => source.has(offset, text.length) && !source.startsWith(text, offset))
      .sort((a, b) => likeness(b) - likeness(a))
      .map(({ offset, text }) => ({ before: 0, after: 0, signature: { offset, bytes: latin1Bytes(text) } })),
  ];
  let best: Archive | undefined;
  for (const frame of frames) {
    const archive = await soundArchive(source, format, context, frame);
    // Junk can pass for a header, but hardly for one with more entries than the real one.
    if (archive && archive.entries.length > (best?.entries.length ?? 0)) best = archive;
  }
  return best;
}

/**
 * The archive behind some junk. A known archive that is merely stored in an unknown one must not pass for the whole
 * file, so it has to run to the file's end, and be of the kind that the file's name says or that games often hide.
 * A search that is not thorough runs on every plain file of a game, so it looks at a small share of each.
 */
export async function behindJunk(
  source: Source,
  context: ReadContext,
  isThorough: boolean,
): Promise<Archive | undefined> {
  const extension = splitExtension(context.fileName)[1].toLowerCase();
  const start = source.head(FILE_TYPE_HEAD_BYTES);
  if (fileTypeOf(start) && !isThorough) return undefined;
  const affordable = isThorough ? REACH.named : Math.min(Math.floor(source.size / 32), REACH.named);
  const head = latin1Text(source.head(Math.max(affordable, REACH.otherwise)));
  const { magics, anyOf } = searchableMagics();
  if (!isThorough && !anyOf.test(head)) return undefined;
  for (const { descriptor, before } of headerPlaces(head, isThorough ? magics : magics.filter(isTelling))) {
    const format = await formats.load(descriptor);
    const isNamed = format.extensions.includes(extension);
    if (!isNamed && !(before <= REACH.otherwise && format.isOftenBehindJunk)) continue;
    if (bidOf(format, source.slice(before), context).score < SCORE.likely) continue;
    const archive = await soundArchive(source, format, context, { before, after: 0 });
    if (!archive) continue;
    const after = Math.min(PADDING_BYTES, Math.ceil((source.size - before) / 2));
    if (!(await soundArchive(source, format, context, { before, after }))) return archive;
  }
  return undefined;
}

/** The archive in a frame, if it reads and most of its entries are in order. */
async function soundArchive(
  source: Source,
  format: Format,
  context: ReadContext,
  frame: Frame,
): Promise<Archive | undefined> {
  try {
    const archive = await Archive.read(source, format, context, frame);
    const damaged = archive.entries.filter((entry) => archive.problem(entry)?.kind === 'damaged').length;
    const allowed = frame.after > 0 ? 0 : archive.entries.length / 4;
    return archive.entries.length > 0 && damaged <= allowed && !archive.directory.failure ? archive : undefined;
  } catch (error) {
    if (error instanceof GrafsError && error.code !== 'system') return undefined;
    throw error;
  }
}
