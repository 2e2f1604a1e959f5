import { bid, defineFormat, type Item, type RawEntry } from '../../archive/index.js';
import {
  bytes,
  type Content,
  Cursor,
  GrafsError,
  JoinedSource,
  latin1Bytes,
  latin1Text,
  record,
  u32,
} from '../../io/index.js';
import { dataOf, storedEntry } from '../common/stored-items.js';
import { relocated } from './pointers.js';

/**
 * GameMaker's `data.win`, little-endian: a FORM of Chunks, which point into each other by offsets in the file. Only the
 * last two, with the textures and the sounds, are pointed to by nothing else, so only they can move or change in size.
 */
const Chunk = record({ tag: bytes(4), size: u32 });
const MOVABLE = ['TXTR', 'AUDO'];

export const gamemakerData = defineFormat<RawEntry>({
  id: 'gamemaker-data',
  title: 'GameMaker data',
  games: ['Undertale', 'Hotline Miami', 'Other games of GameMaker Studio 1 and 2'],
  extensions: ['.win', '.unx', '.ios', '.droid', '.dat'],
  versions: 'data files and audio groups',
  operations: ['replace'],
  limits: { archiveBytes: 2 ** 32 - 1 },
  detect: (source) =>
    source.startsWith('FORM') && ['GEN8', 'AUDO'].some((tag) => source.startsWith(tag, Chunk.size))
      ? bid('certain', "it is a FORM of GameMaker's chunks")
      : undefined,

  read(source) {
    const cursor = new Cursor(source);
    const end = Chunk.size + cursor.record(Chunk, 'the header').size;
    const entries: RawEntry[] = [];
    while (cursor.position < end) {
      const { tag, size } = cursor.record(Chunk, 'a chunk');
      if (!/^[A-Z0-9]{4}$/.test(latin1Text(tag)))
        throw new GrafsError('damaged', 'a chunk has no tag', { offset: cursor.position });
      entries.push(storedEntry(latin1Text(tag), source, cursor.position, size));
      if (cursor.skip(size).remaining < 0) break;
    }
    const trailer = source.slice(Math.min(cursor.position, source.size));

    return {
      entries,
      write({ items }) {
        const pieces: Content[] = [];
        let position = Chunk.size;
        const order = items.map((item): Item => {
          const { name, size, offset } = item.entry as RawEntry;
          position += Chunk.size;
          let data = dataOf(item);
          if (MOVABLE.includes(name)) {
            if (position !== offset || item.content) data = relocated(name, data, position);
          } else if (position !== offset || data.size !== size) {
            throw new GrafsError(
              'refused',
              `the ${name} chunk must keep its place and its ${size} bytes, as other chunks point into it`,
              {
                hint: 'Only TXTR and AUDO can change in size.',
              },
            );
          }
          pieces.push(Chunk.encode({ tag: latin1Bytes(name), size: data.size }), data);
          position += data.size;
          return item.content || position - data.size !== offset ? { ...item, content: data } : item;
        });
        const form = Chunk.encode({ tag: latin1Bytes('FORM'), size: position - Chunk.size });
        return { archive: new JoinedSource(source.name, [form, ...pieces, trailer]), order };
      },
    };
  },
});
