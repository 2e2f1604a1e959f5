import assert from 'node:assert';
import { createCipheriv, createDecipheriv } from 'node:crypto';
import { byte, bytesOf, field, le32, le64 } from '../../support/bytes.js';
import { CODECS, digest, groupsOf, lengthOf, padding, piecesOf, reader, times } from './common.js';

const BLOCK_SIZE = 2048;
const SEED = 0x1234n;
const string = (text) => [le32(text.length + 1), `${text}\0`];
const readString = (input) => {
  const length = input.number(4) | 0;
  return input
    .bytes(length < 0 ? -2 * length : length)
    .toString(length < 0 ? 'utf16le' : 'latin1')
    .slice(0, -1);
};
const filled = (bytes) =>
  bytesOf(
    bytes,
    padding(bytes.length, 16).map((_, at) => bytes[at % bytes.length]),
  );
const encrypt = (bytes, key) => createCipheriv('aes-256-ecb', key, null).update(filled(bytes));
const decrypt = (bytes, key) => createDecipheriv('aes-256-ecb', key, null).setAutoPadding(false).update(bytes);

function pathHash(path, version, seed = SEED) {
  const constants = [0xcbf29ce484222325n, 0x100000001b3n];
  const [start, prime] = version === 10 ? constants.reverse() : constants;
  return Buffer.from(
    path.replace(/[A-Z]/g, (letter) => letter.toLowerCase()),
    'utf16le',
  ).reduce((hash, code) => ((hash ^ BigInt(code)) * prime) % 2n ** 64n, start + seed);
}

/** `narrow` is engine 4.22's form of version 8. `key` encrypts the files, and with `sealed` the index too. */
export function buildPak(files, { version = 11, narrow = false, codec = '', key = undefined, sealed = false } = {}) {
  const data = [];
  const rows = files.map(({ name, content, deleted = false }) => {
    const offset = lengthOf(data);
    const blocks = codec ? piecesOf(content, BLOCK_SIZE).map((CODECS[codec.toLowerCase()] ?? CODECS.zlib).pack) : [];
    const method = blocks.length === 0 ? 0 : version < 8 && codec === 'Gzip' ? 2 : 1;
    const pieces = (method ? blocks : [content]).map((piece) => (key ? encrypt(piece, key) : piece));
    const storedSize = method ? lengthOf(pieces) : content.length;
    const recordWith = (ownOffset, first) => {
      const ranges = blocks.map(({ length }, index) =>
        [0, length].map((end) => le64(first + lengthOf(pieces.slice(0, index)) + end)),
      );
      const ending = [
        method ? [le32(blocks.length), ranges] : [],
        byte((key ? 1 : 0) | (deleted ? 2 : 0)),
        le32(method && BLOCK_SIZE),
      ];
      const hash = digest('sha1', bytesOf(pieces).subarray(0, storedSize));
      const sizes = [ownOffset, storedSize, content.length].map(le64);
      return bytesOf(
        sizes,
        (narrow ? byte : le32)(method),
        version === 1 ? le64(7) : [],
        hash,
        version >= 3 ? ending : [],
      );
    };
    const first = recordWith(0, 0).length + (version < 5 ? offset : 0);
    data.push(recordWith(0, first), pieces);
    const bits = 0xe0000000 + (method << 23) + (key ? 1 << 22 : 0) + (blocks.length << 6) + (method && 1);
    const blockSizes = key || blocks.length > 1 ? blocks.map(({ length }) => length) : [];
    const compact = [bits, offset, content.length, ...(method ? [storedSize] : []), ...blockSizes].map(le32);
    return { name, record: recordWith(offset, first), compact: deleted ? [] : compact, deleted };
  });
  const plain = (...parts) => (sealed ? filled(bytesOf(parts)) : bytesOf(parts));
  const pointer = (offset, index) => [le64(offset), le64(index.length), digest('sha1', index)];
  const head = [string('../../../'), le32(rows.length)];
  let indexes = [
    plain(
      head,
      rows.map(({ name, record }) => [string(name), record]),
    ),
  ];
  if (version >= 10) {
    const locationOf = (row) =>
      le32(row.deleted ? 2 ** 31 : lengthOf(rows.slice(0, rows.indexOf(row)).map(({ compact }) => compact)));
    const hashes = plain(
      le32(rows.length),
      rows.map((row) => [le64(pathHash(row.name, version)), locationOf(row)]),
      le32(0),
    );
    const groups = groupsOf(rows, ({ name }) => name.replace(/[^/]*$/, '') || '/');
    const leaf = (text) => (version >= 12 ? [le32(text.length), text] : string(text));
    const listed = (group) => [
      le32(group.length),
      group.map((row) => [leaf(row.name.split('/').pop()), locationOf(row)]),
    ];
    const folders = plain(
      le32(groups.length),
      groups.map(([folder, group]) => [string(folder), listed(group)]),
    );
    const compact = bytesOf(rows.map((row) => row.compact));
    const primaryWith = (end) =>
      plain(
        head,
        le64(SEED),
        le32(1),
        pointer(end, hashes),
        le32(1),
        pointer(end + hashes.length, folders),
        le32(compact.length),
        compact,
        le32(0),
      );
    indexes = [primaryWith(lengthOf(data, primaryWith(0))), hashes, folders];
  }
  return bytesOf(
    [data, indexes.map((index) => (sealed ? encrypt(index, key) : index))],
    [version >= 7 ? new Uint8Array(16) : [], version >= 4 ? byte(Number(sealed)) : []],
    [le32(0x5a6f12e1), le32(version), pointer(lengthOf(data), indexes[0])],
    [version === 9 ? '\0' : [], version >= 8 ? field(codec, narrow ? 128 : 160) : []],
  );
}

