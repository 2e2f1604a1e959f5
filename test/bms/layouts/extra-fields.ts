import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import {
  contents,
  fixedName,
  join,
  type Layout,
  type Member,
  NAME_BYTES,
  range,
  roundUp,
  single,
  uint,
} from './layout.js';

/** What a field of one entry may follow from. */
export interface EntryFacts {
  name: string;
  content: Buffer;
  offset: number;
  index: number;
  dataStart: number;
  alignment: number;
}

/** What a field of the archive may follow from. `file` has zeros in place of the field. */
export interface ArchiveFacts {
  file: Buffer;
  members: Member[];
  table: Buffer;
  dataStart: number;
  dataEnd: number;
  at: number;
  alignment: number;
}

/** A field that extraction has no use for, and that the game checks. */
export interface ExtraField<Facts> {
  /** What the script calls it, if it reads it under a name. */
  variable: string;
  width: number;
  value(facts: Facts): number | Buffer;
}

const digest = (algorithm: string, bytes: Buffer) => createHash(algorithm).update(bytes).digest();
const fold = (bytes: Buffer, first: number, step) => bytes.reduce((sum, byte) => step(sum, byte), first) >>> 0;
const byteSum = (bytes: Buffer) => fold(bytes, 0, (sum, byte) => sum + byte);
const fnv1a = (bytes: Buffer) => fold(bytes, 0x811c9dc5, (sum, byte) => Math.imul(sum ^ byte, 0x01000193));
const shiftOut = (sum: number, polynomial: number, bits = 8) =>
  bits === 0 ? sum : shiftOut((sum >>> 1) ^ (sum & 1 ? polynomial : 0), polynomial, bits - 1);
const reflectedCrc = (bytes: Buffer, polynomial: number, first: number) =>
  fold(bytes, first, (sum, byte) => shiftOut(sum ^ byte, polynomial));
const secretSum = (bytes: Buffer) => digest('sha1', join('secret', bytes)).readUInt32LE() | 0x80808080;
const sizesOf = ({ members }: ArchiveFacts) => members.map(({ content }) => content.length);

const entry = (variable: string, width: number, value: ExtraField<EntryFacts>['value']) => ({ variable, width, value });
const whole = (variable: string, width: number, value: ExtraField<ArchiveFacts>['value']) => ({
  variable,
  width,
  value,
});

export const ENTRY_FIELDS: Record<string, ExtraField<EntryFacts>> = {
  'CRC-32': entry('CRC', 4, ({ content }) => crc32(content)),
  'inverted CRC-32': entry('CRC', 4, ({ content }) => ~crc32(content)),
  'CRC-32 under a key': entry('CRC', 4, ({ content }) => crc32(content) ^ 0x5a17c3e9),
  'CRC-32 from a seed': entry('CRC', 4, ({ content }) => crc32(content, 0x01234567)),
  'CRC-32 from a seed, not inverted': entry('CRC', 4, ({ content }) => reflectedCrc(content, 0xedb88320, 0x5eed)),
  'CRC-32 from the size': entry('CRC', 4, ({ content }) => crc32(content, content.length)),
  'CRC-32 and the size, XORed': entry('CRC', 4, ({ content }) => crc32(content) ^ content.length),
  'CRC-32 of the name and the content': entry('CRC', 4, ({ name, content }) => crc32(join(name, content))),
  'CRC-32 of the first 256 bytes': entry('CRC', 4, ({ content }) => crc32(content.subarray(0, 256))),
  'CRC-32C': entry('CRC', 4, ({ content }) => ~reflectedCrc(content, 0x82f63b78, -1)),
  'CRC-16': entry('CRC', 2, ({ content }) => reflectedCrc(content, 0xa001, 0)),
  'byte sum': entry('CHECKSUM', 4, ({ content }) => byteSum(content)),
  'short byte sum': entry('CHECKSUM', 2, ({ content }) => byteSum(content) & 0xffff),
  'XOR of bytes': entry('CHECKSUM', 1, ({ content }) => fold(content, 0, (sum, byte) => sum ^ byte)),
  'FNV-1a': entry('HASH', 4, ({ content }) => fnv1a(content)),
  'SHA-1': entry('HASH', 20, ({ content }) => digest('sha1', content)),
  'half an MD5': entry('HASH', 8, ({ content }) => digest('md5', content).subarray(0, 8)),
  'MD5 as text': entry('HASH', 32, ({ content }) => join(digest('md5', content).toString('hex').toUpperCase())),
  size: entry('SIZE2', 4, ({ content }) => content.length),
  'wide size': entry('SIZE2', 8, ({ content }) => content.length),
  'size and a flag': entry('SIZE2', 4, ({ content }) => content.length | 0x40000000),
  'size and a header': entry('SIZE2', 4, ({ content }) => content.length + 24),
  'size in words': entry('WORDS', 4, ({ content }) => Math.ceil(content.length / 4)),
  'size in small blocks': entry('BLOCKS', 2, ({ content }) => Math.ceil(content.length / 64)),
  'size in bits': entry('BITS', 4, ({ content }) => content.length * 8),
  'padded size': entry('SIZE2', 4, ({ content }) => roundUp(content.length, 32)),
  'size in octal': entry('SIZE2', 12, ({ content }) => join(content.length.toString(8).padStart(11, '0'), '\0')),
  offset: entry('OFFSET2', 4, ({ offset }) => offset),
  'offset in the data': entry('OFFSET2', 4, ({ offset, dataStart }) => offset - dataStart),
  end: entry('END', 4, ({ offset, content }) => offset + content.length),
  'hash of the name': entry('NAME_HASH', 4, ({ name }) => fnv1a(join(name.toUpperCase()))),
  "name's length": entry('NAMESZ', 4, ({ name }) => name.length),
  constant: entry('FLAGS', 4, () => 0x8020),
};

