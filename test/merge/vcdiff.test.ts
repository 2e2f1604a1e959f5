import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { concatBytes, MemorySource } from '../../src/io/index.js';
import { decodeDelta } from '../../src/merge/vcdiff/decode.js';
import { encodeDelta } from '../../src/merge/vcdiff/encode.js';
import { bytesOf, noise } from '../support/bytes.js';
import { hasProgram, sandbox } from '../support/cli.js';

const encode = (before, after) => concatBytes([...encodeDelta(new MemorySource(before), new MemorySource(after))]);
const decode = (before, delta, limit = 2 ** 30) =>
  concatBytes([...decodeDelta(new MemorySource(before), new MemorySource(delta), limit)]);
const same = (left, right) => Buffer.compare(left, right) === 0;

const RANDOM = noise(300_000);
const WORDS = ['health', 'armour', 'speed', ' = ', '10', '25', '\n', 'if ', 'then '];
const TEXT = bytesOf(Array.from(noise(60_000, 2), (byte) => WORDS[byte % WORDS.length]).join(''));
const LARGE = Buffer.concat(Array.from({ length: 140 }, (_, round) => RANDOM.map((byte) => byte + round)));
const spliced = (bytes, at, removed, added) =>
  concatBytes([bytes.subarray(0, at), bytesOf(added), bytes.subarray(at + removed)]);
const CASES = {
  'one byte': [RANDOM, spliced(RANDOM, 1000, 1, 'x'), 50],
  'an insertion into repetitive text': [TEXT, spliced(TEXT, 5001, 0, 'something new'), 120],
  'halves that swap places': [RANDOM, concatBytes([RANDOM.subarray(100_001), RANDOM.subarray(0, 100_001)]), 60],
  'a removal from a large file': [LARGE, spliced(LARGE, 9_000_001, 777, ''), 200],
  'nothing in common': [RANDOM, noise(5000, 9), 5030],
  'from nothing': [bytesOf(), bytesOf('new'), 30],
  'to nothing': [RANDOM, bytesOf(), 30],
};

test.each(Object.keys(CASES))('%s gives a small delta', (name) => {
  const [before, after, most] = CASES[name];
  const delta = encode(before, after);
  expect(delta.length).toBeLessThanOrEqual(most);
  expect(same(decode(before, delta), after)).toBe(true);
});

test('any pieces of the original, with new bytes between, come back', () => {
  const piece = fc.oneof(
    fc.uint8Array({ maxLength: 40 }),
    fc.tuple(fc.nat(9000), fc.nat(6000)).map(([at, length]) => TEXT.subarray(at, at + length)),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const [before, after] = [TEXT.subarray(0, 10_000), concatBytes(pieces)];
      return same(decode(before, encode(before, after)), after);
    }),
  );
});

test('a delta cannot make more than it is allowed to', () => {
  expect(() => decode(RANDOM, encode(RANDOM, RANDOM), 1000)).toThrow(/more bytes/);
});

describe.skipIf(!hasProgram('xdelta3'))('with xdelta3', () => {
  test.each(Object.keys(CASES))("%s: each decodes the other's delta", (name) => {
    const [before, after] = CASES[name];
    const box = sandbox({ before, after, ours: encode(before, after) });
    execFileSync('xdelta3', ['-d', '-s', 'before', 'ours', 'decoded'], { cwd: box.root });
    execFileSync('xdelta3', ['-e', '-S', 'none', '-s', 'before', 'after', 'theirs'], { cwd: box.root });
    expect([same(box.read('decoded'), after), same(decode(before, box.read('theirs')), after)]).toEqual([true, true]);
  });

  test('its paired opcodes, runs and copies within a window are read', () => {
    const [before, after] = [TEXT.subarray(0, 500), bytesOf(TEXT, 'z'.repeat(99))];
    const box = sandbox({ before, after });
    execFileSync('xdelta3', ['-e', '-9', '-S', 'none', '-s', 'before', 'after', 'theirs'], { cwd: box.root });
    expect(same(decode(before, box.read('theirs')), after)).toBe(true);
  });
});
