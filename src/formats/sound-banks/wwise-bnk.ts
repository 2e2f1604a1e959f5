import {
  type Directory,
  defineFormat,
  type Edit,
  type Format,
  Layout,
  type RawEntry,
  type Rewrite,
  type Spot,
  signatureBid,
} from '../../archive/index.js';
import { Cursor, copyOf, GrafsError, latin1Text, type Source, viewOf } from '../../io/index.js';
import { requireSameCodecs } from './replacements.js';

/*
 * Sections, each a tag and a size. DIDX has an id, an offset into DATA and a size for each sound, and HIRC has the
 * objects that play them. Banks for older consoles are big-endian.
 */
const ROW_BYTES = 12;
const ALIGNMENT = 16;
/** Up to this version an object gives a sound's file and offset, between its id and its size. */
const LAST_VERSION_WITH_OFFSETS = 88;

interface Section {
  start: number;
  size: number;
}

interface Bank {
  littleEndian: boolean;
  version: number;
  sections: Map<string, Section>;
}

interface MediaEntry extends RawEntry {
  id: number;
}

export const wwiseBnk: Format = defineFormat<MediaEntry>({
  id: 'wwise-bnk',
  title: 'Wwise sound bank',
  games: ['games with Audiokinetic Wwise'],
  extensions: ['.bnk'],
  operations: ['replace'],
  limits: { archiveBytes: 2 ** 32 - 1 },
  holdsAssets: true,
  detect: (source) => signatureBid(source, 'BKHD'),
  read,
});

function read(source: Source): Directory<MediaEntry> {
  const littleEndian = new Cursor(source, 4).u32('the header') < 2 ** 16;
  const version = new Cursor(source, 8, littleEndian).u32('the header');
  const cursor = new Cursor(source, 0, littleEndian);
  const sections = new Map<string, Section>();
  while (cursor.remaining >= 8) {
    const tag = latin1Text(cursor.bytes(4));
    if (!/^[A-Z]{4}$/.test(tag) && sections.size > 0) break;
    const size = cursor.u32();
    sections.set(tag, { start: cursor.position, size });
    cursor.skip(size);
  }
  const [index, data] = [sections.get('DIDX'), sections.get('DATA')];
  if (index?.size && !data)
    throw new GrafsError('damaged', 'it lists sounds, but has no DATA section', { file: source.name });
  const count = Math.floor((index?.size ?? 0) / ROW_BYTES);
  cursor.position = index?.start ?? 0;
  cursor.expect(count, ROW_BYTES, 'the table of sounds');
  const entries = Array.from({ length: count }, (): MediaEntry => {
    const [id, offset, size] = [cursor.u32(), cursor.u32(), cursor.u32()];
    return { name: `${id}.wem`, id, source, offset: (data as Section).start + offset, storedSize: size, size };
  });
  return {
    entries,
    variant: String(version),
    write: (edit) => write(source, { littleEndian, version, sections }, edit),
  };
}

async function write(source: Source, bank: Bank, edit: Edit<MediaEntry>): Promise<Rewrite<MediaEntry>> {
  requireSameCodecs(source, edit);
  const { littleEndian, sections } = bank;
  const data = sections.get('DATA') as Section;
  const layout = new Layout(source, data.start);
  const editable = ({ start, size }: Section): DataView => {
    const bytes = copyOf(source.read(start, size, 'a section'));
    layout.replace(start, size, bytes);
    return viewOf(bytes);
  };
  const index = editable(sections.get('DIDX') as Section);
  const dataSize = editable({ start: data.start - 4, size: 4 });
  const spots = await layout.placeEntries(edit, {
    start: data.start,
    end: data.start + data.size,
    alignment: ALIGNMENT,
  });
  const end = layout.keep(data.start + data.size, 0);
  const hierarchy = sections.get('HIRC');
  const objects = hierarchy && editable(hierarchy);
  const archive = layout.settle();
  dataSize.setUint32(0, end.offset - data.start, littleEndian);
  for (const [row, { offset, length }] of spots.entries()) {
    index.setUint32(row * ROW_BYTES + 4, offset - data.start, littleEndian);
    index.setUint32(row * ROW_BYTES + 8, length, littleEndian);
  }
  if (objects)
    updateObjects(
      objects,
      bank,
      edit.items.map(({ entry }) => entry as MediaEntry),
      spots,
    );
  return { archive };
}

/** The layout of objects differs in most versions, but in all of them a sound's id is followed by its size. */
function updateObjects(objects: DataView, { littleEndian, version }: Bank, entries: MediaEntry[], spots: Spot[]): void {
  const sizeAt = version <= LAST_VERSION_WITH_OFFSETS ? 12 : 4;
  const rows = new Map(entries.map(({ id }, row) => [id, row]));
  const wordAt = (at: number): number => objects.getUint32(at, littleEndian);
  for (let at = 0; at + sizeAt + 4 <= objects.byteLength; at++) {
    const row = rows.get(wordAt(at));
    if (row === undefined || wordAt(at + sizeAt) !== entries[row].size) continue;
    objects.setUint32(at + sizeAt, spots[row].length, littleEndian);
    if (sizeAt > 4) objects.setUint32(at + 8, wordAt(at + 8) + spots[row].offset - entries[row].offset, littleEndian);
  }
}
