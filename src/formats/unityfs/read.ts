import {
  ContentReader,
  type Directory,
  loadAlgorithms,
  type Objection,
  type Proposal,
  type RawEntry,
  type ReadContext,
  type Writer,
} from '../../archive/index.js';
import {
  alignUp,
  Cursor,
  type Encoding,
  GrafsError,
  latin1Text,
  type RowOf,
  record,
  type Source,
  u32be,
  u64be,
} from '../../io/index.js';
import { BlockRow, BlockStream, codecOf } from './blocks.js';

/**
 * Big-endian: the signature, a version, two version strings, the Header, the directory, and the blocks.
 * The directory is a 16-byte hash, a counted list of blocks, and a counted list of files, each a NodeRow and a name.
 */
export const Header = record({ size: u64be, storedDirectorySize: u32be, directorySize: u32be, flags: u32be });
export const NodeRow = record({ offset: u64be, size: u64be, flags: u32be });
export const Flag = { directoryLast: 0x80, paddedBlocks: 0x200, encrypted: 0x1400 } as const;
/** The flag of a file of objects, as opposed to their textures and sounds. */
export const SERIALIZED = 4;
export const RESOURCE_NAME = /\.(ress|resource)$/i;
export const HASH_BYTES = 16;
export const ALIGNMENT = 16;
/** By year: the first release in which 0x200 means padding. Before it, Unity's China edition meant encryption by it. */
const PADDING_SINCE: Record<number, number> = { 2020: 3_034, 2021: 3_002, 2022: 1_001 };

export interface BundleEntry extends RawEntry {
  node: RowOf<typeof NodeRow>;
  storedName: Uint8Array;
}

export interface Bundle {
  source: Source;
  encoding: Encoding;
  header: RowOf<typeof Header>;
  headerOffset: number;
  /** After the header and its padding. */
  bodyStart: number;
  storedDirectory: Source;
  directory: Uint8Array;
  /** How much of the directory has a known meaning. */
  directoryUsed: number;
  blocksStart: number;
  stream: BlockStream;
  entries: BundleEntry[];
}

export async function readBundle(
  source: Source,
  { encoding }: ReadContext,
  write: Writer<Bundle, BundleEntry>,
): Promise<Directory<BundleEntry>> {
  const { version, header, headerOffset, bodyStart } = readHeader(source);
  const { flags, storedDirectorySize: storedSize, directorySize: size } = header;
  const isLast = flags & Flag.directoryLast;
  const offset = isLast ? header.size - storedSize : bodyStart;
  source.require(offset, storedSize, 'the directory');
  const packed = { name: '', source, offset, storedSize, size, codec: codecOf(flags) };
  await loadAlgorithms(packed);
  const directory = new ContentReader().decode(packed);

  const cursor = new Cursor(directory, HASH_BYTES, false);
  const rows = cursor.table(BlockRow, cursor.u32('the directory'), 'the list of blocks', (row) => row);
  const blocksStart = blocksStartOf(flags, bodyStart, storedSize);
  const stream = new BlockStream(source, blocksStart, rows);
  const count = cursor.u32('the directory');
  cursor.expect(count, NodeRow.size + 1, 'the list of files');
  const entries = Array.from({ length: count }, () => {
    const node = cursor.record(NodeRow, 'the list of files');
    const storedName = cursor.untilNul();
    return entryOf(encoding.decode(storedName), node, storedName, source, stream);
  });
  const bundle: Bundle = {
    source,
    encoding,
    header,
    headerOffset,
    bodyStart,
    storedDirectory: source.slice(offset, storedSize),
    directory,
    directoryUsed: cursor.position,
    blocksStart,
    stream,
    entries,
  };
  return {
    entries,
    variant: String(version),
    objection: (change) => objection(entries, change),
    write: (edit) => write(bundle, edit),
  };
}

function objection(entries: BundleEntry[], { operation, entry }: Proposal<BundleEntry>): Objection | undefined {
  const isResource = operation === 'rename' && entry && RESOURCE_NAME.test(entry.name);
  if (!isResource || !entries.some(({ node }) => node.flags & SERIALIZED)) return undefined;
  return {
    reason: `the bundle's objects refer to "${entry.name}" by that name, and would lose their textures or sounds`,
  };
}

export function blocksStartOf(flags: number, bodyStart: number, storedDirectorySize: number): number {
  const start = bodyStart + (flags & Flag.directoryLast ? 0 : storedDirectorySize);
  return flags & Flag.paddedBlocks ? alignUp(start, ALIGNMENT) : start;
}

function readHeader(source: Source): Pick<Bundle, 'header' | 'headerOffset' | 'bodyStart'> & { version: number } {
  const cursor = new Cursor(source, 0, false);
  const signature = latin1Text(cursor.untilNul('the signature'));
  if (signature !== 'UnityFS') throw new GrafsError('unsupported', `a ${signature} bundle is not supported`);
  const version = cursor.u32('the header');
  if (version < 6 || version > 8) throw new GrafsError('unsupported', `UnityFS version ${version} is not supported`);
  cursor.untilNul('the player version');
  // A build may leave the engine's version out, as 0.0.0.
  const engine = /^(\d+)\.(\d+)\.(\d+)/.exec(latin1Text(cursor.untilNul('the engine version'))) ?? [];
  const [year, release] = [Number(engine[1]), Number(engine[2]) * 1000 + Number(engine[3])];
  const headerOffset = cursor.position;
  const header = cursor.record(Header, 'the header');
  const predatesPadding = year > 0 && (year < 2020 || release < (PADDING_SINCE[year] ?? 0));
  if (header.flags & (predatesPadding ? Flag.paddedBlocks : Flag.encrypted))
    throw new GrafsError('unsupported', "a bundle encrypted by Unity's China edition is not supported");
  // Late releases of 2019.4 pad as version 7 does, and still say 6.
  const padding = '\0'.repeat(alignUp(cursor.position, ALIGNMENT) - cursor.position);
  const isPadded = version >= 7 || (year === 2019 && release >= 4_015 && source.startsWith(padding, cursor.position));
  return { version, header, headerOffset, bodyStart: cursor.position + (isPadded ? padding.length : 0) };
}

/** Its own extent spans the blocks that it lies in. Its parts, one a block, are made only when they are needed. */
function entryOf(
  name: string,
  node: BundleEntry['node'],
  storedName: Uint8Array,
  source: Source,
  stream: BlockStream,
): BundleEntry {
  const { offset, size } = node;
  const entry: BundleEntry = { name, source, offset: 0, storedSize: 0, size, node, storedName };
  if (size === 0) return entry;
  if (!stream.has(offset, size)) return { ...entry, damage: `it runs past the ${stream.size} bytes of the blocks` };
  const [[first], [last]] = [stream.extents(offset, 1), stream.extents(offset + size - 1, 1)];
  entry.offset = first.offset;
  entry.storedSize = last.offset + last.storedSize - first.offset;
  entry.locate = () => {
    entry.parts ??= stream.extents(offset, size);
  };
  return entry;
}
