import { ALL_OPERATIONS, defineFormat, signatureBid } from '../archive/index.js';
import type { CodecSpec } from '../codecs/index.js';
import {
  bytes,
  Cursor,
  concatBytes,
  copyOf,
  GrafsError,
  JoinedSource,
  latin1Bytes,
  latin1Text,
  record,
  type Source,
  u32,
  viewOf,
} from '../io/index.js';
import {
  dataOf,
  encodeNames,
  type NamedEntry,
  NUL,
  namedEntry,
  sortLike,
  withBackslashes,
} from './common/stored-items.js';

/**
 * Total War `.pack`, little-endian: the Header, the names of the packs that it needs, a table, then the data in that
 * order. A row is a size, perhaps a time, from version 5 a byte that says whether it is compressed, and a name.
 */
const Header = record({ signature: bytes(4), flags: u32, packCount: u32, packsSize: u32, count: u32, tableSize: u32 });
const FLAG = { encryptedData: 0x10, times: 0x40, encryptedTable: 0x80, longHeader: 0x100 };
const MOD_TYPE = 3;
const LONG_HEADER_BYTES = 20;
/** Old downloads from the Steam Workshop have eight bytes before the header. */
const WORKSHOP = { signature: 'MFH', size: 8 };

/** By version: the size of a time, and of what follows the Header. */
const VERSIONS: Record<string, { timeBytes: number; extraBytes: number }> = {
  PFH5: { timeBytes: 4, extraBytes: 4 },
  PFH0: { timeBytes: 0, extraBytes: 0 },
  PFH2: { timeBytes: 8, extraBytes: 8 },
  PFH3: { timeBytes: 8, extraBytes: 8 },
  PFH4: { timeBytes: 4, extraBytes: 4 },
  PFH6: { timeBytes: 4, extraBytes: 284 },
};

/** Compressed data is its size and then a stream, whose first bytes tell its kind. */
const STREAMS: Record<string, CodecSpec> = {
  '\x28\xb5\x2f\xfd': { name: 'zstd' },
  '\x04\x22\x4d\x18': { name: 'lz4f' },
};
const LZMA: CodecSpec = { name: 'lzma' };

interface PackEntry extends NamedEntry {
  /** The row up to the name. */
  fields: Uint8Array;
}

const startOf = (source: Source): number => (source.startsWith(WORKSHOP.signature) ? WORKSHOP.size : 0);

export const totalwarPack = defineFormat<PackEntry>({
  id: 'totalwar-pack',
  title: 'Total War PACK',
  games: ['Total War, from Empire to Warhammer III'],
  extensions: ['.pack'],
  versions: 'PFH0 and PFH2 to PFH6, without encryption',
  operations: ALL_OPERATIONS,
  limits: { entryBytes: 2 ** 32 - 1 },
  detect: (source) => signatureBid(source, Object.keys(VERSIONS), 'likely', startOf(source)),

  read(source, { encoding }) {
    const start = startOf(source);
    const { signature, flags, packsSize, count, tableSize } = new Cursor(source, start).record(Header, 'the header');
    const version = latin1Text(signature);
    const { timeBytes, extraBytes } = VERSIONS[version] ?? VERSIONS.PFH5;
    const tableStart = start + Header.size + extraBytes + (flags & FLAG.longHeader ? LONG_HEADER_BYTES : 0) + packsSize;
    const table = new Cursor(source.slice(tableStart, tableSize));
    if (flags & (FLAG.encryptedData | FLAG.encryptedTable))
      throw new GrafsError('unsupported', 'encrypted packs are not supported');
    const hasMethod = version >= 'PFH5';
    const fieldsSize = 4 + (flags & FLAG.times ? timeBytes : 0) + Number(hasMethod);
    table.expect(count, fieldsSize + 1, 'the file table');
    let offset = tableStart + tableSize;
    const entries = Array.from({ length: count }, (): PackEntry => {
      const fields = table.bytes(fieldsSize, 'the file table');
      const size = viewOf(fields).getUint32(0, true);
      const entry = { ...namedEntry(table.untilNul(), encoding, source, offset, size), fields };
      offset += size;
      return hasMethod && fields[fieldsSize - 1] !== 0 ? compressed(entry) : entry;
    });
    const trailer = source.slice(Math.min(offset, source.size));

    return {
      entries,
      variant: version.toLowerCase(),
      write(edit) {
        const order = sortLike(entries, encodeNames(edit.items, encoding, withBackslashes));
        const rows = order.flatMap(({ nameBytes, entry, content }) => {
          const fields = entry ? copyOf(entry.fields) : new Uint8Array(fieldsSize);
          // New content is stored plainly: each game reads only some of the codecs, and not for every kind of file.
          if (content) u32.write(viewOf(fields), 0, content.size, 'size');
          if (content && hasMethod) fields[fieldsSize - 1] = 0;
          return [fields, nameBytes, NUL];
        });
        const newTable = concatBytes(rows);
        const header = copyOf(source.read(0, tableStart));
        Header.write(viewOf(header), start, { count: order.length, tableSize: newTable.length });
        return { archive: new JoinedSource(source.name, [header, newTable, ...order.map(dataOf), trailer]), order };
      },
    };
  },

  create: {
    variants: ['pfh5', 'pfh4', 'pfh3', 'pfh2', 'pfh0'],
    blank(fileName, variant = 'pfh5') {
      const version = variant.toUpperCase();
      const header = Header.encode({ signature: latin1Bytes(version), flags: MOD_TYPE });
      return { [fileName]: concatBytes([header, new Uint8Array(VERSIONS[version].extraBytes)]) };
    },
  },
});

function compressed(entry: PackEntry): PackEntry {
  const { source, offset, storedSize } = entry;
  if (storedSize < 8 || !source.has(offset, 8)) return entry;
  const head = source.read(offset, 8);
  const size = viewOf(head).getUint32(0, true);
  const codec = STREAMS[latin1Text(head.subarray(4))] ?? LZMA;
  return { ...entry, size, parts: [{ source, offset: offset + 4, storedSize: storedSize - 4, size, codec }] };
}
