import { ALL_OPERATIONS, defineFormat, type Limits, observedAlignment, signatureBid } from '../archive/index.js';
import {
  bytes,
  Cursor,
  GrafsError,
  latin1Bytes,
  type RecordLayout,
  record,
  type Source,
  u32,
  viewOf,
} from '../io/index.js';
import {
  plainEntry,
  renamedField,
  rewriteTable,
  SIGNED_OFFSET_LIMIT,
  shareOfNames,
  type TableEntry,
} from './common/flat-table.js';

/** Quake `.pak`, little-endian: the Header, then data and a table of rows, usually in that order. */
const Header = record({ signature: bytes(4), tableOffset: u32, tableSize: u32 });

interface Kind {
  variant: string;
  signature: string;
  limits: Limits;
  Row: RecordLayout<{ name: Uint8Array; offset: number; size: number }>;
}

function kind(variant: string, signature: string, nameField: number, engine?: Limits['engine']): Kind {
  return {
    variant,
    signature,
    // The engine needs a NUL after the name.
    limits: { nameBytes: nameField - 1, archiveBytes: SIGNED_OFFSET_LIMIT, engine },
    Row: record({ name: bytes(nameField), offset: u32, size: u32 }),
  };
}

/** The first three differ only in how many files their engines take. */
const KINDS = [
  kind('quake', 'PACK', 56, { name: "Quake's engine", entries: 2048 }),
  kind('quake2', 'PACK', 56, { name: "Quake II's engine", entries: 4096 }),
  kind('unlimited', 'PACK', 56),
  kind('sin', 'SPAK', 120),
];
const SIGNATURES = ['PACK', 'SPAK'];
const QUAKE_2_FILE = /\.(md2|wal|sp2|dm2)$|^pics\/colormap\.pcx$/i;
/** Daikatana has Quake's signature, longer rows and a compression of its own. */
const DaikatanaRow = record({ name: bytes(56), rest: bytes(16) });

/** The first kind whose engine could load these files. */
function kindOf(source: Source, entries: readonly TableEntry[]): Kind {
  const isQuake2 = entries.some(({ name }) => QUAKE_2_FILE.test(name));
  const fits = ({ variant, signature, limits: { engine } }: Kind): boolean =>
    source.startsWith(signature) &&
    entries.length <= (engine?.entries ?? Infinity) &&
    !(isQuake2 && variant === 'quake');
  return KINDS.find(fits) ?? KINDS[0];
}

export const quakePak = defineFormat<TableEntry>({
  id: 'quake-pak',
  title: 'Quake PAK',
  games: ['Quake', 'Quake II', 'Half-Life', 'Hexen II', 'SiN'],
  extensions: ['.pak', '.sin'],
  versions: "PACK, and SiN's SPAK",
  operations: ALL_OPERATIONS,
  // Git's pack files, many other games and some texts start the same way, so it takes a successful read to be sure.
  detect: (source) => signatureBid(source, SIGNATURES, 'likely'),

  read(source, { encoding, variant: chosen }) {
    const { Row } = kindOf(source, []);
    const { tableOffset, tableSize } = new Cursor(source).record(Header, 'the header');
    requireTable(source, tableOffset, tableSize, Row);
    const entries = new Cursor(source, tableOffset).table(Row, tableSize / Row.size, 'the file table', (row, at) =>
      plainEntry(source, encoding, row, at),
    );
    const { variant, limits } = KINDS.find((each) => each.variant === chosen) ?? kindOf(source, entries);
    return {
      entries,
      variant,
      limits,
      write: (edit) =>
        rewriteTable(
          {
            source,
            entries,
            headerSize: Header.size,
            table: { start: tableOffset, end: tableOffset + tableSize },
            alignment: observedAlignment(entries),
            newRow: (name) => Row.encode({ name: encoding.encode(name) }),
            renameRow: (row, name) =>
              Row.encode({ name: renamedField(Row.read(viewOf(row), 0).name, encoding.encode(name)) }, row),
            placeRow: (row, { offset, length }) => Row.write(row, 0, { offset, size: length }),
            placeHeader: (header, { table, tableOffset }) =>
              Header.write(header, 0, {
                tableOffset: table.length > 0 || entries.length === 0 ? tableOffset : Header.size,
                tableSize: table.length,
              }),
          },
          edit,
        ),
    };
  },

  create: {
    variants: KINDS.map(({ variant }) => variant),
    blank(fileName, variant = /\.sin$/i.test(fileName) ? 'sin' : 'quake') {
      const { signature } = KINDS.find((candidate) => candidate.variant === variant) as Kind;
      return { [fileName]: Header.encode({ signature: latin1Bytes(signature), tableOffset: Header.size }) };
    },
  },
});

function requireTable(source: Source, offset: number, size: number, Row: Kind['Row']): void {
  source.require(offset, size, 'the file table');
  const fitOf = (layout: RecordLayout<{ name: Uint8Array }>): number =>
    size % layout.size === 0 ? shareOfNames(source, offset, layout, size / layout.size) : 0;
  const fit = fitOf(Row);
  if (fitOf(DaikatanaRow) > Math.max(fit, 0.5)) {
    throw new GrafsError('unsupported', "Daikatana's kind of PAK is not supported");
  }
  const isInPlace = size === 0 ? offset === Header.size || offset === source.size : offset >= Header.size;
  if (fit <= 0.5 || !isInPlace) {
    throw new GrafsError('damaged', 'its header does not point to a Quake PAK file table', {
      offset,
      hint: 'Other games use the same signature for formats of their own. A BMS script may read it: try --script.',
    });
  }
}
