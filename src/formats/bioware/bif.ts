import { type Directory, defineFormat, Layout, observedAlignment, signatureBid } from '../../archive/index.js';
import {
  bytes,
  Cursor,
  concatBytes,
  copyOf,
  GrafsError,
  LIMITS,
  record,
  type Source,
  u16,
  u32,
  viewOf,
} from '../../io/index.js';
import { packBytes, unpackBytes } from '../common/apply-codec.js';
import { findingByIdentity, numberedName, numberInName } from '../common/derived-names.js';
import type { TableEntry } from '../common/flat-table.js';
import { type Packing, readPacked } from '../common/packed-whole.js';
import { storedEntry, UNSIGNED_OFFSET_LIMIT } from '../common/stored-items.js';
import { AURORA_TYPES, INFINITY_TYPES } from './resource-types.js';

/**
 * BIF, little-endian: the Header, a Row for each file, a TilesetRow for each set of tiles, then data. The names are in
 * the game's chitin.key, which points to a row by its number, so rows are never added, removed or moved.
 */
const Header = record({ signature: bytes(8), count: u32, tilesetCount: u32, tableOffset: u32 });
const Row = record({ locator: u32, offset: u32, size: u32, type: u16, unused: u16 });
const TilesetRow = record({ locator: u32, offset: u32, tileCount: u32, tileSize: u32, type: u16, unused: u16 });
const Sizes = record({ size: u32, storedSize: u32 });
const SIGNATURE_BYTES = 8;
const BLOCK_BYTES = 8192;

export interface BifEntry extends TableEntry {
  tileSize?: number;
}

async function unpackBlock(cursor: Cursor): Promise<Uint8Array> {
  const { size, storedSize } = cursor.record(Sizes, 'a block');
  return unpackBytes('zlib', cursor.bytes(storedSize, 'a block'), size, 'a block');
}

async function packBlock(plain: Uint8Array): Promise<Uint8Array> {
  const packed = await packBytes('zlib', plain);
  return concatBytes([Sizes.encode({ size: plain.length, storedSize: packed.length }), packed]);
}

/** What follows the blocks that start at `start` and unpack to `size` bytes. By default there is one block. */
function afterBlocks(source: Source, start: number, size = 1): Uint8Array {
  const cursor = new Cursor(source, start);
  for (let done = 0; done < size && cursor.remaining > 0; ) {
    const block = cursor.record(Sizes, 'a block');
    cursor.skip(block.storedSize);
    done += block.size;
  }
  return source.read(cursor.position);
}

const nameEnd = (source: Source): number => SIGNATURE_BYTES + 4 + new Cursor(source, SIGNATURE_BYTES).u32('the header');

/** By signature: Icewind Dale's is the file's name and one block, and Baldur's Gate II's a size and many blocks. */
const PACKINGS: Record<string, Packing> = {
  'BIF V1.0': {
    name: 'cbf',
    unpack: (source) => unpackBlock(new Cursor(source, nameEnd(source))),
    pack: async (plain, original) =>
      concatBytes([original.head(nameEnd(original)), await packBlock(plain), afterBlocks(original, nameEnd(original))]),
  },
  'BIFCV1.0': {
    name: 'bifc',
    async unpack(source) {
      const cursor = new Cursor(source, SIGNATURE_BYTES);
      const size = cursor.u32('the header');
      if (size > LIMITS.bufferBytes)
        throw new GrafsError('limit', `it unpacks to ${size} bytes; the limit is ${LIMITS.bufferBytes}`);
      const blocks: Uint8Array[] = [];
      for (let done = 0; done < size; done += blocks[blocks.length - 1].length)
        blocks.push(copyOf(await unpackBlock(cursor)));
      return concatBytes(blocks);
    },
    async pack(plain, original) {
      const pieces: Uint8Array[] = [copyOf(original.head(SIGNATURE_BYTES + 4))];
      u32.write(viewOf(pieces[0]), SIGNATURE_BYTES, plain.length, 'size');
      for (let at = 0; at < plain.length; at += BLOCK_BYTES)
        pieces.push(await packBlock(plain.subarray(at, at + BLOCK_BYTES)));
      const oldSize = new Cursor(original, SIGNATURE_BYTES).u32('the header');
      return concatBytes([...pieces, afterBlocks(original, SIGNATURE_BYTES + 4, oldSize)]);
    },
  },
};