export const ARCHIVE_FIELDS: Record<string, ExtraField<ArchiveFacts>> = {
  'file size': whole('TOTAL', 4, ({ file }) => file.length),
  'wide file size': whole('TOTAL', 8, ({ file }) => file.length),
  'size of the rest': whole('TOTAL', 4, ({ file }) => file.length - 8),
  'data size': whole('DATA_SIZE', 4, ({ dataStart, dataEnd }) => dataEnd - dataStart),
  'data offset': whole('DATA_OFF', 4, ({ dataStart }) => dataStart),
  'table size': whole('INFO_SIZE', 4, ({ table }) => table.length),
  'sum of sizes': whole('TOTAL', 4, (facts) => sizesOf(facts).reduce((sum, size) => sum + size)),
  'largest size': whole('MAX_SIZE', 4, (facts) => Math.max(...sizesOf(facts))),
  'CRC-32 of the table': whole('CRC', 4, ({ table }) => crc32(table)),
  'CRC-32 of the data': whole('CRC', 4, ({ file, dataStart, dataEnd }) => crc32(file.subarray(dataStart, dataEnd))),
  'CRC-32 of all, itself as zero': whole('CRC', 4, ({ file }) => crc32(file)),
  'MD5 of all, itself as zeros': whole('HASH', 16, ({ file }) => digest('md5', file)),
  'MD5 of the rest': whole('HASH', 16, ({ file, at, dataEnd }) =>
    digest('md5', at < dataEnd ? file.subarray(at + 16) : file.subarray(0, at)),
  ),
  'CRC-32 of the contents': whole('CRC', 4, ({ members }) => crc32(join(contents(members)))),
  "the entries' CRCs, XORed": whole('CRC', 4, ({ members }) =>
    members.reduce((sum, { content }) => sum ^ crc32(content), 0),
  ),
  "the entries' CRCs, added": whole('CRC', 4, ({ members }) =>
    members.reduce((sum, { content }) => sum + crc32(content), 0),
  ),
  'file size under a key': whole('TOTAL', 4, ({ file }) => file.length ^ 0xa5a5a5a5),
  'byte sum of the table': whole('CHECKSUM', 4, ({ table }) => byteSum(table)),
  'sample rate': whole('RATE', 4, () => 44100),
  time: whole('TIMESTAMP', 4, () => 1_400_000_000),
};

/** No repacker can work these out. */
export const SECRET_ENTRY_FIELD = entry('CHECK', 4, ({ content }) => secretSum(content));
export const SECRET_ARCHIVE_FIELD = whole('CHECK', 4, ({ table }) => secretSum(table));

/** In a small archive these look like constants, or like chance. An edit may be refused, but must not leave them stale. */
export const DOUBTFUL_ENTRY_FIELDS = [
  SECRET_ENTRY_FIELD,
  entry('CHECK', 2, ({ content }) => secretSum(content) & 0xffff),
  ...[512, 2048].map((unit) => entry('SECTORS', 4, ({ content }) => Math.ceil(content.length / unit))),
  entry('ALLOCATED', 4, ({ content }) => roundUp(content.length, 2048)),
  entry('DURATION', 4, ({ content }) => Math.floor(content.length / 22.05)),
];
export const DOUBTFUL_ARCHIVE_FIELDS = [
  SECRET_ARCHIVE_FIELD,
  whole('SECTORS', 4, ({ file }) => Math.ceil(file.length / 512)),
  whole('BUFFER', 4, (facts) => roundUp(Math.max(...sizesOf(facts)), 2048)),
  whole('CHECK', 4, (facts) => sizesOf(facts).reduce((sum, size) => sum ^ size)),
  whole('CHECKSUM', 2, ({ table }) => byteSum(table) & 0xffff),
];

export type EntryPlace = 'row' | 'before the data' | 'after the data' | 'second table';

export interface Design {
  entryField?: ExtraField<EntryFacts>;
  entryPlace?: EntryPlace;
  archiveField?: ExtraField<ArchiveFacts>;
  archivePlace?: 'header' | 'footer';
  /** How the script gets past a field in the header or in a row. */
  reading?: 'named' | 'dummy' | 'skipped';
  bigEndian?: boolean;
  alignment?: number;
}

