import { bid, defineFormat, Layout, type RawEntry } from '../archive/index.js';
import {
  bytes,
  Cursor,
  copyOf,
  type Encoding,
  GrafsError,
  JoinedSource,
  record,
  type Source,
  u16,
  u32,
  untilNul,
  viewOf,
} from '../io/index.js';

/** RenderWare's `.txd`, little-endian: a dictionary Chunk that holds a struct with a count, then a chunk for each texture. */
export const Chunk = record({ type: u32, size: u32, version: u32 });
export const ChunkType = { struct: 0x01, string: 0x02, texture: 0x15, dictionary: 0x16 } as const;
const Count = record({ count: u16 });
const COUNT_OFFSET = Chunk.size * 2;
/** In a texture's chunk: after its own header, its struct's, the platform and the sampling. */
const NAME_OFFSET = Chunk.size * 2 + 8;
const NAME_BYTES = 32;
const Name = record({ name: bytes(NAME_BYTES) });
const EXTENSION = '.txn';

const typeAt = (source: Source, offset: number): number | undefined =>
  source.has(offset, Chunk.size) ? new Cursor(source.read(offset, Chunk.size)).u32() : undefined;

const isForPs2 = (chunk: Source): boolean => chunk.startsWith('PS2\0', Chunk.size * 2);

/** The PlayStation 2 keeps the name in a chunk of its own. */
function nameOf(chunk: Source, encoding: Encoding): string {
  const start = isForPs2(chunk) ? NAME_OFFSET + Chunk.size : NAME_OFFSET;
  return encoding.decode(untilNul(chunk.head(start + NAME_BYTES).subarray(start))) + EXTENSION;
}

/** A texture holds its own name, which models find it by, so one from elsewhere takes the name of its entry. */
function named(content: Source, name: string, encoding: Encoding): Source {
  const isTexture = content.size >= NAME_OFFSET + NAME_BYTES && typeAt(content, 0) === ChunkType.texture;
  if (!isTexture || !name.endsWith(EXTENSION) || new Cursor(content, 4).u32() !== content.size - Chunk.size) {
    throw new GrafsError('refused', `"${name}" is not a RenderWare texture, named ${EXTENSION}`);
  }
  if (nameOf(content, encoding) === name) return content;
  if (isForPs2(content))
    throw new GrafsError('refused', `"${name}" is for the PlayStation 2, and cannot take another name`);
  const field = Name.encode({ name: encoding.encode(name.slice(0, -EXTENSION.length)) });
  return new JoinedSource(content.name, [
    content.slice(0, NAME_OFFSET),
    field,
    content.slice(NAME_OFFSET + NAME_BYTES),
  ]);
}

export const renderwareTxd = defineFormat<RawEntry>({
  id: 'renderware-txd',
  title: 'RenderWare TXD',
  games: ['Grand Theft Auto III, Vice City and San Andreas'],
  extensions: ['.txd'],
  operations: ['replace', 'add', 'remove'],
  limits: { flatNames: true, entries: 0xffff, nameBytes: NAME_BYTES - 1 + EXTENSION.length },
  holdsAssets: true,
  detect: (source) =>
    typeAt(source, 0) === ChunkType.dictionary && typeAt(source, Chunk.size) === ChunkType.struct
      ? bid('likely', "it starts with a texture dictionary's chunk")
      : undefined,

  read(source, { encoding }) {
    const cursor = new Cursor(source);
    const dictionary = cursor.record(Chunk, 'the header');
    const structEnd = COUNT_OFFSET + cursor.record(Chunk, 'the header').size;
    const { count } = cursor.record(Count, 'the header');
    if (structEnd < cursor.position) throw new GrafsError('damaged', 'its header has no count');
    cursor.position = structEnd;
    cursor.expect(count, Chunk.size, 'the textures');
    const entries = Array.from({ length: count }, (): RawEntry => {
      const offset = cursor.position;
      const chunk = cursor.record(Chunk, 'a texture');
      if (chunk.type !== ChunkType.texture) throw new GrafsError('damaged', 'a texture is missing', { offset });
      const size = Chunk.size + chunk.size;
      cursor.position = offset + size;
      return {
        name: nameOf(source.slice(offset, Math.min(size, source.size - offset)), encoding),
        source,
        offset,
        storedSize: size,
        size,
      };
    });
    const end = Math.min(cursor.position, source.size);
    return {
      entries,
      async write(edit) {
        const header = copyOf(source.read(0, COUNT_OFFSET + Count.size));
        const layout = new Layout(source);
        layout.replace(0, header.length, header);
        const order = edit.items.map((item) =>
          item.content ? { ...item, content: named(item.content, item.name, encoding) } : item,
        );
        await layout.placeEntries({ ...edit, items: order }, { start: structEnd, end });
        const archive = layout.settle();
        Chunk.write(viewOf(header), 0, { size: dictionary.size + archive.size - source.size });
        Count.write(viewOf(header), COUNT_OFFSET, { count: edit.items.length });
        return { archive, order };
      },
    };
  },
});