export const biowareBif = defineFormat<BifEntry>({
  id: 'bioware-bif',
  title: 'BioWare BIF',
  games: [
    "Baldur's Gate I and II",
    'Icewind Dale',
    'Planescape: Torment',
    'Neverwinter Nights',
    'Knights of the Old Republic',
  ],
  extensions: ['.bif', '.cbf'],
  versions: 'BIFF 1, also compressed as BIFC or CBF',
  operations: ['replace'],
  limits: { archiveBytes: UNSIGNED_OFFSET_LIMIT },
  detect: (source) => signatureBid(source, ['BIFFV1  ', ...Object.keys(PACKINGS)]),
  read: (source) =>
    readPacked(source, Object.entries(PACKINGS).find(([signature]) => source.startsWith(signature))?.[1], readBif),
});

export function readBif(source: Source): Directory<BifEntry> {
  const { count, tilesetCount, tableOffset } = new Cursor(source).record(Header, 'the header');
  const cursor = new Cursor(source, tableOffset);
  const extensionOf = (type: number): string => {
    const extension = INFINITY_TYPES.extensionOf(type);
    return extension.startsWith('type') || (type > 2000 && isAurora) ? AURORA_TYPES.extensionOf(type) : extension;
  };
  const rows = cursor.table(Row, count, 'the file table', (row, rowOffset) => ({ ...row, rowOffset }));
  // The two families share only the numbers of the Infinity engine's .ini and .src.
  const isAurora = rows.some(({ type }) => type > 2000 && type !== 2050 && type !== 2051);
  const entries: BifEntry[] = [
    ...rows.map(({ offset, size, type, rowOffset }, index) => ({
      ...storedEntry(numberedName(index, extensionOf(type)), source, offset, size),
      rowOffset,
    })),
    ...cursor.table(
      TilesetRow,
      tilesetCount,
      'the tileset table',
      ({ offset, tileCount, tileSize }, rowOffset, index) => ({
        ...storedEntry(`tilesets/${numberedName(index + 1, 'tis')}`, source, offset, tileCount * tileSize),
        rowOffset,
        tileSize,
      }),
    ),
  ];
  const tableEnd = cursor.position;
  return {
    entries,
    variant: isAurora ? 'aurora' : 'infinity',
    ...findingByIdentity(entries, numberInName),
    async write(edit) {
      const header = copyOf(source.read(0, Header.size));
      const table = copyOf(source.read(tableOffset, tableEnd - tableOffset));
      const layout = new Layout(source);
      layout.replace(0, Header.size, header);
      const tableSpot = layout.replace(tableOffset, table.length, table);
      const spots = await layout.placeEntries(edit, {
        start: tableEnd,
        end: source.size,
        alignment: observedAlignment(entries),
      });
      const archive = layout.settle();
      Header.write(viewOf(header), 0, { tableOffset: tableSpot.offset });
      entries.forEach(({ name, rowOffset, tileSize }, index) => {
        const { offset, length } = spots[index];
        if (tileSize === undefined) {
          Row.write(viewOf(table), rowOffset - tableOffset, { offset, size: length });
          return;
        }
        const tileCount = length && length / tileSize;
        if (!Number.isInteger(tileCount))
          throw new GrafsError('refused', `"${name}" must be whole tiles of ${tileSize} bytes, with no header`);
        TilesetRow.write(viewOf(table), rowOffset - tableOffset, { offset, tileCount });
      });
      return { archive };
    },
  };
}
