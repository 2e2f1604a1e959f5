import { be16, be32, byte, bytesOf, le16, le32 } from '../../support/bytes.js';
import { contentsOf, cString, laidOut, literalsOnly, padded, requireSorted, sortedBy } from './support.js';

export const yaz0 = (plain) => bytesOf('Yaz0', be32(plain.length), be32(0), be32(0), literalsOnly(plain, 0xff));
export const lz77 = (plain) => bytesOf(le32(plain.length * 256 + 0x10), literalsOnly(plain, 0));
export function yay0(plain) {
  const flags = new Uint8Array(4 * Math.ceil(plain.length / 32)).fill(0xff);
  return bytesOf('Yay0', be32(plain.length), be32(16 + flags.length), be32(16 + flags.length), flags, plain);
}

export const sarcHash = (name) => [...name].reduce((hash, letter) => (hash * 101 + letter.charCodeAt(0)) % 2 ** 32, 0);

export function buildSarc(files, { little = true, named = true, alignment = 4 } = {}) {
  const [short, long] = little ? [le16, le32] : [be16, be32];
  const sorted = sortedBy(files, ({ name }) => sarcHash(name));
  const names = laidOut(named ? sorted.map(({ name }) => bytesOf(name, '\0')) : [], 0, 4);
  const { offsets, data } = laidOut(contentsOf(sorted), 0, alignment);
  const rows = sorted.map(({ name, content }, index) =>
    [
      sarcHash(name),
      named ? 2 ** 24 + names.offsets[index] / 4 : 0,
      offsets[index],
      offsets[index] + content.length,
    ].map(long),
  );
  const tables = bytesOf(
    'SFAT',
    short(12),
    short(files.length),
    long(101),
    rows,
    'SFNT',
    short(8),
    short(0),
    names.data,
  );
  const start = Math.ceil((20 + tables.length) / alignment) * alignment;
  return bytesOf(
    padded(
      bytesOf('SARC', short(20), short(0xfeff), long(start + data.length), long(start), short(0x100), short(0), tables),
      alignment,
    ),
    data,
  );
}

export function parseSarc(bytes) {
  const file = Buffer.from(bytes);
  const long = (at) => (file[6] === 0xff ? file.readUInt32LE(at) : file.readUInt32BE(at));
  const count = file[6] === 0xff ? file.readUInt16LE(26) : file.readUInt16BE(26);
  const rows = Array.from({ length: count }, (_, index) => [0, 4, 8, 12].map((at) => long(32 + 16 * index + at)));
  requireSorted(rows.map(([hash]) => hash));
  if (long(8) !== file.length) throw new Error('wrong size');
  return rows.map(([hash, name, start, end]) => {
    if (name > 0 && sarcHash(cString(file, 40 + 16 * count + 4 * (name % 2 ** 24))) !== hash)
      throw new Error('wrong hash');
    return file.subarray(long(12) + start, long(12) + end);
  });
}

/** All files are in the folder `dir`, or have no names. */
export function buildNarc(files, { named = true } = {}) {
  const { offsets, data } = laidOut(contentsOf(files), 0, 4);
  const list = files.map(({ name }) => [byte(name.length - 4), name.slice(4)]);
  const names = named
    ? padded(
        bytesOf(le32(16), le16(0), le16(2), le32(23), le16(0), le16(0xf000), '\x83dir', le16(0xf001), '\0', list, '\0'),
        4,
        0xff,
      )
    : bytesOf(le32(4), le16(0), le16(1));
  const block = (tag, content) => bytesOf(tag, le32(8 + content.length), content);
  const ranges = files.map(({ content }, index) => [le32(offsets[index]), le32(offsets[index] + content.length)]);
  const blocks = bytesOf(block('BTAF', bytesOf(le32(files.length), ranges)), block('BTNF', names), block('GMIF', data));
  return bytesOf('NARC\xfe\xff\0\x01', le32(16 + blocks.length), le16(16), le16(3), blocks);
}

