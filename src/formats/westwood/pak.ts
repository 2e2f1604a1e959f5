import { ALL_OPERATIONS, bid, defineFormat, type Edit, type Rewrite } from '../../archive/index.js';
import {
  Cursor,
  concatBytes,
  copyOf,
  equalBytes,
  GrafsError,
  JoinedSource,
  latin1Text,
  record,
  type Source,
  u32,
  viewOf,
} from '../../io/index.js';
import { SIGNED_OFFSET_LIMIT } from '../common/flat-table.js';
import {
  asciiUpper,
  dataOf,
  encodeNames,
  type NamedEntry,
  type NamedItem,
  NUL,
  namedEntry,
} from '../common/stored-items.js';

/**
 * Westwood `.pak`, little-endian, with no header: an offset and a NUL-ended name for each file, then the data in the
 * same order. The table ends with the file's size (Eye of the Beholder), a zero (Dune II), or the file's size, an empty
 * name and a zero (Kyrandia, Lands of Lore).
 */
const Offset = record({ offset: u32 });
/** The longest of those endings. */
const ENDING_BYTES = 9;
const MD5_BYTES = 16;
const DOS_NAME_BYTES = 12;
const FILE_NAME = /^[\w!#$%&'()@^{}~+ .-]{1,64}$/;
const FIRST_NAME = /^.{4}[\w!#$%&'()@^{}~+.-]{1,64}\0/s;

export const westwoodPak = defineFormat<NamedEntry>({
  id: 'westwood-pak',
  title: 'Westwood PAK',
  games: ['Dune II', 'The Legend of Kyrandia', 'Lands of Lore', 'Eye of the Beholder'],
  extensions: ['.pak', '.vrm', '.apk'],
  versions: 'all three endings of the table',
  operations: ALL_OPERATIONS,
  limits: { nameBytes: 64, flatNames: true, archiveBytes: SIGNED_OFFSET_LIMIT },
  hasSignature: false,

  detect(source, { fileName }) {
    if (!FIRST_NAME.test(latin1Text(source.head(70)))) return undefined;
    try {
      const { names } = readTable(source);
      // One row is little to go by: any number followed by a word could pass for it.
      const isConvincing =
        names.length > 2 || (names.every((name) => name.includes(0x2e)) && /\.(pak|vrm|apk)$/i.test(fileName));
      return isConvincing
        ? bid('possible', 'it starts with rising offsets and DOS names, which end where the data starts')
        : undefined;
    } catch (error) {
      if (error instanceof GrafsError) return undefined;
      throw error;
    }
  },

  read(source, { encoding }) {
    const { names, offsets, ending } = readTable(source);
    const entries = names.map((name, index) =>
      namedEntry(name, encoding, source, offsets[index], Math.max(offsets[index + 1] - offsets[index], 0)),
    );
    const trailer = source.slice(Math.min(offsets[names.length], source.size));
    // Remakes such as Dune Legacy take long names, in any letter case.
    const isForDos = names.every(({ length }) => length <= DOS_NAME_BYTES);
    const spell = (name: string): string => {
      if (!FILE_NAME.test(name) || name.startsWith(' '))
        throw new GrafsError('refused', `"${name}" is not a DOS file name`);
      return isForDos ? asciiUpper(name) : name;
    };
    return {
      entries,
      limits: isForDos ? { engine: { name: 'DOS', nameBytes: DOS_NAME_BYTES } } : undefined,
      write: (edit) => write(source, ending, trailer, encodeNames(edit.items, encoding, spell), edit),
    };
  },

  create: { blank: (fileName) => ({ [fileName]: new Uint8Array(Offset.size) }) },
});

/** `offsets` has one more than `names`: the end of the data. */
function readTable(source: Source): { names: Uint8Array[]; offsets: number[]; ending: Uint8Array } {
  const notATable = (): GrafsError => new GrafsError('damaged', 'it does not start with a table of offsets and names');
  const cursor = new Cursor(source);
  const dataStart = cursor.u32('the file table') || Offset.size;
  source.require(0, dataStart, 'the file table');
  const names: Uint8Array[] = [];
  const offsets: number[] = [];
  let rowStart = 0;
  for (cursor.position = 0; rowStart + Offset.size < dataStart; rowStart = cursor.position) {
    const offset = cursor.u32();
    const name = offset === 0 ? undefined : cursor.untilNul();
    if (!name?.length) break;
    if (offset < (offsets.at(-1) ?? 0) || cursor.position > dataStart || !FILE_NAME.test(latin1Text(name)))
      throw notATable();
    names.push(name);
    offsets.push(offset);
  }
  if (dataStart - rowStart > ENDING_BYTES) throw notATable();
  const ending = source.read(rowStart, dataStart - rowStart);
  const end = statedEnd(ending);
  if (ending.subarray(Offset.size).some(Boolean) || (end > 0 && end < (offsets.at(-1) ?? 0))) throw notATable();
  return { names, offsets: [...offsets, end || source.size], ending };
}

const statedEnd = (ending: Uint8Array): number =>
  ending.length < Offset.size ? 0 : Offset.read(viewOf(ending), 0).offset;

async function write(
  source: Source,
  oldEnding: Uint8Array,
  trailer: Source,
  items: NamedItem<NamedEntry>[],
  edit: Edit<NamedEntry>,
): Promise<Rewrite<NamedEntry>> {
  const data = items.map(dataOf);
  const ending = items.length === 0 && oldEnding.length < Offset.size ? new Uint8Array(Offset.size) : copyOf(oldEnding);
  let offset = items.reduce((size, { nameBytes }) => size + Offset.size + nameBytes.length + 1, ending.length);
  const rows = items.flatMap(({ nameBytes }, index) => {
    offset += data[index].size;
    return [Offset.encode({ offset: offset - data[index].size }), nameBytes, NUL];
  });
  if (statedEnd(ending) > 0) Offset.write(viewOf(ending), 0, { offset });
  const table =
    items.length === 0 && statedEnd(ending) === 0 ? ending.subarray(0, Offset.size) : concatBytes([...rows, ending]);
  const body = new JoinedSource(source.name, [table, ...data]);
  // ScummVM's own PAK files end with their MD5, which it checks.
  const oldBody = source.slice(0, source.size - trailer.size);
  const hasDigest = trailer.size === MD5_BYTES && equalBytes(await edit.checksum(oldBody, 'md5'), trailer.read());
  return { archive: new JoinedSource(source.name, [body, hasDigest ? await edit.checksum(body, 'md5') : trailer]) };
}
