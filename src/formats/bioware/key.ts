import {
  type Directory,
  defineFormat,
  type Edit,
  type Item,
  type RawEntry,
  type ReadContext,
  type Rewrite,
  signatureBid,
} from '../../archive/index.js';
import {
  bytes,
  Cursor,
  copyOf,
  GrafsError,
  isBadInput,
  record,
  type Source,
  toSource,
  u16,
  u32,
  untilNul,
  viewOf,
} from '../../io/index.js';
import { inMissingFile } from '../common/damaged-rows.js';
import { grouped } from '../common/grouped.js';
import { storedEntry } from '../common/stored-items.js';
import { type BifEntry, readBif } from './bif.js';
import { AURORA_TYPES, INFINITY_TYPES, resourceName } from './resource-types.js';

/**
 * `chitin.key`, little-endian: the Header, a BifRow for each of the game's BIF files, their names, and a row for each
 * resource. Its locator has the number of a BIF in the top 12 bits, and below them that of a row there.
 */
const Header = record({ signature: bytes(8), bifCount: u32, count: u32, bifsOffset: u32, tableOffset: u32 });
const BifRow = record({ size: u32, nameOffset: u32, nameSize: u16, drives: u16 });
const rowWith = (resrefBytes: number) => record({ resref: bytes(resrefBytes), type: u16, locator: u32 });
const ROW_BITS = 20;
/** The Infinity engine numbers files in the low bits, and tilesets from 1 in those above. */
const FILE_BITS = 14;
const TILESET_TYPE = 1003;

interface Bif {
  path: string;
  rowOffset: number;
  directory?: Directory<BifEntry>;
  /** Why there is no directory. */
  problem?: Pick<RawEntry, 'damage' | 'obstacle' | 'missingFile'>;
}

interface KeyEntry extends RawEntry {
  bif?: Bif;
  inner?: BifEntry;
}

export const biowareKey = defineFormat<KeyEntry>({
  id: 'bioware-key',
  title: 'BioWare KEY',
  games: [
    "Baldur's Gate I and II",
    'Icewind Dale',
    'Planescape: Torment',
    'Neverwinter Nights',
    'Knights of the Old Republic',
  ],
  extensions: ['.key'],
  versions: "the Infinity and Aurora engines', with their uncompressed BIF files",
  operations: ['replace'],
  detect: (source) => signatureBid(source, 'KEY V1  '),

  read(source, context) {
    const { encoding } = context;
    const { bifCount, count, bifsOffset, tableOffset } = new Cursor(source).record(Header, 'the header');
    const isInfinity = bifsOffset === Header.size;
    const bifs = new Cursor(source, bifsOffset).table(
      BifRow,
      bifCount,
      'the table of BIF files',
      ({ nameOffset, nameSize }, rowOffset) => {
        const name = encoding.decode(untilNul(source.read(nameOffset, nameSize, 'the name of a BIF file')));
        return openBif(name.replace(/[\\:]/g, '/').replace(/^\/+/, ''), rowOffset, context);
      },
    );
    const entries = new Cursor(source, tableOffset).table(
      rowWith(isInfinity ? 8 : 16),
      count,
      'the resource table',
      ({ resref, type, locator }): KeyEntry => {
        const name = resourceName(resref, type, isInfinity ? INFINITY_TYPES : AURORA_TYPES, encoding);
        const bif = bifs.at(locator >>> ROW_BITS);
        const number = locator % 2 ** ROW_BITS;
        const held = bif?.directory?.entries ?? [];
        const inner =
          isInfinity && type === TILESET_TYPE
            ? held.filter(({ tileSize }) => tileSize !== undefined)[(number >>> FILE_BITS) - 1]
            : held[isInfinity ? number % 2 ** FILE_BITS : number];
        if (inner) return { ...storedEntry(name, inner.source, inner.offset, inner.size), bif, inner };
        return { ...storedEntry(name, source, 0, 0), ...(bif?.problem ?? { damage: 'no BIF file has it' }), bif };
      },
    );
    return {
      entries,
      variant: isInfinity ? 'infinity' : 'aurora',
      // A walk through the game's folder meets the same resources in the BIF files.
      isSecondary: true,
      details: ({ bif }) => ({ bif: bif?.path ?? '' }),
      write: (edit) => write(source, edit),
    };
  },
});

function openBif(path: string, rowOffset: number, { folder }: ReadContext): Bif {
  const file = folder.open(path);
  if (!file) return { path, rowOffset, problem: inMissingFile(path) };
  if (!file.startsWith('BIFF')) {
    return {
      path,
      rowOffset,
      problem: {
        damage: `its data is in ${path}, which is compressed: open that file itself`,
        obstacle: 'unsupported',
      },
    };
  }
  try {
    return { path, rowOffset, directory: readBif(file) };
  } catch (error) {
    if (!isBadInput(error)) throw error;
    return { path, rowOffset, problem: { damage: `${path}: ${error.reason}` } };
  }
}

async function write(source: Source, edit: Edit<KeyEntry>): Promise<Rewrite<KeyEntry>> {
  const key = copyOf(source.read());
  const siblings = new Map<string, Source>();
  for (const [bif, replaced] of grouped(
    edit.items.filter(({ content }) => content),
    ({ entry }) => entry?.bif,
  )) {
    const lost = replaced.find(({ entry }) => !entry?.inner);
    if (lost || !bif?.directory)
      throw new GrafsError('refused', `"${lost?.name}" cannot be replaced: ${lost?.entry?.damage}`);
    const contents = new Map(replaced.map(({ entry, content }) => [entry?.inner, content]));
    const items = bif.directory.entries.map((entry): Item<BifEntry> => {
      const content = contents.get(entry);
      return { operation: content ? 'replace' : 'keep', name: entry.name, entry, content };
    });
    const archive = (await bif.directory.write?.({ ...edit, items, removed: [] }))?.archive as Source;
    siblings.set(bif.path, archive);
    BifRow.write(viewOf(key), bif.rowOffset, { size: archive.size });
  }
  return { archive: toSource(key, source.name), siblings };
}
