import {
  ALL_OPERATIONS,
  type Bid,
  bid,
  checksumOf,
  type Directory,
  defineFormat,
  type ReadContext,
  sameChecksum,
  signatureBid,
} from '../archive/index.js';
import type { CodecSpec } from '../codecs/index.js';
import {
  Cursor,
  concatBytes,
  GrafsError,
  JoinedSource,
  latin1Text,
  record,
  type Source,
  u32,
  viewOf,
} from '../io/index.js';
import { looksLikeName } from './common/flat-table.js';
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
 * PBO, little-endian: a NUL-ended name and a Row for each file, up to an empty name, then the data in that order.
 * A first row without a name may announce properties, such as the prefix. Since Arma, a NUL and a SHA-1 end the file.
 */
const Row = record({ method: u32, size: u32, reserved: u32, time: u32, storedSize: u32 });
const METHOD = { stored: 0, properties: 0x56657273, compressed: 0x43707273, encrypted: 0x456e6372 };
const SIGNATURE = '\0sreV';
const BARE_START = /^[ -\xff]{1,200}\0(?:\0{4}|srpC)/;
const LZSS: CodecSpec = { name: 'pbo_lzss' };
const DIGEST_BYTES = 21;

interface PboEntry extends NamedEntry {
  row: Uint8Array;
}

export const armaPbo = defineFormat<PboEntry>({
  id: 'arma-pbo',
  title: 'Bohemia PBO',
  games: ['Operation Flashpoint', 'Arma 1 to 3', 'DayZ'],
  extensions: ['.pbo'],
  versions: 'with or without properties, compression and a checksum',
  operations: ALL_OPERATIONS,
  limits: { entryBytes: 2 ** 32 - 1 },
  hasSignature: false,
  detect: (source, context) => signatureBid(source, SIGNATURE) ?? bareBid(source, context),
  read,
  create: {
    blank(fileName) {
      const properties = concatBytes([NUL, Row.encode({ method: METHOD.properties }), NUL]);
      return { [fileName]: concatBytes([properties, NUL, Row.encode({}), new Uint8Array(DIGEST_BYTES)]) };
    },
  },
});

/** Missions and Flashpoint's add-ons start with their first file's row. */
function bareBid(source: Source, context: ReadContext): Bid | undefined {
  if (!BARE_START.test(latin1Text(source.head(256)))) return undefined;
  try {
    const { entries } = read(source, context);
    const { offset, storedSize } = entries[entries.length - 1];
    const rest = source.size - offset - storedSize;
    const fits = [0, 5, DIGEST_BYTES].includes(rest) || /\.pbo$/i.test(context.fileName);
    const isConvincing = fits && entries.every(isPlausible) && entries.some(({ name }) => name.includes('.'));
    return isConvincing ? bid('possible', 'its rows of names and sizes add up to its size') : undefined;
  } catch (error) {
    if (error instanceof GrafsError) return undefined;
    throw error;
  }
}

function isPlausible({ nameBytes, row }: PboEntry): boolean {
  const { method, size, storedSize } = Row.read(viewOf(row), 0);
  const isStored = method === METHOD.stored && (size === 0 || size === storedSize);
  return looksLikeName(nameBytes) && (isStored || method === METHOD.compressed);
}

function read(source: Source, { encoding }: ReadContext): Directory<PboEntry> {
  const cursor = new Cursor(source);
  const properties: Record<string, string> = {};
  if (source.startsWith(SIGNATURE)) {
    cursor.skip(1 + Row.size);
    for (let key = cursor.untilNul('a property'); key.length > 0; key = cursor.untilNul('a property'))
      properties[encoding.decode(key)] = encoding.decode(cursor.untilNul('a property'));
  }
  const tableStart = cursor.position;
  const entries: PboEntry[] = [];
  let dataSize = 0;
  for (let name = cursor.untilNul(); name.length > 0; name = cursor.untilNul()) {
    const row = cursor.bytes(Row.size, 'the file table');
    const { method, size, storedSize } = cursor.skip(-Row.size).record(Row);
    const entry: PboEntry = { ...namedEntry(name, encoding, source, dataSize, storedSize), row };
    if (method === METHOD.compressed && size > 0 && storedSize > 0) Object.assign(entry, { size, codec: LZSS });
    if (method === METHOD.encrypted) Object.assign(entry, { damage: 'it is encrypted', obstacle: 'locked' });
    entries.push(entry);
    dataSize += storedSize;
  }
  const tableEnding = cursor.skip(-1).bytes(1 + Row.size, 'the end of the file table');
  for (const entry of entries) entry.offset += cursor.position;
  const dataEnd = Math.min(cursor.position + dataSize, source.size);
  const hasDigest = source.size - dataEnd === DIGEST_BYTES;

  return {
    entries,
    details: (): Record<string, string> => (properties.prefix ? { prefix: properties.prefix } : {}),
    async check() {
      const stored = source.read(dataEnd, hasDigest ? DIGEST_BYTES : 0).subarray(1);
      if (!stored.some(Boolean) || sameChecksum(await checksumOf(source.slice(0, dataEnd), 'sha1'), stored)) return;
      throw new GrafsError('damaged', 'its stored SHA-1 checksum does not match its content', { file: source.name });
    },
    async write(edit) {
      const order = sortLike(entries, encodeNames(edit.items, encoding, withBackslashes));
      // New content is stored plainly, which every version of the engine reads.
      const rows = order.flatMap(({ nameBytes, entry, content }) => [
        nameBytes,
        NUL,
        Row.encode(content ? { method: METHOD.stored, size: content.size, storedSize: content.size } : {}, entry?.row),
      ]);
      const body = new JoinedSource(source.name, [
        source.slice(0, tableStart),
        concatBytes(rows),
        tableEnding,
        ...order.map(dataOf),
      ]);
      const ending = hasDigest ? [NUL, await edit.checksum(body, 'sha1')] : [source.slice(dataEnd)];
      return { archive: new JoinedSource(source.name, [body, ...ending]), order };
    },
  };
}
