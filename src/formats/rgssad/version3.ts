import { type Directory, usualSeparator } from '../../archive/index.js';
import {
  bytes,
  Cursor,
  concatBytes,
  copyOf,
  type Encoding,
  GrafsError,
  LIMITS,
  latin1Bytes,
  record,
  type Source,
  u32,
} from '../../io/index.js';
import { rewriteTable, type TableEntry } from '../common/flat-table.js';
import { contentCipher, HEADER_BYTES, NAME_BYTES, SIGNATURE } from './keys.js';

/**
 * Version 3: the Header, then per file a Row and a name, then a Row whose offset is 0, then data. Rows and names are
 * XORed with one key that comes from the seed.
 */
const Header = record({ signature: bytes(HEADER_BYTES), seed: u32 });
const Row = record({ offset: u32, size: u32, key: u32, nameLength: u32 });
/** Any seed will do for a new archive, and any key for a new file. */
const NEW_SEED = 0x5a3c;
const newKey = (index: number): number => Math.imul(index + 1, 0x9e3779b1) >>> 17;

const tableKey = (seed: number): number => Math.imul(seed, 9) + 3;

function xorName(name: Uint8Array, key: number): Uint8Array {
  const result = copyOf(name);
  for (let at = 0; at < result.length; at++) result[at] ^= key >>> ((at & 3) * 8);
  return result;
}

export function blankVersion3(): Uint8Array {
  const zero = tableKey(NEW_SEED);
  return concatBytes([
    Header.encode({ signature: latin1Bytes(`${SIGNATURE}\x03`), seed: NEW_SEED }),
    Row.encode({ offset: zero, size: zero, key: zero, nameLength: zero }),
  ]);
}

export function readVersion3(source: Source, encoding: Encoding): Directory<TableEntry> {
  const cursor = new Cursor(source);
  const key = tableKey(cursor.record(Header, 'the header').seed);
  const xor = (value: number): number => (value ^ key) >>> 0;
  const entries: TableEntry[] = [];
  // Some writers end the table with the offset alone.
  while (xor(cursor.u32('the file table')) !== 0 && entries.length <= LIMITS.entries) {
    const rowOffset = cursor.skip(-4).position;
    const row = cursor.record(Row, 'the file table');
    const [size, nameLength] = [xor(row.size), xor(row.nameLength)];
    if (nameLength > NAME_BYTES) {
      throw new GrafsError('damaged', `a name cannot be ${nameLength} bytes long`, { offset: rowOffset });
    }
    const name = encoding.decode(xorName(cursor.bytes(nameLength, 'a name'), key));
    const cipher = contentCipher(xor(row.key));
    entries.push({ name, source, offset: xor(row.offset), storedSize: size, size, cipher, rowOffset });
  }
  const tableEnd = cursor.position - 4;
  return {
    entries,
    write(edit) {
      const renameRow = (row: Uint8Array, name: string): Uint8Array => {
        const encoded = encoding.encode(name);
        return concatBytes([Row.encode({ nameLength: xor(encoded.length) }, row), xorName(encoded, key)]);
      };
      return rewriteTable(
        {
          source,
          entries,
          headerSize: Header.size,
          table: { start: Header.size, end: tableEnd },
          area: { start: tableEnd + Row.size, end: source.size },
          separator: usualSeparator(entries, '\\'),
          newRow: (name, index) => renameRow(Row.encode({ key: xor(newKey(index)) }), name),
          renameRow,
          store: (content, row) => edit.store(content, { cipher: contentCipher(xor(Row.read(row, 0).key)) }),
          placeRow: (row, { offset, length }) => Row.write(row, 0, { offset: xor(offset), size: xor(length) }),
        },
        edit,
      );
    },
  };
}
