import { type Directory, observedAlignment } from '../../archive/index.js';
import type { CodecSpec } from '../../codecs/index.js';
import {
  bytes,
  Cursor,
  GrafsError,
  JoinedSource,
  type RecordLayout,
  type RowOf,
  record,
  type Source,
  u32,
  viewOf,
} from '../../io/index.js';
import { rewriteTable, type TableEntry } from '../common/flat-table.js';
import { compareText, keepsNames, storedEntry } from '../common/stored-items.js';

/** ERF 2, in which all text is UTF-16: a header, a Row for each file, then data. 2.2 adds flags and compression. */
const utf16 = (text: string): string => text.replace(/./g, '$&\0');
export const DRAGON_AGE_SIGNATURES: readonly string[] = ['ERF V2.0', 'ERF V2.2', 'ERF V3.0'].map(utf16);

const Header = record({ signature: bytes(16), count: u32, year: u32, day: u32, unknown: u32 });
const FLAGGED_HEADER_BYTES = 56;
const NAME_UNITS = 32;
const Row = record({ name: bytes(2 * NAME_UNITS), offset: u32, storedSize: u32 });
const PackedRow = record({ name: bytes(2 * NAME_UNITS), offset: u32, storedSize: u32, size: u32 });
const DEFLATE: CodecSpec = { name: 'deflate' };
/** By compression scheme, the bytes before an entry's deflate stream. BioWare's own kind states its window there. */
const STREAM_PREFIXES: Record<number, Uint8Array | undefined> = { 1: Uint8Array.of(0xf9), 7: new Uint8Array(0) };

export function readDragonAge(source: Source): Directory<TableEntry> {
  if (source.startsWith(DRAGON_AGE_SIGNATURES[2]))
    throw new GrafsError('unsupported', "Dragon Age II's ERF 3.0 is not supported");
  const hasFlags = source.startsWith(DRAGON_AGE_SIGNATURES[1]);
  const cursor = new Cursor(source);
  const { count } = cursor.record(Header, 'the header');
  const flags = hasFlags ? cursor.u32('the header') : 0;
  const scheme = flags >>> 29;
  const prefix = STREAM_PREFIXES[scheme];
  if (flags & 0xf0) throw new GrafsError('unsupported', 'encrypted ERF archives are not supported');
  if (scheme !== 0 && !prefix) throw new GrafsError('unsupported', `ERF compression ${scheme} is not supported`);

  const start = hasFlags ? FLAGGED_HEADER_BYTES : Header.size;
  const rowLayout: RecordLayout<RowOf<typeof Row> & { size?: number }> = hasFlags ? PackedRow : Row;
  const decoder = new TextDecoder('utf-16le');
  const entries = new Cursor(source, start).table(rowLayout, count, 'the file table', (row, rowOffset): TableEntry => {
    const { offset, storedSize } = row;
    const entry = { ...storedEntry(decoder.decode(row.name).split('\0')[0], source, offset, storedSize), rowOffset };
    if (!prefix || row.size === undefined || storedSize === 0) return entry;
    const { size } = row;
    const stream = {
      source,
      offset: offset + prefix.length,
      storedSize: storedSize - prefix.length,
      size,
      codec: DEFLATE,
    };
    return { ...entry, size, parts: [stream] };
  });
  const end = start + count * rowLayout.size;
  const byName = (a: { name: string }, b: { name: string }): number =>
    compareText(a.name.toLowerCase(), b.name.toLowerCase());
  const isSorted = entries.every((entry, index) => index === 0 || byName(entries[index - 1], entry) <= 0);

  return {
    entries,
    variant: hasFlags ? '2.2' : '2.0',
    async write(edit) {
      const order = isSorted && !keepsNames(edit) ? edit.items.toSorted(byName) : edit.items;
      const { archive } = await rewriteTable(
        {
          source,
          entries,
          headerSize: start,
          table: { start, end },
          area: { start: end, end: source.size },
          alignment: observedAlignment(entries),
          newRow: (name) => rowLayout.encode({ name: encodeName(name) }),
          renameRow: (row, name) => rowLayout.encode({ name: encodeName(name) }, row),
          store: async (content) =>
            prefix ? new JoinedSource(content.name, [prefix, await edit.store(content, { codec: DEFLATE })]) : content,
          placeRow: (row, { offset, length }, { content }) =>
            rowLayout.write(row, 0, { offset, storedSize: length, size: content?.size }),
          placeHeader: (header) => Header.write(header, 0, { count: order.length }),
        },
        { items: order, removed: edit.removed },
      );
      return { archive, order };
    },
  };
}

function encodeName(name: string): Uint8Array {
  if (name.length > NAME_UNITS) {
    throw new GrafsError('limit', `the name "${name}" has ${name.length} characters; ERF 2 allows ${NAME_UNITS}`);
  }
  const encoded = new Uint8Array(2 * name.length);
  for (let index = 0; index < name.length; index++) viewOf(encoded).setUint16(2 * index, name.charCodeAt(index), true);
  return encoded;
}
