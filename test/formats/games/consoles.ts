import { deflateSync } from 'node:zlib';
import { be16, be32, be64, byte, bytesOf, field, le16, le32, le64 } from '../../support/bytes.js';
import { contentsOf, digest, laidOut, padded } from './support.js';

export function buildAfs(files, { named = true, pointerLast = false } = {}) {
  const { offsets, end, data } = laidOut(contentsOf(files), 2048, 2048);
  const index = padded(
    bytesOf(
      'AFS\0',
      le32(files.length),
      files.map(({ content }, at) => [le32(offsets[at]), le32(content.length)]),
    ),
    2048,
  );
  if (!named) return bytesOf(index, data);
  index.set(bytesOf(le32(end), le32(48 * files.length)), pointerLast ? 2040 : 8 + 8 * files.length);
  return bytesOf(
    index,
    data,
    padded(bytesOf(files.map(({ name, content }) => [field(name, 32), 'the 12 bytes', le32(content.length)])), 2048),
  );
}

export function buildAwb(files) {
  let end = 20 + 6 * files.length;
  const ends = [end];
  const data = files.map(({ content }) => {
    const gap = new Uint8Array((32 - (end % 32)) % 32);
    end += gap.length + content.length;
    ends.push(end);
    return [gap, content];
  });
  return bytesOf(
    'AFS2\x01\x04',
    le16(2),
    le32(files.length),
    le32(32),
    files.map(({ name }) => le16(Number.parseInt(name, 10))),
    ends.map(le32),
    data,
  );
}

/** `columns` gives each one's type. Every value is stored in its row. */
function utf(columns, rows) {
  let strings = '<NULL>\0table\0';
  let data = bytesOf();
  const string = (text) => {
    strings += `${text}\0`;
    return be32(strings.length - text.length - 1);
  };
  const blob = (bytes) => {
    data = bytesOf(data, bytes);
    return [be32(data.length - bytes.length), be32(bytes.length)];
  };
  const encoders = { 2: be16, 4: be32, 6: be64, 10: string, 11: blob };
  const types = Object.values(columns);
  const schema = bytesOf(Object.keys(columns).map((name, index) => [byte(0x50 + types[index]), string(name)]));
  const cells = bytesOf(rows.map((row) => row.map((value, index) => encoders[types[index]](value))));
  const rowSize = types.reduce((sum, type) => sum + { 2: 2, 4: 4, 6: 8, 10: 4, 11: 8 }[type], 0);
  const stringsAt = 24 + schema.length + cells.length;
  const body = bytesOf(
    be32(24 + schema.length),
    [stringsAt, stringsAt + strings.length, 7].map(be32),
    be16(types.length),
    be16(rowSize),
    be32(rows.length),
    schema,
    cells,
    strings,
    data,
  );
  return bytesOf('@UTF', be32(body.length), body);
}

const packet = (tag, table) => bytesOf(tag, le32(0xff), le64(table.length), table);

/** By name, the files are in the folder `dir`. By id, they are named by their numbers. */
export function buildCpk(files, { byId = false } = {}) {
  const sized = files.map(({ name, content }) => [Number.parseInt(name, 10), content.length, content.length]);
  const idTable = (type, rows) => utf({ ID: 2, FileSize: type, ExtractSize: type }, rows);
  const itoc = byId
    ? utf({ FilesL: 4, FilesH: 4, DataL: 11, DataH: 11 }, [[files.length, 0, idTable(2, sized), idTable(4, [])]])
    : utf(
        { ID: 4, TocIndex: 4 },
        files.map((_, index) => [index, index]),
      );
  const toc = (offsets) =>
    utf(
      { DirName: 10, FileName: 10, FileSize: 4, ExtractSize: 4, FileOffset: 6, ID: 4 },
      files.map(({ name, content }, index) => [
        'dir',
        name.slice(4),
        content.length,
        content.length,
        offsets[index] ?? 0,
        index,
      ]),
    );
  const tables = (offsets) =>
    laidOut([...(byId ? [] : [packet('TOC ', toc(offsets))]), packet('ITOC', itoc)], 2048, 256);
  const { offsets: places, end: contentStart } = tables([]);
  const { offsets, data } = laidOut(contentsOf(files), contentStart - 2048, 256);
  const header = utf({ ContentOffset: 6, ContentSize: 6, TocOffset: 6, ItocOffset: 6, Files: 4, Align: 2 }, [
    [contentStart, data.length, byId ? 0 : 2048, places.at(-1), files.length, 256],
  ]);
  return bytesOf(padded(packet('CPK ', header), 2042), '(c)CRI', tables(offsets).data, data);
}

export function buildPsarc(files, { blockSize = 1024, absolute = false } = {}) {
  const names = files.map(({ name }) => (absolute ? `/${name}` : name));
  const contents = [bytesOf(names.join('\n')), ...contentsOf(files)];
  const blocks = contents.map((content) =>
    Array.from({ length: Math.ceil(content.length / blockSize) }, (_, index) => {
      const plain = content.subarray(index * blockSize, (index + 1) * blockSize);
      return deflateSync(plain).length < plain.length ? deflateSync(plain) : plain;
    }),
  );
  const start = 32 + 30 * contents.length + 2 * blocks.flat().length;
  const { offsets, data } = laidOut(
    blocks.map((own) => bytesOf(own)),
    start,
  );
  const rows = contents.map((content, index) => [
    index === 0 ? new Uint8Array(16) : digest('md5', absolute ? names[index - 1].toUpperCase() : names[index - 1]),
    be32(blocks.slice(0, index).flat().length),
    [content.length, offsets[index]].map((value) => be64(value).subarray(3)),
  ]);
  const sizes = blocks.flat().map(({ length }) => be16(length % blockSize));
  return bytesOf(
    'PSAR\0\x01\0\x04zlib',
    [start, 30, contents.length, blockSize, absolute ? 3 : 0].map(be32),
    rows,
    sizes,
    data,
  );
}
