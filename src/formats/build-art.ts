import { bid, defineFormat, type Edit, type Extent, type RawEntry, type Rewrite } from '../archive/index.js';
import {
  type Content,
  Cursor,
  copyOf,
  GrafsError,
  i32,
  JoinedSource,
  record,
  type Source,
  u16,
  u32,
  viewOf,
} from '../io/index.js';

/**
 * Build's `.art`, little-endian: the Header, every tile's width, every height, every word of animation and offsets,
 * then the pixels. An entry is one tile's three fields, as a TileHeader, and its pixels.
 */
const Header = record({ version: u32, unused: u32, first: i32, last: i32 });
export const TileHeader = record({ width: u16, height: u16, animation: u32 });
/** EDuke32's tools may put this first. */
const PREFIX = 'BUILDART';
const MAX_TILES = 65_536;
/** Where each of a TileHeader's fields lies in it, and its size. Their lists come in the same order. */
const FIELDS = [
  [0, 2],
  [2, 2],
  [4, 4],
];

interface Tile extends RawEntry {
  slot: number;
}

interface ArtFile {
  source: Source;
  first: number;
  count: number;
  listsStart: number;
  pixelsEnd: number;
}

function readHeader(source: Source): Omit<ArtFile, 'pixelsEnd'> | undefined {
  const start = source.startsWith(PREFIX) ? PREFIX.length : 0;
  if (!source.has(start, Header.size)) return undefined;
  const { version, first, last } = new Cursor(source, start).record(Header);
  const isSound = version === 1 && first >= 0 && last >= first && last < MAX_TILES;
  return isSound ? { source, first, count: last - first + 1, listsStart: start + Header.size } : undefined;
}

const fieldAt = ({ listsStart, count }: Omit<ArtFile, 'pixelsEnd'>, slot: number, [offset, size]: number[]): number =>
  listsStart + offset * count + slot * size;

export const buildArt = defineFormat<Tile>({
  id: 'build-art',
  title: 'Build ART',
  games: ['Duke Nukem 3D', 'Shadow Warrior', 'Blood'],
  extensions: ['.art'],
  operations: ['replace', 'add', 'remove'],
  limits: { flatNames: true },
  holdsAssets: true,
  hasSignature: false,
  detect: (source, { fileName }) =>
    (/\.art$/i.test(fileName) || source.startsWith(PREFIX)) && readHeader(source)
      ? bid('likely', 'it is an .art with a range of tiles')
      : undefined,

  read(source) {
    const art = readHeader(source);
    if (!art) throw new GrafsError('damaged', 'its header has no range of tiles');
    let offset = art.listsStart + art.count * TileHeader.size;
    const lists = viewOf(source.read(0, offset, 'the list of tiles'));
    const extent = (start: number, size: number): Extent => ({ source, offset: start, storedSize: size, size });
    const entries: Tile[] = [];
    for (let slot = 0; slot < art.count; slot++) {
      const area =
        lists.getUint16(fieldAt(art, slot, FIELDS[0]), true) * lists.getUint16(fieldAt(art, slot, FIELDS[1]), true);
      if (area === 0) continue;
      const parts = [...FIELDS.map((field) => extent(fieldAt(art, slot, field), field[1])), extent(offset, area)];
      entries.push({
        ...extent(offset, area),
        size: TileHeader.size + area,
        name: `${art.first + slot}.tile`,
        parts,
        slot,
      });
      offset += area;
    }
    return { entries, write: (edit) => writeArt({ ...art, pixelsEnd: Math.min(offset, source.size) }, edit) };
  },
});

function slotOf({ first, count }: ArtFile, name: string): number {
  const slot = /^(0|[1-9]\d*)\.tile$/.test(name) ? Number.parseInt(name, 10) - first : -1;
  if (slot >= 0 && slot < count) return slot;
  throw new GrafsError(
    'refused',
    `"${name}" cannot be added: this file holds ${first}.tile to ${first + count - 1}.tile`,
  );
}

function writeArt(art: ArtFile, { items, removed }: Edit<Tile>): Rewrite<Tile> {
  const { source, listsStart, count, pixelsEnd } = art;
  const head = copyOf(source.read(0, listsStart + count * TileHeader.size));
  const putFields = (slot: number, header: Uint8Array): void => {
    for (const field of FIELDS) head.set(header.subarray(field[0], field[0] + field[1]), fieldAt(art, slot, field));
  };
  for (const { slot } of removed) putFields(slot, new Uint8Array(TileHeader.size));
  const placed = items
    .map((item) => ({ item, slot: item.entry?.slot ?? slotOf(art, item.name) }))
    .sort((a, b) => a.slot - b.slot);
  const pixels = placed.map(({ item: { entry, content, name }, slot }): Content => {
    if (!content) return source.slice((entry as Tile).offset, (entry as Tile).storedSize);
    const { width, height } = new Cursor(content).record(TileHeader, "the tile's header");
    if (width * height === 0 || content.size !== TileHeader.size + width * height || Math.max(width, height) > 0x7fff) {
      throw new GrafsError('refused', `"${name}" is not a tile of the ${width}x${height} pixels that it states`);
    }
    putFields(slot, content.head(TileHeader.size));
    return content.slice(TileHeader.size);
  });
  return {
    archive: new JoinedSource(source.name, [head, ...pixels, source.slice(pixelsEnd)]),
    order: placed.map(({ item }) => item),
  };
}
