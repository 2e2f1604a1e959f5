import {
  type Edit,
  hasNewName,
  type Item,
  Layout,
  type Rewrite,
  type Spot,
  spelling,
  usualSeparator,
} from '../../archive/index.js';
import { Cursor, concatBytes, JoinedSource, NO_BYTES, record, type Source, toSource, u16 } from '../../io/index.js';
import { cannotAddNameless, hashedForm, mayCompress, refuseSharedHashes } from '../common/bethesda-names.js';
import {
  type Ba2Entry,
  type Ba2File,
  type Ba2Record,
  CHUNK_MARK,
  type Chunk,
  FileRow,
  Header,
  readRecord,
} from './read.js';
import { ddsHeaderOf, isCubeMap, levelBytes, parseDds, Texture } from './texture.js';

const NameLength = record({ 'name length': u16 });
/** The games stream a texture's large levels one by one, and load the rest together. */
const STREAMED = { levels: 3, pixels: 512 * 512 };
const [BACKSLASH, DOT] = [0x5c, 0x2e];

interface Planned extends Ba2Record {
  item: Item<Ba2Entry>;
  name: Uint8Array;
  spots: Spot[];
}

interface Piece {
  content: Source;
  first?: number;
  last?: number;
}

export async function writeBa2(file: Ba2File, edit: Edit<Ba2Entry>): Promise<Rewrite<Ba2Entry>> {
  const { source, header, entries, tableStart, tableEnd } = file;
  const { namesOffset } = header;
  const [records, names] = [new Cursor(source), new Cursor(source)];
  const recordOf = (entry: Ba2Entry): Ba2Record =>
    readRecord(records.skip(entry.recordOffset - records.position), file);
  const separator = usualSeparator(entries, '\\');
  const planned: Planned[] = [];
  for (const item of edit.items) {
    const { entry } = item;
    if (entry && !hasNewName(item)) {
      names.position = entry.nameOffset;
      planned.push({ ...recordOf(entry), item, name: namesOffset ? names.bytes(names.u16()) : NO_BYTES, spots: [] });
      continue;
    }
    if (!namesOffset) throw cannotAddNameless(item.name);
    const name = file.encoding.encode(spelling(item, separator));
    const rowSize = FileRow.size + (file.isTextures ? Texture.size : 0);
    const old = entry ? recordOf(entry) : { row: { unknown: 0, chunkCount: 0, rowSize }, chunks: [] };
    planned.push({ ...old, row: { ...old.row, ...(await hashesOf(name, edit)) }, item, name, spots: [] });
  }
  refuseSharedHashes(planned, ({ row }) => `${row.folderHash} ${row.stemHash} ${row.extension}`);

  const layout = new Layout(source);
  const storedSize = ({ packedSize, size }: Chunk): number => packedSize || size;
  const hasPlace = (chunk: Chunk): boolean => storedSize(chunk) > 0 && chunk.offset < source.size;
  const drop = (chunks: Chunk[]): void => {
    for (const chunk of chunks) if (hasPlace(chunk)) layout.drop(chunk.offset, storedSize(chunk));
  };
  const isCompressed = entries.length === 0 || entries.some(({ codec }) => codec);
  for (const entry of edit.removed) drop(recordOf(entry).chunks);
  for (const plan of planned) {
    const { chunks: old, item } = plan;
    if (!item.content) {
      plan.spots = old.map((chunk) => layout.keep(chunk.offset, storedSize(chunk)));
      continue;
    }
    const compresses = old.some(hasPlace)
      ? old.some(({ packedSize }) => packedSize)
      : isCompressed && mayCompress(item.name);
    const pieces = file.isTextures ? takeTexture(plan, item.content) : [{ content: item.content }];
    plan.chunks = [];
    for (const [index, { content, first, last }] of (pieces as Piece[]).entries()) {
      const stored = compresses && content.size > 0 ? await edit.store(content, { codec: file.codec }) : content;
      const packedSize = stored === content ? 0 : stored.size;
      plan.chunks.push({ offset: 0, packedSize, size: content.size, first, last, mark: CHUNK_MARK });
      const place = old[Math.min(index, old.length - 1)];
      plan.spots.push(
        place && hasPlace(place)
          ? layout.replace(place.offset, storedSize(place), stored)
          : layout.insert(namesOffset || source.size, stored),
      );
    }
    drop(old.slice(pieces.length));
  }

  const encodeTable = (): Uint8Array => concatBytes(planned.flatMap((plan) => encodeRecord(plan, file)));
  const head = concatBytes([source.read(0, tableStart), encodeTable()]);
  layout.replace(0, tableEnd, head);
  const nameTable = planned.flatMap(({ name }) => [NameLength.encode({ 'name length': name.length }), name]);
  const namesSpot = namesOffset
    ? layout.replace(namesOffset, file.namesEnd - namesOffset, concatBytes(nameTable))
    : undefined;
  const archive = layout.settle();
  head.set(Header.encode({ ...header, count: planned.length, namesOffset: namesSpot?.offset ?? 0 }));
  head.set(encodeTable(), tableStart);
  return { archive, order: planned.map(({ item }) => item) };
}

function encodeRecord({ row, texture, chunks, spots }: Planned, { chunkLayout }: Ba2File): Uint8Array[] {
  return [
    FileRow.encode({ ...row, chunkCount: chunks.length }),
    texture ? Texture.encode(texture) : NO_BYTES,
    ...chunks.map((chunk, index) => chunkLayout.encode({ ...chunk, offset: spots[index].offset })),
  ];
}

/** Cuts a DDS file into chunks. Its own header is not stored, so the item now promises the one that will be rebuilt. */
function takeTexture(plan: Planned, dds: Source): Piece[] {
  const { texture, pixels } = parseDds(dds, plan.item.name);
  plan.texture = texture;
  plan.item = { ...plan.item, content: new JoinedSource(dds.name, [ddsHeaderOf(texture), pixels]) };
  const pieces: Piece[] = [];
  const streamed = isCubeMap(texture) ? 0 : Math.min(texture.levels - 1, STREAMED.levels);
  let offset = 0;
  for (let level = 0; level < streamed && (texture.width * texture.height) / 4 ** level >= STREAMED.pixels; level++) {
    pieces.push({ content: pixels.slice(offset, levelBytes(texture, level)), first: level, last: level });
    offset += levelBytes(texture, level);
  }
  return [...pieces, { content: pixels.slice(offset), first: pieces.length, last: texture.levels - 1 }];
}

async function hashesOf(
  name: Uint8Array,
  edit: Edit<Ba2Entry>,
): Promise<Pick<Ba2Record['row'], 'stemHash' | 'extension' | 'folderHash'>> {
  // A CRC-32 without its two inversions, which the CRC-32 of as many zeros cancels.
  const hashOf = async (text: Uint8Array): Promise<number> =>
    ((await edit.checksum(toSource(text), 'crc32')) ^ (await edit.checksum(toSource(text.map(() => 0)), 'crc32'))) >>>
    0;
  // The games' hash passes over bytes that are not ASCII.
  const path = hashedForm(name).filter((byte) => byte < 0x80);
  const start = path.lastIndexOf(BACKSLASH) + 1;
  const dot = path.includes(DOT, start) ? path.lastIndexOf(DOT) : path.length;
  return {
    stemHash: await hashOf(path.subarray(start, dot)),
    extension: concatBytes([path.subarray(dot + 1), new Uint8Array(4)]).subarray(0, 4),
    folderHash: await hashOf(path.subarray(0, Math.max(start - 1, 0))),
  };
}
