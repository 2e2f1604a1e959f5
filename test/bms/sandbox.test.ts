import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { GrafsError } from '../../src/io/index.js';
import { hasShared, sharedPath } from '../support/samples.js';
import { filesOf, folderWith, open, printed } from './run.js';

const limits = { steps: 300_000, entries: 100, memoryBytes: 2 ** 22 };

describe("a stranger's script", () => {
  it.each([
    ['an empty endless loop', 'for\nnext'],
    ['an endless sum', 'math A = 0\ndo\nmath A + 1\nwhile 1 == 1'],
    ['a jump to itself', 'AGAIN:\ncontinue AGAIN'],
    ['endless recursion', 'callfunction F\nstartfunction F\ncallfunction F\nendfunction'],
    ['endless files', 'for\nlog "" 0 1\nnext'],
    ['a doubling string', 'set A string "x"\nfor\nstring A + A\nnext'],
    [
      'indexed variables',
      'putvarchr MEMORY_FILE 4000 0\nfor i = 0 < 2000\ngoto 0 MEMORY_FILE\ngetdstring X[i] 4000 MEMORY_FILE\nnext i',
    ],
    ['a memory file that moves as it grows', 'putvarchr MEMORY_FILE 0x1fffff 0\nputvarchr MEMORY_FILE 0x200000 0'],
    ['a huge memory file', 'putvarchr MEMORY_FILE 0x7ffffff0 0'],
    ['a huge variable', 'set A alloc 0x7ffffff0'],
    ['a huge array', 'putarray 0 2000000000 1'],
    ['a huge repetition', 'set A string "xx"\nstring A * 2000000000'],
    ['a huge conversion', 'set A alloc 0x2000000\nstring A b A'],
    ['endless powers', 'math A = 5\nfor\nmath A p 77777\nnext'],
    ['a huge field', 'string A p "%2000000000d" 1'],
    ['endless indexed variables', 'for i = 0\nmath A[i] = 1\nnext i'],
  ])('meets a limit with %s', async (_, script) => {
    await expect(open(script, 'ab', { limits })).rejects.toMatchObject({ code: 'limit' });
  });

  it('cannot include itself without end', async () => {
    const includes = folderWith({ 'self.bms': 'include "self.bms"' });
    await expect(open('include "self.bms"', '', { includes })).rejects.toMatchObject({ code: 'limit' });
  });

  it('stops on an abort', async () => {
    await expect(
      open('for\nnext', '', { signal: AbortSignal.timeout(1), limits: { steps: Number.POSITIVE_INFINITY } }),
    ).rejects.toMatchObject({ name: 'TimeoutError' });
  });

  it.each([
    'open FDSE "../secret" 1',
    'open "/tmp" "secret" 1',
    'open "." "C:\\secret" 1',
    'open FDDE "x/../../secret" 1',
  ])('cannot reach outside with %s', async (script) => {
    await expect(open(script, '', { siblings: { secret: 'x' } })).rejects.toMatchObject({
      code: expect.stringMatching(/refused|not-found/),
    });
  });

  it.each([
    'calldll "a.dll" f cdecl ""',
    'comtype execute "a.exe"',
    'encryption calldll "a.dll f cdecl"',
    'put 1 byte',
  ])('is refused by name at %s', async (script) => {
    await expect(open(script, 'ab')).rejects.toThrow(/native code|never to its input/);
  });

  it('never becomes code', async () => {
    const words = [
      '__proto__',
      'constructor',
      'm',
      'v0',
      'p',
      '@0@',
      '@lane@',
      '`+x+`',
      '$&',
      '*/',
      "');throw(1",
      'a\\',
    ];
    for (const word of words) {
      expect(
        await printed(`set A string "<${word}>"\nmath ${/^[\w@]+$/.test(word) ? word : 'B'} = 1\nprint "%A%"`),
      ).toBe(`<${word}>`);
      for (const line of [
        `${word} 1 2`,
        `get A "${word}"`,
        `math A "${word}" 1`,
        `string A "${word}" 1`,
        `if A "${word}" 1`,
        `set A "${word}" 1`,
      ]) {
        await open(line, 'abcd').catch((error) => expect(error).toBeInstanceOf(GrafsError));
      }
    }
  });

  it.skipIf(!hasShared)('gives files or a GrafsError, however its words are shuffled', async () => {
    const read = (name: string) => readFileSync(sharedPath('bms/cases', name, 'script.bms'), 'latin1');
    const scripts = readdirSync(sharedPath('bms/cases')).map((name) =>
      read(name).split('\n').slice(0, 12).join(' \n ').split(' '),
    );
    const words = [...new Set(scripts.flat()), '-1', '0x7fffffff', '0x80000000', '""'];
    const swaps = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...words)), { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(fc.constantFrom(...scripts), swaps, async (script, changes) => {
      const mutated = changes.reduce((all, [at, word]) => all.with(at % all.length, word), script).join(' ');
      await filesOf(mutated, 'ABCD\0efgh\n'.repeat(8), { limits }).catch((error) => {
        if (!(error instanceof GrafsError)) throw error;
      });
    });
    await fc.assert(property, { numRuns: Number(process.env.RUNS ?? 400) });
  });
});
