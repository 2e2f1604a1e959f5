import fc from 'fast-check';
import { expect, test } from 'vitest';
import { grepArchive, openArchive } from '../../src/index.js';
import { UTF8 } from '../../src/io/index.js';
import { LineSearch } from '../../src/road/search/line-search.js';
import { NESTED_SUFFIX } from '../../src/road/tree.js';
import { buildArf, filesFrom } from '../support/builders.js';

function search(bytes, pattern, chunkBytes) {
  const lines = new LineSearch(pattern, UTF8, true);
  for (let at = 0; at < bytes.length; at += chunkBytes) lines.add(bytes.subarray(at, at + chunkBytes));
  return lines.finish();
}

test('gives the lines that splitting the text would, in either encoding and with either line end', () => {
  const line = fc.string({ unit: fc.constantFrom('a', 'b', 'é', ' '), maxLength: 6 });
  const choices = [
    fc.constantFrom('\n', '\r\n'),
    fc.constantFrom('utf8', 'utf16le'),
    fc.constantFrom('ab', '^a.*b$', 'a\\sb'),
  ];
  const property = fc.property(
    fc.array(line),
    ...choices,
    fc.integer({ min: 1, max: 9 }),
    (lines, end, encoding, source, chunk) => {
      const wanted = lines
        .map((text, index) => ({ number: index + 1, text }))
        .filter(({ text }) => new RegExp(source).test(text));
      const bytes = Buffer.from(lines.map((text) => text + end).join(''), encoding);
      expect(search(bytes, new RegExp(source, 'gm'), chunk)).toEqual(wanted);
    },
  );
  fc.assert(property, { seed: 3, numRuns: 300 });
});

test.each(['utf8', 'utf16le'])('counts lines across blocks in %s', (encoding) => {
  const bytes = Buffer.from(`${'a line of filler text\n'.repeat(500_000)}the needle\n`, encoding);
  expect(search(bytes, /needle/gm, 2 ** 20)).toEqual([{ number: 500_001, text: 'the needle' }]);
});

test('a hit has its nested path, which a folder named like a nested archive does not confuse', async () => {
  const inner = { name: 'in.arf', content: buildArf(filesFrom({ 'a.txt': 'needle' })) };
  const archive = await openArchive(buildArf([inner, ...filesFrom({ [`x${NESTED_SUFFIX}/b.txt`]: 'needle' })]));
  const { hits } = await grepArchive(archive, 'needle', { recursive: true });
  expect(hits.map(({ nestedPath }) => nestedPath)).toEqual([['in.arf', 'a.txt'], [`x${NESTED_SUFFIX}/b.txt`]]);
});
