import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkScript } from '../../src/bms/index.js';
import { exactOperator, findOperator } from '../../src/bms/language/operators.js';
import { narrow } from '../../src/bms/language/values.js';
import { latin1Bytes, Source } from '../../src/io/index.js';
import { traceScript } from '../../src/library/scripts.js';
import { hasShared, sharedPath } from '../support/samples.js';
import { join, u32, uint } from './layouts/layout.js';
import { filesOf, folderWith, open, printed } from './run.js';

const text = (bytes: Buffer) => bytes.toString('latin1');

describe('arithmetic', () => {
  const names = '= + - * / % ^ & | ~ ! << >> l r n x y reverseshort reverselong'.split(' ');

  it.each([32, 64] as const)('is the same on its quick paths as done exactly, in %i bits', (bits) => {
    const int = fc
      .oneof(fc.integer({ min: -70, max: 70 }), fc.integer(), fc.maxSafeNat(), fc.bigInt())
      .map((value) => narrow(BigInt(value), bits));
    const property = fc.property(int, int, fc.boolean(), (a, b, unsigned) => {
      for (const name of names) {
        expect([name, findOperator(name, bits, unsigned).apply(a, b)]).toEqual([
          name,
          exactOperator(name, bits, unsigned).apply(a, b),
        ]);
      }
    });
    fc.assert(property, { numRuns: 500 });
  });

  it('is the same in a loop of plain arithmetic as in any other', async () => {
    const [variable, holder] = [fc.constantFrom('A', 'B', 'C'), fc.constantFrom('MEMORY_FILE', 'TEXT')];
    const operand = fc.oneof(variable, fc.constant('i'), fc.integer({ min: -9, max: 300 }));
    const type = fc.constantFrom('byte', 'short', 'long', 'signed_byte', 'signed_short', 'threebyte');
    const words = (...parts) =>
      fc
        .tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part)))
        .map((all) => all.join(' '));
    const simple = fc.oneof(
      words('math', variable, fc.constantFrom(...names, 'u>>', 's'), operand),
      words('xmath', variable, '"(', operand, fc.constantFrom('+', '*', '^'), operand, ') %', operand, '"'),
      words('getvarchr', variable, holder, 'i', type),
      words('putvarchr', holder, fc.constantFrom('i', '47', '62'), variable, type),
    );
    const test = words(operand, fc.constantFrom('<', '==', '&', 'u>'), operand);
    const branch = words(
      'if',
      test,
      '\n',
      simple,
      '\nelif',
      test,
      '\n',
      fc.constantFrom('continue', 'break', ''),
      '\nelse\n',
      simple,
      '\nendif',
    );
    const property = fc.asyncProperty(
      fc.array(fc.oneof(simple, simple, branch), { maxLength: 8 }),
      fc.constantFrom('little', 'big'),
      async (body, order) => {
        const script = (
          extra: string,
        ) => `endian ${order}\nmath A = 3\nmath B = -77\nmath C = 0\nlog MEMORY_FILE 0 48\ngetdstring TEXT 20
        for i = 0 < 44\n${extra}\n${body.join('\n')}\nnext i
        get SIZE asize MEMORY_FILE\nlog "memory" 0 SIZE MEMORY_FILE\nstring TEXT b TEXT\nstring NAME p "%d %d %d %d %s" A B C i TEXT\nlog NAME 0 0`;
        const input = '\xf1\x82 some bytes, high and low \xfe\xff'.repeat(2);
        expect(await filesOf(script(''), input)).toEqual(await filesOf(script('debug'), input));
      },
    );
    await fc.assert(property);
  });
});

