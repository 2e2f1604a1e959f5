import {
  ALL_OPERATIONS,
  type Directory,
  defineFormat,
  type Edit,
  hasNewName,
  Layout,
  observedAlignment,
  type RawEntry,
  type Rewrite,
  signatureBid,
} from '../../archive/index.js';
import {
  bytes,
  Cursor,
  concatBytes,
  copyOf,
  type Encoding,
  GrafsError,
  latin1Bytes,
  latin1Text,
  record,
  type Source,
  splitExtension,
  u16,
  u32,
  viewOf,
} from '../../io/index.js';
import { keepsNames, storedEntry, UNSIGNED_OFFSET_LIMIT } from '../common/stored-items.js';
import { DRAGON_AGE_SIGNATURES, readDragonAge } from './erf-dragon-age.js';
import { AURORA_TYPES, ELECTRON_TYPES, resourceKey, resourceName } from './resource-types.js';

/** ERF 1, little-endian: the Header, descriptions in several languages, a table of keys, one of Places, then data. */
const Header = record({
  signature: bytes(8),
  languageCount: u32,
  descriptionsSize: u32,
  count: u32,
  descriptionsOffset: u32,
  keysOffset: u32,
  placesOffset: u32,
  rest: bytes(128),
});
const Place = record({ offset: u32, size: u32 });
const keyWith = (resrefBytes: number) => record({ resref: bytes(resrefBytes), id: u32, type: u16, unused: u16 });
const KINDS = ['ERF', 'MOD', 'HAK', 'SAV', 'NWM'];
const SIGNATURES = ['V1.0', 'V1.1', 'E1.0'].flatMap((version) => KINDS.map((kind) => `${kind} ${version}`));

interface ErfEntry extends RawEntry {
  keyOffset: number;
}

export const biowareErf = defineFormat<RawEntry>({
  id: 'bioware-erf',
  title: 'BioWare ERF',
  games: [
    'Neverwinter Nights 1 and 2',
    'Knights of the Old Republic',
    'Jade Empire',
    'The Witcher',
    'Dragon Age: Origins',
  ],
  extensions: ['.erf', '.mod', '.hak', '.sav', '.nwm'],
  versions: '1.0, 1.1, 2.0, and 2.2 without encryption',
  operations: ALL_OPERATIONS,
  limits: { flatNames: true, archiveBytes: UNSIGNED_OFFSET_LIMIT },

  detect(source) {
    // The Infinity engine's saves have the same signature, and a file name where an ERF has small numbers.
    const isInfinitySave = source.startsWith('SAV V1.0') && !/^.{12}..\0\0/s.test(latin1Text(source.head(16)));
    return isInfinitySave ? undefined : signatureBid(source, [...SIGNATURES, ...DRAGON_AGE_SIGNATURES]);
  },

  read: (source, { encoding }) =>
    DRAGON_AGE_SIGNATURES.some((signature) => source.startsWith(signature))
      ? readDragonAge(source)
      : read(source, encoding),

  create: {
    variants: ['1.0', '1.1'],
    blank(fileName, variant = '1.0') {
      const extension = splitExtension(fileName)[1].slice(1).toUpperCase();
      const signature = latin1Bytes(
        `${extension === 'SAV' ? 'MOD' : KINDS.includes(extension) ? extension : 'ERF'} V${variant}`,
      );
      const { size } = Header;
      return {
        [fileName]: Header.encode({ signature, descriptionsOffset: size, keysOffset: size, placesOffset: size }),
      };
    },
  },
});

function read(source: Source, encoding: Encoding): Directory<ErfEntry> {
  const { count, keysOffset, placesOffset, descriptionsOffset, descriptionsSize } = new Cursor(source).record(
    Header,
    'the header',
  );
  if (source.startsWith('E1.0', 4))
    throw new GrafsError('unsupported', 'the compressed ERF version E1.0 is not supported');
  // Neverwinter Nights' premium modules are numbered 1.1 too, and have the short names of 1.0.
  const hasLongNames = source.startsWith('V1.1', 4) && placesOffset - keysOffset >= count * keyWith(32).size;
  const [resrefBytes, types] = hasLongNames ? [32, ELECTRON_TYPES] : [16, AURORA_TYPES];
  const Key = keyWith(resrefBytes);
  const places = new Cursor(source, placesOffset).table(Place, count, 'the resource table', (place) => place);
  const entries = new Cursor(source, keysOffset).table(
    Key,
    count,
    'the key table',
    ({ resref, type }, keyOffset, index) => ({
      ...storedEntry(resourceName(resref, type, types, encoding), source, places[index].offset, places[index].size),
      keyOffset,
    }),
  );

  async function write(edit: Edit<ErfEntry>): Promise<Rewrite<ErfEntry>> {
    const isRenumbered = !keepsNames(edit);
    const keys = edit.items.map((item, id) =>
      Key.encode(
        { ...(hasNewName(item) && resourceKey(item.name, resrefBytes, types, encoding)), ...(isRenumbered && { id }) },
        item.entry && source.read(item.entry.keyOffset, Key.size),
      ),
    );
    const header = copyOf(source.read(0, Header.size));
    const table = new Uint8Array(keys.length * Place.size);
    const layout = new Layout(source);
    layout.replace(0, Header.size, header);
    const descriptions = layout.keep(descriptionsOffset, descriptionsSize);
    const keysSpot = layout.replace(keysOffset, count * Key.size, concatBytes(keys));
    const placesSpot = layout.replace(placesOffset, count * Place.size, table);
    const area = { start: placesOffset + count * Place.size, end: source.size, alignment: observedAlignment(entries) };
    const spots = await layout.placeEntries(edit, area);
    const archive = layout.settle();
    for (const [index, { offset, length }] of spots.entries())
      Place.write(viewOf(table), index * Place.size, { offset, size: length });
    Header.write(viewOf(header), 0, {
      count: keys.length,
      descriptionsOffset: descriptionsSize > 0 ? descriptions.offset : undefined,
      keysOffset: keysSpot.offset,
      placesOffset: placesSpot.offset,
    });
    return { archive };
  }
  return { entries, variant: latin1Text(source.read(5, 3)), write };
}
