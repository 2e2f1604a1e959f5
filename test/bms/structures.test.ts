import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { filler } from './layouts/index.js';
import {
  ARCHIVE,
  contents,
  fixedName,
  join,
  type Member,
  padded,
  place,
  roundUp,
  times,
  u32,
} from './layouts/layout.js';
import { put, update } from './update.js';

// Each archive has parts that its script passes over. An edit must give the very bytes that its own writer would.

const MEMBERS: Member[] = [300, 517, 1001, 222, 777].map((length, index) => ({
  name: `f${index}.bin`,
  content: filler(length, index * 2 + 1),
}));
const GROWN = MEMBERS.with(1, { ...MEMBERS[1], content: filler(5003, 21) });
const ADDED = [...MEMBERS, { name: 'f5.bin', content: filler(503, 23) }];

const ROW_BYTES = 20;
const LOOP = 'for i = 0 < FILES\ngetdstring NAME 12\nget OFFSET long\nget SIZE long\nlog NAME OFFSET SIZE\nnext i';
const SEQUENCE = `for i = 0 < FILES\ngetdstring NAME 12\nget SIZE long\nsavepos OFFSET\nlog NAME OFFSET SIZE
  math OFFSET + SIZE\ngoto OFFSET\nnext i`;
const script = (header = '', loop = LOOP) => `get FILES long\n${header}\n${loop}`;
const withField = (lines: string) => LOOP.replace('log NAME OFFSET SIZE', lines);

const rowsFor = (members: Member[], offsets: number[]) =>
  join(members.map(({ name, content }, at) => [fixedName(name), u32(offsets[at], content.length)]));
const inSequence = (members: Member[]) =>
  join(members.map(({ name, content }) => [fixedName(name), u32(content.length), content]));

/** A count, `otherBytes` more of header or tables, and the rows come before the data. */
function laidOut(members: Member[], otherBytes = 0) {
  const { offsets, data, end } = place(contents(members), 4 + otherBytes + members.length * ROW_BYTES);
  return { count: u32(members.length), table: rowsFor(members, offsets), offsets, data, end };
}

const inFolders = (members: Member[]) => [members.slice(0, 2), members.slice(2)];
const folders = (lines: string, loop: string) =>
  `get FOLDERS long\nfor j = 0 < FOLDERS\n${script(lines, loop)}\nnext j`;

function withFolderRows(members: Member[]) {
  let start = 4 + 2 * 12 + members.length * ROW_BYTES;
  const tables = inFolders(members).map((own) => {
    const { offsets, data, end } = place(contents(own), start);
    start = end;
    return [u32(own.length, offsets[0], data.length), rowsFor(own, offsets)];
  });
  return join(u32(2), tables, contents(members));
}

function tar(members: Member[]) {
  const header = ({ name, content }: Member) => {
    const bytes = Buffer.alloc(512).fill(' ', 148, 156);
    join(fixedName(name), u32(content.length)).copy(bytes);
    const sum = bytes.reduce((total, byte) => total + byte, 0);
    bytes.write(`${sum.toString(8).padStart(6, '0')}\0 `, 148);
    return bytes;
  };
  return join(members.map((member) => [header(member), padded(member.content, 512)]));
}

type Structure = [name: string, script: string, build: (members: Member[]) => Buffer];

