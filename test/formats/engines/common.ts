import { createHash } from 'node:crypto';
import { deflateSync, gunzipSync, gzipSync, inflateSync } from 'node:zlib';
import { byte, bytesOf, le32 } from '../../support/bytes.js';

// Shared by the engines' builders and parsers, which use none of our own code.

export const digest = (algorithm, ...parts) =>
  createHash(algorithm)
    .update(bytesOf(...parts))
    .digest();
export const padding = (length, alignment) => new Uint8Array((alignment - (length % alignment)) % alignment);
export const lengthOf = (...parts) => bytesOf(...parts).length;
export const piecesOf = (bytes, size) =>
  Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    bytes.subarray(index * size, (index + 1) * size),
  );
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export function groupsOf(values, keyOf) {
  const groups = new Map();
  for (const value of values) groups.set(keyOf(value), [...(groups.get(keyOf(value)) ?? []), value]);
  return [...groups];
}

export function reader(bytes, at = 0, littleEndian = true) {
  const file = Buffer.from(bytes);
  const self = {
    at,
    bytes(length) {
      if (self.at + length > file.length) throw new Error('past the end');
      self.at += length;
      return file.subarray(self.at - length, self.at);
    },
    number: (size) =>
      (littleEndian ? self.bytes(size).toReversed() : [...self.bytes(size)]).reduce(
        (sum, value) => sum * 256 + value,
        0,
      ),
    text: () =>
      self
        .bytes(file.indexOf(0, self.at) + 1 - self.at)
        .toString('latin1')
        .slice(0, -1),
  };
  return self;
}

/** Literals only, which every LZ4 decoder takes. */
function packLz4(data) {
  const { length } = data;
  const more =
    length < 15 ? [] : [new Uint8Array(Math.floor((length - 15) / 255)).fill(255), byte((length - 15) % 255)];
  return bytesOf(byte(Math.min(length, 15) << 4), more, data);
}

function unpackLz4(packed, output = []) {
  const input = reader(packed);
  const extended = (length) => {
    for (let more = length === 15 ? 255 : 0; more === 255; length += more) more = input.number(1);
    return length;
  };
  for (;;) {
    const token = input.number(1);
    for (const value of input.bytes(extended(token >> 4))) output.push(value);
    if (input.at === packed.length) return output;
    const distance = input.number(2);
    for (let left = extended(token & 15) + 4; left > 0; left--) output.push(output[output.length - distance]);
  }
}

function unpackLz4Frame(packed) {
  const flags = packed[4];
  const input = reader(packed, flags & 8 ? 15 : 7);
  const output = [];
  for (let size = input.number(4); size > 0; size = input.number(4)) {
    if (size >= 2 ** 31) output.push(...input.bytes(size - 2 ** 31));
    else unpackLz4(input.bytes(size), output);
  }
  return Uint8Array.from(output);
}

export const CODECS = {
  zlib: { pack: (data) => deflateSync(data), unpack: inflateSync },
  gzip: { pack: (data) => gzipSync(data), unpack: gunzipSync },
  lz4: { pack: packLz4, unpack: (packed) => Uint8Array.from(unpackLz4(packed)) },
  lz4f: {
    pack: (data) =>
      bytesOf('\x04\x22\x4d\x18\x60\x40\x82', data.length ? [le32(2 ** 31 + data.length), data] : [], le32(0)),
    unpack: unpackLz4Frame,
  },
  // A Kraken block that says that it is not compressed.
  oodle: { pack: (data) => bytesOf('\xcc\x06', data) },
  // One raw block.
  zstd: {
    pack: (data) => bytesOf('\x28\xb5\x2f\xfd\xa0', le32(data.length), le32(data.length * 8 + 1).subarray(0, 3), data),
  },
};
