import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TextIndex } from '../../src/archive/index.js';
import { concatBytes, MEMORY_SCRATCH, MemorySource } from '../../src/io/index.js';
import { FolderRecord } from '../../src/road/record/folder-record.js';
import { parseRecord, serialiseRecord } from '../../src/road/record/json.js';
import { type Extraction, RECORD_PATH } from '../../src/road/record/record.js';

function extraction(count: number): Extraction {
  const files = Array.from({ length: count }, (_, index) => ({ path: `é/"${index}\n}`, size: index, hash: index * 7 }));
  return { archive: `${count}.pak`, options: {}, versions: [], time: 1, nested: [], files };
}

const EXTRACTIONS = [0, 1, 500, 3001].map(extraction);
const sourceOf = (chunks: Iterable<Uint8Array>): MemorySource =>
  new MemorySource(concatBytes(Array.from(chunks, (chunk) => chunk.slice())));
const TEXT = new TextDecoder().decode(sourceOf(serialiseRecord(EXTRACTIONS)).read());

test.each([
  ['as written', TEXT],
  ['with CRLF', TEXT.replaceAll('\n', '\r\n')],
  ['with a byte order mark', `\uFEFF${TEXT}`],
  ['on one line', JSON.stringify(JSON.parse(TEXT))],
  ['indented', JSON.stringify(JSON.parse(TEXT), undefined, 2)],
])('a record of many files reads back %s', (_, text) => {
  expect(parseRecord(new MemorySource(new TextEncoder().encode(text)))).toEqual(EXTRACTIONS);
});

test('a parked record is saved whole, with what it has learnt', () => {
  const record = new FolderRecord({
    nameOf: (path) => path,
    list: () => [],
    open: (path) => (path === RECORD_PATH ? sourceOf(serialiseRecord(EXTRACTIONS)) : undefined),
  });
  const history = record.historyOf(record.extractions[3]);
  const packed = { size: 1, hash: 2 };
  history.notePacked({ path: 'new' }, packed);
  record.park(MEMORY_SCRATCH);
  history.noteVersion('3:4');
  const files = [...EXTRACTIONS[3].files, { path: 'new', packed: [packed] }];
  const [{ chunks }] = record.takeWrites();
  expect(parseRecord(sourceOf(chunks))).toEqual(EXTRACTIONS.with(3, { ...EXTRACTIONS[3], versions: ['3:4'], files }));
});

test('a TextIndex finds the last item with a text', () => {
  const texts = fc.array(fc.string({ maxLength: 2 }), { maxLength: 300, size: 'max' });
  const property = fc.property(texts, texts, (items, others) => {
    const index = new TextIndex(items, (item) => item);
    return [...items, ...others].every((text) => index.indexOf(text) === items.lastIndexOf(text));
  });
  fc.assert(property, { seed: 1 });
});
