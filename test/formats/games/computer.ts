import { crc32, deflateRawSync, deflateSync } from 'node:zlib';
import { be16, be32, byte, bytesOf, field, le16, le32, le64 } from '../../support/bytes.js';
import {
  backslashed,
  byLowerName,
  contentsOf,
  cString,
  digest,
  laidOut,
  literalsOnly,
  padded,
  requireSorted,
  sortedBy,
} from './support.js';

export function buildWestwoodPak(files, { ending = 'size and zero' } = {}) {
  const size = files.reduce((sum, { name }) => sum + name.length + 5, ending === 'size and zero' ? 9 : 4);
  const { offsets, end, data } = laidOut(contentsOf(files), size);
  const last = { zero: le32(0), size: le32(end), 'size and zero': [le32(end), '\0', le32(0)] }[ending];
  return bytesOf(
    files.map(({ name }, index) => [le32(offsets[index]), name, '\0']),
    last,
    data,
  );
}

export function mixHash(name) {
  const words = Buffer.from(padded(bytesOf(name.toUpperCase()), 4));
  let hash = 0;
  for (let at = 0; at < words.length; at += 4)
    hash = (hash * 2 + Math.floor(hash / 2 ** 31) + words.readUInt32LE(at)) % 2 ** 32;
  return hash;
}

export function buildMix(files, { flags = undefined } = {}) {
  const { offsets, data } = laidOut(contentsOf(files));
  const rows = sortedBy(
    files.map(({ name, content }, index) => [mixHash(name) | 0, offsets[index], content.length]),
    ([hash]) => hash,
  );
  return bytesOf(
    flags === undefined ? [] : le32(flags),
    le16(files.length),
    le32(data.length),
    rows.flat().map(le32),
    data,
    flags ? digest('sha1', data) : [],
  );
}

export function parseMix(bytes) {
  const file = Buffer.from(bytes).subarray(bytes.length > 6 && bytes[0] === 0 ? 4 : 0);
  const rows = Array.from({ length: file.readUInt16LE(0) }, (_, index) =>
    [0, 4, 8].map((at) => file.readInt32LE(6 + 12 * index + at)),
  );
  requireSorted(rows.map(([hash]) => hash));
  return rows.map(([, offset, size]) => file.subarray(6 + 12 * rows.length + offset).subarray(0, size));
}

/** Every file is of the type .2da. */
export function buildErf(files, { version = 'V1.0', kind = 'ERF' } = {}) {
  const nameSize = version === 'V1.0' ? 16 : 32;
  const description = bytesOf(le32(0), le32(2), 'hi');
  const keys = 160 + description.length;
  const places = keys + files.length * (nameSize + 8);
  const { offsets, data } = laidOut(contentsOf(files), places + 8 * files.length);
  return bytesOf(
    `${kind} ${version}`,
    [1, description.length, files.length, 160, keys, places].map(le32),
    new Uint8Array(128),
    description,
    files.map(({ name }, index) => [field(name.slice(0, -4), nameSize), le32(index), le32(2017)]),
    files.map(({ content }, index) => [le32(offsets[index]), le32(content.length)]),
    data,
  );
}

export function buildErf2(files, { packed = false } = {}) {
  const wide = (text, units) => Buffer.from(text.padEnd(units, '\0'), 'utf16le');
  const stored = files.map(({ content }) => (packed ? bytesOf('\xf9', deflateRawSync(content)) : content));
  const { offsets, data } = laidOut(stored, packed ? 56 + 76 * files.length : 32 + 72 * files.length);
  const rows = files.map(({ name, content }, index) => [
    wide(name, 32),
    le32(offsets[index]),
    le32(stored[index].length),
    packed ? le32(content.length) : [],
  ]);
  return bytesOf(
    wide(packed ? 'ERF V2.2' : 'ERF V2.0', 8),
    [files.length, 109, 1, -1].map(le32),
    packed ? [le32(2 ** 29), new Uint8Array(20)] : [],
    rows,
    data,
  );
}

export function buildRim(files) {
  const { offsets, data } = laidOut(contentsOf(files), 120 + 32 * files.length);
  const rows = files.map(({ name, content }, index) => [
    field(name.slice(0, -4), 16),
    [2017, index, offsets[index], content.length].map(le32),
  ]);
  return bytesOf('RIM V1.0', [0, files.length, 120].map(le32), new Uint8Array(100), rows, data);
}

