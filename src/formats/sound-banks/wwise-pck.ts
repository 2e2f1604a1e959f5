import {
  type Directory,
  defineFormat,
  type Edit,
  type Format,
  Layout,
  type RawEntry,
  type Rewrite,
  signatureBid,
} from '../../archive/index.js';
import { Cursor, copyOf, GrafsError, type Source, viewOf } from '../../io/index.js';
import { requireSameCodecs } from './replacements.js';

/*
 * A header with the sizes of a list of languages and of the tables of banks, streamed sounds and, in later versions,
 * external sounds. A row is an id, the size of a block, a size, an offset in blocks, and a language.
 */
const VERSION_AT = 8;
const NO_LANGUAGE = 'sfx';
const MAX_NAME_LENGTH = 64;

interface FileEntry extends RawEntry {
  blockBytes: number;
  /** Where its row has its size, which the offset follows. */
  sizeAt: number;
}

export const wwisePck: Format = defineFormat<FileEntry>({
  id: 'wwise-pck',
  title: 'Wwise file package',
  games: ['games with Audiokinetic Wwise'],
  extensions: ['.pck'],
  operations: ['replace'],
  limits: { entryBytes: 2 ** 32 - 1 },
  holdsAssets: true,
  detect: (source) => signatureBid(source, 'AKPK'),
  read,
});

function read(source: Source): Directory<FileEntry> {
  const littleEndian = new Cursor(source, VERSION_AT).u32('the header') < 2 ** 16;
  const cursor = new Cursor(source, 4, littleEndian);
  const headerEnd = VERSION_AT + cursor.u32('the header');
  cursor.skip(4);
  const sizes = Array.from({ length: 3 }, () => cursor.u32('the header'));
  if (sizes.reduce((total, size) => total + size, cursor.position) < headerEnd) sizes.push(cursor.u32('the header'));
  let start = cursor.position;
  const languages = readLanguages(cursor);
  const entries: FileEntry[] = [];
  for (const [table, extension] of ['bnk', 'wem', 'wem'].slice(0, sizes.length - 1).entries()) {
    start += sizes[table];
    cursor.position = start;
    const count = sizes[table + 1] >= 4 ? cursor.u32('a table') : 0;
    const hasLongIds = table === 2;
    cursor.expect(count, hasLongIds ? 24 : 20, 'a table');
    for (let row = 0; row < count; row++) {
      const id = hasLongIds ? viewOf(cursor.bytes(8)).getBigUint64(0, littleEndian) : cursor.u32();
      const blockBytes = cursor.u32() || 1;
      const sizeAt = cursor.position;
      const [size, block, language] = [cursor.u32(), cursor.u32(), languages.get(cursor.u32()) ?? NO_LANGUAGE];
      const name = `${language === NO_LANGUAGE ? '' : `${language}/`}${id}.${extension}`;
      entries.push({ name, source, offset: block * blockBytes, storedSize: size, size, blockBytes, sizeAt });
    }
  }
  const tablesEnd = cursor.position;
  return { entries, write: (edit) => write(source, tablesEnd, littleEndian, edit) };
}

/** A count, then the offset of a name and an id for each. Names are ASCII, in one or two bytes a letter. */
function readLanguages(cursor: Cursor): Map<number, string> {
  const start = cursor.position;
  const count = cursor.u32('the languages');
  cursor.expect(count, 8, 'the languages');
  const rows = Array.from({ length: count }, () => ({ offset: cursor.u32(), id: cursor.u32() }));
  return new Map(
    rows.map(({ offset, id }) => {
      cursor.position = start + offset;
      const isWide = cursor.source.read(cursor.position, 2, 'a language').includes(0);
      let name = '';
      for (let code = 1; code !== 0 && name.length < MAX_NAME_LENGTH; name += code ? String.fromCharCode(code) : '') {
        code = isWide ? cursor.u16('a language') : cursor.u8('a language');
      }
      return [id, name];
    }),
  );
}

async function write(
  source: Source,
  tablesEnd: number,
  littleEndian: boolean,
  edit: Edit<FileEntry>,
): Promise<Rewrite<FileEntry>> {
  requireSameCodecs(source, edit);
  const header = copyOf(source.read(0, tablesEnd));
  const layout = new Layout(source);
  layout.replace(0, tablesEnd, header);
  const entries = edit.items.map(({ entry }) => entry as FileEntry);
  const spots = edit.items.map(({ content }, index) => {
    const { offset, size, blockBytes } = entries[index];
    if (!content) return layout.keep(offset, size, blockBytes);
    return size > 0
      ? layout.replace(offset, size, content, blockBytes)
      : layout.insert(source.size, content, blockBytes);
  });
  const archive = layout.settle();
  const view = viewOf(header);
  for (const [index, { offset, length }] of spots.entries()) {
    const { sizeAt, blockBytes } = entries[index];
    if (offset / blockBytes >= 2 ** 32)
      throw new GrafsError('limit', 'the package would be too large', { file: source.name });
    view.setUint32(sizeAt, length, littleEndian);
    view.setUint32(sizeAt + 4, offset / blockBytes, littleEndian);
  }
  return { archive };
}
