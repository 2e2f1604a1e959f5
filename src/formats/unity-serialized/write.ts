import { type Item, Layout } from '../../archive/index.js';
import { alignUp, type Content, GrafsError, JoinedSource, type Source, viewOf } from '../../io/index.js';
import { clipFields } from './clip.js';
import { type ObjectEntry, SOUND } from './entries.js';
import { Fields } from './fields.js';
import { copyFront, WIDE_VERSION, writeFileSize } from './header.js';
import type { SerializedFile } from './metadata.js';

/** FMOD starts each bank in a resource file at a multiple of this. */
const SOUND_ALIGNMENT = 32;

/** Objects move, but keep their ids, which are all that other objects and files know them by. */
export function writeObjects(
  file: SerializedFile,
  items: Item<ObjectEntry>[],
): { archive: Source; siblings: Map<string, Source> } {
  const { source, dataOffset, littleEndian, objects } = file;
  const alignment = [16, 8, 4].find((unit) => objects.every(({ offset }) => (offset - dataOffset) % unit === 0)) ?? 1;
  const front = copyFront(source, file);
  const layout = new Layout(source, dataOffset);
  layout.replace(0, front.length, front);
  const siblings = new Map<string, Source>();
  const entries = items.map(({ entry }) => entry as ObjectEntry);
  const spots = items.map(({ content }, index) => {
    const entry = entries[index];
    const { offset, size } = entry.row;
    if (!content) return layout.keep(offset, size, alignment);
    if (!entry.wrapper) return layout.replace(offset, size, content, alignment);
    const { tree, field } = entry.wrapper;
    const fields = new Fields(source.slice(offset, size), tree, littleEndian, entry.resource ? undefined : field);
    if (!entry.resource) return layout.replace(offset, size, fields.with({ [field]: content }), alignment);
    const place = {
      [`${SOUND}.m_Offset`]: placeSound(entry, content, entries, siblings),
      [`${SOUND}.m_Size`]: content.size,
    };
    return layout.replace(offset, size, fields.with({ ...place, ...clipFields(content, entry.name) }), alignment);
  });
  const archive = layout.settle();
  const view = viewOf(front);
  const isWide = file.version >= WIDE_VERSION;
  if (spots.some(({ length }) => length >= 2 ** 31))
    throw new GrafsError('limit', 'an object of Unity holds less than 2 GiB');
  writeFileSize(view, file, file.fileSize + archive.size - source.size);
  for (const [index, { offset, length }] of spots.entries()) {
    const { fieldsAt } = entries[index].row;
    if (isWide) view.setBigInt64(fieldsAt, BigInt(offset - dataOffset), littleEndian);
    else view.setUint32(fieldsAt, offset - dataOffset, littleEndian);
    view.setUint32(fieldsAt + (isWide ? 8 : 4), length, littleEndian);
  }
  return { archive, siblings };
}

/**
 * Puts a sound into its resource file and gives its offset. Videos and other files' clips point into that file too,
 * so nothing in it moves: a sound that outgrows its place, or shares it, goes to the end.
 */
function placeSound(entry: ObjectEntry, sound: Source, entries: ObjectEntry[], siblings: Map<string, Source>): number {
  const name = entry.resource as string;
  const old = siblings.get(name) ?? entry.source;
  const end = entry.offset + entry.size;
  const isShared = entries.some(
    (other) =>
      other !== entry && other.resource === name && other.offset < end && other.offset + other.size > entry.offset,
  );
  const staysPut = !isShared && (sound.size <= entry.size || end === old.size);
  const offset = staysPut ? entry.offset : alignUp(old.size, SOUND_ALIGNMENT);
  const pieces: Content[] = staysPut ? [old.slice(0, offset), sound] : [old, new Uint8Array(offset - old.size), sound];
  if (staysPut && end < old.size) pieces.push(old.slice(offset + sound.size));
  siblings.set(name, new JoinedSource(old.name, pieces));
  return offset;
}
