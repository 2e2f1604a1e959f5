import {
  ALL_OPERATIONS,
  type Bid,
  bid,
  checksumOf,
  type Directory,
  defineFormat,
  type Edit,
  hasNewName,
  type Item,
  Layout,
  observedAlignment,
  type RawEntry,
  type ReadContext,
  type Rewrite,
  sameChecksum,
} from '../../archive/index.js';
import { Cursor, concatBytes, GrafsError, JoinedSource, type Source, toSource } from '../../io/index.js';
import {
  findingByIdentity,
  hashedName,
  hashInName,
  requireDistinctKeys,
  sniffExtension,
} from '../common/derived-names.js';
import { SIGNED_OFFSET_LIMIT } from '../common/flat-table.js';
import { keepsNames, storedEntry } from '../common/stored-items.js';
import {
  Counts,
  DIGEST_BYTES,
  encodeHeader,
  FLAG,
  FLAGS_BYTES,
  flagsOf,
  KEY_SOURCE_BYTES,
  type MixHeader,
  Row,
  readHeader,
} from './mix-header.js';
import {
  DATABASE_NAME,
  encodeDatabase,
  HASH_KINDS,
  type HashKind,
  hashName,
  parseDatabase,
  USUAL_NAMES,
} from './mix-names.js';

interface MixEntry extends RawEntry {
  hash: number;
}

/** By XCC's numbers for the games. */
const VARIANTS = ['tiberian-dawn', 'red-alert', 'tiberian-sun'];
const SAMPLED_ROWS = 64;

export const westwoodMix = defineFormat<MixEntry>({
  id: 'westwood-mix',
  title: 'Westwood MIX',
  games: ['Command & Conquer', 'Red Alert', 'Tiberian Sun', 'Red Alert 2'],
  extensions: ['.mix', '.mmx', '.yro'],
  versions: 'with or without flags, an encrypted table and a checksum',
  operations: ALL_OPERATIONS,
  limits: { flatNames: true, entries: 0x7fff, archiveBytes: SIGNED_OFFSET_LIMIT },
  hasSignature: false,
  detect,
  read,
  create: {
    variants: VARIANTS,
    blank(fileName, variant = VARIANTS[0]) {
      const game = VARIANTS.indexOf(variant);
      if (game === 0) return { [fileName]: new Uint8Array(Counts.size) };
      // Only the list of names tells the later games' archives apart.
      const database = encodeDatabase([DATABASE_NAME], game);
      const row = Row.encode({ hash: hashName(DATABASE_NAME, HASH_KINDS[game - 1]), size: database.length });
      const counts = Counts.encode({ count: 1, bodySize: database.length });
      return { [fileName]: concatBytes([new Uint8Array(FLAGS_BYTES), counts, row, database]) };
    },
  },
});

function detect(source: Source, { fileName }: ReadContext): Bid | undefined {
  const flags = flagsOf(source);
  const start = flags === undefined ? 0 : FLAGS_BYTES;
  if (source.size < start + Counts.size || (flags ?? 0) & ~(FLAG.digest | FLAG.encrypted)) return undefined;
  const hasExtension = /\.(mix|mmx|yro)$/i.test(fileName);
  if ((flags ?? 0) & FLAG.encrypted) {
    // The key is an RSA block, which looks like noise. Icons and other files that start the same way have many zeros.
    const key = source.head(start + KEY_SOURCE_BYTES).subarray(start);
    return new Set(key).size > KEY_SOURCE_BYTES / 2
      ? bid('possible', 'it starts with the flags of an encrypted MIX')
      : undefined;
  }
  const cursor = new Cursor(source.head(start + Counts.size + SAMPLED_ROWS * Row.size), start);
  const { count, bodySize } = cursor.record(Counts);
  const bodyStart = cursor.position + count * Row.size;
  const surplus = source.size - bodyStart - bodySize - ((flags ?? 0) & FLAG.digest ? DIGEST_BYTES : 0);
  if (bodyStart > source.size || (surplus !== 0 && !hasExtension)) return undefined;
  if (count === 0)
    return hasExtension && surplus === 0 && bodySize === 0 ? bid('possible', 'it is an empty table') : undefined;
  const rows = cursor.table(Row, Math.min(count, SAMPLED_ROWS), 'the file table', (row) => row);
  const fits = rows.every(({ hash, offset, size }) => hash !== 0 && offset + size <= Math.min(bodySize, source.size));
  const isDistinct = new Set(rows.map(({ hash }) => hash)).size === rows.length;
  return fits && isDistinct ? bid('possible', 'its table of hashes and its body add up to its size') : undefined;
}

