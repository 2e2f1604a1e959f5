import { Cursor, copyOf, GrafsError, JoinedSource, type Source, u32, viewOf } from '../../io/index.js';

// The TXTR and AUDO chunks are a count, a pointer to each record, and the records. Pointers are offsets in the whole
// file. The first record follows the list, which tells where a chunk lay even after it has been extracted.

export interface PointerList {
  /** The offset in the file that the chunk's pointers assume for its first byte. */
  base: number;
  /** From the start of the chunk. */
  records: number[];
}

export function readPointerList(chunk: Source): PointerList {
  const cursor = new Cursor(chunk);
  const count = cursor.u32('the count');
  cursor.expect(count, 4, 'the list of pointers');
  const pointers = Array.from({ length: count }, () => cursor.u32());
  const base = count > 0 ? pointers[0] - cursor.position : 0;
  const records = pointers.map((pointer) => pointer - base);
  if (
    base < 0 ||
    records.some((record, index) => record + 4 > chunk.size || (index > 0 && record <= records[index - 1]))
  ) {
    throw new GrafsError('damaged', 'its pointers do not lead to its records');
  }
  return { base, records };
}

/** A texture's record grew with the versions, and always ends with the pointer to its picture. */
const TEXTURE_RECORD_SIZES = [8, 12, 16, 28];
export const TEXTURE_ALIGNMENT = 128;

export function textureRecordSize(chunk: Source, { base, records }: PointerList): number {
  const leadsToPicture = (size: number): boolean => {
    const pointer = chunk.has(records[0], size) ? new Cursor(chunk, records[0] + size - 4).u32() : 0;
    return pointer - base >= records[0] + size && pointer - base < chunk.size && pointer % TEXTURE_ALIGNMENT === 0;
  };
  const size = records.length > 1 ? records[1] - records[0] : (TEXTURE_RECORD_SIZES.find(leadsToPicture) ?? 28);
  if (TEXTURE_RECORD_SIZES.includes(size) && records.every((record) => chunk.has(record, size))) return size;
  throw new GrafsError('unsupported', `textures with records of ${size} bytes are not supported`);
}

/** A TXTR or AUDO chunk with its pointers set for a new place in the file. */
export function relocated(tag: string, chunk: Source, base: number): Source {
  const list = readPointerList(chunk);
  const { records } = list;
  const shift = base - list.base;
  if (shift === 0 || records.length === 0) return chunk;
  if (shift % (tag === 'TXTR' ? TEXTURE_ALIGNMENT : 4) !== 0) {
    throw new GrafsError('refused', `the data of the ${tag} chunk would lose its alignment`);
  }
  const recordSize = tag === 'TXTR' ? textureRecordSize(chunk, list) : 0;
  const head = copyOf(chunk.read(0, recordSize ? records[records.length - 1] + recordSize : records[0]));
  const view = viewOf(head);
  const places = [
    ...records.map((_, index) => 4 + 4 * index),
    ...(recordSize ? records.map((record) => record + recordSize - 4) : []),
  ];
  for (const at of places) if (u32.read(view, at) !== 0) u32.write(view, at, u32.read(view, at) + shift, 'pointer');
  return new JoinedSource(chunk.name, [head, chunk.slice(head.length)]);
}
