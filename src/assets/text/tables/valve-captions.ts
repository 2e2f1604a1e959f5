import { crc32 } from '#platform/crc32';
import { alignUp, Cursor, concatBytes, GrafsError, latin1Text, record, u16, u32 } from '../../../io/index.js';
import type { Converter } from '../../converter.js';
import { stringAt, UTF16_TEXT } from '../charset.js';
import { defineTable, hexKey, refusal, type Table, textBudget } from '../table.js';

/*
 * A directory by the CRC-32 of each lower-cased name, then blocks of a fixed size that no text crosses.
 * Texts are UTF-16. Version 2 adds the CRC-32 of each.
 */
const Header = record({ magic: u32, version: u32, blocks: u32, blockSize: u32, count: u32, dataOffset: u32 });
const Row1 = record({ hash: u32, block: u32, offset: u16, length: u16 });
const Row2 = record({ hash: u32, textHash: u32, block: u32, offset: u16, length: u16 });
const UNIT_BYTES = 2;
const MAX_BLOCK_BYTES = 2 ** 16;

export const valveCaptions: Converter<'text'> = defineTable({
  id: 'valve-captions',
  title: 'Valve closed captions',
  games: ['Source', 'Source 2'],
  extensions: ['.dat'],
  detect: (head) => latin1Text(head.subarray(0, 4)) === 'VCCD',
  read,
});

function read(bytes: Uint8Array): Table {
  const cursor = new Cursor(bytes);
  const { version, blockSize, count, dataOffset } = cursor.record(Header, 'the header');
  if (version !== 1 && version !== 2) throw new GrafsError('unsupported', `it is of version ${version}, not 1 or 2`);
  const Row = version === 1 ? Row1 : (Row2 as typeof Row1);
  const spend = textBudget(bytes.length);
  const rows = cursor.table(Row, count, 'the directory', ({ hash, block, offset, length }, at) => {
    spend(length);
    return { hash, at, stored: cursor.source.read(dataOffset + block * blockSize + offset, length, 'a caption') };
  });
  if (dataOffset < cursor.position || blockSize === 0 || blockSize > MAX_BLOCK_BYTES) {
    throw new GrafsError('damaged', 'its blocks have an impossible place or size');
  }
  return {
    messages: rows.map(({ hash, stored }) => ({
      key: hexKey(hash),
      text: UTF16_TEXT.decode(stringAt(stored, 0, UNIT_BYTES)),
    })),
    write(changes) {
      const data: Uint8Array[] = [];
      let size = 0;
      const directory = rows.map(({ at, stored }, index) => {
        const change = changes.get(index);
        const text = change && UTF16_TEXT.encode(change);
        const caption = text ? concatBytes([text, new Uint8Array(UNIT_BYTES)]) : stored;
        if (change && caption.length > blockSize) {
          throw refusal(change, `it takes ${caption.length} bytes, and the game's blocks hold ${blockSize}`);
        }
        const start = (size % blockSize) + caption.length > blockSize ? alignUp(size, blockSize) : size;
        data.push(new Uint8Array(start - size), caption);
        size = start + caption.length;
        const place = { block: Math.floor(start / blockSize), offset: start % blockSize, length: caption.length };
        return Row.encode({ ...place, ...(text && { textHash: crc32(text, 0) }) }, bytes.subarray(at));
      });
      return concatBytes([
        Header.encode({ blocks: Math.ceil(size / blockSize) }, bytes),
        ...directory,
        bytes.subarray(cursor.position, dataOffset),
        ...data,
        new Uint8Array(alignUp(size, blockSize) - size),
      ]);
    },
  };
}