async function read(source: Source, context: ReadContext): Promise<Directory<MixEntry>> {
  const header = await readHeader(source);
  const { flags, rows, bodyStart, bodySize } = header;
  const entries = rows.map(
    ({ hash, offset, size }): MixEntry => ({ ...storedEntry('', source, bodyStart + offset, size), hash }),
  );
  const byHash = new Map(entries.map((entry) => [entry.hash, entry]));
  const database = HASH_KINDS.map((kind) => byHash.get(hashName(DATABASE_NAME, kind))).find(
    (entry) => entry && source.has(entry.offset, entry.size),
  );
  const listed = database ? parseDatabase(source.read(database.offset, database.size)) : [];
  const candidates = [...USUAL_NAMES, ...context.names, ...listed];
  const [classic, crc] = HASH_KINDS.map((kind) => new Map(candidates.map((name) => [hashName(name, kind), name])));
  const lead = entries.reduce((sum, { hash }) => sum + Number(crc.has(hash)) - Number(classic.has(hash)), 0);
  const kind: HashKind = lead > 0 ? 'crc' : 'classic';
  const isKindKnown = lead !== 0 || flags === undefined;
  for (const entry of entries) {
    const { hash, offset, size } = entry;
    entry.name = (kind === 'crc' ? crc : classic).get(hash) ?? hashedName(hash, sniffExtension(source, offset, size));
  }
  const hashOf = (name: string): number => hashInName(name) ?? hashName(name, kind);

  return {
    entries,
    variant: VARIANTS[kind === 'crc' ? 2 : Number(flags !== undefined)],
    details: ({ hash }) => ({ hash }),
    ...findingByIdentity(entries, hashInName, hashOf),
    objection({ operation, name }) {
      if (isKindKnown || operation === 'replace' || operation === 'remove' || hashInName(name) !== undefined)
        return undefined;
      return {
        reason: `it is not known whether this archive has Red Alert's hash or Tiberian Sun's, so the game might not find "${name}"`,
        hint: "The real name of any one entry, given with --names, settles it. Red Alert's is the default.",
      };
    },
    async check() {
      if (!((flags ?? 0) & FLAG.digest)) return;
      const stored = source.read(bodyStart + bodySize, DIGEST_BYTES, 'the checksum');
      if (sameChecksum(await checksumOf(source.slice(bodyStart, bodySize), 'sha1'), stored)) return;
      throw new GrafsError('damaged', 'its stored SHA-1 checksum does not match its content', { file: source.name });
    },
    write(edit) {
      const items = database && !keepsNames(edit) ? withNewDatabase(edit, database, hashOf) : edit.items;
      return write(source, header, entries, { ...edit, items }, hashOf);
    },
  };
}

function withNewDatabase(
  { items }: Edit<MixEntry>,
  database: MixEntry,
  hashOf: (name: string) => number,
): Item<MixEntry>[] {
  return items.map((item) => {
    if (item.entry !== database) return item;
    const old = (item.content ?? database.source.slice(database.offset, database.size)).read();
    const present = new Set(items.map(({ name }) => hashOf(name)));
    const added = items
      .filter((other) => hasNewName(other) && hashInName(other.name) === undefined)
      .map(({ name }) => name);
    const names = new Map([...parseDatabase(old), ...added].map((name) => [hashOf(name), name]));
    const remaining = [...names].flatMap(([hash, name]) => (present.has(hash) ? name : []));
    return { ...item, content: toSource(encodeDatabase(remaining, old)) };
  });
}

async function write(
  source: Source,
  header: MixHeader,
  entries: MixEntry[],
  edit: Edit<MixEntry>,
  hashOf: (name: string) => number,
): Promise<Rewrite<MixEntry>> {
  const { bodyStart, flags = 0 } = header;
  const order = edit.items.map((item) => ({
    ...item,
    hash: hasNewName(item) ? hashOf(item.name) : (item.entry as MixEntry).hash,
  }));
  for (const { name } of order.filter(hasNewName)) {
    if (/[^ -~]/.test(name)) throw new GrafsError('refused', `"${name}" is not an ASCII name`);
  }
  // The game's binary search compares hashes as signed numbers.
  if (!keepsNames(edit)) order.sort((a, b) => (a.hash | 0) - (b.hash | 0));
  requireDistinctKeys(
    order,
    order.map(({ hash }) => hash),
    'hash',
  );

  // Some tools write a body size that is too small, which the games do not mind.
  const statedEnd = entries.reduce(
    (end, { offset, size }) => Math.max(end, offset + size),
    bodyStart + header.bodySize,
  );
  const bodyEnd = Math.min(statedEnd, source.size);
  const layout = new Layout(source.slice(0, bodyEnd), bodyStart);
  const area = { start: bodyStart, end: bodyEnd, alignment: observedAlignment(entries, bodyStart) };
  const spots = await layout.placeEntries({ items: order, removed: edit.removed }, area);
  const body = layout.settle().slice(bodyStart);
  const rows = spots.map(({ offset, length }, place) => ({
    hash: order[place].hash,
    offset: offset - bodyStart,
    size: length,
  }));
  const ending = flags & FLAG.digest ? await edit.checksum(body, 'sha1') : source.slice(bodyEnd);
  // Without flags, a count of zero and any body would read as a word of flags.
  const pieces =
    order.length === 0 && header.flags === undefined
      ? [new Uint8Array(Counts.size)]
      : [await encodeHeader(header, rows, body.size), body, ending];
  return { archive: new JoinedSource(source.name, pieces), order };
}
