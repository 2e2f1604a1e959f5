import assert from 'node:assert/strict';
import { crc32 } from 'node:zlib';
import {
  contents,
  fixedName,
  join,
  type Layout,
  type Member,
  padded,
  place,
  Reader,
  range,
  roundUp,
  single,
  times,
  u32,
  uint,
  xored,
} from './layout.js';

const ROW = 'get OFFSET long\nget SIZE long\nlog NAME OFFSET SIZE';

/** The first bytes of RC4's stream for the key "0123456789abcdef". */
const RC4_STREAM = [...Buffer.from('84684059fd4ea09809f65a9e', 'hex')];

/** A count, and rows that each start with a name in some form. */
function namedBy(
  name: string,
  lines: string,
  write: (name: string) => Buffer,
  read: (table: Reader) => string,
): Layout {
  return single(
    name,
    `get FILES long\nfor i = 0 < FILES\n${lines}\n${ROW}\nnext i`,
    (members) => {
      const table = (offsets: number[]) =>
        join(
          u32(members.length),
          members.map(({ name, content }, index) => [write(name), u32(offsets[index], content.length)]),
        );
      const { offsets, data } = place(contents(members), table(members.map(() => 0)).length);
      return join(table(offsets), data);
    },
    (archive) => {
      const table = new Reader(archive);
      return times(table.u32(), () => ({ name: read(table), content: range(archive, table.u32(), table.u32()) }));
    },
  );
}

/** Rows of a hash, a name's offset, an offset and a size, then the names, then the data. */
function pooled(name: string, lines: string, order: (member: Member) => string | number): Layout {
  const sorted = (members: Member[]) => members.toSorted((a, b) => (order(a) < order(b) ? -1 : 1));
  return single(
    name,
    `get FILES long\nget NAMES long\nget NAMES_SIZE long\n${lines}`,
    (given) => {
      const members = sorted(given);
      const names = place(
        members.map(({ name }) => join(name, '\0')),
        0,
      );
      const start = 12 + members.length * 16;
      const { offsets, data } = place(contents(members), start + names.end);
      const rows = members.map(({ name, content }, index) =>
        u32(crc32(name), names.offsets[index], offsets[index], content.length),
      );
      return join(u32(members.length, start, names.end), rows, names.data, data);
    },
    (archive) => {
      const table = new Reader(archive);
      const [count, names] = [table.u32(), range(archive, table.u32(), table.u32())];
      const members = times(count, () => {
        const [hash, name] = [table.u32(), new Reader(names, table.u32()).text()];
        assert.equal(hash, crc32(name));
        return { name, content: range(archive, table.u32(), table.u32()) };
      });
      assert.equal(archive.readUInt32LE(4), table.position);
      assert.equal(names.length, join(members.map(({ name }) => `${name}\0`)).length);
      assert.deepEqual(members, sorted(members));
      return members;
    },
  );
}