describe('the width of variables', () => {
  const [FAR, SCRIPT] = [5 * 2 ** 30, 'get OFFSET longlong\nget SIZE long\nlog "far" OFFSET SIZE'];
  class Sparse extends Source {
    offset: number;
    constructor(offset: number) {
      super('big.dat', offset + 4);
      this.offset = offset;
    }
    protected fill(target: Uint8Array, at: number) {
      target
        .fill(0)
        .set(
          (at === 0 ? join(uint(8, this.offset), u32(4)) : at === this.offset ? join('data') : join()).subarray(
            0,
            target.length,
          ),
        );
    }
  }

  it.each([3 * 2 ** 30, FAR])('reaches an entry at offset %i with no option', async (offset) => {
    expect(await filesOf(SCRIPT, new Sparse(offset))).toEqual({ far: 'data' });
  });

  it('fails rather than cut an offset short', async () => {
    await expect(
      filesOf(SCRIPT.replace('\nlog', '\nmath OFFSET + 0\nlog'), new Sparse(FAR), { bits: 32 }),
    ).rejects.toThrow(/does not fit in 32 bits/);
  });

  it('is 64 where the script or the user asks', async () => {
    const script = 'get A longlong\nmath A * 3\nmath B = 0xffffffff\nmath B + 1\nprint "%A% %B% %A|x%"';
    const input = '\x01\0\0\0\0\0\0\x20';
    expect(await printed(script, input)).toBe('3 0 0x00000003');
    expect(await printed(`quickbmsver "-64"\n${script}`, input)).toBe(
      '6917529027641081859 4294967296 0x6000000000000003',
    );
    expect(await printed(script, input, { bits: 64 })).toBe('6917529027641081859 4294967296 0x6000000000000003');
  });
});

describe('a script as people save it', () => {
  const script = '# Größe\nget SIZE byte ;\nif SIZE == 3 Then\n\tlog "a b" 1 SIZE\nendif\n';

  it.each([
    ['with CRLF and a BOM', Buffer.from(`\uFEFF${script.replaceAll('\n', '\r\n')}`)],
    ['with CR alone', Buffer.from(script.replaceAll('\n', '\r'))],
    ['in UTF-16', Buffer.from(`\uFEFF${script}`, 'utf16le')],
    ['in Latin-1', Buffer.from(script, 'latin1')],
    ['pasted with no-break spaces', Buffer.from(script.replace('get SIZE', 'GET\u00a0size'))],
  ])('runs %s', async (_, bytes) => {
    expect(await filesOf(bytes, '\x03abcd')).toEqual({ 'a b': 'abc' });
  });
});

describe.skipIf(!hasShared)("the CAT page's scripts", () => {
  const page = hasShared ? readFileSync(sharedPath('formats/wiki', 'magic-the-gathering-cat.txt'), 'utf8') : '';
  const [, classic, extended] = [...page.matchAll(/<pre>(.*?)<\/pre>/gs)].map((match) => match[1]);
  const archive = text(join(u32(2, 0xabc, 28, 4, 0xdef, 32, 5), u32(0x100), u32(0x0801050a), '!'));

  it('run as printed', async () => {
    expect(await filesOf(classic, archive)).toEqual({ '00000000.dat': '\0\x01\0\0', '00000001.dat': '\n\x05\x01\b!' });
    expect(Object.keys(await filesOf(extended, archive))).toEqual(['00000ABC.WVL', '00000DEF.PCX']);
  });
});

describe('text', () => {
  it('goes from a code page through UTF-16 to UTF-8', async () => {
    const script =
      'get NAME string\ncodepage 932\nset NAME to_unicode NAME\ncodepage utf8\nset NAME unicode NAME\nlog NAME 0 1';
    expect(await filesOf(script, '\x83\x65\x83\x58\x83\x67\0')).toEqual({ テスト: '\x83' });
  });

  it('keeps a backslash that is half of a Shift-JIS character', async () => {
    expect(await filesOf('codepage 932\nget NAME string\nlog NAME 0 0', '\x83\x5c\\a\0')).toEqual({ 'ソ/a': '' });
  });

  it.each([
    ['string R X "<r><n>a</n><f n=\'b\'/></r>"\nfor i = 0 < n[]\nprint "%n[i]%"\nnext i', '', 'a|b'],
    [
      'struct head {\nuint16_t count;\nchar tag[2];\nchar *name;\n}\nprint "%count% %tag% %name%"',
      '\x05\0hiabc\0',
      '5 hi abc',
    ],
    ['findloc A regex "b+[0-9]*c"\nfindloc B regex "^x.$" 0 ""\nprint "%A% %B%"', 'abdbb12c\nxyz\nxy\n', '3 13'],
    ['log MEMORY_FILE 1 2\nopen MEMORY_FILE\nget A byte\nopen 0\nget B byte\nprint "%A% %B%"', 'ABC', '66 65'],
    ['print "%quickbms_arg1%/%quickbms_arg2%/%quickbms_arg3%"', '', 'one/two words/3'],
    ['set A string "xaAbBy"\nstring A - "ab"\nprint "%A%"', '', 'xy'],
    ['putarray 0 0 10\nputarray 0 1 "9"\nsortarray 0\ngetarray A 0 0\nprint "%A%"', '', '9'],
    ['set KEY unknown "?"\nprint "%KEY%"', '', 'secret'],
    [
      'for\nscandir "." NAME SIZE "*.idx"\nif NAME == ""\nbreak\nendif\nprint "%NAME% %SIZE%"\nnext',
      '',
      './sub/a.idx 2',
    ],
  ])('%j', async (script, input, expected) => {
    const setting = { args: ['one "two words"', '3'], key: 'secret', siblings: { 'sub/a.idx': 'ab', 'b.txt': '' } };
    expect(await printed(script, input, setting)).toBe(expected);
  });
});

