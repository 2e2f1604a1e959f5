import { type Edit, hasNewName, type Item, Layout, type Rewrite, type Spot } from '../../archive/index.js';
import {
  alignUp,
  type Content,
  copyOf,
  type Encoding,
  GrafsError,
  JoinedSource,
  latin1Text,
  type Source,
} from '../../io/index.js';
import { requireDistinctKeys, requireNumber } from '../common/derived-names.js';
import {
  asciiLower,
  asciiUpper,
  changesNothing,
  dataOf,
  encodeNames,
  keepsNames,
  sortLike,
} from '../common/stored-items.js';
import {
  type CpkEntry,
  type CpkFile,
  CRILAYLA,
  encodeSection,
  HEADER_BYTES,
  ID_TABLES,
  idTables,
  offsetBase,
  SECTIONS,
  type Section,
  type SectionName,
} from './cpk-file.js';
import { encodeTable, numberIn, type UtfRow, type UtfTable, withVarying } from './utf-table.js';

/** CRILAYLA leaves this many bytes as they are, so that nothing smaller gains by it. */
const LEAST_PACKED_BYTES = 0x100;
/** The header's last bytes are a copyright notice, which games check. */
const NOTICE_BYTES = 6;
const SMALL_FILE_LIMIT = 0x10000;

interface Listed {
  item: Item<CpkEntry>;
  row: UtfRow;
  stored: Source;
}

type Tables = Partial<Record<SectionName, UtfTable>>;

export async function writeCpk(
  file: CpkFile,
  entries: CpkEntry[],
  edit: Edit<CpkEntry>,
  encoding: Encoding,
): Promise<Rewrite<CpkEntry>> {
  const { source, fields, sections, alignment } = file;
  if (changesNothing(edit)) return { archive: source };
  const listed = sections.Toc ? listByName(sections.Toc, entries, edit, encoding) : listById(edit);
  for (const one of listed) {
    const { entry, content } = one.item;
    if (!content) continue;
    const packed =
      entry?.codec && content.size > LEAST_PACKED_BYTES ? await edit.store(content, { codec: CRILAYLA }) : content;
    one.stored = packed.size < content.size ? packed : content;
    Object.assign(one.row, { FileSize: BigInt(one.stored.size), ExtractSize: BigInt(content.size) });
  }
  const tables = sections.Toc
    ? namedTables(file, listed, !keepsNames(edit))
    : idOnlyTables(sections.Itoc as Section, listed);

  const contentStart = numberIn(fields, 'ContentOffset');
  const dataEnd = entries.reduce((end, { offset, storedSize }) => Math.max(end, offset + storedSize), contentStart);
  const contentEnd = Math.min(alignUp(dataEnd, alignment), source.size);
  const headerEnd = Math.max(
    file.header.length,
    Math.min(HEADER_BYTES, contentStart, ...Object.values(sections).map(({ offset }) => offset)),
  );
  const header = copyOf(source.read(0, headerEnd, 'the header'));
  const layout = new Layout(source);
  layout.replace(0, headerEnd, header);
  const start = layout.keep(contentStart, 0, alignment);
  let spots: Spot[] = [];
  if (sections.Toc) {
    const items = listed.map(({ item }) => item);
    spots = await layout.placeEntries(
      { ...edit, items },
      { start: contentStart, end: contentEnd, alignment },
      (_, __, place) => listed[place].stored,
    );
  } else {
    const pieces = listed.flatMap(({ stored }): Content[] => [
      stored,
      new Uint8Array(alignUp(stored.size, alignment) - stored.size),
    ]);
    layout.replace(contentStart, contentEnd - contentStart, new JoinedSource(source.name, pieces));
  }
  const end = layout.keep(contentEnd, 0, alignment);
  const placed = SECTIONS.flatMap((name) => {
    const [section, table] = [sections[name], tables[name]];
    if (!section) return [];
    const bytes = table && encodeSection(source, section, table);
    const spot = bytes
      ? layout.replace(section.offset, section.length, bytes, alignment)
      : layout.keep(section.offset, section.length, alignment);
    return { name, bytes, spot };
  });
  const archive = layout.settle();

  const toc = placed.find(({ name }) => name === 'Toc');
  if (toc) {
    const base = offsetBase(toc.spot.offset, start.offset);
    for (const [place, { row }] of listed.entries()) row.FileOffset = BigInt(Math.max(spots[place].offset - base, 0));
    toc.bytes?.set(encodeSection(source, sections.Toc as Section, tables.Toc as UtfTable));
  }
  const growth = (column: string): number =>
    listed.reduce((sum, { row }) => sum + numberIn(row, column), 0) -
    entries.reduce((sum, { row }) => sum + numberIn(row, column), 0);
  const values: Record<string, number> = {
    FileSize: archive.size,
    ContentOffset: start.offset,
    ContentSize: end.offset - start.offset,
    Files: listed.length,
    // CRI's own tool fills in these two the other way round from their names.
    EnabledPackedSize: numberIn(fields, 'EnabledPackedSize') + growth('ExtractSize'),
    EnabledDataSize: numberIn(fields, 'EnabledDataSize') + growth('FileSize'),
  };
  if (!sections.Etoc) Object.assign(values, { EtocOffset: 0, EtocSize: 0 });
  for (const { name, spot } of placed)
    Object.assign(values, { [`${name}Offset`]: spot.offset, [`${name}Size`]: spot.length });
  const row = { ...fields };
  for (const [column, value] of Object.entries(values))
    if (row[column] !== undefined) row[column] = BigInt(Math.max(value, 0));
  const encoded = encodeSection(source, file.header, { ...file.header.table, rows: [row] });
  if (encoded.length > Math.max(file.header.length, headerEnd - NOTICE_BYTES))
    throw new GrafsError('limit', 'its header has no room to grow');
  header.fill(0, 0, file.header.length).set(encoded);
  return { archive, order: listed.map(({ item }) => item) };
}

