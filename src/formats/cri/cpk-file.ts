import type { RawEntry } from '../../archive/index.js';
import type { CodecSpec } from '../../codecs/index.js';
import { bytes, Cursor, concatBytes, GrafsError, record, type Source, u32, u64 } from '../../io/index.js';
import type { NamedEntry } from '../common/stored-items.js';
import { encodeTable, isMasked, numberIn, parseTable, toggleMask, type UtfRow, type UtfTable } from './utf-table.js';

/**
 * CPK: a header table points to the content and to further tables, each in a Packet. TOC lists the files by name,
 * ITOC by id, ETOC has their times, and GTOC puts them in groups. With no TOC, the files lie in the order of their ids.
 */
const Packet = record({ tag: bytes(4), unused: u32, size: u64 });
export const SECTIONS = ['Toc', 'Itoc', 'Etoc', 'Gtoc', 'Htoc', 'Hgtoc'] as const;
export type SectionName = (typeof SECTIONS)[number];
export const HEADER_BYTES = 0x800;
export const CRILAYLA: CodecSpec = { name: 'crilayla' };

export interface Section {
  offset: number;
  /** With its Packet. */
  length: number;
  table: UtfTable;
}

export interface CpkEntry extends NamedEntry {
  row: UtfRow;
  /** Its row's number in the TOC. */
  place: number;
}

export interface CpkFile {
  source: Source;
  header: Section;
  fields: UtfRow;
  sections: Partial<Record<SectionName, Section>>;
  alignment: number;
}

function readSection(source: Source, offset: number, what: string): Section {
  const cursor = new Cursor(source, offset);
  const { size } = cursor.record(Packet, what);
  return { offset, length: Packet.size + size, table: parseTable(cursor.bytes(size, what)) };
}

export function readCpkFile(source: Source): CpkFile {
  const header = readSection(source, 0, 'the header');
  const [fields] = header.table.rows;
  if (!fields) throw new GrafsError('damaged', 'its header is empty');
  const sections: CpkFile['sections'] = {};
  for (const name of SECTIONS) {
    const offset = numberIn(fields, `${name}Offset`);
    // Tools that patch an archive often cut off the times at its end, which games do not read.
    const isLost = name === 'Etoc' && !source.startsWith('ETOC', offset);
    if (offset > 0 && !isLost) sections[name] = readSection(source, offset, `the ${name.toUpperCase()} table`);
  }
  const alignment = numberIn(fields, 'Align') || 1;
  if (alignment > 0xffff) throw new GrafsError('damaged', `its header has the impossible alignment ${alignment}`);
  return { source, header, fields, sections, alignment };
}

/** A section with another table, masked if the old one was. */
export function encodeSection(source: Source, { offset }: Section, table: UtfTable): Uint8Array {
  const old = source.read(offset, Packet.size + 4);
  const encoded = encodeTable(table);
  return concatBytes([
    Packet.encode({ size: encoded.length }, old),
    isMasked(old.subarray(Packet.size)) ? toggleMask(encoded) : encoded,
  ]);
}

/** The TOC's offsets count from here. */
export const offsetBase = (tocOffset: number, contentOffset: number): number =>
  Math.min(tocOffset, contentOffset || tocOffset, HEADER_BYTES);

export function extentOf(source: Source, offset: number, row: UtfRow): Omit<RawEntry, 'name'> {
  const storedSize = numberIn(row, 'FileSize');
  const size = numberIn(row, 'ExtractSize') || storedSize;
  const plain = { source, offset, storedSize, size: storedSize };
  if (size === storedSize || !source.has(offset, storedSize)) return plain;
  if (source.startsWith('CRILAYLA', offset) || source.startsWith('\0'.repeat(8), offset))
    return { ...plain, size, codec: CRILAYLA };
  return { ...plain, size, damage: "it is encrypted, or compressed in the game's own way", obstacle: 'unsupported' };
}

/** An ITOC that stands alone holds two tables of ids and sizes: one for files under 64 KiB, and one for the others. */
export const ID_TABLES = [
  { column: 'DataL', count: 'FilesL' },
  { column: 'DataH', count: 'FilesH' },
] as const;

export function idTables(itoc: Section): (UtfTable | undefined)[] {
  return ID_TABLES.map(({ column }) => {
    const data = itoc.table.rows[0]?.[column];
    return data instanceof Uint8Array && data.length > 0 ? parseTable(data) : undefined;
  });
}