/** A count, rows and data, with up to two more fields. Its reader works both out again and compares. */
export function withExtraFields(name: string, design: Design): Layout {
  const { entryField, archiveField, entryPlace = 'row', archivePlace = 'header', bigEndian, alignment = 1 } = design;
  const encode = (width: number, value: number | Buffer) => {
    const bytes = typeof value === 'number' ? uint(width, value >>> 0) : value;
    return bigEndian && typeof value === 'number' ? bytes.reverse() : bytes;
  };
  const entryBytes = (place: EntryPlace) => (entryPlace === place ? (entryField?.width ?? 0) : 0);
  const archiveBytes = (place: string) => (archivePlace === place ? (archiveField?.width ?? 0) : 0);
  const [headerBytes, rowBytes] = [8 + archiveBytes('header'), NAME_BYTES + 8 + entryBytes('row')];
  const [lead, trail] = [entryBytes('before the data'), entryBytes('after the data')];
  const lineFor = (field: ExtraField<never> | undefined, isThere: boolean) => {
    if (!field || !isThere) return '';
    if (design.reading === 'skipped') return `goto ${field.width} 0 SEEK_CUR`;
    const type = { 1: 'byte', 2: 'short', 4: 'long', 8: 'longlong' }[field.width];
    const variable = design.reading === 'dummy' ? 'DUMMY' : field.variable;
    return type ? `get ${variable} ${type}` : `getdstring ${variable} ${field.width}`;
  };
  const script = `
    endian ${bigEndian ? 'big' : 'little'}
    idstring "MORE"
    get FILES long
    ${lineFor(archiveField, archivePlace === 'header')}
    for i = 0 < FILES
      getdstring NAME 12
      get OFFSET long
      get SIZE long
      ${lineFor(entryField, entryPlace === 'row')}
      log NAME OFFSET SIZE
    next i`;

  /** Where each extra field of a file belongs, and what it must hold. The archive's own comes last. */
  function* fieldsOf(file: Buffer, members: Member[], offsets: number[]): Generator<[number, Buffer]> {
    const tableEnd = headerBytes + members.length * rowBytes;
    const dataStart = roundUp(tableEnd + lead, alignment);
    const dataEnd = file.length - archiveBytes('footer') - members.length * entryBytes('second table');
    for (const [index, member] of entryField ? members.entries() : []) {
      const offset = offsets[index];
      const at = {
        row: headerBytes + index * rowBytes + NAME_BYTES + 8,
        'before the data': offset - lead,
        'after the data': offset + member.content.length,
        'second table': dataEnd + index * entryField.width,
      }[entryPlace];
      yield [at, encode(entryField.width, entryField.value({ ...member, offset, index, dataStart, alignment }))];
    }
    if (!archiveField) return;
    const at = archivePlace === 'header' ? 8 : file.length - archiveField.width;
    const blanked = Buffer.from(file).fill(0, at, at + archiveField.width);
    const facts = {
      file: blanked,
      members,
      table: file.subarray(headerBytes, tableEnd),
      dataStart,
      dataEnd,
      at,
      alignment,
    };
    yield [at, encode(archiveField.width, archiveField.value(facts))];
  }

  const build = (members: Member[]) => {
    let end = headerBytes + members.length * rowBytes;
    const offsets = members.map(({ content }) => {
      const offset = roundUp(end + lead, alignment);
      end = offset + content.length + trail;
      return offset;
    });
    const file = Buffer.alloc(
      roundUp(end, alignment) + members.length * entryBytes('second table') + archiveBytes('footer'),
    );
    join('MORE', encode(4, members.length)).copy(file);
    for (const [index, { name, content }] of members.entries()) {
      join(fixedName(name), encode(4, offsets[index]), encode(4, content.length)).copy(
        file,
        headerBytes + index * rowBytes,
      );
      content.copy(file, offsets[index]);
    }
    for (const [at, bytes] of fieldsOf(file, members, offsets)) bytes.copy(file, at);
    return file;
  };

  return single(name, script, build, (file) => {
    const word = (at: number) => (bigEndian ? file.readUInt32BE(at) : file.readUInt32LE(at));
    const rows = Array.from({ length: word(4) }, (_, index) => headerBytes + index * rowBytes);
    const offsets = rows.map((row) => word(row + NAME_BYTES));
    const members = rows.map((row, index) => ({
      name: range(file, row, NAME_BYTES).toString().replace(/\0.*/s, ''),
      content: range(file, offsets[index], word(row + NAME_BYTES + 4)),
    }));
    assert(
      offsets.every((offset) => offset % alignment === 0),
      'an entry is misaligned',
    );
    for (const [at, bytes] of fieldsOf(file, members, offsets))
      assert.equal(range(file, at, bytes.length).toString('hex'), bytes.toString('hex'), `the field at ${at} is stale`);
    return members;
  });
}