export function buildBif(files, { packing = '', tiles = [] } = {}) {
  const { offsets, data } = laidOut([...contentsOf(files), ...tiles], 20 + 16 * files.length + 20 * tiles.length);
  const rows = files.map(({ content }, index) => [index, offsets[index], content.length, 1005].map(le32));
  const tileRows = tiles.map((set, index) =>
    [(index + 1) << 14, offsets[files.length + index], set.length / 12, 12, 1003].map(le32),
  );
  const plain = bytesOf('BIFFV1  ', [files.length, tiles.length, 20].map(le32), rows, tileRows, data);
  const block = (bytes) => [le32(bytes.length), le32(deflateSync(bytes).length), deflateSync(bytes)];
  if (packing === 'cbf') return bytesOf('BIF V1.0', le32(6), 'a.bif\0', block(plain));
  return packing === 'bifc'
    ? bytesOf('BIFCV1.0', le32(plain.length), block(plain.subarray(0, 30)), block(plain.subarray(30)))
    : plain;
}

export function buildSav(files) {
  return bytesOf(
    'SAV V1.0',
    files.map(({ name, content }) => [
      le32(name.length + 1),
      name,
      '\0',
      le32(content.length),
      le32(deflateSync(content).length),
      deflateSync(content),
    ]),
  );
}

export function buildPbo(files, { bare = false, packed = false } = {}) {
  const sum = (content) => le32(content.reduce((total, value) => total + value, 0));
  const isPacked = ({ content }) => packed && content.length > 0;
  const stored = files.map((file) =>
    isPacked(file) ? bytesOf(literalsOnly(file.content, 0xff), sum(file.content)) : file.content,
  );
  const rows = files.map((file, index) => [
    backslashed(file.name),
    '\0',
    isPacked(file) ? 'srpC' : le32(0),
    [file.content.length, 0, 7, stored[index].length].map(le32),
  ]);
  const body = bytesOf(
    bare ? [] : ['\0sreV', new Uint8Array(16), 'prefix\0x\\y\0\0'],
    rows,
    new Uint8Array(21),
    stored,
  );
  return bare ? body : bytesOf(body, '\0', digest('sha1', body));
}

export function buildGma(files) {
  const rows = files.map(({ name, content }, index) => [
    le32(index + 1),
    name,
    '\0',
    le64(content.length),
    le32(content.length && crc32(content)),
  ]);
  const body = bytesOf('GMAD\x03', le64(0), le64(5), '\0title\0{}\0me\0', le32(1), rows, le32(0), contentsOf(files));
  return bytesOf(body, le32(crc32(body)));
}

export function buildTotalWar(files, { version = 5, times = false } = {}) {
  const time = version < 4 ? le64(9) : le32(9);
  const table = bytesOf(
    files.map(({ name, content }) => [
      le32(content.length),
      times ? time : [],
      version >= 5 ? '\0' : '',
      backslashed(name),
      '\0',
    ]),
  );
  const extra = [version > 0 ? time : [], new Uint8Array(version === 6 ? 280 : 0)];
  return bytesOf(
    `PFH${version}`,
    [times ? 0x43 : 3, 1, 7, files.length, table.length].map(le32),
    extra,
    'a.pack\0',
    table,
    contentsOf(files),
  );
}

export function buildHog(files, { signature = 'DHF' } = {}) {
  if (signature === 'HOG2') {
    const rows = byLowerName(files).map(({ name, content }) => [
      field(name, 36),
      le32(0),
      le32(content.length),
      le32(5),
    ]);
    return bytesOf(
      'HOG2',
      le32(files.length),
      le32(68 + 48 * files.length),
      new Uint8Array(56).fill(0xff),
      rows,
      contentsOf(byLowerName(files)),
    );
  }
  const header = (name, size) =>
    name.length > 12 ? [field(name.slice(0, 12), 13), le32(-size), field(name, 256)] : [field(name, 13), le32(size)];
  return bytesOf(
    signature,
    files.map(({ name, content }) => [header(name, content.length), content]),
  );
}

export function buildGob(files, { jediKnight = false } = {}) {
  const { offsets, end, data } = laidOut(contentsOf(files), jediKnight ? 16 + 136 * files.length : 8);
  const table = [
    le32(files.length),
    files.map(({ name, content }, index) => [
      le32(offsets[index]),
      le32(content.length),
      field(backslashed(name), jediKnight ? 128 : 13),
    ]),
  ];
  return jediKnight ? bytesOf('GOB ', le32(20), le32(12), table, data) : bytesOf('GOB\n', le32(end), data, table);
}

