import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyLinePatch, isLinePatch, makeLinePatch } from '../../src/merge/line-patch.js';
import { bytesOf, textOf } from '../support/bytes.js';

async function merge(base, ours, theirs) {
  const patch = JSON.parse(JSON.stringify(await makeLinePatch(bytesOf(base), bytesOf(theirs))));
  expect(isLinePatch(patch)).toBe(true);
  const merged = await applyLinePatch(patch, bytesOf(ours));
  return merged && textOf(merged);
}

const monsters = (health, count = 200) =>
  Array.from({ length: count }, (_, at) => `monster${at} {\r\n  health ${health(at)}\r\n}\r\n`).join('');

test('a change to a line that repeats lands in the right block of a shifted file', async () => {
  const [base, theirs] = [monsters(() => 10), monsters((at) => (at === 120 ? 99 : 10))];
  const shifted = (text) => `// v2\r\n${text.replace('monster119 {', 'extra {\r\n  health 10\r\n}\r\nmonster119 {')}`;
  expect(await merge(base, shifted(base), theirs)).toBe(shifted(theirs));
  expect(
    await merge(
      base,
      monsters((at) => (at === 120 ? 5 : 10)),
      theirs,
    ),
  ).toBeUndefined();
  expect(
    await merge(
      base,
      monsters(() => 10, 100),
      theirs,
    ),
  ).toBeUndefined();
  expect(await merge(base, shifted(theirs), theirs)).toBe(shifted(theirs));
});

test("a patch quotes none of the original's long lines, even those that it edits or moves", async () => {
  const lines = ['the first secret line of the game, which is long', 'the second secret line of the game', 'x', 'y'];
  const edited = [`${lines[0]}!`, 'x', 'y', lines[1]];
  const patch = await makeLinePatch(bytesOf(lines.join('\n')), bytesOf(edited.join('\n')));
  expect(
    patch.regions.flatMap(({ hunks }) => hunks.map(({ delta }) => atob(delta))).join() + JSON.stringify(patch),
  ).not.toMatch(/secret/);
});

test('edits of different lines merge without the original at hand', async () => {
  const edits = fc.dictionary(
    fc.nat(299).map(String),
    fc.tuple(fc.boolean(), fc.constantFrom('change', 'remove', 'split')),
  );
  await fc.assert(
    fc.asyncProperty(edits, async (rows) => {
      const text = (applies) =>
        Array.from({ length: 300 }, (_, at) => {
          const lines = { keep: `${at}\n`, change: `${at}\xe9\n`, remove: '', split: `${at}a\n${at}b\n` };
          return lines[rows[at] && applies(rows[at][0]) ? rows[at][1] : 'keep'];
        }).join('');
      expect(
        await merge(
          text(() => false),
          text((side) => side),
          text((side) => !side),
        ),
      ).toBe(text(() => true));
    }),
  );
});

test('added lines fit another version of a short file, and no unrelated file', async () => {
  const base = 'bind w\n\nbind s\nbind a\n';
  expect(await merge(base, 'bind W\n\nbind s\nbind A\n', `${base}exec mod\n`)).toBe(
    'bind W\n\nbind s\nbind A\nexec mod\n',
  );
  for (const edited of [`${base}exec mod\n`, `exec mod\n${base}`])
    expect(await merge(base, '[video]\n\nwidth=640\n', edited)).toBeUndefined();
});
