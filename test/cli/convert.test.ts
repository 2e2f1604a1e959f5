import { describe, expect, test } from 'vitest';
import { paintLandscape } from '../../examples/card-art.js';
import { exampleArchives } from '../../examples/example-archives.js';
import { decodeImage, encodePng } from '../../src/assets/images/index.js';
import { encodeAsset } from '../../src/index.js';
import { buildArf, filesFrom } from '../support/builders.js';
import { bytesOf, textOf } from '../support/bytes.js';
import { sandbox } from '../support/cli.js';

const examples = await exampleArchives();
const png = (seed, width = 288, height = 232) => encodePng(paintLandscape(width, height, seed));

async function meanError(one, other) {
  const [left, right] = await Promise.all([one, other].map((bytes) => decodeImage(bytes, 'a.png')));
  return left.data.reduce((total, value, at) => total + Math.abs(value - right.data[at]), 0) / left.data.length;
}

describe.each([
  ['with a record', []],
  ['by content', ['--no-record']],
])('%s', (_, flags) => {
  test('an edited PNG goes back in, and no other entry changes', async () => {
    const box = sandbox({ 'cards.cat': examples['cards.cat'] });
    box.grafs('extract', 'cards.cat', '--convert', '-o', 'art');
    expect(box.list('art').slice(0, 2)).toEqual(['0001.png', '0002.png']);
    // The same pixels in a file that an editor has saved again.
    box.write({ 'art/0001.png': bytesOf(box.read('art/0001.png'), '\0'), 'art/0002.png': await png(40) });
    expect(box.grafs('update', 'cards.cat', 'art', ...flags).out).toMatch(
      /^replaced 0002\.wvl\ncards\.cat: 1 replaced\n/,
    );
    expect(box.grafs('diff', 'cards.cat.bak', 'cards.cat').out).toBe('changed 0002.wvl\n');
    expect(box.grafs('update', 'cards.cat', 'art', ...flags).out).toContain('nothing changed');
    box.grafs('extract', 'cards.cat', '--convert', '-o', 'again');
    expect(await meanError(box.read('again/0002.png'), await png(40))).toBeLessThan(2);

    box.write({ 'art/0003.png': await png(1, 100, 100) });
    expect(box.grafs('update', 'cards.cat', 'art', ...flags)).toMatchObject({
      status: 1,
      err: expect.stringMatching(/0003\.png: .*288 ?[x×] ?232/),
    });
  });

  test('an edited model is refused by name, and an untouched one is not added', () => {
    const box = sandbox({ 'a.pak': examples['windmill.pak'] });
    expect(box.grafs('extract', 'a.pak', '--convert', '-o', 'out')).toMatchObject({ status: 0, err: '' });
    const model = box.list('out').find((path) => path.endsWith('.glb'));
    expect(box.text(`out/${model}`)).toContain('image/png');
    expect(box.grafs('update', 'a.pak', 'out', ...flags).out).toContain('nothing changed');
    box.write({ [`out/${model}`]: 'edited' });
    expect(box.grafs('update', 'a.pak', 'out', ...flags)).toMatchObject({
      status: 1,
      err: expect.stringMatching(/\.glb: not a GLB/),
    });
  });
});

test('colliding names keep their extension, and a bad picture is named and extracted raw', async () => {
  const [dds, pcx] = await Promise.all(['a.dds', 'a.pcx'].map(async (name) => encodeAsset(await png(1, 16, 16), name)));
  const box = sandbox({
    'x.arf': buildArf(
      filesFrom({
        'a.dds': dds,
        'a.pcx': pcx,
        'b.dds': dds,
        'b.png': 'own',
        'c.dds': dds,
        'cut.dds': dds.subarray(0, 130),
      }),
    ),
  });
  expect(box.grafs('extract', 'x.arf', '--convert', '-o', 'out')).toMatchObject({
    status: 1,
    err: expect.stringMatching(/cut\.dds: .*extracted raw/),
  });
  expect(box.list('out')).toEqual(['a.dds.png', 'a.pcx.png', 'b.dds.png', 'b.png', 'c.png', 'cut.dds']);
  expect(box.grafs('update', 'x.arf', 'out').out).toContain('nothing changed');
});

test("convert goes by the output's extension, and keeps what it replaces", async () => {
  const box = sandbox({ 'in.png': await png(1, 32, 32), 'a.dds': 'precious' });
  for (const [from, to] of [
    ['in.png', 'a.dds'],
    ['a.dds', 'a.pcx'],
    ['a.pcx', 'out/a.png'],
  ])
    expect(box.grafs('convert', from, to).status).toBe(0);
  expect([textOf(box.read('a.dds').subarray(0, 4)), box.text('a.dds.bak')]).toEqual(['DDS ', 'precious']);
  expect(await meanError(box.read('out/a.png'), box.read('in.png'))).toBeLessThan(6);
  expect([box.grafs('convert', 'a.dds', 'a.glb').status, box.grafs('convert', 'in.png', 'a.xyz').status]).toEqual([
    2, 2,
  ]);
});

test('a new WVL carries its name, so that a CAT lists it under that and not under a hash twin', async () => {
  const box = sandbox({ 'a.png': await png(1, 144, 116) });
  box.grafs('convert', 'a.png', 'art/1104.wvl');
  box.grafs('create', 'x.cat', 'art', '--format', 'microprose-cat');
  expect(JSON.parse(box.grafs('list', 'x.cat', '--json').out).entries).toMatchObject([{ path: '1104.wvl' }]);
});
