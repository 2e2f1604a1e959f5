import {
  type Directory,
  type Edit,
  type Extent,
  hasNewName,
  type Item,
  type Objection,
  type Proposal,
  type RawEntry,
  type Rewrite,
  type Spot,
  spelling,
} from '../../archive/index.js';
import { type Encoding, latin1Bytes, MemorySource, NO_BYTES, type Source, UTF8 } from '../../io/index.js';
import { refuseKeepingDamaged } from '../common/damaged-rows.js';
import { rewriteIndexed } from '../common/trailing-index.js';
import { type Header, POINTER_DIGITS, readHeader, xorKey } from './header.js';
import { type IndexRow, pickleIndex } from './pickle.js';
import { hasPrefix, Index, ZLIB } from './rows.js';

interface RpaEntry extends RawEntry {
  index: number;
}

interface RpaFile {
  source: Source;
  header: Header;
  index: Index;
}

export function readRpa(source: Source, encoding: Encoding): Directory<RpaEntry> {
  const header = readHeader(source);
  const index = Index.open(source, header);
  let hasPrefixes = false;
  const toEntry = (row: IndexRow): RpaEntry => entryOf(row, source, index.key, row.name.unicode ? UTF8 : encoding);
  let entries = index.map((row) => {
    hasPrefixes ||= hasPrefix(row);
    return toEntry(row);
  });
  // What a length means beside a prefix shows only from all the rows together.
  if (hasPrefixes) entries = index.rows().map(toEntry);
  for (const [at, entry] of entries.entries()) entry.index = at;
  return {
    entries,
    variant: header.version === 'RPA-2.0' ? '2.0' : '3.0',
    objection,
    write: (edit) => write({ source, header, index }, edit),
  };
}

/** From an archive the engine loads only compiled scripts. */
function objection(
  { operation, name }: Proposal<RpaEntry>,
  alsoChanges: (name: string) => boolean,
): Objection | undefined {
  const isScript = /\.rpym?$/i.test(name) && (operation === 'replace' || operation === 'add');
  if (!isScript || alsoChanges(`${name}c`)) return undefined;
  return {
    reason: `the game would ignore "${name}": from an archive, Ren'Py loads only "${name}c"`,
    hint: `Put the script in the game folder beside the archive, where Ren'Py compiles it, or change "${name}c" too (extract --convert gives its text).`,
  };
}

function storedPart(segment: IndexRow['segments'][number], source: Source, key: number): Extent {
  const size = Math.max(xorKey(segment.length, key) - (segment.prefix?.length ?? 0), 0);
  return { source, offset: xorKey(segment.offset, key), storedSize: size, size };
}

function entryOf(row: IndexRow, source: Source, key: number, encoding: Encoding): RpaEntry {
  const name = encoding.decode(row.name.bytes);
  const parts: Extent[] = [];
  for (const segment of row.segments) {
    const { prefix } = segment;
    if (prefix?.length) {
      const size = Math.min(prefix.length, xorKey(segment.length, key));
      parts.push({ source: new MemorySource(prefix, source.name), offset: 0, storedSize: size, size });
    }
    parts.push(storedPart(segment, source, key));
  }
  const { offset = 0, storedSize = 0 } = parts.find((part) => part.source === source) ?? {};
  const damage = row.isMalformed ? 'its row in the index gives no offset and length' : undefined;
  const size = parts.reduce((total, part) => total + part.size, 0);
  return { name, source, offset, storedSize, size, parts: parts.length > 1 ? parts : undefined, index: 0, damage };
}

async function write(file: RpaFile, edit: Edit<RpaEntry>): Promise<Rewrite<RpaEntry>> {
  const { source, header } = file;
  const { key } = file.index;
  const { pointerStart, indexOffset } = header;
  refuseKeepingDamaged(edit);
  const oldRows = file.index.rows();
  // Ren'Py 8 fails on the empty prefix of Python 2 in a version 2.0 archive, and other tools expect one in the rest.
  const prefix = header.version === 'RPA-2.0' ? undefined : NO_BYTES;
  const nameOf = (item: Item<RpaEntry>): IndexRow['name'] =>
    item.entry && !hasNewName(item)
      ? oldRows[item.entry.index].name
      : { bytes: new TextEncoder().encode(spelling(item, '/')), unicode: true };
  const segmentsOf = ({ entry, content }: Item<RpaEntry>, spots: Spot[]): IndexRow['segments'] =>
    spots.map((spot, index) => ({
      ...(content ? { length: xorKey(spot.length, key), prefix } : oldRows[(entry as RpaEntry).index].segments[index]),
      offset: xorKey(spot.offset, key),
    }));
  const archive = await rewriteIndexed(
    {
      source,
      pointer: {
        start: pointerStart,
        end: pointerStart + POINTER_DIGITS,
        encode: (offset) =>
          offset === indexOffset
            ? source.read(pointerStart, POINTER_DIGITS)
            : latin1Bytes(offset.toString(16).padStart(POINTER_DIGITS, '0')),
      },
      index: { start: indexOffset, end: file.index.end },
      segmentsOf: ({ index }) => oldRows[index].segments.map((segment) => storedPart(segment, source, key)),
      async encodeIndex(spots) {
        const protocol = file.index.protocol > 2 ? 3 : 2;
        const rows = edit.items.map((item, index) => ({
          name: nameOf(item),
          segments: segmentsOf(item, spots[index]),
        }));
        const isSame =
          edit.removed.length === 0 &&
          !edit.items.some(hasNewName) &&
          rows.every((row, at) => samePlaces(row, oldRows[at]));
        return isSame ? undefined : edit.store(new MemorySource(pickleIndex(rows, protocol)), { codec: ZLIB });
      },
    },
    edit,
  );
  return { archive };
}

function samePlaces({ segments }: IndexRow, old: IndexRow | undefined): boolean {
  return (
    segments.length === old?.segments.length &&
    segments.every(({ offset, length, prefix }, index) => {
      const other = old.segments[index];
      return (
        offset === other.offset && length === other.length && (prefix?.length ?? 0) === (other.prefix?.length ?? 0)
      );
    })
  );
}
