import {
  ALL_OPERATIONS,
  type Directory,
  defineFormat,
  type Edit,
  hasNewName,
  type RawEntry,
  type ReadContext,
  signatureBid,
} from '../../archive/index.js';
import {
  alignUp,
  bytes,
  type Content,
  Cursor,
  copyOf,
  GrafsError,
  JoinedSource,
  latin1Bytes,
  latin1Text,
  record,
  type Source,
  splitExtension,
  toSource,
  u8,
  u16,
  u32,
  u64,
  viewOf,
} from '../../io/index.js';
import {
  findingByIdentity,
  numberedName,
  numberInName,
  requireDistinctKeys,
  requireNumber,
  sniffExtension,
} from '../common/derived-names.js';
import { changesNothing, dataOf, keepsNames, storedEntry } from '../common/stored-items.js';

/** AWB, little-endian: the Header, each sound's id, then where the table and each sound end. Sounds start aligned. */
const Header = record({
  signature: bytes(4),
  version: u8,
  offsetBytes: u8,
  idBytes: u16,
  count: u32,
  alignment: u16,
  subkey: u16,
});
const INTEGERS: Record<number, typeof u32 | undefined> = { 2: u16, 4: u32, 8: u64 };

interface AwbEntry extends RawEntry {
  id: number;
}

export const criAwb = defineFormat<AwbEntry>({
  id: 'cri-awb',
  title: 'CRI AWB',
  games: ['Persona 5', 'Sonic Frontiers', 'Other games with CRI ADX2'],
  extensions: ['.awb'],
  versions: 'AFS2 1 and 2',
  operations: ALL_OPERATIONS,
  detect: (source) => signatureBid(source, ['AFS2\x01', 'AFS2\x02']),
  read,
  create: {
    blank(fileName) {
      const blank = new Uint8Array(Header.size + 4);
      blank.set(
        Header.encode({ signature: latin1Bytes('AFS2'), version: 1, offsetBytes: 4, idBytes: 2, alignment: 32 }),
      );
      u32.write(viewOf(blank), Header.size, blank.length, 'offset');
      return { [fileName]: blank };
    },
  },
});

function read(source: Source, context: ReadContext): Directory<AwbEntry> {
  const cursor = new Cursor(source);
  const header = cursor.record(Header, 'the header');
  const [id, end] = [INTEGERS[header.idBytes], INTEGERS[header.offsetBytes]];
  const { count, alignment } = header;
  if (!id || !end || alignment === 0) throw new GrafsError('damaged', 'its header has impossible sizes');
  const ids = cursor.table(record({ id }), count, 'the table of ids', (row) => row.id);
  const ends = cursor.table(record({ end }), count + 1, 'the table of offsets', (row) => row.end);
  const oldIndex = source.read(0, cursor.position);
  const entries = ids.map((id, place): AwbEntry => {
    if (ends[place + 1] < ends[place]) throw new GrafsError('damaged', 'an entry ends before it starts');
    const offset = Math.min(alignUp(ends[place], alignment), ends[place + 1]);
    const size = ends[place + 1] - offset;
    return { ...storedEntry(numberedName(id, sniffExtension(source, offset, size)), source, offset, size), id };
  });

  return {
    entries,
    ...findingByIdentity(entries, numberInName),
    async write(edit) {
      const order = edit.items.map((item) => ({
        ...item,
        id: hasNewName(item) ? requireNumber(item.name, 'AWB') : (item.entry as AwbEntry).id,
      }));
      if (!keepsNames(edit)) order.sort((a, b) => a.id - b.id);
      requireDistinctKeys(
        order,
        order.map(({ id }) => id),
        'id',
      );
      const endsStart = Header.size + order.length * id.size;
      const index = new Uint8Array(endsStart + (order.length + 1) * end.size);
      index.set(Header.encode({ count: order.length }, oldIndex));
      const view = viewOf(index);
      let position = order.length === count ? Math.max(ends[0], index.length) : index.length;
      source.require(0, order.length === count ? position : 0, 'the file table');
      end.write(view, endsStart, position, 'offset');
      const pieces: Content[] = [index, new Uint8Array(position - index.length)];
      order.forEach((item, place) => {
        const data = dataOf(item);
        pieces.push(new Uint8Array(alignUp(position, alignment) - position), data);
        position = alignUp(position, alignment) + data.size;
        id.write(view, Header.size + place * id.size, item.id, 'id');
        end.write(view, endsStart + (place + 1) * end.size, position, 'offset');
      });
      const archive = new JoinedSource(source.name, [...pieces, source.slice(Math.min(ends[count], source.size))]);
      const siblings = changesNothing(edit)
        ? undefined
        : await updateCueSheet(context, edit, [source, archive], [oldIndex, index]);
      return { archive, order, siblings };
    },
  };
}

/** The game reads the offsets from a copy of the table in the cue sheet, `NAME.acb`, which also has the file's MD5. */
async function updateCueSheet(
  { fileName, folder }: ReadContext,
  edit: Edit<AwbEntry>,
  archives: [old: Source, edited: Source],
  [oldIndex, index]: [old: Uint8Array, edited: Uint8Array],
): Promise<Map<string, Source> | undefined> {
  const [stem, extension] = splitExtension(fileName);
  const path = stem + (extension === '.AWB' ? '.ACB' : '.acb');
  const old = folder.open(path)?.read();
  const text = old ? latin1Text(old) : '';
  const indexAt = text.indexOf(latin1Text(oldIndex));
  if (!old || indexAt < 0) return undefined;
  if (index.length !== oldIndex.length) {
    if (edit.force) return undefined;
    throw new GrafsError('refused', `${path} lists the sounds too, and their number cannot be changed there`, {
      hint: 'Replace sounds instead. --force goes on and leaves that file as it is.',
    });
  }
  const sheet = copyOf(old);
  sheet.set(index, indexAt);
  const digestAt = text.indexOf(latin1Text(await edit.checksum(archives[0], 'md5')));
  if (digestAt >= 0) sheet.set(await edit.checksum(archives[1], 'md5'), digestAt);
  return new Map([[path, toSource(sheet, path)]]);
}