/** All files are in the folder `dir`. */
export function buildU8(files) {
  const names = laidOut(['', 'dir', ...files.map(({ name }) => name.slice(4))].map((name) => bytesOf(name, '\0')));
  const count = files.length + 2;
  const size = 12 * count + names.end;
  const start = Math.ceil((32 + size) / 32) * 32;
  const { offsets, data } = laidOut(contentsOf(files), start, 32);
  const nodes = [
    [2 ** 24, 0, count],
    [2 ** 24 + 1, 0, count],
    ...files.map(({ content }, index) => [names.offsets[index + 2], offsets[index], content.length]),
  ];
  return bytesOf(
    padded(bytesOf('\x55\xaa\x38\x2d', [32, size, start, 0, 0, 0, 0, ...nodes.flat()].map(be32), names.data), 32),
    data,
  );
}

export function parseU8(bytes) {
  const file = Buffer.from(bytes);
  const nodes = Array.from({ length: file.readUInt32BE(40) }, (_, index) =>
    [0, 4, 8].map((at) => file.readUInt32BE(32 + 12 * index + at)),
  );
  return nodes
    .filter(([kind]) => kind < 2 ** 24)
    .map(([, offset, size]) => {
      if (offset % 32 !== 0) throw new Error('misaligned');
      return file.subarray(offset, offset + size);
    });
}

const rarcHash = (name) => [...name].reduce((hash, letter) => (hash * 3 + letter.charCodeAt(0)) % 2 ** 16, 0);

/** All files are in the folder `dir`. */
export function buildRarc(files) {
  const texts = ['.', '..', 'root', 'dir', ...files.map(({ name }) => name.slice(4))];
  const names = laidOut(texts.map((name) => bytesOf(name, '\0')));
  const { offsets, data } = laidOut(contentsOf(files), 0, 32);
  const row = (id, flags, name, offset, size) => [
    be16(id),
    be16(rarcHash(texts[name])),
    byte(flags),
    byte(0),
    be16(names.offsets[name]),
    be32(offset),
    be32(size),
    be32(0),
  ];
  const link = (name, folder) => row(0xffff, 2, name, folder, 16);
  const own = files.map(({ content }, index) => row(3 + index, 0x11, 4 + index, offsets[index], content.length));
  const rows = padded(bytesOf(link(3, 1), link(0, 0), link(1, -1), own, link(0, 1), link(1, 0)), 32);
  const folder = (tag, name, count, first) => [
    tag,
    be32(names.offsets[name]),
    be16(rarcHash(texts[name])),
    be16(count),
    be32(first),
  ];
  const pool = padded(names.data, 32);
  const info = [
    [2, 32, files.length + 5, 64, pool.length, 64 + rows.length].map(be32),
    be16(files.length + 5),
    '\x01\0\0\0\0\0',
  ];
  const index = bytesOf(info, folder('ROOT', 2, 3, 0), folder('DIR ', 3, files.length + 2, 3), rows, pool);
  return bytesOf(
    'RARC',
    [32 + index.length + data.length, 32, index.length, data.length, data.length, 0, 0].map(be32),
    index,
    data,
  );
}

export function parseRarc(bytes) {
  const file = Buffer.from(bytes);
  const at = (field) => 32 + file.readUInt32BE(field);
  return Array.from({ length: file.readUInt32BE(40) }, (_, index) => at(44) + 20 * index).flatMap((row, index) => {
    if (rarcHash(cString(file, at(52) + file.readUInt16BE(row + 6))) !== file.readUInt16BE(row + 2))
      throw new Error('wrong hash');
    if (file[row + 4] & 2) return [];
    const [offset, size] = [file.readUInt32BE(row + 8), file.readUInt32BE(row + 12)];
    if (file[58] && file.readUInt16BE(row) !== index) throw new Error('an id is not its row');
    if (offset % 32 !== 0 || offset + size > file.readUInt32BE(20))
      throw new Error('the game would not load this file');
    return [file.subarray(at(12) + offset, at(12) + offset + size)];
  });
}
