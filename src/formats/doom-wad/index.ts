import { ALL_OPERATIONS, defineFormat, observedAlignment, signatureBid } from '../../archive/index.js';
import { bytes, Cursor, GrafsError, latin1Bytes, record, type Source, u32 } from '../../io/index.js';
import { nameBytes, plainEntry, rewriteTable, SIGNED_OFFSET_LIMIT, type TableEntry } from '../common/flat-table.js';
import { lumpFinder } from './address.js';
import { arrangeLumps, withLumpName } from './order.js';
import { aliasOf, hintLumps, type Place, placesOf, withCompanions } from './places.js';

/** Doom `.wad`, little-endian: the Header, then lumps and a table of Rows, usually in that order. */
const SIGNATURES = ['PWAD', 'IWAD'];
const NAME_BYTES = 8;
const Header = record({ signature: bytes(4), count: u32, tableOffset: u32 });
const Row = record({ offset: u32, size: u32, name: bytes(NAME_BYTES) });

const signatureOf = (source: Source): string | undefined => SIGNATURES.find((text) => source.startsWith(text));

export const doomWad = defineFormat<TableEntry>({
  id: 'doom-wad',
  title: 'Doom WAD',
  games: ['Doom', 'Doom II', 'Heretic', 'Hexen', 'Strife'],
  extensions: ['.wad'],
  versions: 'IWAD, PWAD',
  operations: ALL_OPERATIONS,
  limits: { archiveBytes: SIGNED_OFFSET_LIMIT },
  // A text may start with these letters too.
  detect: (source) => signatureBid(source, SIGNATURES, 'likely'),
  explain(source) {
    const kind = ['WAD2', 'WAD3'].find((signature) => source.startsWith(signature));
    return kind ? { reason: `it is a ${kind} texture archive of Quake or Half-Life, not a Doom WAD` } : undefined;
  },

  read(source, { encoding }) {
    const variant = signatureOf(source);
    const { count, tableOffset } = readHeader(source);
    const entries = new Cursor(source, tableOffset).table(Row, count, 'the lump table', (row, at) =>
      plainEntry(source, encoding, row, at),
    );
    let known: Map<TableEntry, Place<TableEntry>> | undefined;
    const places = (): Map<TableEntry, Place<TableEntry>> => (known ??= placesOf(entries));
    if (entries.some(({ name }) => /_START$/i.test(name))) hintLumps(places());
    return {
      entries,
      variant,
      overlayVariant: 'PWAD',
      aliasOf: (entry) => aliasOf(places(), entry),
      withCompanions: (wanted) => withCompanions(places(), wanted),
      match: lumpFinder(entries),
      async write({ items, removed }) {
        const order = arrangeLumps(
          items.map((item) => withLumpName(item, places())),
          variant === 'IWAD',
        );
        const { archive } = await rewriteTable(
          {
            source,
            entries,
            headerSize: Header.size,
            table: { start: tableOffset, end: tableOffset + count * Row.size },
            alignment: observedAlignment(entries),
            newRow: (name) => Row.encode({ name: nameBytes(name, encoding, NAME_BYTES, 'WAD') }),
            renameRow: (row, name) => Row.encode({ name: nameBytes(name, encoding, NAME_BYTES, 'WAD') }, row),
            placeRow: (row, { offset, length }) => Row.write(row, 0, { offset, size: length }),
            placeHeader: (header, { tableOffset }) => Header.write(header, 0, { count: order.length, tableOffset }),
          },
          { items: order, removed },
        );
        return { archive, order };
      },
    };
  },

  create: {
    variants: SIGNATURES,
    blank: (fileName, variant = SIGNATURES[0]) => ({
      [fileName]: Header.encode({ signature: latin1Bytes(variant), tableOffset: Header.size }),
    }),
  },
});

function readHeader(source: Source): { count: number; tableOffset: number } {
  const { count, tableOffset } = new Cursor(source).record(Header, 'the header');
  const swapped = new Cursor(source, 4, false);
  const swappedSize = swapped.u32() * Row.size;
  if (!source.has(tableOffset, count * Row.size) && swappedSize > 0 && source.has(swapped.u32(), swappedSize)) {
    throw new GrafsError('unsupported', 'the big-endian WADs of the Jaguar and 32X versions are not supported');
  }
  if (tableOffset >= Header.size) return { count, tableOffset };
  if (count === 0) return { count, tableOffset: Header.size };
  throw new GrafsError('damaged', 'the lump table overlaps the header', { offset: tableOffset });
}
