import {
  type Directory,
  defineFormat,
  type Edit,
  type Format,
  type RawEntry,
  type ReadContext,
} from '../archive/index.js';
import { baseName, type Content, GrafsError, JoinedSource, type Source, splitExtension } from '../io/index.js';
import { findFiles } from './find-files.js';

const ZEROS = new Uint8Array(2 ** 16);

/** Any file, read as the known files and compressed streams inside it. It is never detected, only named. */
export const scan: Format = defineFormat({
  id: 'scan',
  title: 'Known files inside any file',
  games: [],
  extensions: [],
  operations: ['replace'],
  hasSignature: false,
  detect: () => 'no',

  async read(source, context): Promise<Directory> {
    const found = await findFiles(source, context);
    const digits = Math.max(source.size.toString(16).length, 8);
    const entries = found.map(({ offset, length, size, extension, codec }) => ({
      name: `${offset.toString(16).padStart(digits, '0')}.${extension}`,
      source,
      offset,
      storedSize: length,
      size,
      codec: codec === undefined ? undefined : { name: codec },
    }));
    return {
      entries,
      notes: entries.length === 0 ? ['no known files or compressed streams were found in it'] : [],
      // The extension comes from the content, and may change with it.
      identity: (name) => splitExtension(baseName(name))[0],
      write: async (edit) => ({ archive: await withEdits(source, edit, context) }),
    };
  },
});

/** What points to a file is not known, so nothing may move: each edit takes its entry's place, with zeros after it. */
async function withEdits(source: Source, edit: Edit, context: ReadContext): Promise<Source> {
  const parts: Content[] = [];
  let reached = 0;
  for (const { entry, content } of edit.items) {
    if (!entry || !content) continue;
    const stored = await storedForm(entry, content, edit, context);
    parts.push(source.slice(reached, entry.offset - reached), stored);
    for (let left = entry.storedSize - stored.size; left > 0; left -= ZEROS.length) parts.push(ZEROS.subarray(0, left));
    reached = entry.offset + entry.storedSize;
  }
  return new JoinedSource(source.name, [...parts, source.slice(reached)]);
}

async function storedForm(entry: RawEntry, content: Source, edit: Edit, context: ReadContext): Promise<Source> {
  const { source, name, offset, storedSize, codec } = entry;
  const refuse = (reason: string, hint: string): GrafsError =>
    new GrafsError('refused', `${name}: ${reason}`, { file: source.name, hint });
  const stored = codec ? await edit.store(content, { codec }, source.slice(offset, storedSize)) : content;
  if (stored.size > storedSize) {
    const reason = `it ${codec ? 'packs to' : 'has'} ${stored.size} bytes, and does not fit its place of ${storedSize}`;
    throw refuse(reason, 'Make it smaller, or use a script from grafs guess, which can move what follows.');
  }
  const [file] = await findFiles(stored, context);
  if (file?.offset === 0 && file.length === stored.size && file.codec === codec?.name) return stored;
  const reason = content.size === 0 ? 'it is empty' : 'it is not one whole file of a type that a scan knows';
  throw refuse(`${reason}, so it could not be found again`, 'Save it as the same type of file as the original.');
}
