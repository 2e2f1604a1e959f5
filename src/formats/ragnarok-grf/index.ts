import {
  ALL_OPERATIONS,
  type Directory,
  defineFormat,
  type Edit,
  type Item,
  type ReadContext,
  type Rewrite,
  signatureBid,
} from '../../archive/index.js';
import type { CodecSpec } from '../../codecs/index.js';
import {
  alignUp,
  bytes,
  Cursor,
  concatBytes,
  copyOf,
  GrafsError,
  hex,
  JoinedSource,
  latin1Bytes,
  record,
  type Source,
  u32,
  u64,
  viewOf,
} from '../../io/index.js';
import {
  changesNothing,
  dataOf,
  encodeNames,
  type NamedEntry,
  namedEntry,
  withBackslashes,
} from '../common/stored-items.js';
import { rewriteIndexed } from '../common/trailing-index.js';
import { BLOCK_BYTES, FLAG, type GrfRow, packedTable, SCRAMBLED_TABLE, type TableKind } from './tables.js';

/** GRF, little-endian: the Header, zlib streams, and a table. Before version 3 the count has `seed` and 7 added. */
const Header = record({ signature: bytes(16), key: bytes(14), tableOffset: u32, seed: u32, count: u32, version: u32 });
const WideHeader = record({ start: bytes(30), tableOffset: u64, count: u32, version: u32 });
const SIGNATURES = ['Master of Magic\0', 'Event Horizon\0'];
const COUNT_BIAS = 7;
const ZLIB: CodecSpec = { name: 'zlib' };
const ZLIB_OR_STORED: CodecSpec = { name: 'zlib_noerror' };
const KINDS: Record<number, TableKind | undefined> = {
  1: SCRAMBLED_TABLE,
  2: packedTable(false),
  3: packedTable(true),
};
/** A zlib stream of nothing. */
const EMPTY_TABLE = '\x08\0\0\0\0\0\0\0\x78\x9c\x03\0\0\0\0\x01';

interface GrfEntry extends NamedEntry {
  row: GrfRow;
}

export const ragnarokGrf = defineFormat<GrfEntry>({
  id: 'ragnarok-grf',
  title: 'Ragnarok GRF',
  games: ['Ragnarok Online'],
  extensions: ['.grf', '.gpf'],
  versions: '0x102, 0x103, 0x200 and 0x300',
  operations: ALL_OPERATIONS,
  limits: { nameBytes: 251 },
  detect: (source) => signatureBid(source, SIGNATURES),
  read,
  create: {
    blank(fileName) {
      const header = Header.encode({ signature: latin1Bytes(SIGNATURES[0]), count: COUNT_BIAS, version: 0x200 });
      return { [fileName]: concatBytes([header, latin1Bytes(EMPTY_TABLE)]) };
    },
  },
});

async function read(source: Source, { encoding }: ReadContext): Promise<Directory<GrfEntry>> {
  const header = new Cursor(source).record(Header, 'the header');
  const kind = KINDS[header.version >>> 8];
  if (!kind) throw new GrafsError('unsupported', `GRF version ${hex(header.version)} is not supported`);
  const isWide = kind === KINDS[3];
  const bias = isWide ? 0 : header.seed + COUNT_BIAS;
  const tableStart = Header.size + (isWide ? new Cursor(source).record(WideHeader) : header).tableOffset;
  const { rows, length } = await kind.read(source, tableStart, header.count - bias);
  // Folders have rows too, with junk for sizes.
  const folders = rows.filter(({ flags }) => !(flags & FLAG.file));
  const entries = rows
    .filter(({ flags }) => flags & FLAG.file)
    .map((row): GrfEntry => {
      const entry = { ...namedEntry(row.name, encoding, source, Header.size + row.offset, row.size), row };
      if (row.size === 0) return entry;
      const cipher = kind.cipherOf(row);
      const codec = row.packedSize === row.size ? ZLIB_OR_STORED : ZLIB;
      return { ...entry, storedSize: cipher ? row.storedSize : row.packedSize, codec, cipher };
    });

  const write = async (edit: Edit<GrfEntry>): Promise<Rewrite<GrfEntry>> => {
    if (changesNothing(edit)) return { archive: source };
    const items: Item<GrfEntry>[] = [];
    const newRows: GrfRow[] = [];
    for (const item of encodeNames(edit.items, encoding, withBackslashes)) {
      const { entry, content, nameBytes: name } = item;
      let stored: Source | undefined;
      let row = { ...entry?.row, name } as GrfRow;
      if (content) {
        const packed = await edit.store(content, { codec: ZLIB });
        row = {
          name,
          packedSize: packed.size,
          storedSize: alignUp(packed.size, BLOCK_BYTES),
          size: content.size,
          flags: FLAG.file,
          offset: 0,
        };
        const padded = new JoinedSource(content.name, [packed, new Uint8Array(row.storedSize - packed.size)]);
        stored = await edit.store(padded, { cipher: kind.cipherOf(row) });
      } else if (entry?.cipher && entry.cipher !== kind.cipherOf(row)) {
        // In version 1 the extension picks the cipher.
        const plain = await edit.store(dataOf(item), { cipher: { ...entry.cipher, inverse: true } });
        stored = await edit.store(plain, { cipher: kind.cipherOf(row) });
      }
      items.push({ ...item, content: stored } as Item<GrfEntry>);
      newRows.push(row);
    }
    const encodeHeader = (indexOffset: number): Uint8Array => {
      const encoded = copyOf(source.read(0, Header.size));
      const fields = { tableOffset: indexOffset - Header.size, count: newRows.length + folders.length + bias };
      (isWide ? WideHeader : Header).write(viewOf(encoded), 0, fields);
      return encoded;
    };
    const archive = await rewriteIndexed(
      {
        source,
        pointer: { start: 0, end: Header.size, encode: encodeHeader },
        index: { start: tableStart, end: tableStart + length },
        segmentsOf: ({ offset, row }) => [{ offset, storedSize: row.storedSize }],
        encodeIndex: (spots) =>
          kind.encode([
            ...folders,
            ...newRows.map((row, place) => ({ ...row, offset: Math.max(spots[place][0].offset - Header.size, 0) })),
          ]),
      },
      { ...edit, items },
    );
    return { archive };
  };
  return { entries, variant: hex(header.version), write };
}
