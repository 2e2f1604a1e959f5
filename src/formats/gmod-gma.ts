import { ALL_OPERATIONS, defineFormat, signatureBid } from '../archive/index.js';
import {
  Cursor,
  concatBytes,
  GrafsError,
  JoinedSource,
  latin1Bytes,
  record,
  splitExtension,
  UTF8,
  u32,
  u64,
} from '../io/index.js';
import { asciiLower, dataOf, encodeNames, type NamedEntry, NUL, namedEntry, sortLike } from './common/stored-items.js';

/**
 * GMA, little-endian: a signature and version, facts about the add-on, then for each file a Word that counts from 1,
 * a NUL-ended name and a Row. A zero ends them, the data follows in that order, and last a CRC-32 of all before it.
 */
const SIGNATURES = ['GMAD\x01', 'GMAD\x02', 'GMAD\x03'];
/** The signature, the author's Steam id and a time. */
const FIXED_BYTES = 21;
const Word = record({ value: u32 });
const Row = record({ size: u64, crc: u32 });

interface GmaEntry extends NamedEntry {
  crc: number;
}

export const gmodGma = defineFormat<GmaEntry>({
  id: 'gmod-gma',
  title: "Garry's Mod GMA",
  games: ["Garry's Mod"],
  extensions: ['.gma'],
  versions: '1 to 3',
  operations: ALL_OPERATIONS,
  detect: (source) => signatureBid(source, SIGNATURES),

  read(source, { encoding }) {
    const cursor = new Cursor(source, FIXED_BYTES);
    if (!source.startsWith(SIGNATURES[0])) while (cursor.untilNul('the required content').length > 0);
    for (const what of ['the title', 'the description', 'the author']) cursor.untilNul(what);
    cursor.u32("the add-on's version");
    const tableStart = cursor.position;
    const entries: GmaEntry[] = [];
    let dataSize = 0;
    while (cursor.u32('the file table') !== 0) {
      const name = cursor.untilNul();
      const { size, crc } = cursor.record(Row, 'the file table');
      if (size > Number.MAX_SAFE_INTEGER - dataSize) throw new GrafsError('damaged', 'an entry has an impossible size');
      // Tools that skip the checksums write zeros.
      const checksum = crc === 0 ? undefined : ({ algorithm: 'crc32', value: crc } as const);
      entries.push({ ...namedEntry(name, encoding, source, dataSize, size), crc, checksum });
      dataSize += size;
    }
    for (const entry of entries) entry.offset += cursor.position;
    const trailer = source.slice(Math.min(cursor.position + dataSize, source.size));

    return {
      entries,
      async write(edit) {
        // The game mounts an add-on's files by their names in lower case.
        const order = sortLike(entries, encodeNames(edit.items, encoding, asciiLower));
        const table: Uint8Array[] = [];
        for (const [index, { nameBytes, entry, content }] of order.entries()) {
          const row = content
            ? { size: content.size, crc: await edit.checksum(content, 'crc32') }
            : (entry as GmaEntry);
          table.push(Word.encode({ value: index + 1 }), nameBytes, NUL, Row.encode(row));
        }
        const body = new JoinedSource(source.name, [
          source.slice(0, tableStart),
          concatBytes(table),
          Word.encode({}),
          ...order.map(dataOf),
        ]);
        const hasCrc = trailer.size === Word.size && trailer.read().some(Boolean);
        const ending = hasCrc ? Word.encode({ value: await edit.checksum(body, 'crc32') }) : trailer;
        return { archive: new JoinedSource(source.name, [body, ending]), order };
      },
    };
  },

  create: {
    blank(fileName) {
      const facts = UTF8.encode(`\0${splitExtension(fileName)[0]}\0{"description":"","type":"tool","tags":[]}\0\0`);
      const fixed = latin1Bytes(SIGNATURES[2].padEnd(FIXED_BYTES, '\0'));
      return { [fileName]: concatBytes([fixed, facts, Word.encode({ value: 1 }), Word.encode({}), Word.encode({})]) };
    },
  },
});