function listByName(toc: Section, entries: CpkEntry[], edit: Edit<CpkEntry>, encoding: Encoding): Listed[] {
  const constants = Object.fromEntries(toc.table.columns.map(({ name, constant }) => [name, constant]));
  let nextId = entries.reduce((next, { row }) => Math.max(next, numberIn(row, 'ID') + 1), 0);
  return sortLike(entries, encodeNames(edit.items, encoding), [asciiUpper, asciiLower, (name) => name]).map((item) => {
    const row: UtfRow = item.entry ? { ...item.entry.row } : { ...constants, ID: BigInt(nextId++) };
    const path = latin1Text(item.nameBytes);
    const slash = path.lastIndexOf('/');
    if (hasNewName(item))
      Object.assign(row, { DirName: path.slice(0, Math.max(slash, 0)), FileName: path.slice(slash + 1) });
    return { item, row, stored: dataOf(item) };
  });
}

function listById({ items }: Edit<CpkEntry>): Listed[] {
  const listed = items.map((item) => ({
    item,
    row: { ...item.entry?.row, ID: BigInt(requireNumber(item.name, 'CPK')) },
    stored: dataOf(item),
  }));
  requireDistinctKeys(
    items,
    listed.map(({ row }) => Number(row.ID)),
    'id',
  );
  return listed.sort((a, b) => Number(a.row.ID - b.row.ID));
}

function namedTables({ sections: { Toc, Itoc, Etoc } }: CpkFile, listed: Listed[], hasNewRows: boolean): Tables {
  const rows = listed.map(({ row }) => row);
  const tables: Tables = { Toc: withVarying({ ...(Toc as Section).table, rows }, ['FileOffset']) };
  if (Itoc?.table.columns.some(({ name }) => name === 'DataL'))
    Object.assign(
      tables,
      idOnlyTables(
        Itoc,
        listed.toSorted((a, b) => numberIn(a.row, 'ID') - numberIn(b.row, 'ID')),
      ),
    );
  else if (Itoc && hasNewRows) {
    const byId = rows
      .map((row, place) => ({ ID: row.ID, TocIndex: BigInt(place) }))
      .sort((a, b) => numberIn(a, 'ID') - numberIn(b, 'ID'));
    tables.Itoc = { ...Itoc.table, rows: byId };
  }
  if (Etoc && hasNewRows) {
    // It has a row for each of the TOC's, and one more with the folder that the archive was made from.
    const old = Etoc.table.rows;
    const times = listed.map(({ item }) => old[item.entry?.place ?? 0] ?? {});
    tables.Etoc = { ...Etoc.table, rows: [...times, ...old.slice((Toc as Section).table.rows.length)] };
  }
  return tables;
}

function idOnlyTables(itoc: Section, listed: Listed[]): Tables {
  const isSmall = ({ row }: Listed): boolean =>
    Math.max(numberIn(row, 'FileSize'), numberIn(row, 'ExtractSize')) < SMALL_FILE_LIMIT;
  const row = { ...itoc.table.rows[0] };
  idTables(itoc).forEach((old, index) => {
    const { column, count } = ID_TABLES[index];
    const rows = listed.filter((one) => isSmall(one) === (index === 0)).map((one) => one.row);
    const sizeFlags = index === 0 ? 0x52 : 0x54;
    const columns = [
      { name: 'ID', flags: 0x52 },
      { name: 'FileSize', flags: sizeFlags },
      { name: 'ExtractSize', flags: sizeFlags },
    ];
    const table = old ?? { name: `CpkItoc${column.at(-1)}`, encoding: itoc.table.encoding, columns };
    Object.assign(row, { [column]: encodeTable({ ...table, rows }), [count]: BigInt(rows.length) });
  });
  return { Itoc: { ...itoc.table, rows: [row] } };
}