const TAKE_NEW_ENTRIES: Structure[] = [
  [
    "a footer from whose two sizes the table's place follows",
    `goto -8\nget TABLE long\nget TOTAL long\nxmath START "TOTAL - TABLE - 8"\ngoto START\n${script()}`,
    (members) => {
      const { offsets, data } = place(contents(members), 0);
      const table = join(u32(members.length), rowsFor(members, offsets));
      return join(data, table, u32(table.length, data.length + table.length + 8));
    },
  ],
  [
    'names that are padded with spaces',
    script('', withField('string NAME _ NAME\nlog NAME OFFSET SIZE')),
    (members) => {
      const { count, table, data } = laidOut(members.map(({ name, content }) => ({ name: name.padEnd(12), content })));
      return join(count, table, data);
    },
  ],
  ['the size of each folder, read in vain', folders('get DUMMY long\nget DUMMY long', LOOP), withFolderRows],
  ['the size of each folder, skipped', folders('goto 8 0 SEEK_CUR', LOOP), withFolderRows],
  [
    'the length of each folder, with its data',
    folders('goto 4 0 SEEK_CUR', SEQUENCE),
    (members) =>
      join(
        u32(2),
        inFolders(members).map((own) => [u32(own.length, inSequence(own).length), inSequence(own)]),
      ),
  ],
  [
    'filler up to a round size',
    script('get USED long'),
    (members) => {
      const { count, end, table, data } = laidOut(members, 4);
      return padded(join(count, u32(end), table, data), 4096);
    },
  ],
  [
    'padding that is not zeros',
    script(),
    (members) => {
      const fill = (bytes: Buffer) => join(bytes, Buffer.alloc(roundUp(bytes.length, 32) - bytes.length, 0xcd));
      const { offsets } = place(contents(members), roundUp(4 + members.length * ROW_BYTES, 32), 32);
      return join([join(u32(members.length), rowsFor(members, offsets)), ...contents(members)].map(fill));
    },
  ],
  [
    'alignment that counts from the first entry',
    script('xmath BASE "4 + FILES * 20"', withField('math OFFSET + BASE\nlog NAME OFFSET SIZE')),
    (members) => {
      const { offsets, data } = place(contents(members), 0, 16);
      return join(u32(members.length), rowsFor(members, offsets), data);
    },
  ],
  [
    'a link to the last record',
    script('', SEQUENCE),
    (members) => join(u32(members.length), inSequence(members), u32(4 + inSequence(members.slice(0, -1)).length)),
  ],
  [
    "tar's checksum of each header",
    `get END asize\nfor OFFSET = 0 < END\ngoto OFFSET\ngetdstring NAME 12\nget SIZE long\nmath OFFSET + 512
      log NAME OFFSET SIZE\nmath OFFSET + SIZE\nmath OFFSET x 512\nnext`,
    tar,
  ],
];

const chunk = (tag: string, ...body: (Buffer | string)[]) => join(tag, u32(join(body).length), padded(join(body), 2));
const chunksOf = (members: Member[]) => join(members.map(({ content }) => chunk('data', content)));

const byteSum = (bytes: Buffer) => bytes.reduce((total, byte) => total + byte, 0);
const decimalByte = (value: number) => Number.parseInt(String(Math.floor(value)), 16);

/** Rows with four more bytes, which the script skips. */
const withColumn = (
  name: string,
  cell: (at: number, members: Member[], offsets: number[]) => Buffer,
  alignment = 1,
): Structure => [
  name,
  script('', withField('goto 4 0 SEEK_CUR\nlog NAME OFFSET SIZE')),
  (members) => {
    const { offsets, data } = place(contents(members), roundUp(4 + members.length * 24, alignment), alignment);
    const rows = members.map((member, at) => [rowsFor([member], [offsets[at]]), cell(at, members, offsets)]);
    return join(padded(join(u32(members.length), rows), alignment), data);
  },
];

