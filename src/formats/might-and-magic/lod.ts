import {
  ALL_OPERATIONS,
  type Directory,
  defineFormat,
  hasNewName,
  type Item,
  signatureBid,
} from '../../archive/index.js';
import {
  bytes,
  Cursor,
  concatBytes,
  type Encoding,
  GrafsError,
  JoinedSource,
  latin1Text,
  record,
  type Source,
  u16,
  u32,
  untilNul,
  viewOf,
} from '../../io/index.js';
import { SIGNED_OFFSET_LIMIT } from '../common/flat-table.js';
import { placeAfterIndex } from '../common/leading-index.js';
import { dataOf, encodeNames, type NamedEntry, namedEntry, sortByName } from '../common/stored-items.js';
import { blankHeroes, readHeroes } from './heroes.js';
import { fileWrapper, MAP_WRAPPER, MM6_MAP_WRAPPER, unwrap, type Wrapper, wrap } from './wrappers.js';

/** Might and Magic VI to VIII, little-endian: the Header, one Folder, its rows, then data. Offsets count from the rows. */
const Header = record({
  signature: bytes(4),
  game: bytes(80),
  description: bytes(88),
  folderCount: u32,
  reserved: bytes(80),
});
const Folder = record({ name: bytes(16), tableOffset: u32, size: u32, unused: u32, count: u16, priority: u16 });
const SHORT_ROW = { nameBytes: 16, Row: record({ name: bytes(16), offset: u32, size: u32, unused: bytes(8) }) };
const MM8_ROW = { nameBytes: 64, Row: record({ name: bytes(64), offset: u32, size: u32, unused: bytes(4) }) };
const MAP_FILE = /\.(blv|dlv|odm|ddm)$/i;
const PALETTE_BYTES = 768;

interface LodEntry extends NamedEntry {
  row: Uint8Array;
  wrapper?: Wrapper;
}

export const mightAndMagicLod = defineFormat<NamedEntry>({
  id: 'might-and-magic-lod',
  title: 'Might and Magic LOD',
  games: ['Might and Magic VI to VIII', 'Heroes of Might and Magic III'],
  extensions: ['.lod', '.pac'],
  versions: "VI, VII, VIII and Heroes III's",
  operations: ALL_OPERATIONS,
  limits: { flatNames: true, archiveBytes: SIGNED_OFFSET_LIMIT },
  detect: (source) => signatureBid(source, 'LOD\0', 'likely'),
  // Heroes III has a small number where the others have the game's name.
  read: (source, { encoding }) => (source.startsWith('\0\0', 6) ? readHeroes : read)(source, encoding),
  create: { variants: ['heroes3'], blank: (fileName) => ({ [fileName]: blankHeroes() }) },
});

function read(source: Source, encoding: Encoding): Directory<LodEntry> {
  const cursor = new Cursor(source);
  const header = cursor.record(Header, 'the header');
  const game = latin1Text(untilNul(header.game));
  if (header.folderCount !== 1 || !game.includes('MMVI'))
    throw new GrafsError('unsupported', `a LOD of the kind "${game}" is not supported`);
  const folder = cursor.record(Folder, 'the header');
  const { tableOffset, count } = folder;
  if (tableOffset < cursor.position) throw new GrafsError('damaged', 'its file table starts inside its header');
  const kind = latin1Text(untilNul(folder.name)).toLowerCase();
  const { Row, nameBytes } = game === 'MMVIII' ? MM8_ROW : SHORT_ROW;
  const holdsMaps = /^(maps|chapter|current)/.test(kind);
  const file = fileWrapper(nameBytes);
  const wrappersFor = (name: string): Wrapper[] => {
    if (holdsMaps) return MAP_FILE.test(name) ? [MAP_WRAPPER, MM6_MAP_WRAPPER] : [];
    return kind.startsWith('sprites') ? [] : [file];
  };

  const entries = new Cursor(source, tableOffset).table(Row, count, 'the file table', (row): LodEntry => {
    const entry = {
      ...namedEntry(untilNul(row.name), encoding, source, tableOffset + row.offset, row.size),
      row: Row.encode(row),
    };
    for (const wrapper of wrappersFor(entry.name)) {
      const content = unwrap(wrapper, source, entry.offset, entry.storedSize);
      if (content) return { ...entry, size: content.size, parts: [content], wrapper };
    }
    return entry;
  });
  const dataStart = tableOffset + count * Row.size;

  /** Pictures, palettes and sprites are given out whole, with the header that has their size and their name. */
  const isPicture = (content: Source): boolean =>
    content.size >= file.Header.size + PALETTE_BYTES &&
    file.Header.read(viewOf(content.head(file.Header.size)), 0).storedSize ===
      content.size - file.Header.size - PALETTE_BYTES;
  const wrapperOf = ({ name, entry, content }: Item<LodEntry>): Wrapper | undefined => {
    if (entry || !content) return entry?.wrapper;
    const [usual] = wrappersFor(name);
    if (usual === file) return isPicture(content) ? undefined : file;
    return usual && (entries.find(({ wrapper }) => wrapper)?.wrapper ?? usual);
  };

  return {
    entries,
    variant: kind,
    limits: { nameBytes: nameBytes - 1, entries: 0x7fff },
    async write(edit) {
      const named = encodeNames(edit.items, encoding);
      // The game finds a map by its place, and everything else by a binary search.
      const order = holdsMaps ? named : sortByName(named);
      const placed: Item<LodEntry>[] = [];
      for (const item of order) {
        const { entry, content } = item;
        const wrapper = wrapperOf(item);
        const name = hasNewName(item) ? item.nameBytes : undefined;
        const original = wrapper && entry && source.read(entry.offset, wrapper.Header.size);
        let stored = content && wrapper ? await wrap(wrapper, content, name, original, edit) : content;
        if (!content && name && wrapper === file)
          stored = new JoinedSource(item.name, [
            file.Header.encode({ name }, original),
            dataOf(item).slice(file.Header.size),
          ]);
        placed.push({ ...item, content: stored } as Item<LodEntry>);
      }
      const rows = order.map((item) =>
        Row.encode({ name: hasNewName(item) ? item.nameBytes : undefined }, item.entry?.row),
      );
      const index = concatBytes([source.read(0, tableOffset), ...rows]);
      const { archive, spots } = await placeAfterIndex(
        source,
        { dataStart },
        { bytes: index, order: placed },
        edit.removed,
      );
      const view = viewOf(index);
      for (const [place, { offset, length }] of spots.entries())
        Row.write(view, tableOffset + place * Row.size, { offset: offset - tableOffset, size: length });
      Folder.write(view, Header.size, {
        count: order.length,
        size: Math.max(folder.size + archive.size - source.size, 0),
      });
      return { archive, order };
    },
  };
}
