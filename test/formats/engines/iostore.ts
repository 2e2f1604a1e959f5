import { createCipheriv } from 'node:crypto';
import { byte, bytesOf, field, le32, le64 } from '../../support/bytes.js';
import { CODECS, digest, lengthOf, padding, piecesOf } from './common.js';

const BLOCK_SIZE = 1024;
const NONE = 0xffffffff;
const string = (text) => [le32(text.length + 1), `${text}\0`];
const bigEndian40 = (value) => le64(value).subarray(0, 5).toReversed();
const counted = (rows) => [le32(rows.length), rows];

function encodeDirectory(files) {
  const names = [];
  const nameOf = (text) => names.push(text) - 1;
  const folders = [{ path: '', name: NONE, child: NONE, sibling: NONE, file: NONE }];
  const rows = files.map(({ name }, chunk) => {
    let [folder] = folders;
    for (const step of name.split('/').slice(0, -1)) {
      const [parent, path] = [folder, `${folder.path}/${step}`];
      folder = folders.find((known) => known.path === path);
      if (folder) continue;
      folder = { path, name: nameOf(step), child: NONE, sibling: parent.child, file: NONE };
      parent.child = folders.push(folder) - 1;
    }
    const row = [nameOf(name.split('/').pop()), folder.file, chunk].map(le32);
    folder.file = chunk;
    return row;
  });
  const folderRows = folders.map(({ name, child, sibling, file }) => [name, child, sibling, file].map(le32));
  return bytesOf(string('../../../'), counted(folderRows), counted(rows), counted(names.map(string)));
}

/** A container's files by name. `key` encrypts it, in counter mode from version 10 on. */
export function buildIoStore(files, { version = 8, codec = '', key = undefined, partitionSize = 2 ** 40 } = {}) {
  const ivs = [];
  const seal = (bytes) => {
    const padded = bytesOf(bytes, padding(bytes.length, 16));
    if (!key) return bytes;
    if (version < 10) return createCipheriv('aes-256-ecb', key, null).update(padded);
    ivs.push(field(`iv ${ivs.length}`, 12));
    return createCipheriv('aes-256-ctr', key, bytesOf(ivs.at(-1), le32(0))).update(padded);
  };
  const partitions = [[]];
  const blocks = [];
  const places = files.map(({ content }) => {
    const place = [bigEndian40(blocks.length * BLOCK_SIZE), bigEndian40(content.length)];
    for (const piece of piecesOf(content, BLOCK_SIZE)) {
      const packed = codec ? CODECS[codec.toLowerCase()].pack(piece) : piece;
      const stored = seal(packed);
      if (lengthOf(partitions.at(-1), stored) > partitionSize) partitions.push([]);
      const offset = (partitions.length - 1) * partitionSize + lengthOf(partitions.at(-1));
      partitions.at(-1).push(stored);
      const sizes = [packed.length, piece.length].map((size) => le32(size).subarray(0, 3));
      blocks.push([le64(offset).subarray(0, 5), sizes, byte(codec ? 1 : 0)]);
    }
    return place;
  });
  const directory = seal(encodeDirectory(files));
  const header = bytesOf(
    '-==--==--==--==-',
    [version, 144, files.length, blocks.length, 12, 1, 32, BLOCK_SIZE, directory.length, partitions.length].map(le32),
    new Uint8Array(24),
    [byte(key ? 10 : 8), byte(ivs.length > 0 ? 2 : 0), '\0\0', le32(0), le64(partitionSize)],
    new Uint8Array(48),
  );
  const ids = files.map((_, chunk) => [le64(chunk + 1), le32(0)]);
  const hashes = files.map(({ content }) => [digest('sha1', content), new Uint8Array(version < 8 ? 13 : 4)]);
  return {
    'game.utoc': bytesOf(header, ids, places, blocks, ivs, field(codec, 32), directory, hashes),
    ...Object.fromEntries(partitions.map((data, at) => [`game${at ? `_s${at}` : ''}.ucas`, bytesOf(data)])),
  };
}