const OTHERS: Structure[] = [
  ...[0, 0x3a].map(
    (byte): Structure => [
      `the byte ${byte} behind each entry`,
      script(),
      (members) => {
        const { offsets, data } = place(
          members.map(({ content }) => join(content, Buffer.from([byte]))),
          4 + members.length * ROW_BYTES,
        );
        return join(u32(members.length), rowsFor(members, offsets), data);
      },
    ],
  ),
  withColumn("the next entry's size", (at, members) => u32(members[(at + 1) % members.length].content.length + 12)),
  withColumn('the room of each entry', (at, _, offsets) => u32(offsets[at + 1] - offsets[at]), 64),
  withColumn(
    'where each entry is loaded',
    (at, members) => u32(0x80100000 + place(contents(members), 0, 4).offsets[at]),
    2048,
  ),
  withColumn(
    'a place on a CD',
    (at, _, offsets) => {
      const sector = offsets[at] / 64 + 150;
      return Buffer.from([sector / 4500, (sector / 75) % 60, sector % 75, 0].map(decimalByte));
    },
    64,
  ),
  [
    'a sum of the rest of each header',
    script('', SEQUENCE.replace('getdstring NAME', 'get DUMMY byte\ngetdstring NAME')),
    (members) =>
      join(
        u32(members.length),
        members.map((member) => {
          const record = inSequence([member]);
          return [Buffer.from([byteSum(record.subarray(0, 16))]), record];
        }),
      ),
  ],
  [
    'a lookup table by the hashes of the names',
    script(),
    (members) => {
      const { count, table, data } = laidOut(members, members.length * 8);
      const rows = members.map(({ name }, at) => [crc32(name), at]).sort(([a], [b]) => a - b);
      return join(count, table, u32(...rows.flat()), data);
    },
  ],
  [
    'digests in the opposite order',
    script(),
    (members) => {
      const { count, table, data } = laidOut(members, members.length * 16);
      return join(
        count,
        table,
        contents(members)
          .reverse()
          .map((each) => createHash('md5').update(each).digest()),
        data,
      );
    },
  ],
  [
    'lists of chunks that it steps into',
    `idstring "RIFF"\ngoto 12\nget END asize\nmath i = 0\ndo\ngetdstring TAG 4\nget SIZE long\nsavepos OFFSET
      if TAG == "LIST"\nmath OFFSET + 4\nelse\nif TAG == "data"\nstring NAME p "f%d.bin" i\nmath i + 1\nlog NAME OFFSET SIZE\nendif
      math OFFSET + SIZE\nmath OFFSET x 2\nendif\ngoto OFFSET\nwhile OFFSET < END`,
    (members) => {
      const inner = chunk('LIST', 'sub0', chunksOf(members.slice(1, 3)), chunk('note', 'a remark'));
      const lists = [
        chunk('LIST', 'grp0', chunksOf(members.slice(0, 1)), inner),
        chunk('LIST', 'grp1', chunksOf(members.slice(3))),
      ];
      return chunk('RIFF', 'BANK', chunk('vers', u32(3)), ...lists);
    },
  ],
  [
    'banks with their own lengths and bases',
    `for j = 0 < 2\nget BANK long\nget DUMMY long\nsavepos BACK\ngoto BANK\nget FILES long\nget DUMMY long\nget DUMMY long\nget DUMMY long
      xmath BASE "BANK + 16 + FILES * 24"\n${withField('goto 4 0 SEEK_CUR\nmath OFFSET + BASE\nlog NAME OFFSET SIZE')}\ngoto BACK\nnext j`,
    (members) => {
      const [first, second] = inFolders(members).map((own) => {
        const { offsets, data } = place(contents(own), 0, 4);
        return join(
          u32(own.length, data.length, 0, 0),
          own.map((member, at) => [rowsFor([member], [offsets[at]]), u32(0)]),
          data,
        );
      });
      return join(u32(16, first.length, 16 + first.length, second.length), first, second);
    },
  ],
  [
    'a pool of names behind the data, which is only ever added to',
    script(
      'get POOL long',
      `for i = 0 < FILES\nget AT long\nget OFFSET long\nget SIZE long\nsavepos BACK\nmath AT + POOL
      goto AT\nget NAME string\ngoto BACK\nlog NAME OFFSET SIZE\nnext i`,
    ),
    (members) => {
      const { offsets, data, end } = place(contents(members), 8 + members.length * 12);
      const rows = members.map(({ content }, at) => u32(at * 7, offsets[at], content.length));
      return join(
        u32(members.length, end),
        rows,
        data,
        members.map(({ name }) => `${name}\0`),
      );
    },
  ],
  [
    'sizes in digits',
    script('', SEQUENCE.replace('get SIZE long', 'getdstring DIGITS 10\nset SIZE long DIGITS')),
    (members) =>
      join(
        u32(members.length),
        members.map(({ name, content }) => [fixedName(name), String(content.length).padEnd(10), content]),
      ),
  ],
  [
    "a section's size that counts from its tag",
    script(),
    (members) => {
      const { count, table, data } = laidOut(members, 16);
      return join(count, table, 'INFO', u32(8), 'DATA', u32(8 + data.length), data);
    },
  ],
  [
    'blocks up to the end of each entry',
    script(
      '',
      withField(`savepos BACK\nxmath END "OFFSET + SIZE"\nlog NAME 0 0\nappend\nfor OFFSET = OFFSET < END\ngoto OFFSET
      get BLOCK long\nsavepos OFFSET\nlog NAME OFFSET BLOCK\nmath OFFSET + BLOCK\nnext\nappend\ngoto BACK`),
    ),
    (members) => {
      const inBlocks = (content: Buffer) =>
        join(
          times(Math.ceil(content.length / 512), (at) => content.subarray(at * 512, (at + 1) * 512)).map((block) => [
            u32(block.length),
            block,
          ]),
        );
      const { count, table, data } = laidOut(
        members.map(({ name, content }) => ({ name, content: inBlocks(content) })),
      );
      return join(count, table, data);
    },
  ],
  [
    "a checksum of the header, which holds the table's",
    script('goto 16'),
    (members) => {
      const { count, end, table, data } = laidOut(members, 12);
      const header = join(count, u32(end, crc32(table)));
      return join(header, u32(crc32(header)), table, data);
    },
  ],
  [
    'a spare copy of the table, with a header and a checksum',
    script(),
    (members) => {
      const { count, table, data } = laidOut(members);
      return join(count, table, data, 'COPY', count, table, u32(crc32(table)));
    },
  ],
  [
    'a table of digests, and a footer',
    script(),
    (members) => {
      const { count, table, data } = laidOut(members);
      return join(
        count,
        table,
        data,
        contents(members).map((each) => createHash('sha256').update(each).digest()),
        'DONE',
      );
    },
  ],
  [
    "a row that spans the others' data",
    script('', withField('if NAME != ""\nlog NAME OFFSET SIZE\nendif')),
    (members) => {
      const { offsets, table, data } = laidOut(members, ROW_BYTES);
      return join(u32(members.length + 1), fixedName(''), u32(offsets[0], data.length), table, data);
    },
  ],
  [
    'the place of one entry in the header',
    script('goto 12'),
    (members) => {
      const { count, offsets, table, data } = laidOut(members, 8);
      return join(count, u32(offsets[2], members[2].content.length), table, data);
    },
  ],
  [
    'a footer that points to the bytes before it',
    script(),
    (members) => {
      const { count, end, table, data } = laidOut(members);
      return join(count, table, data, filler(500, 9), u32(end, 500), 'TAIL');
    },
  ],
  [
    'a size beside a flag bit',
    script('', withField('get DUMMY long\nlog NAME OFFSET SIZE')),
    (members) => {
      const { count, offsets, data } = laidOut(members, members.length * 4);
      const row = (member: Member, at: number) => [
        rowsFor([member], [offsets[at]]),
        u32(member.content.length * 2 + (at % 2)),
      ];
      return join(count, members.map(row), data);
    },
  ],
  [
    'data that the script steps over',
    script(
      'xmath OFFSET "4 + FILES * 16"',
      `for i = 0 < FILES\ngetdstring NAME 12\nget SIZE long\nif NAME != ""\nlog NAME OFFSET SIZE\nendif
        math OFFSET + SIZE\nnext i`,
    ),
    (members) => {
      const all = members.toSpliced(2, 0, { name: '', content: filler(333, 9) });
      return join(
        u32(all.length),
        all.map(({ name, content }) => [fixedName(name), u32(content.length)]),
        contents(all),
      );
    },
  ],
];

