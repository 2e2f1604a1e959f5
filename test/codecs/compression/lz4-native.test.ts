import { createRequire } from 'node:module';
import { afterEach, expect, test, vi } from 'vitest';
import type { Codec } from '../../../src/codecs/index.js';

const spec = { name: 'lz4' };
/** Large enough for the optional package to be worth loading. */
const PLAIN = Buffer.alloc(5_000_000, Array.from({ length: 9000 }, (_, index) => (index * index) % 977).join(' '));

vi.mock('node:os', async (original) => ({ ...(await original<object>()), availableParallelism: () => 2 }));
afterEach(() => vi.doUnmock('node:module'));

test.each([true, false])('LZ4 gives the same results where the optional package is installed: %s', async (has) => {
  const require = vi.fn((name: string) => createRequire(import.meta.url)(has ? name : 'a-package-that-is-missing'));
  vi.resetModules();
  vi.doMock('node:module', () => ({ createRequire: () => require }));
  const { decode, encode } = (await import('../../../src/codecs/compression/lz4.js')).lz4 as Required<Codec>;
  const packed = encode(PLAIN, spec);
  expect(PLAIN.equals(decode(packed, PLAIN.length, spec))).toBe(true);
  expect(require.mock.results.map(({ type }) => type)).toEqual([has ? 'return' : 'throw']);
  expect(PLAIN.equals(decode(packed, PLAIN.length + 9, spec))).toBe(true);
  expect(PLAIN.subarray(0, 1000).equals(decode(packed, 1000, spec))).toBe(true);
  expect(() => decode(packed.subarray(0, -3), PLAIN.length, spec)).toThrow(/cut|end/);
});
