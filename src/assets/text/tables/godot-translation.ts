import { concatBytes, GrafsError, NO_BYTES, untilNul } from '../../../io/index.js';
import type { Resource } from '../../godot/resource.js';
import { int32sOf, packedBytes, TYPE, tagged } from '../../godot/variant.js';
import { uint32Bytes } from '../../splice.js';
import { UTF8_TEXT } from '../charset.js';
import { packStrings } from '../string-pool.js';
import { hexKey, type Table, textBudget } from '../table.js';
import { unpackSmaz } from './smaz.js';

/*
 * PHashTranslation, which Godot 4 calls OptimizedTranslation. `bucket_table` is a run of buckets: a count, the seed of
 * a hash, and four numbers for each message. Those are the hash of its key, and the offset, stored size and size of
 * its text in `strings`. The text is packed with smaz unless the two sizes are equal.
 */
const BUCKET_HEADER = 2;
const ELEMENT = 4;

export function readHashedTranslation(resource: Resource): Table {
  const { main } = resource;
  const table = int32sOf(main.properties.get('bucket_table'));
  const strings = main.properties.get('strings')?.bytes ?? NO_BYTES;
  const spend = textBudget(strings.length);
  const elements: { at: number; hash: number; offset: number; stored: Uint8Array; size: number }[] = [];
  for (let at = 0; at < table.length; ) {
    const end = at + BUCKET_HEADER + table[at] * ELEMENT;
    if (table[at] < 0 || end > table.length) throw new GrafsError('damaged', 'its table of keys is cut off');
    for (at += BUCKET_HEADER; at < end; at += ELEMENT) {
      const [hash, offset, storedSize, size] = table.subarray(at, at + ELEMENT);
      if (offset < 0 || storedSize < 0 || offset + storedSize > strings.length) {
        throw new GrafsError('damaged', `the text of the key ${hexKey(hash)} is missing`);
      }
      spend(storedSize);
      elements.push({ at, hash, offset, stored: strings.subarray(offset, offset + storedSize), size });
    }
  }
  // Texts were stored in the order of their keys, which keeps related ones together.
  elements.sort((a, b) => a.offset - b.offset);
  return {
    messages: elements.map(({ hash, stored, size }) => ({
      key: hexKey(hash),
      text: UTF8_TEXT.decode(untilNul(stored.length === size ? stored : unpackSmaz(stored))),
    })),
    write(changes) {
      const { pool, offsets } = packStrings(
        elements.map(({ at, offset, stored }, index) => {
          const change = changes.get(index);
          const bytes = change ? concatBytes([UTF8_TEXT.encode(change), Uint8Array.of(0)]) : stored;
          if (change) table.fill(bytes.length, at + 2, at + ELEMENT);
          return { offset, bytes, isChanged: change !== undefined };
        }),
      );
      for (const [index, { at }] of elements.entries()) table[at + 1] = offsets[index];
      resource.set(main, 'bucket_table', tagged(TYPE.int32s, uint32Bytes(table.length), new Uint8Array(table.buffer)));
      resource.set(main, 'strings', tagged(TYPE.bytes, packedBytes(pool)));
      return resource.write();
    },
  };
}