const edited = async (text: string, archive: Buffer, members: Member[]) =>
  (await update(text, { [ARCHIVE]: archive }, put(members)))[ARCHIVE];

describe('an archive with parts that the script passes over', () => {
  it.each([...TAKE_NEW_ENTRIES, ...OTHERS])('takes a grown entry: %s', async (_, text, build) => {
    expect((await edited(text, build(MEMBERS), GROWN)).toString('hex')).toBe(build(GROWN).toString('hex'));
  });

  it.each(TAKE_NEW_ENTRIES)('takes a new entry: %s', async (_, text, build) => {
    expect((await edited(text, build(MEMBERS), ADDED)).toString('hex')).toBe(build(ADDED).toString('hex'));
  });

  it('keeps what each row points to in its place', async () => {
    const { count, offsets, data, end } = laidOut(MEMBERS, MEMBERS.length * 4);
    const rows = MEMBERS.map((member, at) => [rowsFor([member], [offsets[at]]), u32(end + at * 9)]);
    const comments = join(MEMBERS.map((_, at) => `remark ${at}\0`));
    const text = script('', withField('get DUMMY long\nlog NAME OFFSET SIZE'));
    const result = await edited(text, join(count, rows, data, comments), GROWN);
    const found = MEMBERS.map((_, at) => result.subarray(result.readUInt32LE(24 + at * 24)).subarray(0, 9));
    expect(join(found)).toEqual(comments);
  });

  it('keeps the alignment that only some entries have', async () => {
    const units = [4, 4, 256, 4, 1024];
    let end = 4 + MEMBERS.length * ROW_BYTES;
    const offsets = MEMBERS.map(({ content }, at) => {
      end = roundUp(end, units[at]) + content.length;
      return end - content.length;
    });
    const archive = Buffer.concat([u32(MEMBERS.length), rowsFor(MEMBERS, offsets)], end);
    for (const [at, { content }] of MEMBERS.entries()) content.copy(archive, offsets[at]);
    const result = await edited(script(), archive, GROWN);
    expect(units.map((unit, at) => result.readUInt32LE(16 + at * ROW_BYTES) % unit)).toEqual([0, 0, 0, 0, 0]);
  });

  it('takes a sum of bytes whole, although its upper half goes with the size', async () => {
    const members = times(27, (at) => ({ name: `f${at}`, content: filler(100 + ((at * 997) % 2900), at * 2 + 1) }));
    const [, text, build] = withColumn('', (at, all) => u32(byteSum(all[at].content)));
    const grown = members.with(26, { name: 'f26', content: Buffer.alloc(4000, 0xf0) });
    expect(await edited(text, build(members), grown)).toEqual(build(grown));
  });

  it.each<[string, (offsets: number[]) => Buffer, RegExp]>([
    [
      'the groups that are loaded together',
      (offsets) => u32(offsets[0], 1, offsets[3], 2),
      /table of groups|offset of/,
    ],
    ['the entries by size', () => u32(3, 0, 1, 4, 2), /list of the entries by size/],
    ['the total of every other entry', () => u32(300 + 1001 + 777), /looks like a size/],
  ])('is refused where its header has %s', async (_, header, message) => {
    const { length } = header([]);
    const { count, offsets, table, data } = laidOut(MEMBERS, length);
    const archive = join(count, header(offsets), table, data);
    await expect(edited(script(`goto ${4 + length}`), archive, GROWN)).rejects.toThrow(message);
  });

  it('is refused where it has a checksum for each sector, even if nothing moves', async () => {
    const { count, table, data } = laidOut(GROWN);
    const body = padded(join(count, table, data), 1024);
    const sums = times(body.length / 1024, (at) => u32(crc32(body.subarray(at * 1024, (at + 1) * 1024))));
    const changed = GROWN.with(1, { ...GROWN[1], content: filler(5003, 41) });
    await expect(edited(script(), join(body, sums, sums[0]), changed)).rejects.toThrow(/a list of checksums/);
  });

  it('is refused where each folder has an unknown hash', async () => {
    const archive = withFolderRows(MEMBERS);
    for (const [folder, at] of [8, 20 + 2 * ROW_BYTES].entries()) filler(8, 51 + folder * 2).copy(archive, at);
    await expect(edited(folders('getdstring HASH 8', LOOP), archive, GROWN)).rejects.toThrow(/looks like a checksum/);
  });

  const { count, table, data } = laidOut(MEMBERS);
  it.each([
    ['a manifest', MEMBERS.map(({ name, content }) => `${name} ${content.length}\n`), /also describe "f1.bin"/],
    [
      'a signature behind padding',
      [Buffer.alloc(400), filler(64, 5)],
      /464 bytes .* would have to move|looks like a signature/,
    ],
    ['a number that may be a time', u32(1_400_000_123), /looks like a time or a checksum/],
    ['a table of durations', contents(MEMBERS).map(({ length }) => u32(length / 22.05)), /looks like a size or a sum/],
  ])('is refused where it ends in %s', async (_, tail, message) => {
    await expect(edited(script(), join(count, table, data, tail), GROWN)).rejects.toThrow(message);
  });
});
