import {
  ALL_OPERATIONS,
  bid,
  defineFormat,
  type Edit,
  hasNewName,
  Layout,
  type RawEntry,
  type Rewrite,
} from '../../archive/index.js';
import { GrafsError, type Source, splitExtension, u32, viewOf } from '../../io/index.js';
import { looksLikeCat } from './detect.js';
import { hashName, spelledHash } from './hash.js';
import { HEAD_BYTES, NameRecovery } from './names.js';
import { COUNT_BYTES, Row, readRows, SECTOR, tableEnd } from './table.js';

interface CatEntry extends RawEntry {
  hash: number;
}

function isEditorsPicture(name: string): boolean {
  return /\.(png|bmp|dds|tga|jpe?g)$/i.test(name);
}

export const microproseCat = defineFormat<CatEntry>({
  id: 'microprose-cat',
  title: 'MicroProse CAT',
  games: ['Magic: The Gathering (1997)', 'Gunship!'],
  extensions: ['.cat'],
  operations: ALL_OPERATIONS,
  hasSignature: false,
  detect: (source, { fileName }) =>
    looksLikeCat(source, fileName) ? bid('likely', 'its sorted hashes lead to entries that fill the file') : undefined,

  read(source, { names, encoding }) {
    const entries = readRows(source).map(
      ({ hash, offset, size }): CatEntry => ({ name: '', source, offset, storedSize: size, size, hash }),
    );
    const recovery = new NameRecovery(names, encoding);
    const head = new Uint8Array(HEAD_BYTES);
    for (const entry of entries.toSorted((a, b) => a.offset - b.offset)) {
      const length = Math.max(Math.min(HEAD_BYTES, entry.size, source.size - entry.offset), 0);
      const filled = length === HEAD_BYTES ? head : head.subarray(0, length);
      if (length > 0) source.readInto(filled, entry.offset);
      entry.name = recovery.nameOf(entry.hash, filled);
    }

    const listed = new Set(names.map((name) => name.toLowerCase()));
    // A real name may look like a hash. Then only the user's list can say so.
    const spelled = (name: string): number | undefined =>
      listed.has(name.toLowerCase()) ? undefined : spelledHash(name);
    const hashOf = (name: string): number => spelled(name) ?? hashName(name, encoding);
    let byHash: Map<number, CatEntry> | undefined;
    return {
      entries,
      details: ({ hash }) => ({ hash }),
      identity: hashOf,
      objection({ operation, name }) {
        const isForeign =
          operation === 'add' && isEditorsPicture(name) && entries.some((each) => each.name.endsWith('.wvl'));
        if (!isForeign) return undefined;
        const card = `${splitExtension(name)[0]}.wvl`;
        const hint = `Make ${card} of it with grafs convert, or add a copy of another card as ${card} and replace that.`;
        return { reason: `the game would never read "${name}", as its cards are WVL pictures`, hint };
      },
      match(path) {
        byHash ??= new Map(entries.map((entry) => [entry.hash, entry]));
        const entry = byHash.get(hashOf(path));
        // Two different real names with one hash are a collision, which the writer refuses.
        return entry && (spelled(path) ?? spelled(entry.name)) !== undefined ? entry : undefined;
      },
      write: (edit) => write(source, entries, edit, hashOf),
    };
  },

  create: { blank: (fileName) => ({ [fileName]: new Uint8Array(COUNT_BYTES) }) },
});

async function write(
  source: Source,
  entries: CatEntry[],
  edit: Edit<CatEntry>,
  hashOf: (name: string) => number,
): Promise<Rewrite<CatEntry>> {
  const hashes = edit.items.map((item) => (item.entry && !hasNewName(item) ? item.entry.hash : hashOf(item.name)));
  // The game's binary search compares hashes as signed numbers.
  const order = [...hashes.keys()].sort((a, b) => (hashes[a] | 0) - (hashes[b] | 0));
  order.forEach((index, place) => {
    const previous = order[place - 1];
    if (hashes[previous] !== hashes[index] || ![previous, index].some((at) => hasNewName(edit.items[at]))) return;
    const reason = `"${edit.items[previous].name}" and "${edit.items[index].name}" have the same hash`;
    throw new GrafsError('refused', reason, { hint: 'The game could find only one of them. Rename one.' });
  });

  const stored = entries.filter((entry) => entry.size > 0);
  const alignment = stored.length > 0 && stored.every((entry) => entry.offset % SECTOR === 0) ? SECTOR : 1;
  const table = new Uint8Array(tableEnd(order.length));
  const layout = new Layout(source);
  layout.replace(0, tableEnd(entries.length), table);
  const spots = await layout.placeEntries(edit, { start: tableEnd(entries.length), end: source.size, alignment });
  layout.keepEndAligned(alignment);
  const archive = layout.settle();

  const view = viewOf(table);
  u32.write(view, 0, order.length, 'count');
  order.forEach((index, place) => {
    Row.write(view, tableEnd(place), { hash: hashes[index], offset: spots[index].offset, size: spots[index].length });
  });
  // With no entry left there is nothing for padding to align, and it would hide what the file is.
  return order.length === 0
    ? { archive: archive.slice(0, COUNT_BYTES) }
    : { archive, order: order.map((index) => edit.items[index]) };
}