describe('an error', () => {
  it('names the file, the place, the line and its values', async () => {
    const error = await open('get SIZE long\n\nGetDString NAME SIZE # the name', '\x09\0\0\0ab').catch(
      (thrown) => thrown,
    );
    expect(error).toMatchObject({ code: 'damaged', line: 3 });
    expect(error.message).toBe(
      'game.dat: the script reads 9 bytes, but the file ends at 6; game.bms line 3: `GetDString NAME SIZE`, with SIZE = 9 (at offset 0x4)',
    );
  });

  it('shows both signatures where the script is for another format', async () => {
    await expect(open('idstring "PAK\\x01"', 'ZIP\0')).rejects.toThrow('expects "PAK\\x01" but finds "ZIP\\x00"');
  });

  it('says that a script is empty', async () => {
    await expect(open('# nothing', 'ab')).rejects.toThrow('game.bms: the script has no commands');
  });

  it('that a script prints is passed on where it gives no file', async () => {
    expect((await open('print "version\\n 7 is unknown"\ncleanexit')).notes).toEqual([
      'the script says: version 7 is unknown',
    ]);
  });

  it('leaves the entries before it', async () => {
    const archive = await open('log a 0 1\ngoto 1\nget X long', 'ab');
    expect(archive.entries.map(({ path }) => path)).toEqual(['a']);
    expect(() => archive.requireComplete()).toThrow('line 3');
  });

  it('in one entry leaves those after it', async () => {
    const archive = await open('log a 0 1\nlog b 1 99\nlog c 1 1', 'ab');
    expect(archive.entries.map((entry) => archive.damage(entry) !== undefined)).toEqual([false, true, false]);
  });

  it('is found by check, with every other', () => {
    const script =
      'get A lung\ncomtype lzham\nfrob 1\ncalldll "a.dll" f cdecl ""\nmath A q 1\ninclude "part.bms"\ninclude "none.bms"';
    const problems = checkScript(script, {
      includes: folderWith({ 'part.bms': '\n\n\n\n\n\n\n\nencryption execute "rm"' }),
    });
    expect(problems.map(({ line, message }) => `${line} ${message.split(':')[0]}`)).toEqual([
      '1 "lung" is not a type',
      '2 the codec "lzham" is not supported',
      '3 "frob" is not a command',
      '4 CallDLL runs native code, which grafs refuses',
      '5 "q" is not a Math operator',
      '7 "none.bms" is not beside the script',
      '9 "execute" runs native code, which grafs refuses in part.bms',
    ]);
  });
});

describe('a trace', () => {
  it('has what each line read, up to an error', async () => {
    const { reads, entries, error } = await traceScript(
      'idstring "AB"\nget SIZE byte\nlog "a" 3 SIZE\ngetdstring NAME 2\nget X long',
      latin1Bytes('AB\x02hi'),
    );
    expect(reads.map(({ line, offset, length, variable, value }) => [line, offset, length, variable, value])).toEqual([
      [1, 0, 2, '', 'AB'],
      [2, 2, 1, 'SIZE', '2'],
      [4, 3, 2, 'NAME', 'hi'],
    ]);
    expect(entries).toMatchObject([{ name: 'a', offset: 3, size: 2, line: 3 }]);
    expect(error?.line).toBe(5);
  });
});
