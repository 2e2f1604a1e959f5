import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { quickbms, runQuickBms } from '../support/quickbms.js';
import { ALL_LAYOUTS, filler, MEMBERS } from './layouts/index.js';
import { join, u32, uint } from './layouts/layout.js';
import { type Files, put, update } from './update.js';

const totalSize = (files: Files) => Object.values(files).reduce((total, { length }) => total + length, 0);
const withContent = (index: number, content: Buffer) =>
  MEMBERS.map((member, at) => (at === index ? { ...member, content } : member));

const content = fc
  .tuple(fc.oneof(fc.constant(0), fc.nat(40), fc.nat(5000)), fc.nat(99))
  .map(([length, seed]) => filler(length, seed));
const edits = fc.array(fc.option(content, { freq: 2 }), { minLength: MEMBERS.length, maxLength: MEMBERS.length });

describe.each(ALL_LAYOUTS)('repacking $name', ({ script, build, read, differsFromQuickBms }) => {
  it('takes grown, shrunk and emptied entries, twice over', async () => {
    const property = fc.asyncProperty(edits, edits, async (...rounds) => {
      let [files, members] = [build(MEMBERS), MEMBERS];
      for (const round of rounds) {
        members = members.map((member, index) => ({ ...member, content: round[index] ?? member.content }));
        files = await update(script, files, put(members));
        expect(read(files)).toEqual(members);
      }
    });
    await fc.assert(property, { numRuns: Number(process.env.RUNS ?? 3) });
  });

  it('does the same with 64-bit variables', async () => {
    const files = build(MEMBERS);
    const members = withContent(1, filler(900, 2));
    // One script relies on arithmetic that wraps at 32 bits.
    const bits = script.includes('math SIZE ~ SIZE') ? undefined : 64;
    expect(read(await update(script, files, put(members), { bits }))).toEqual(members);
  });

  it('does not grow without bound', async () => {
    let files = build(MEMBERS);
    const sizes: number[] = [];
    for (let round = 0; round < 8; round++) {
      files = await update(script, files, put(withContent(round % 2, filler(4000 + round, 1))));
      expect(read(files)[round % 2].content).toHaveLength(4000 + round);
      sizes.push(totalSize(files));
    }
    expect(sizes[7]).toBeLessThan(sizes[3] + 100);
  });

  if (!quickbms || differsFromQuickBms) return;
  it('gives an archive that QuickBMS extracts', async () => {
    const members = withContent(2, filler(3000, 4));
    const { files } = runQuickBms(script, await update(script, build(MEMBERS), put(members)));
    expect(files).toEqual(Object.fromEntries(members.map(({ name, content }) => [name, new Uint8Array(content)])));
  });
});

describe('an edit that cannot be expressed', () => {
  const refusal = (script: string, archive: Buffer, changes) =>
    update(script, { 'game.dat': archive }, changes).then(
      () => 'not refused',
      (error) => `${error.code}: ${error.message}`,
    );
  const grown = { put: { 'a.bin': filler(300, 1) } };

  it.each([
    ['a field that is too narrow', 'get SIZE byte\nlog "a.bin" 1 SIZE', join(uint(1, 3), 'abc')],
    ['a size that is a constant', 'idstring "HEAD"\nlog "a.bin" 4 3', join('HEADabc')],
    ['a step with no inverse', 'get SIZE long\nmath SIZE * SIZE\nlog "a.bin" 4 SIZE', join(u32(2), 'abcd')],
    ['a size counted in blocks', 'get SIZE long\nmath SIZE * 8\nlog "a.bin" 4 SIZE', join(u32(1), 'abcdefgh')],
  ])('is refused by entry and line: %s', async (_, script, archive) => {
    const message = await refusal(script, archive, grown);
    expect(message).toMatch(/^refused: .*a\.bin/s);
    expect(message).toMatch(/game\.bms line \d/);
  });
});

describe('strings that SLog gathers', () => {
  const script = `
    get COUNT long
    for i = 0 < COUNT
      get OFFSET long
      slog "text.txt" OFFSET -1 string 0 ""
    next i
    get SIZE byte
    slog "text.txt" -1 SIZE unicode 0 ""
    slog "text.txt" -1 6 string 0 ""`;
  const build = (first: string, second: string, wide: string, fixed: string) => {
    const tail = join(uint(1, wide.length * 2), Buffer.from(wide, 'utf16le'), fixed.padEnd(6, '\0'));
    const start = 12 + tail.length;
    return join(u32(2, start, start + first.length + 1), tail, `${first}\0${second}\0`);
  };
  const edited = async (text: string) =>
    (await update(script, { 'game.dat': build('Yes', 'No', 'Quit', 'Menu') }, { put: { 'text.txt': join(text) } }))[
      'game.dat'
    ];

  it('go back longer, however the editor saved them', async () => {
    expect(await edited('\uFEFF1=Ja,\\nbitte\n2=Nein\n3=Schließen\n4=Ok')).toEqual(
      build('Ja,\nbitte', 'Nein', 'Schließen', 'Ok'),
    );
  });

  it('stay where their lines are left out', async () => {
    expect(await edited('2=Never\r\n')).toEqual(build('Yes', 'Never', 'Quit', 'Menu'));
  });

  it('are refused where they outgrow a fixed size', async () => {
    await expect(edited('4=Main menu\r\n')).rejects.toThrow(/text\.txt.*no field holds it.*line 9/);
  });
});

describe('an archive with more than the script reads', () => {
  const script = 'get FILES long\nfor i = 0 < FILES\nget OFFSET long\nget SIZE long\nlog i OFFSET SIZE\nnext i';
  const edited = async (archive: Buffer, changes, text = script) =>
    (await update(text, { 'game.dat': archive }, { put: changes }))['game.dat'];

  it('leaves unknown data where something may point to it', async () => {
    const unknown = filler(100, 1);
    const result = await edited(join(u32(2, 20, 3, 123, 3), 'one', unknown, 'two'), { 0: join('longer') });
    expect(result).toEqual(join(u32(2, 126, 6, 123, 3), Buffer.alloc(3), unknown, 'two', 'longer'));
  });

  it('keeps a header that lies in the padding before aligned data', async () => {
    const slot = (content: string) =>
      Buffer.concat([join(content), Buffer.alloc(248 - content.length), join('HEADER!!')]);
    const result = await edited(join(Buffer.concat([u32(2, 256, 3, 512, 3)], 256), slot('one'), 'two'), {
      0: filler(300, 1),
    });
    const second = result.readUInt32LE(12);
    expect([second % 256, result.subarray(second - 8, second + 3).toString()]).toEqual([0, 'HEADER!!two']);
  });

  it('is refused where the codec has no encoder', async () => {
    const text = 'comtype unshrink\nget ZSIZE long\nget SIZE long\nclog "a" 8 ZSIZE SIZE';
    await expect(edited(join(u32(2, 1), 'a\0'), { a: join('bb') }, text)).rejects.toThrow(
      /"a": the codec "unshrink" has no encoder; game.bms line 4/,
    );
  });

  it('is refused, at the line that decides, where an entry would vanish', async () => {
    const text = script.replace('log i OFFSET SIZE', 'if SIZE != 0\nlog i OFFSET SIZE\nendif');
    await expect(edited(join(u32(1, 12, 3), 'one'), { 0: join() }, text)).rejects.toThrow(/no longer list "0".*line 5/);
  });
});
