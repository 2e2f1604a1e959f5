import {
  ALL_OPERATIONS,
  type Directory,
  defineFormat,
  type Edit,
  hasNewName,
  Layout,
  observedAlignment,
  type RawEntry,
  type ReadContext,
  type Rewrite,
  signatureBid,
} from '../../archive/index.js';
import {
  alignUp,
  bytes,
  Cursor,
  concatBytes,
  GrafsError,
  latin1Bytes,
  record,
  type Source,
  u32,
  untilNul,
  viewOf,
} from '../../io/index.js';
import {
  findingByIdentity,
  inNumberedOrder,
  numberedName,
  numberInName,
  sniffExtension,
} from '../common/derived-names.js';
import { keepsNames, storedEntry, UNSIGNED_OFFSET_LIMIT } from '../common/stored-items.js';

/**
 * AFS, little-endian: the Header, a Place for each file, then data in sectors. An optional table of NameRows ends the
 * file. Its own Place follows the others, or is the last thing before the data.
 */
const Header = record({ signature: bytes(4), count: u32 });
const Place = record({ offset: u32, size: u32 });
/** `size` is the file's in most archives, and junk in others. */
const NameRow = record({ name: bytes(32), time: bytes(12), size: u32 });
const SECTOR = 2048;

interface AfsEntry extends RawEntry {
  row?: Uint8Array;
}

export const criAfs = defineFormat<AfsEntry>({
  id: 'cri-afs',
  title: 'CRI AFS',
  games: ['Sonic Adventure', 'Resident Evil 4', 'Pro Evolution Soccer', 'Shenmue'],
  extensions: ['.afs'],
  versions: 'with or without names',
  operations: ALL_OPERATIONS,
  limits: { nameBytes: 32, archiveBytes: UNSIGNED_OFFSET_LIMIT },
  detect: (source) => signatureBid(source, ['AFS\0', 'AFS '], 'likely'),
  read,
  create: {
    blank(fileName) {
      const blank = new Uint8Array(SECTOR);
      blank.set(concatBytes([Header.encode({ signature: latin1Bytes('AFS') }), Place.encode({ offset: SECTOR })]));
      return { [fileName]: blank };
    },
  },
});

function read(source: Source, { encoding }: ReadContext): Directory<AfsEntry> {
  const cursor = new Cursor(source);
  const { count } = cursor.record(Header, 'the header');
  const places = cursor.table(Place, count, 'the file table', (place) => place);
  const tableEnd = cursor.position;
  const used = places.filter(({ offset, size }) => offset > 0 || size > 0);
  if (used.some(({ offset }) => offset < tableEnd))
    throw new GrafsError('damaged', 'an entry lies inside the file table');
  const firstData = used.reduce((first, { offset }) => Math.min(first, offset), source.size);
  const dataEnd = used.reduce((end, { offset, size }) => Math.max(end, offset + size), tableEnd);
  const names = [tableEnd, firstData - Place.size]
    .filter((at) => at >= tableEnd && at + Place.size <= firstData)
    .map((at) => ({ at, ...new Cursor(source.read(at, Place.size)).record(Place) }))
    .find(
      ({ offset, size }) =>
        offset >= dataEnd && size >= count * NameRow.size && source.has(offset, count * NameRow.size),
    );
  const rows = names && new Cursor(source, names.offset);
  const entries = places.map(({ offset, size }, number): AfsEntry => {
    const row = rows?.bytes(NameRow.size);
    const name = row && encoding.decode(untilNul(NameRow.read(viewOf(row), 0).name));
    return {
      ...storedEntry(name || numberedName(number, sniffExtension(source, offset, size)), source, offset, size),
      row,
    };
  });
  const dataStart = Math.min(firstData, names?.offset ?? firstData);
  const alignment =
    dataStart % SECTOR === 0 && used.every(({ offset }) => offset % SECTOR === 0) ? SECTOR : observedAlignment(entries);

  async function write(edit: Edit<AfsEntry>): Promise<Rewrite<AfsEntry>> {
    const order = names || keepsNames(edit) ? edit.items : inNumberedOrder(edit.items, 'AFS');
    const newEnd = Header.size + order.length * Place.size;
    const index = new Uint8Array(Math.max(dataStart, alignUp(newEnd + (names ? Place.size : 0), alignment)));
    index.set(source.read(0, order.length === count ? dataStart : Header.size));
    const newRows = concatBytes(
      order.map((item) => {
        const { entry, content } = item;
        const holdsSize = !entry?.row || NameRow.read(viewOf(entry.row), 0).size === entry.size;
        const name = names && hasNewName(item) ? encoding.encode(item.name) : undefined;
        return NameRow.encode({ name, size: holdsSize ? content?.size : undefined }, entry?.row);
      }),
    );
    const layout = new Layout(source);
    layout.replace(0, dataStart, index);
    const spots = await layout.placeEntries(
      { ...edit, items: order },
      { start: dataStart, end: names?.offset ?? source.size, alignment },
    );
    const namesSpot = names && layout.replace(names.offset, count * NameRow.size, newRows, alignment);
    layout.keepEndAligned(alignment);
    const archive = layout.settle();

    const view = viewOf(index);
    Header.write(view, 0, { count: order.length });
    order.forEach(({ entry, content }, place) => {
      const isUnusedSlot = !content && entry?.offset === 0;
      Place.write(view, Header.size + place * Place.size, {
        offset: isUnusedSlot ? 0 : spots[place].offset,
        size: spots[place].length,
      });
    });
    if (names && namesSpot) {
      const isPadded = names.size !== count * NameRow.size;
      const size = order.length === count ? names.size : alignUp(newRows.length, isPadded ? alignment : 1);
      Place.write(view, names.at === tableEnd ? newEnd : index.length - Place.size, { offset: namesSpot.offset, size });
    }
    return { archive, order };
  }
  const isNumbered = entries.some(({ row }) => !row?.[0]);
  return {
    entries,
    variant: names ? 'named' : 'numbered',
    ...(isNumbered && findingByIdentity(entries, numberInName)),
    write,
  };
}
