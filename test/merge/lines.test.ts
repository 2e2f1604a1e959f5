import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeLines } from '../../src/merge/index.js';

const merge = async (base, ours, theirs, encoding = 'latin1') => {
  const merged = await mergeLines(...[base, ours, theirs].map((text) => Buffer.from(text, encoding)));
  return merged && Buffer.from(merged).toString(encoding);
};

test.each([
  ['neighbouring lines', 'a\nb\nc\n', 'A\nb\nc\n', 'a\nB\nc\n', 'A\nB\nc\n'],
  ['the same change on both sides', 'a\nb\nc\n', 'A\nB\nc\n', 'a\nB\nC\n', 'A\nB\nC\n'],
  ['an insertion and a removal', 'a\nb\nc\n', 'a\nc\n', 'z\na\nb\nc\nd\n', 'z\na\nc\nd\n'],
  ['mixed line ends', 'a\r\nb\nc\r\n', 'A\r\nb\nc\r\n', 'a\r\nB\nc\r\n', 'A\r\nB\nc\r\n'],
  ['a side that turned to CRLF', 'a\nb\n', 'A\r\nb\r\n', 'a\nb\nc\n', 'A\r\nb\r\nc\r\n'],
  ['no end on the last line', 'a\nb', 'a\nB', 'a\nb\nc', 'a\nB\nc'],
  ['an added byte order mark', 'a\nb\n', '\xef\xbb\xbfa\nB\n', 'A\nb\n', '\xef\xbb\xbfA\nB\n'],
  ['bytes that are not UTF-8', '\x83\x65\nb\nc\n', '\x83\x65\nB\nc\n', '\x83\x65\nb\n\xe9\n', '\x83\x65\nB\n\xe9\n'],
  ['the same line', 'a\nb\n', 'a\nX\n', 'a\nY\n', undefined],
  ['a changed line that the other removed', 'a\nb\nc\n', 'a\nc\n', 'a\nB\nc\n', undefined],
  ['two insertions at one place', 'a\n', 'a\nx\n', 'a\ny\n', undefined],
  ['an insertion that the other made too, with more', 'a\nb\n', 'a\nx\nb\n', 'a\nx\nB\n', undefined],
  ['binary data', 'a\n\0\nb\n', 'A\n\0\nb\n', 'a\n\0\nB\n', undefined],
])('%s', async (_, base, ours, theirs, expected) => {
  expect([await merge(base, ours, theirs), await merge(base, theirs, ours)]).toEqual([expected, expected]);
});

test('UTF-16, and text that is padded to a sector', async () => {
  expect(await merge('\ufeffあ\r\nb', '\ufeffい\r\nb', '\ufeffあ\r\nĀ', 'utf16le')).toBe('\ufeffい\r\nĀ');
  const [base, ours, theirs, merged] = ['a\nb\n', 'AA\nb\n', 'a\nBB\n', 'AA\nBB\n'].map((text) =>
    text.padEnd(2048, '\0'),
  );
  expect(await merge(base, ours, theirs)).toBe(merged);
});

test('edits of different lines always merge into both', async () => {
  const edits = fc.array(fc.tuple(fc.boolean(), fc.constantFrom('keep', 'change', 'remove', 'split')), {
    maxLength: 30,
  });
  const property = fc.asyncProperty(edits, fc.constantFrom('\n', '\r\n'), async (rows, end) => {
    const text = (applies) =>
      rows
        .flatMap(([side, edit], at) => {
          const lines = { keep: [`${at}`], change: [`${at}!`], remove: [], split: [`${at}a`, `${at}b`] };
          return lines[applies(side) ? edit : 'keep'];
        })
        .concat('last')
        .map((line) => line + end)
        .join('');
    const merged = await merge(
      text(() => false),
      text((side) => side),
      text((side) => !side),
    );
    expect(merged).toBe(text(() => true));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a translation of every other line of a long file merges', async () => {
  const text = (change) => Array.from({ length: 40_000 }, (_, at) => `line ${at}${change(at) ? '!' : ''}\n`).join('');
  const merged = await merge(
    text(() => false),
    text((at) => at % 2),
    text((at) => at === 500),
  );
  expect(merged === text((at) => at % 2 || at === 500)).toBe(true);
});
