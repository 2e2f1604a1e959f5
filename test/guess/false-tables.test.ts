import { expect, test } from 'vitest';
import { numberType, Region } from '../../src/guess/region.js';
import { column, Rows, range } from '../../src/guess/rows.js';
import { fitPairs } from '../../src/guess/search/tiling.js';
import { oddnessOf } from '../../src/guess/settle/oddness.js';
import { Subject } from '../../src/guess/subject.js';
import { MemorySource } from '../../src/io/index.js';
import { bytesOf, noise } from '../support/bytes.js';
import { sandbox } from '../support/cli.js';
import { guessAt } from './command.js';
import { dice, number, png } from './contents.js';

const WORD = numberType(4, false);

/** Fits rows of `stride` bytes to a table of 240 rows of 16, in which every fourth row lists all of the data. */
function fitShared(stride) {
  const roll = dice(1);
  let end = 240 * 16;
  const pieces = range(0, 60).map(() => {
    const size = roll.int(100, 900);
    end += size;
    return bytesOf(number(end - size, 4), number(size, 4), roll.bytes(8));
  });
  const table = range(0, 240).map((row) => pieces[((row >> 2) + 7 * (row % 4)) % 60]);
  const file = new Region(new MemorySource(bytesOf(...table, noise(end - 240 * 16)), 'a'), { spent: 0 });
  const rows = Rows.evenlySpaced(file, stride);
  const pair = { offset: column(rows, 0, WORD), size: column(rows, 4, WORD), isEnd: false, ratio: 1 };
  const count = (240 * 16) / stride;
  const run = { column: pair.offset, from: 0, to: count, filled: count, role: 'scattered' };
  return fitPairs(new Subject(file, file), pair, run)?.draft;
}

test('rows that share their data are found at their true stride, and at no multiple of it', () => {
  expect(fitShared(16).count).toBe(240);
  for (const stride of [32, 48, 64]) expect(fitShared(stride)).toBeUndefined();
});

test('offsets in units far finer than their alignment count against a table', () => {
  const entries = { rows: range(0, 8), offsets: [0], sizes: [] };
  const oddness = (offsetUnit) =>
    oddnessOf({ ...fitShared(16), offsetUnit, alignment: 4096 }, { lead: 0, base: 0, entries });
  expect(oddness(16)).toBeGreaterThan(oddness(2048) + 10);
  expect(oddness(1)).toBe(oddness(2048));
});

test.each([
  ['small structures with no names is no archive', 24, 200, undefined],
  ['entries as large as files is an archive', 600, 5000, 200],
])('a chain of %s', (_, least, most, entries) => {
  const roll = dice(2);
  const records = range(0, 200).map(() => {
    const size = roll.int(least, most);
    return bytesOf(number(0x9182_83f4, 4), number(size, 4), roll.bytes(size));
  });
  const box = sandbox({ 'a.dat': bytesOf(number(1, 4), ...records) });
  const { out } = box.grafs('guess', 'a.dat', '--json');
  expect(JSON.parse(out).layout?.entries).toBe(entries);
});

/** A count, a row for each piece, and the pieces. */
function withTable(pieces, rowOf) {
  let at = 4 + pieces.length * rowOf(0, pieces[0], 0).length;
  const rows = pieces.map((piece, index) => {
    at += piece.length;
    return rowOf(at - piece.length, piece, index);
  });
  return bytesOf(number(pieces.length, 4), ...rows, ...pieces);
}

test.each([
  ['the small parts of a document is no archive', 24, 120, undefined],
  ['pieces as large as files is an archive', 600, 5000, 60],
])('a column of offsets to %s', (_, least, most, entries) => {
  const roll = dice(3);
  const pieces = range(0, 60).map(() => roll.bytes(roll.int(least, most)));
  expect(guessAt(withTable(pieces, (at) => number(at, 4))).layout?.entries).toBe(entries);
});

test('sections that each hold several known files are not listed as entries', () => {
  const roll = dice(4);
  const sections = range(0, 5).map(() => bytesOf(...range(0, 3).map(() => png(roll, roll.int(300, 3000)))));
  const { layout, seen } = guessAt(withTable(sections, (at, { length }) => bytesOf(number(at, 4), number(length, 4))));
  expect(layout).toBeUndefined();
  expect(seen.join('\n')).toMatch(/set aside, as its entries do not match the known files/);
});

test("one folder's counted rows are not listed as the whole archive", () => {
  const roll = dice(5);
  const pictures = range(0, 60).map(() => png(roll, roll.int(300, 900)));
  let at = 8 + 60 * 8 + 11;
  const rows = pictures.map(({ length }) => {
    at += length;
    return bytesOf(number(at - length, 4), number(length, 4));
  });
  const bytes = bytesOf('PACK', number(53, 4), ...rows.slice(0, 53), 'sub\0', noise(7), ...rows.slice(53), ...pictures);
  expect(guessAt(bytes).layout).toBeUndefined();
});

test('a walk through small numbers that ends nowhere is no chain of records', () => {
  expect(guessAt(noise(3_000_000, 2).map((byte, at) => (at % 4 < 2 ? byte : 0))).layout).toBeUndefined();
});
