import {
  ALL_OPERATIONS,
  bid,
  defineFormat,
  type Edit,
  observedAlignment,
  type Rewrite,
  signatureBid,
  usualSeparator,
} from '../archive/index.js';
import {
  bytes,
  Cursor,
  concatBytes,
  type Encoding,
  type Field,
  GrafsError,
  latin1Bytes,
  latin1Text,
  type RecordLayout,
  record,
  type Source,
  u16be,
  u32be,
} from '../io/index.js';
import { looksLikeName, type Placed, rewriteTable, SIGNED_OFFSET_LIMIT, type TableEntry } from './common/flat-table.js';

/**
 * EA `.big` and `.viv`, big-endian: a header, then per file a Row and a name ending in NUL, then data. The header's
 * `tableEnd` may count a trailer such as "L253" or the padding after it, and the games do not agree on that.
 */
interface Kind {
  Header: RecordLayout<{ count: number; tableEnd: number }>;
  Row: RecordLayout<{ offset: number; size: number }>;
}

const u24be: Field<number> = {
  size: 3,
  read: (view, at) => view.getUint16(at) * 256 + view.getUint8(at + 2),
  write(view, at, value, label) {
    if (value >= 2 ** 24) throw new GrafsError('limit', `the format's 24-bit "${label}" field cannot hold ${value}`);
    view.setUint16(at, value >> 8);
    view.setUint8(at + 2, value);
  },
};

const WideHeader = record({ signature: bytes(4), archiveSize: bytes(4), count: u32be, tableEnd: u32be });
const WIDE: Kind = { Header: WideHeader, Row: record({ offset: u32be, size: u32be }) };
/** Its `tableEnd` counts from the end of that field. */
const NARROW: Kind = {
  Header: record({ signature: bytes(2), tableEnd: u16be, count: u16be }),
  Row: record({ offset: u24be, size: u24be }),
};
const NARROW_SIGNATURE = '\xc0\xfb';
const WIDE_SIGNATURES = ['BIGF', 'BIG4', 'BIGH'];
const NARROW_VARIANT = 'C0FB';
const UNSUPPORTED: [signature: RegExp, name: string][] = [
  [/^BIG[5-9]/, 'BIG5 and later'],
  [/^EB\0./s, 'the "EB" kind of BIG'],
];
const ARCHIVE_SIZE_OFFSET = 4;
/** The games keep a name in a buffer of 260 bytes. */
const NAME_BYTES = 259;
/** How far a size in the header may be from the truth and still count as that size. */
const SLACK_BYTES = 4096;

function variantOf(source: Source): string | undefined {
  if (source.startsWith(NARROW_SIGNATURE)) return NARROW_VARIANT;
  return WIDE_SIGNATURES.find((signature) => source.startsWith(signature));
}

function unsupportedKind(source: Source): string | undefined {
  const head = latin1Text(source.head(4));
  return UNSUPPORTED.find(([signature]) => signature.test(head))?.[1];
}

