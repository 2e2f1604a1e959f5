import { expect, test } from 'vitest';
import { Catalogue, converters, formats } from '../../src/catalogue/index.js';
import { assetKindOf } from '../../src/index.js';

test.each([
  ['formats', formats],
  ['converters', converters],
])('every line of the %s loads its own definition', async (_, catalogue) => {
  const ids = catalogue.descriptors.map(({ id }) => id);
  expect(new Set(ids).size).toBe(ids.length);
  expect((await catalogue.loadAll()).map(({ id }) => id)).toEqual(ids);
});

test('a listing knows the kind of an asset by its name alone', () => {
  const kinds = ['a/B.DDS', 'jeep.cgf', 'Game.locres', 'notes.txt'].map((path) => assetKindOf({ path }));
  expect(kinds).toEqual(['picture', 'model', 'text', undefined]);
});

test('a file is offered only to the lines that may read it, the likeliest first', () => {
  const lines = [
    { id: 'anything' },
    { id: 'by-name', extensions: ['.bin'] },
    { id: 'other', magic: ['XYZ'] },
    { id: 'after-a-program', magic: ['PK'], fallback: true },
    { id: 'by-content', magic: [[1, 'BC']] },
    { id: 'by-hint', hints: ['flat'] },
    { id: 'mine', extensions: ['.mine'], isPlugin: true },
  ];
  const clues = { head: Buffer.from('ABCD'), path: 'A.BIN', hint: { type: 'flat' } };
  const offered = new Catalogue(lines).candidates(clues).map(({ id }) => id);
  expect(offered).toEqual(['mine', 'by-hint', 'by-content', 'by-name', 'anything', 'after-a-program']);
});
