import { type Bid, bid, type Directory, defineFormat, Layout, type RawEntry } from '../../archive/index.js';
import {
  alignUp,
  baseName,
  Cursor,
  copyOf,
  GrafsError,
  JoinedSource,
  type Source,
  u32,
  viewOf,
} from '../../io/index.js';
import { findingByIdentity, numberedName, numberInName, sniffExtension } from '../common/derived-names.js';
import { changesNothing, dataOf, storedEntry } from '../common/stored-items.js';
import { readPointerList, TEXTURE_ALIGNMENT, textureRecordSize } from './pointers.js';

// The chunks of a GameMaker data file that hold whole files. The other chunks refer to these by number.

/** Since version 2022.3 the third word of a texture's record is its picture's size. */
const SIZED_RECORD_BYTES = 16;
const CHUNK_ALIGNMENT = 16;
const PNG_END = 'IEND\xae\x42\x60\x82';

export const gamemakerAssets = defineFormat<RawEntry>({
  id: 'gamemaker-assets',
  title: 'GameMaker textures or sounds',
  games: ['Games of GameMaker Studio 1 and 2'],
  extensions: [],
  versions: 'the TXTR and AUDO chunks of a data file',
  operations: ['replace'],
  holdsAssets: true,
  hasSignature: false,
  detect: (source, { fileName }): Bid | undefined =>
    /^(TXTR|AUDO)$/.test(baseName(fileName)) && source.size >= 12
      ? bid('possible', "it has the name of one of GameMaker's chunks")
      : undefined,
  read(source, { fileName }) {
    const directory = baseName(fileName) === 'TXTR' ? readTextures(source) : readSounds(source);
    return { ...directory, ...findingByIdentity(directory.entries, numberInName) };
  },
});

const numbered = (source: Source, number: number, offset: number, size: number): RawEntry =>
  storedEntry(numberedName(number, sniffExtension(source, offset, size)), source, offset, size);

/** Pads a chunk so that the one after it keeps its alignment. */
function paddedLike(old: Source, chunk: Source): Source {
  const missing = (((old.size - chunk.size) % CHUNK_ALIGNMENT) + CHUNK_ALIGNMENT) % CHUNK_ALIGNMENT;
  return new JoinedSource(old.name, [chunk, new Uint8Array(missing)]);
}

/** A sound's record is a size and a WAV or Ogg file, at a multiple of four. */
function readSounds(source: Source): Directory {
  const { base, records } = readPointerList(source);
  const entries = records.map((at, number) =>
    numbered(source, number, at + 4, viewOf(source.read(at, 4)).getUint32(0, true)),
  );
  return {
    entries,
    write(edit) {
      if (changesNothing(edit)) return { archive: source };
      const list = copyOf(source.read(0, records[0]));
      let position = list.length;
      const pieces = edit.items.flatMap((item, number) => {
        const data = dataOf(item);
        const start = number === 0 ? position : alignUp(base + position, 4) - base;
        const header = new Uint8Array(start - position + 4);
        u32.write(viewOf(header), header.length - 4, data.size, 'size');
        u32.write(viewOf(list), 4 + 4 * number, base + start, 'pointer');
        position = start + 4 + data.size;
        return [header, data];
      });
      return { archive: new JoinedSource(source.name, [list, ...pieces]) };
    },
  };
}

function readTextures(source: Source): Directory {
  const list = readPointerList(source);
  const { base, records } = list;
  const recordSize = records.length > 0 ? textureRecordSize(source, list) : 0;
  const wordAt = (at: number): number => new Cursor(source.read(at, 4)).u32();
  // A texture with no pointer is in a file of its own.
  const held = records.flatMap((at, number) => {
    const pointer = wordAt(at + recordSize - 4);
    return pointer === 0 ? [] : { at, number, offset: pointer - base };
  });
  const entries = held.map(({ at, number, offset }, place) => {
    const room = (held[place + 1]?.offset ?? source.size) - offset;
    if (!source.has(offset, room)) throw new GrafsError('damaged', 'a pointer does not lead to a picture');
    const size = recordSize >= SIZED_RECORD_BYTES ? wordAt(at + 8) : pngSize(source.slice(offset, room));
    return numbered(source, number, offset, size);
  });
  return {
    entries,
    async write(edit) {
      if (changesNothing(edit)) return { archive: source };
      const head = copyOf(source.read(0, records[records.length - 1] + recordSize));
      const dataEnd = entries.reduce((end, { offset, size }) => Math.max(end, offset + size), head.length);
      const layout = new Layout(source.slice(0, dataEnd), -base);
      layout.replace(0, head.length, head);
      const spots = await layout.placeEntries(edit, { start: head.length, end: dataEnd, alignment: TEXTURE_ALIGNMENT });
      const chunk = layout.settle();
      held.forEach(({ at }, place) => {
        u32.write(viewOf(head), at + recordSize - 4, base + spots[place].offset, 'pointer');
        if (recordSize >= SIZED_RECORD_BYTES) u32.write(viewOf(head), at + 8, spots[place].length, 'size');
      });
      return { archive: paddedLike(source, chunk) };
    },
  };
}

/** Older versions store no size, so a PNG ends with its last chunk, before the padding. */
function pngSize(room: Source): number {
  for (let end = room.size; end > room.size - 2 * TEXTURE_ALIGNMENT && end >= PNG_END.length; end--)
    if (room.startsWith(PNG_END, end - PNG_END.length)) return end;
  return room.size;
}
