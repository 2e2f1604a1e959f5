import { Cursor, GrafsError, latin1Bytes, latin1Text } from '../../../io/index.js';
import type { Converter } from '../../converter.js';
import { Splicer, uint32Bytes } from '../../splice.js';
import { UTF16_TEXT } from '../charset.js';
import { defineTable, type Table } from '../table.js';
import type { Message } from '../text.js';

/*
 * A header, then labels: a tag, a count of values, and a name. A value is a tag and UTF-16 with every bit inverted.
 * Tags are spelt backwards. A `WRTS` value is followed by the name of its sound.
 */
const VALUE_COUNT_AT = 12;
const HEADER_BYTES = 24;

interface Value {
  /** The range of its length and characters, which is empty for a label with no value. */
  start: number;
  end: number;
  labelAt: number;
}

export const westwoodCsf: Converter<'text'> = defineTable({
  id: 'westwood-csf',
  title: 'Command & Conquer string table',
  games: ['Red Alert 2', 'Command & Conquer: Generals', 'The Battle for Middle-earth'],
  extensions: ['.csf'],
  detect: (head) => latin1Text(head.subarray(0, 4)) === ' FSC',
  read,
});

function inverted(bytes: Uint8Array): Uint8Array {
  return bytes.map((byte) => ~byte);
}

function readTag(cursor: Cursor, ...expected: string[]): string {
  const offset = cursor.position;
  const tag = latin1Text(cursor.bytes(4, 'a label'));
  if (expected.includes(tag)) return tag;
  throw new GrafsError('damaged', `the tag "${expected[0]}" is missing`, { offset });
}

function read(bytes: Uint8Array): Table {
  const cursor = new Cursor(bytes, 8);
  const labelCount = cursor.u32('the header');
  let valueCount = cursor.u32('the header');
  const messages: Message[] = [];
  const values: Value[] = [];
  const readName = (): string => latin1Text(cursor.bytes(cursor.u32('a name'), 'a name'));
  cursor.position = HEADER_BYTES;
  // The games read to the end of the file, whatever the header counts.
  for (let label = 0; label < labelCount || cursor.source.startsWith(' LBL', cursor.position); label++) {
    const labelAt = cursor.position;
    readTag(cursor, ' LBL');
    const count = cursor.u32('a label');
    const key = readName();
    if (count === 0) {
      messages.push({ key, text: '' });
      values.push({ start: cursor.position, end: cursor.position, labelAt });
    }
    for (let index = 0; index < count; index++) {
      const tag = readTag(cursor, ' RTS', 'WRTS');
      const start = cursor.position;
      const text = UTF16_TEXT.decode(inverted(cursor.bytes(2 * cursor.u32('a text'), 'a text')));
      values.push({ start, end: cursor.position, labelAt });
      messages.push({ key, text, comment: tag === 'WRTS' ? `Sound: ${readName()}` : undefined });
    }
  }
  return {
    messages,
    write(changes) {
      const splicer = new Splicer(bytes);
      for (const [index, message] of changes) {
        const { start, end, labelAt } = values[index];
        if (start === end) {
          splicer.setUint32(labelAt + 4, 1);
          splicer.insert(start, latin1Bytes(' RTS'));
          valueCount++;
        }
        splicer.replace(start, end, uint32Bytes(message.text.length), inverted(UTF16_TEXT.encode(message)));
      }
      splicer.setUint32(VALUE_COUNT_AT, valueCount);
      return splicer.finish();
    },
  };
}