export const eaBig = defineFormat<TableEntry>({
  id: 'ea-big',
  title: 'EA BIG',
  games: ['Command & Conquer: Generals', 'The Battle for Middle-earth', 'Need for Speed', 'FIFA'],
  extensions: ['.big', '.viv'],
  versions: 'BIGF, BIG4, BIGH, C0FB',
  operations: ALL_OPERATIONS,
  limits: {
    nameBytes: NAME_BYTES,
    engine: { name: 'the engine of Generals, whose offsets are signed,', archiveBytes: SIGNED_OFFSET_LIMIT },
  },
  // The signatures are short, or ordinary letters.
  detect: (source) =>
    unsupportedKind(source)
      ? bid('likely', 'it starts like a newer BIG')
      : signatureBid(source, [...WIDE_SIGNATURES, NARROW_SIGNATURE], 'likely'),

  read(source, { encoding }) {
    const unsupported = unsupportedKind(source);
    if (unsupported) throw new GrafsError('unsupported', `${unsupported} is not supported`);
    const variant = variantOf(source);
    const kind = variant === NARROW_VARIANT ? NARROW : WIDE;
    const cursor = new Cursor(source);
    const header = cursor.record(kind.Header, 'the header');
    cursor.expect(header.count, kind.Row.size + 1, 'the file table');
    const entries: TableEntry[] = [];
    let named = 0;
    while (entries.length < header.count) {
      const rowOffset = cursor.position;
      const { offset, size } = cursor.record(kind.Row, 'the file table');
      const name = cursor.untilNul();
      if (looksLikeName(name)) named++;
      entries.push({ name: encoding.decode(name), source, offset, storedSize: size, size, rowOffset });
    }
    const tableEnd = cursor.position;
    if (named * 2 < entries.length || (kind === NARROW && Math.abs(header.tableEnd + 4 - tableEnd) > 16)) {
      throw new GrafsError('damaged', 'no BIG file table follows its header');
    }
    const file = { source, entries, encoding, kind, tableEnd, statedEnd: header.tableEnd };
    return { entries, variant, write: (edit) => write(file, edit) };
  },

  create: {
    variants: [...WIDE_SIGNATURES, NARROW_VARIANT],
    blank(fileName, variant = WIDE_SIGNATURES[0]) {
      if (variant === NARROW_VARIANT) return { [fileName]: latin1Bytes(`${NARROW_SIGNATURE}\0\x02\0\0`) };
      const { size } = WideHeader;
      const header = { signature: latin1Bytes(variant), archiveSize: Uint8Array.of(size), tableEnd: size };
      return { [fileName]: WideHeader.encode(header) };
    },
  },
});

interface BigFile {
  source: Source;
  entries: TableEntry[];
  encoding: Encoding;
  kind: Kind;
  tableEnd: number;
  /** What the header gives as the table's end. */
  statedEnd: number;
}

async function write(file: BigFile, edit: Edit<TableEntry>): Promise<Rewrite<TableEntry>> {
  const { source, entries, encoding, kind, tableEnd, statedEnd } = file;
  const { Header, Row } = kind;
  const rowOf = (fields: Uint8Array, name: string): Uint8Array =>
    concatBytes([fields.subarray(0, Row.size), encoding.encode(name), Uint8Array.of(0)]);
  const dataStart = firstOffset(entries.filter(({ size }) => size > 0)) ?? source.size;
  const { archive } = await rewriteTable(
    {
      source,
      entries,
      headerSize: Header.size,
      table: { start: Header.size, end: tableEnd },
      area: { start: Math.max(tableEnd, dataStart), end: source.size },
      alignment: observedAlignment(entries),
      maxSize: 2 ** (Row.size * 4) - 1,
      separator: usualSeparator(entries, '\\'),
      newRow: (name) => rowOf(Row.encode({}), name),
      renameRow: rowOf,
      placeRow: (row, { offset, length }) => Row.write(row, 0, { offset, size: length }),
      placeHeader(header, placed) {
        const { spots, table } = placed;
        const movedEnd = Math.max(statedEnd + Header.size + table.length - tableEnd, 0);
        const movedData = statedEnd === dataStart ? firstOffset(spots.filter(({ length }) => length > 0)) : undefined;
        Header.write(header, 0, { count: spots.length, tableEnd: movedData ?? movedEnd });
        if (kind === WIDE) patchArchiveSize(header, source.size, placed);
      },
    },
    edit,
  );
  return { archive };
}

function firstOffset(places: readonly { offset: number }[]): number | undefined {
  return places.length > 0 ? places.reduce((first, { offset }) => Math.min(first, offset), Infinity) : undefined;
}

/** Some games store it little-endian and some big-endian. A field that is not the size in either order is left alone. */
function patchArchiveSize(header: DataView, oldSize: number, { archive }: Placed): void {
  const errorAs = (littleEndian: boolean): number => header.getUint32(ARCHIVE_SIZE_OFFSET, littleEndian) - oldSize;
  const littleEndian = Math.abs(errorAs(true)) <= Math.abs(errorAs(false));
  const error = errorAs(littleEndian);
  if (Math.abs(error) < Math.min(SLACK_BYTES, oldSize)) {
    header.setUint32(ARCHIVE_SIZE_OFFSET, Math.max(archive.size + error, 0), littleEndian);
  }
}