/** All files are in the folder ART. Every other one is compressed. */
export function buildFallout(unsorted) {
  const files = byLowerName(unsorted);
  const block = (content) => bytesOf(be16(literalsOnly(content, 0xff).length), literalsOnly(content, 0xff));
  const stored = files.map(({ content }, index) => (index % 2 ? block(content) : content));
  const { offsets, data } = laidOut(
    stored,
    files.reduce((sum, { name }) => sum + name.length + 13, 54),
  );
  const rows = files.map(({ name, content }, index) => [
    byte(name.length - 4),
    name.slice(4),
    [index % 2 ? 0x40 : 0x20, offsets[index], content.length, index % 2 ? stored[index].length : 0].map(be32),
  ]);
  return bytesOf(
    [2, 10, 0, 77].map(be32),
    '\x01.\x03ART',
    [0, 10, 16, 77, files.length, 10, 16, 77].map(be32),
    rows,
    data,
  );
}

export function buildFallout2(unsorted) {
  const files = byLowerName(unsorted);
  const stored = files.map(({ content }, index) => (index % 2 ? deflateSync(content) : content));
  const { offsets, data } = laidOut(stored);
  const rows = files.map(({ name, content }, index) => [
    le32(name.length),
    backslashed(name),
    byte(index % 2),
    [content.length, stored[index].length, offsets[index]].map(le32),
  ]);
  const table = bytesOf(le32(files.length), rows);
  return bytesOf(data, table, le32(table.length), le32(data.length + table.length + 8));
}

/** Names are `TYPE_GROUP_INSTANCE.bin`. In version 1, `packed` adds the directory as an entry of its own. */
export function buildDbpf(files, { major = 2, wide = major === 2, packed = false } = {}) {
  const keyOf = (name) => {
    const [type, group, ...instance] = name.match(/[\dA-F]{8}/g).map((digits) => le32(Number.parseInt(digits, 16)));
    return [type, group, major === 1 ? instance.reverse() : instance];
  };
  const refpack = (content) =>
    bytesOf(
      le32(content.length + 11),
      '\x10\xfb',
      be32(content.length).subarray(1),
      byte(0xe0 + content.length / 4 - 1),
      content,
      '\xfc',
    );
  const all = files.map(({ name, content }) => ({
    key: keyOf(name),
    size: content.length,
    stored: packed ? (major === 1 ? refpack : deflateSync)(content) : content,
  }));
  if (packed && major === 1)
    all.push({
      key: [0xe86b1eef, 0xe86b1eef, 0x286b1f03, ...(wide ? [0] : [])].map(le32),
      stored: bytesOf(all.map(({ key, size }) => [key, le32(size)])),
    });
  const { offsets, end, data } = laidOut(
    all.map(({ stored }) => stored),
    96,
  );
  const rows = all.map(({ key, size, stored }, index) =>
    major === 1
      ? [key, le32(offsets[index]), le32(stored.length)]
      : [key.slice(1), [offsets[index], 2 ** 31 + stored.length, size, packed ? 0x15a42 : 0x10000].map(le32)],
  );
  const index = bytesOf(major === 1 ? [] : [le32(1), all[0].key[0]], rows);
  const fields =
    major === 1
      ? [1, Number(wide), 0, 0, 0, 0, 0, 7, all.length, end, index.length, 0, 0, 0, wide ? 2 : 0]
      : [2, 1, 0, 0, 0, 0, 0, 0, all.length, 0, index.length, 0, 0, 0, 3, end];
  return bytesOf(padded(bytesOf('DBPF', fields.map(le32)), 96), data, index);
}

/** All files are in the folder DIR. */
export function buildVdf(files) {
  const { offsets, data } = laidOut(contentsOf(files), 376 + 80 * files.length);
  const rows = files.map(({ name, content }, index) => [
    name.slice(4).padEnd(64),
    [offsets[index], content.length, index === files.length - 1 ? 2 ** 30 : 0, 32].map(le32),
  ]);
  return bytesOf(
    '\x1a'.repeat(256),
    'PSVDSC_V2.00\n\r\n\r',
    [files.length + 1, files.length, 9, data.length, 296, 80].map(le32),
    'DIR'.padEnd(64),
    [1, 0, 0xc0000000, 0].map(le32),
    rows,
    data,
  );
}

export function buildLod(unsorted, { game = 'MMVI' } = {}) {
  const files = byLowerName(unsorted);
  if (game === 'heroes') {
    const stored = files.map(({ content }, index) => (index % 2 ? deflateSync(content) : content));
    const { offsets, data } = laidOut(stored, 92 + 32 * 7);
    const rows = files.map(({ name, content }, index) => [
      field(name, 16),
      [offsets[index], content.length, 2, index % 2 ? stored[index].length : 0].map(le32),
    ]);
    return bytesOf(
      'LOD\0',
      le32(200),
      le32(files.length),
      new Uint8Array(80),
      rows,
      new Uint8Array(32 * (7 - files.length)),
      data,
    );
  }
  const [nameSize, spare] = game === 'MMVIII' ? [64, 4] : [16, 8];
  const wrapped = ({ name, content }) => {
    const packed = content.length > 0 ? deflateSync(content) : content;
    return bytesOf(field(name, nameSize), [0, packed.length, 0, 0, 0, 0, content.length, 0].map(le32), packed);
  };
  const stored = files.map(wrapped);
  const { offsets, end, data } = laidOut(stored, (nameSize + 8 + spare) * files.length);
  const rows = files.map(({ name }, index) => [
    field(name, nameSize),
    le32(offsets[index]),
    le32(stored[index].length),
    new Uint8Array(spare),
  ]);
  return bytesOf(
    'LOD\0',
    field(game, 160),
    [100, 0, 1].map(le32),
    new Uint8Array(80),
    field('icons', 16),
    [288, end, 0, files.length].map(le32),
    rows,
    data,
  );
}

