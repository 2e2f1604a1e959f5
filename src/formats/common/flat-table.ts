import {
  type DataArea,
  type Edit,
  type Item,
  Layout,
  type RawEntry,
  type Spot,
  spelling,
} from '../../archive/index.js';
import {
  type Content,
  Cursor,
  concatBytes,
  copyOf,
  type Encoding,
  GrafsError,
  type RecordLayout,
  type Source,
  untilNul,
  viewOf,
} from '../../io/index.js';

/** Engines that keep offsets in a C `int` stop here. */
export const SIGNED_OFFSET_LIMIT: number = 2 ** 31 - 1;
const SAMPLED_ROWS = 16;

/** An entry that has one row in one table. */
export interface TableEntry extends RawEntry {
  rowOffset: number;
}

/** The entry of a row with a fixed-size name, whose content is stored as it is. */
export function plainEntry(
  source: Source,
  encoding: Encoding,
  { name, offset, size }: { name: Uint8Array; offset: number; size: number },
  rowOffset: number,
): TableEntry {
  return { name: encoding.decode(untilNul(name)), source, offset, storedSize: size, size, rowOffset };
}

/** An archive of a header, a table of rows and the data that the rows point to, in any order. */
export interface FlatTable<E extends TableEntry> {
  source: Source;
  /** In the order of their rows. */
  entries: readonly E[];
  headerSize: number;
  /** `source` is given where the table has a file of its own. */
  table: { start: number; end: number; source?: Source };
  /** For formats whose table always comes first. By default it is the side of the table where the data is. */
  area?: DataArea;
  alignment?: number;
  /** The file's size stays a multiple of the alignment. */
  padsEnd?: boolean;
  maxSize?: number;
  /** What new names get between folders. The default is `/`. */
  separator?: '/' | '\\';
  /** The row of an added entry, apart from what `placeRow` fills in. */
  newRow(name: string, index: number): Uint8Array;
  /** A copy of a row with another name and nothing else changed. Formats that declare `rename` have it. */
  renameRow?(row: Uint8Array, name: string): Uint8Array;
  /** The stored form of new content. By default it is stored as it is. */
  store?(content: Source, row: DataView): Content | Promise<Content>;
  placeRow(row: DataView, spot: Spot, item: Item<E>, archiveSize: number): void;
  placeHeader?(header: DataView, placed: Placed): void;
}

export interface Placed {
  archive: Source;
  table: Uint8Array;
  tableOffset: number;
  /** In the order of the edit's items. */
  spots: Spot[];
}

/** Carries out an edit. Old rows are copied and patched, so that fields and junk which we do not know survive. */
export async function rewriteTable<E extends TableEntry>(
  file: FlatTable<E>,
  edit: Pick<Edit<E>, 'items' | 'removed'>,
): Promise<Placed> {
  const { source, headerSize, alignment = 1, maxSize = Number.POSITIVE_INFINITY } = file;
  const { start, end } = file.table;
  const { table, rowAt } = copyRows(file, edit.items);
  const header = copyOf(source.read(0, headerSize));
  const area = { ...(file.area ?? dataAreaOf(file)), alignment };
  const layout = new Layout(source);
  layout.replace(0, headerSize, header);

  // In an empty archive everything meets at one offset, where the order of these calls decides.
  const isTableFirst = !file.table.source && (file.area !== undefined || area.end > start);
  let tableSpot = isTableFirst ? layout.replace(start, end - start, table) : undefined;
  const spots = await layout.placeEntries(
    edit,
    area,
    (content, _, index) => file.store?.(content, rowAt(index)) ?? content,
  );
  if (!file.table.source) tableSpot ??= layout.replace(start, end - start, table, alignment);
  if (file.padsEnd) layout.keepEndAligned(alignment);

  const archive = layout.settle();
  requireWithin(maxSize, source, archive);
  for (const [index, spot] of spots.entries()) file.placeRow(rowAt(index), spot, edit.items[index], archive.size);
  const placed = { archive, table, tableOffset: tableSpot?.offset ?? 0, spots };
  file.placeHeader?.(viewOf(header), placed);
  return placed;
}

/** A file that was already too large was made for an engine that takes it, so only growing past the limit is refused. */
function requireWithin(maxSize: number, before: Source, after: Source): void {
  if (after.size <= maxSize || before.size > maxSize) return;
  throw new GrafsError('limit', `it would take ${after.size} bytes; the format allows ${maxSize}`, {
    hint: 'Put some of the files in a second archive.',
  });
}

function copyRows<E extends TableEntry>(
  file: FlatTable<E>,
  items: readonly Item<E>[],
): { table: Uint8Array; rowAt(index: number): DataView } {
  const { start, end, source = file.source } = file.table;
  const old = source.read(start, end - start, 'the file table');
  const rowEnds = new Map(file.entries.map((entry, index) => [entry, file.entries[index + 1]?.rowOffset ?? end]));
  const starts = [0];
  const rows = items.map((item, index) => {
    const { operation, entry } = item;
    const name = operation === 'keep' ? item.name : spelling(item, file.separator ?? '/');
    let row = entry
      ? old.subarray(entry.rowOffset - start, (rowEnds.get(entry) as number) - start)
      : file.newRow(name, index);
    if (operation === 'rename') row = file.renameRow?.(row, name) ?? row;
    starts.push(starts[index] + row.length);
    return row;
  });
  const table = concatBytes(rows);
  return { table, rowAt: (index) => new DataView(table.buffer, starts[index], starts[index + 1] - starts[index]) };
}

function dataAreaOf({ source, entries, headerSize, table }: FlatTable<TableEntry>): DataArea {
  const isTableLast = entries.every(({ offset, storedSize }) => storedSize === 0 || offset < table.start);
  return isTableLast ? { start: headerSize, end: table.start } : { start: table.end, end: source.size };
}

/** A new name as the format stores it, refused if it takes more than `limit` bytes. */
export function nameBytes(name: string, encoding: Encoding, limit: number, title: string): Uint8Array {
  const encoded = encoding.encode(name);
  if (encoded.length <= limit) return encoded;
  throw new GrafsError('limit', `the name "${name}" takes ${encoded.length} bytes; ${title} allows ${limit}`);
}

/** A fixed-size name field with another name. Whatever follows both names' ends stays, as it may mean something. */
export function renamedField(field: Uint8Array, name: Uint8Array): Uint8Array {
  const renamed = copyOf(field).fill(0, 0, Math.max(untilNul(field).length, name.length + 1));
  renamed.set(name);
  return renamed;
}

/** The share of a table's first rows whose name looks like one, which tells a table from other bytes. */
export function shareOfNames<Row extends { name: Uint8Array }>(
  source: Source,
  offset: number,
  Row: RecordLayout<Row>,
  count: number,
): number {
  const sampled = Math.min(count, SAMPLED_ROWS);
  const names = new Cursor(source, offset).table(Row, sampled, 'the file table', (row) => untilNul(row.name));
  return sampled === 0 ? 1 : names.filter(looksLikeName).length / sampled;
}

export function looksLikeName(name: Uint8Array): boolean {
  return name.length > 0 && name.every((byte) => byte >= 0x20);
}
