import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { decodeImage, encodePng } from '../../src/assets/images/index.js';
import { sandbox } from '../support/cli.js';

const guide = readFileSync(new URL('../../docs/guides/plugin.md', import.meta.url), 'utf8');
const modules = Object.fromEntries(
  [...guide.matchAll(/^```javascript\n\/\/ (\S+)\n(.*?)^```$/gms)].map(([, name, code]) => [name, code]),
);
const commands = [...guide.matchAll(/^grafs (.*--plugin.*)$/gm)].map(([, line]) => line.split(' '));
const PLUGIN = ['--plugin', 'pebble.mjs'];
const grey = (value) => ({
  width: 3,
  height: 2,
  data: Uint8Array.from({ length: 24 }, (_, at) => (at % 4 < 3 ? value : 255)),
});
const succeeds = (result) => expect(result).toMatchObject({ status: 0, err: '' });

test("the guide's plug-in works in a folder that has no grafs package", async () => {
  const box = sandbox({ ...modules, 'sky.png': await encodePng(grey(7)) });
  for (const command of commands.slice(0, -1)) succeeds(box.grafs(...command));
  expect(await decodeImage(box.read('art/sky.png'), '')).toEqual(grey(7));
  box.write({ 'art/sky.png': await encodePng(grey(9)) });
  succeeds(box.grafs(...commands.at(-1)));
  expect([...box.read('game.pbl').subarray(-14)]).toEqual([1, 71, 1, 82, 1, 89, 1, 49, 1, 3, 1, 2, 6, 9]);
  succeeds(box.grafs('rename', 'game.pbl', 'sky.gry', 'sea.gry', ...PLUGIN));
  expect(box.grafs('list', 'game.pbl', ...PLUGIN).out).toContain('sea.gry');
  expect(box.grafs('formats', ...PLUGIN).out).toMatch(/pebble-pbl.*Pebble picture.*pebble_rle/s);
});

test('a mod names the format that its player lacks, and restore takes the plug-in too', () => {
  const box = sandbox({ ...modules, 'files/a.txt': 'old', 'edit/a.txt': 'new' });
  succeeds(box.grafs(...commands[1]));
  succeeds(box.grafs('update', 'game.pbl', 'edit', ...PLUGIN));
  succeeds(box.grafs('restore', 'game.pbl', ...PLUGIN));
  succeeds(box.grafs('mod', 'create', 'game.pbl', 'edit', '-o', 'm.grafsmod', ...PLUGIN));
  expect(box.grafs('mod', 'install', 'm.grafsmod', 'game.pbl')).toMatchObject({
    status: 1,
    err: expect.stringMatching(/"pebble-pbl".*--plugin/s),
  });
  succeeds(box.grafs('mod', 'install', 'm.grafsmod', 'game.pbl', ...PLUGIN));
  expect(box.grafs('show', 'game.pbl', 'a.txt', ...PLUGIN).out).toBe('new');
  expect(box.grafs('mod', 'list', 'game.pbl').out).toContain('m: 1 change');
});

test('it is loaded on worker threads too, and never from a record', () => {
  const witness = `import { appendFileSync } from 'node:fs';
    import { isMainThread } from 'node:worker_threads';
    appendFileSync('loads.txt', isMainThread ? 'main ' : 'worker ');`;
  const picture = Buffer.concat([Buffer.from('GRY1\xff\xff', 'latin1'), Buffer.alloc(255 * 255, 5)]);
  const files = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`files/${index}.gry`, picture]));
  const box = sandbox({ ...modules, ...files, 'pebble.mjs': witness + modules['pebble.mjs'] });
  succeeds(box.grafs(...commands[1], '--threads', '1'));
  succeeds(box.grafs(...commands[2], '--threads', '2'));
  expect([box.list('art').filter((name) => name.endsWith('.png')).length, box.text('loads.txt')]).toEqual([
    300,
    'main main worker ',
  ]);
  expect(box.grafs('update', 'game.pbl', 'art')).toMatchObject({
    status: expect.toSatisfy((status) => status > 0),
    err: expect.stringContaining('pebble-pbl'),
  });
  expect(box.text('loads.txt')).toBe('main main worker ');
});

test.each([
  ['export const nothing = 1;', 'exports it by default'],
  ['export default {', 'cannot be loaded'],
  ["export default { formats: [{ id: 'zip' }] };", 'a format named "zip" already'],
  ["export default { converters: [{ id: 'a', title: 'A', extensions: [] }] };", 'needs a function detect'],
  ['export default { codecs: { zlib: {} } };', 'a codec named "zlib" already'],
])('a faulty one is named: %s', (code, message) => {
  const { status, err } = sandbox({ 'bad.mjs': code }).grafs('list', 'a.pbl', '--plugin', 'bad.mjs');
  expect([status, err]).toEqual([2, expect.stringMatching(new RegExp(`bad.mjs: .*${message}`))]);
});
