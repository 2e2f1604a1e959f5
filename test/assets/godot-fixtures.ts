import { deflateSync } from 'node:zlib';
import { bytesOf, le32, le64 } from '../support/bytes.js';

const string = (text) => bytesOf(le32(Buffer.byteLength(text) + 1), Buffer.from(text), '\0');

/** Values of a binary resource, each with its tag. */
export const variant = {
  bool: (value) => bytesOf(le32(2), le32(value)),
  int: (value) => bytesOf(le32(3), le32(value)),
  string: (text) => bytesOf(le32(5), string(text)),
  dictionary: (pairs) => {
    const entries = Object.entries(pairs);
    return bytesOf(
      le32(26),
      le32(entries.length),
      entries.map(([key, value]) => [variant.string(key), value]),
    );
  },
  array: (items) => bytesOf(le32(30), le32(items.length), items),
  bytes: (bytes) => bytesOf(le32(31), le32(bytes.length), bytes, new Uint8Array(-bytes.length & 3)),
  ints: (values) => bytesOf(le32(32), le32(values.length), values.map(le32)),
  strings: (texts) => bytesOf(le32(34), le32(texts.length), texts.map(string)),
  longs: (values) => bytesOf(le32(48), le32(values.length), values.map(le64)),
};

/** `objects` are pairs of a class and its properties, the main one last. */
export function godotResource(objects, { isCompressed = false } = {}) {
  const names = [...new Set(objects.flatMap(([, properties]) => Object.keys(properties)))];
  const bodies = objects.map(([className, properties]) => {
    const entries = Object.entries(properties);
    return bytesOf(
      string(className),
      le32(entries.length),
      entries.map(([name, value]) => [le32(names.indexOf(name)), value]),
    );
  });
  const head = (start) =>
    bytesOf(
      isCompressed ? '' : 'RSRC',
      [0, 0, 3, 2, 3].map(le32),
      string(objects.at(-1)[0]),
      new Uint8Array(64),
      [le32(names.length), names.map(string), le32(0), le32(objects.length)],
      bodies.map((_, index) => [string(`local://${index + 1}`), le64(start + bytesOf(bodies.slice(0, index)).length)]),
    );
  const content = bytesOf(head(head(0).length), bodies, 'RSRC');
  if (!isCompressed) return content;
  const blocks = Array.from({ length: (content.length >> 8) + 1 }, (_, index) =>
    deflateSync(content.subarray(index << 8, (index + 1) << 8)),
  );
  return bytesOf('RSCC', [1, 256, content.length, ...blocks.map(({ length }) => length)].map(le32), blocks, 'RSCC');
}