/** Takes each file from the record in front of its data, and from version 10 on finds that by the path's hash. */
export function parsePak(bytes, { version = 11, narrow = false, codec = '', key = undefined, sealed = false } = {}) {
  const readRecord = (input) => {
    const [offset, storedSize, size, method] = [8, 8, 8, narrow ? 1 : 4].map(input.number);
    const hash = input.bytes(version === 1 ? 28 : 20).subarray(-20);
    const blocks = times(method ? input.number(4) : 0, () => [input.number(8), input.number(8)]);
    return { offset, storedSize, size, hash, blocks, flags: version >= 3 ? input.bytes(5)[0] : 0 };
  };
  const follow = (input) => {
    const stored = reader(bytes, input.number(8)).bytes(input.number(8));
    const index = sealed ? decrypt(stored, key) : stored;
    assert.deepEqual(input.bytes(20), digest('sha1', index));
    return reader(index);
  };
  const contentAt = (offset, listed = {}) => {
    const input = reader(bytes, offset);
    const record = readRecord(input);
    assert.deepEqual(record, { ...record, ...listed, offset: 0 });
    assert.deepEqual(digest('sha1', reader(bytes, input.at).bytes(record.storedSize)), record.hash);
    const piece = (start, size) =>
      record.flags & 1
        ? decrypt(reader(bytes, start).bytes(Math.ceil(size / 16) * 16), key).subarray(0, size)
        : reader(bytes, start).bytes(size);
    if (record.blocks.length === 0) return piece(input.at, record.size);
    return bytesOf(
      record.blocks.map(([start, end]) =>
        CODECS[codec.toLowerCase()].unpack(piece(start + (version < 5 ? 0 : offset), end - start)),
      ),
    );
  };
  const index = follow(reader(bytes, Buffer.from(bytes).lastIndexOf(le32(0x5a6f12e1)) + 8));
  readString(index);
  const count = index.number(4);
  if (version < 10) {
    const rows = times(count, () => [readString(index), readRecord(index)]);
    return new Map(
      rows.map(([name, record]) => [name, record.flags & 2 ? 'deleted' : contentAt(record.offset, record)]),
    );
  }
  const seed = index.bytes(8).readBigUInt64LE();
  const [hashes, folders] = times(2, () => index.bytes(4) && follow(index));
  const locations = new Map(times(hashes.number(4), () => [hashes.bytes(8).readBigUInt64LE(), hashes.number(4)]));
  const compact = index.bytes(index.number(4));
  const contents = new Map();
  for (const [name, location] of version >= 13 ? flatNames(folders, locations) : listedNames(folders, version)) {
    assert.equal(locations.get(pathHash(name, version, seed)), location);
    contents.set(name, location === 2 ** 31 ? 'deleted' : contentAt(compact.readUInt32LE(location + 4)));
  }
  assert.equal(locations.size, contents.size);
  return contents;
}

function listedNames(input, version) {
  const leaf = () => (version >= 12 ? input.bytes(input.number(4)).toString() : readString(input));
  return times(input.number(4), () => {
    const folder = readString(input).replace(/^\//, '');
    return times(input.number(4), () => [folder + leaf(), input.number(4)]);
  }).flat();
}

function flatNames(input, locationsByHash) {
  const numbers = (count) => times(count, () => input.number(4));
  const [, folders, files, interval, folderBytes, , hashCount] = numbers(8);
  const hashes = times(hashCount, () => input.bytes(8).readBigUInt64LE());
  assert.deepEqual(
    hashes,
    [...locationsByHash.keys()].sort((a: bigint, b: bigint) => Number(a - b)),
  );
  assert.deepEqual(
    numbers(hashCount),
    hashes.map((hash) => locationsByHash.get(hash)),
  );
  const [anchors, firsts, offsets, locations] = [Math.ceil(folders / interval) + 1, folders + 1, files + 1, files].map(
    numbers,
  );
  const folderNames = reader(input.bytes(folderBytes));
  const fileNames = input.bytes(offsets.at(-1));
  let folder = Buffer.alloc(0);
  return times(folders, (index) => {
    if (index % interval === 0) {
      assert.equal(folderNames.at, anchors[index / interval]);
      folder = Buffer.alloc(0);
    }
    folder = Buffer.concat([folder.subarray(0, folderNames.number(4)), folderNames.bytes(folderNames.number(4))]);
    return times(firsts[index + 1] - firsts[index], (at) => {
      const file = firsts[index] + at;
      return [
        folder.toString().replace(/^\//, '') + fileNames.subarray(offsets[file], offsets[file + 1]),
        locations[file],
      ];
    });
  }).flat();
}