/** The ways to store names, and tables whose order or size depends on them. */
export const NAMED_LAYOUTS: Layout[] = [
  namedBy(
    'names that a loop XORs with a rising key',
    `get NAMESZ byte\ngetdstring NAME NAMESZ\nfor j = 0 < NAMESZ\ngetvarchr CHAR NAME j\nxmath CHAR "CHAR ^ (0x80 + j)"
      putvarchr NAME j CHAR\nnext j`,
    (name) =>
      join(
        uint(1, name.length),
        xored(
          join(name),
          times(99, (at) => 0x80 + at),
        ),
      ),
    (table) =>
      xored(
        table.take(table.uint(1)),
        times(99, (at) => 0x80 + at),
      ).toString(),
  ),
  namedBy(
    'names of a fixed length under FileCrypt',
    'encryption rc4 "0123456789abcdef"\nfilecrypt 1\ngetdstring NAME 12\nfilecrypt ""\nencryption "" ""',
    (name) => xored(fixedName(name), RC4_STREAM),
    (table) => new Reader(xored(table.take(12), RC4_STREAM)).name(),
  ),
  namedBy(
    'names with a length',
    'get NAMESZ byte\ngetdstring NAME NAMESZ',
    (name) => join(uint(1, name.length), name),
    (table) => table.take(table.uint(1)).toString(),
  ),
  namedBy(
    'names with a length that counts their terminator and is XORed',
    'get NAMESZ short\nmath NAMESZ ^ 0x55aa\ngetdstring NAME NAMESZ',
    (name) => join(uint(2, (name.length + 1) ^ 0x55aa), name, '\0'),
    (table) =>
      table
        .take(table.uint(2) ^ 0x55aa)
        .toString()
        .slice(0, -1),
  ),
  namedBy(
    'terminated names with padding',
    'get NAME string\npadding 4',
    (name) => padded(join(name, '\0'), 4),
    (table) => {
      const name = table.text();
      table.position = roundUp(table.position, 4);
      return name;
    },
  ),
  namedBy(
    'terminated names in a field that the script skips the rest of',
    'savepos TMP\nget NAME string\nmath TMP + 24\ngoto TMP',
    (name) => padded(join(name), 24),
    (table) => new Reader(table.take(24)).text(),
  ),
  namedBy(
    'a stem and an extension',
    'getdstring NAME 8\ngetdstring EXT 4\nstring NAME p "%s.%s" NAME EXT',
    (name) => join(name.split('.').map((part, index) => padded(join(part), index ? 4 : 8))),
    (table) => [8, 4].map((length) => table.take(length).toString().replace(/\0+$/, '')).join('.'),
  ),
  {
    ...namedBy(
      'names in UTF-16',
      'get LENGTH byte\nmath LENGTH * 2\ngetdstring NAME LENGTH\nset NAME unicode NAME',
      (name) => join(uint(1, name.length), Buffer.from(name, 'utf16le')),
      (table) => table.take(table.uint(1) * 2).toString('utf16le'),
    ),
    differsFromQuickBms: true,
  },
  pooled(
    'a pool of names, with rows sorted by name',
    `for i = 0 < FILES\nget DUMMY long\nget NAME_OFF long\nsavepos TMP\nmath NAME_OFF + NAMES\ngoto NAME_OFF\nget NAME string\ngoto TMP\n${ROW}\nnext i`,
    ({ name }) => name,
  ),
  pooled(
    'a pool of names in a memory file, with rows sorted by hash',
    `log MEMORY_FILE NAMES NAMES_SIZE\nfor i = 0 < FILES\nget HASH long\nget NAME_OFF long\ngoto NAME_OFF MEMORY_FILE\nget NAME string MEMORY_FILE\n${ROW}\nnext i`,
    ({ name }) => crc32(name),
  ),
  single(
    'a table with room to spare, ended by an empty row',
    'for\ngetdstring NAME 12\nif NAME == ""\nbreak\nendif\nget OFFSET long\nget SIZE long\nmath OFFSET + 1000\nlog NAME OFFSET SIZE\nnext',
    (members) => {
      const { offsets, data } = place(contents(members), 0);
      return join(
        padded(
          join(members.map(({ name, content }, index) => [fixedName(name), u32(offsets[index], content.length)])),
          1000,
        ),
        data,
      );
    },
    (archive) => {
      const table = new Reader(archive);
      const members: Member[] = [];
      for (let name = table.name(); name; name = table.name())
        members.push({ name, content: range(archive, 1000 + table.u32(), table.u32()) });
      return members;
    },
  ),
  single(
    'offsets alone, with a special case for the last row',
    `
      get FILES long
      math LAST = FILES
      math LAST - 1
      for i = 0 < FILES
        getdstring NAME 12
        get OFFSET long
        savepos ROW
        if i == LAST
          get SIZE asize
        else
          getdstring DUMMY 12
          get SIZE long
          goto ROW
        endif
        math SIZE - OFFSET
        log NAME OFFSET SIZE
      next i`,
    (members) => {
      const { offsets, data } = place(contents(members), 4 + members.length * 16);
      return join(
        u32(members.length),
        members.map(({ name }, index) => [fixedName(name), u32(offsets[index])]),
        data,
      );
    },
    (archive) => {
      const table = new Reader(archive);
      const rows = times(table.u32(), () => ({ name: table.name(), offset: table.u32() }));
      return rows.map(({ name, offset }, index) => ({
        name,
        content: range(archive, offset, (rows[index + 1]?.offset ?? archive.length) - offset),
      }));
    },
  ),
];