/** All files are in the folder `dir`. */
export function buildAsar(files, { extra = {} } = {}) {
  const { offsets, data } = laidOut(contentsOf(files));
  const nodes = files.map(({ name, content }, index) => {
    const hash = digest('sha256', content).toString('hex');
    return [
      name.slice(4),
      {
        size: content.length,
        offset: String(offsets[index]),
        integrity: { algorithm: 'SHA256', hash, blockSize: 4194304, blocks: [hash] },
      },
    ];
  });
  const json = Buffer.from(JSON.stringify({ files: { dir: { files: Object.fromEntries(nodes) }, ...extra } }));
  const size = padded(json, 4).length;
  return bytesOf([4, size + 8, size + 4, json.length].map(le32), padded(json, 4), data);
}

export function buildGrf(files, { version = 0x200 } = {}) {
  const packed = files.map(({ content }) => deflateSync(content));
  const { offsets, end, data } = laidOut(packed, 0, 8);
  const offset = version === 0x300 ? le64 : le32;
  const rows = files.map(({ name, content }, index) => [
    backslashed(name),
    '\0',
    [packed[index].length, padded(packed[index], 8).length, content.length].map(le32),
    '\x01',
    offset(offsets[index]),
  ]);
  const table = bytesOf('data\0', [1094, 1812, 1372].map(le32), '\0', offset(1418), rows);
  const counts = version === 0x300 ? [le64(end), le32(files.length + 1)] : [end, 3, files.length + 11].map(le32);
  return bytesOf(
    field('Master of Magic', 30),
    counts,
    le32(version),
    data,
    version === 0x300 ? le32(0) : [],
    le32(deflateSync(table).length),
    le32(table.length),
    deflateSync(table),
  );
}

/** With a texture's record of `recordSize` bytes. */
export function buildGameMaker({ textures, sounds, recordSize = 8 }) {
  const chunk = (tag, content) => bytesOf(tag, le32(content.length), content);
  const start = bytesOf(chunk('GEN8', bytesOf('general info')), chunk('STRG', bytesOf(le32(0))));
  const base = 16 + start.length;
  const records = base + 4 + 4 * textures.length;
  const first = Math.ceil((records + recordSize * textures.length) / 128) * 128;
  const pictures = laidOut(textures, first, 128);
  const record = (texture, index) =>
    [...[1, 0, texture.length, 2, 2, 0].slice(0, recordSize / 4 - 1), pictures.offsets[index]].map(le32);
  const list = bytesOf(
    le32(textures.length),
    textures.map((_, index) => le32(records + recordSize * index)),
    textures.map(record),
  );
  const audio = laidOut(
    sounds.map((sound) => bytesOf(le32(sound.length), sound)),
    pictures.end + 12 + 4 * sounds.length,
    4,
  );
  const body = bytesOf(
    start,
    chunk('TXTR', bytesOf(list, new Uint8Array(first - base - list.length), pictures.data)),
    chunk('AUDO', bytesOf(le32(sounds.length), audio.offsets.map(le32), audio.data)),
  );
  return chunk('FORM', body);
}

export function parseFallout2(bytes) {
  const file = Buffer.from(bytes);
  const names = [];
  for (
    let at = file.length - 4 - file.readUInt32LE(file.length - 8);
    at < file.length - 8;
    at += 17 + file.readUInt32LE(at)
  )
    names.push(cString(file, at + 4).slice(0, file.readUInt32LE(at)));
  return names;
}

/** Every file is an item in data/a.bif. */
export function buildKey(files) {
  const bif = buildBif(files);
  const rows = files.map(({ name }, index) => [field(name.slice(0, -4), 8), le16(1005), le32(index)]);
  const key = bytesOf(
    'KEY V1  ',
    [1, files.length, 24, 47, bif.length, 36].map(le32),
    le16(11),
    le16(1),
    'data\\a.bif\0',
    rows,
  );
  return { 'chitin.key': key, 'data/a.bif': bif };
}
