import { expect, test } from 'vitest';
import { hasPlainName } from '../../src/identify/plain.js';
import { describeFile, summariseIdentities } from '../../src/index.js';
import { dice, png, wav } from '../guess/contents.js';
import { buildArf, filesFrom } from '../support/builders.js';
import { bytesOf, noise } from '../support/bytes.js';
import { sandbox } from '../support/cli.js';

const ARF = buildArf(filesFrom({ 'a.txt': 'one', 'b.txt': 'two' }));
const game = () =>
  sandbox({
    'game/title.png': png(dice(1), 300),
    'game/chime.dat': wav(dice(2), 400),
    'game/disguised.txt': ARF,
    'game/notes.txt': 'Read me.\r\n',
    'game/empty.bin': '',
    'game/UnityPlayer.dll': bytesOf('MZ\x10\0', new Uint8Array(60)),
    'game/small.pac': noise(3000, 1),
    'game/large.pac': noise(90_000, 2),
  });

test('a folder has a line for each file, then kinds, the engine and the largest unknown files', () => {
  const { status, out } = game().grafs('identify', 'game');
  const [lines, kinds, engine, unknown] = out.replaceAll('\\', '/').split('\n\n');
  expect(status).toBe(0);
  expect(lines.split('\n').sort()).toEqual([
    'game/UnityPlayer.dll: Windows or DOS program, engine Unity',
    'game/chime.dat: WAV sound',
    'game/disguised.txt: snowy-arf (2 entries)',
    'game/empty.bin: empty',
    'game/large.pac: unknown',
    'game/notes.txt: text',
    'game/small.pac: unknown',
    'game/title.png: PNG image',
  ]);
  expect(kinds).toMatch(/^By kind:\n +unknown +2 files +93.0 kB\n +sound +1 file/);
  expect(engine).toMatch(/^Engine:\n +Unity +game\/UnityPlayer.dll$/);
  expect(unknown).toMatch(/large.pac\n.*small.pac\nTry grafs guess FILE.*--scan/);
});

test('one file has no summary, and JSON keeps `format` for archives', () => {
  const box = game();
  expect(box.grafs('identify', 'game/title.png').out).toBe('game/title.png: PNG image\n');
  expect(JSON.parse(box.grafs('identify', 'game/title.png', 'game/small.pac', '--json').out)).toEqual([
    {
      path: 'game/title.png',
      format: null,
      type: 'PNG image',
      kind: 'picture',
      size: box.read('game/title.png').length,
    },
    { path: 'game/small.pac', format: null, size: 3000 },
  ]);
});

test("an unknown file's error leads to guess and --scan", () => {
  const { status, err } = game().grafs('list', 'game/large.pac');
  expect(status).not.toBe(0);
  expect(err).toMatch(/grafs guess.*--scan/s);
});

test('file-type names what our own table does not', async () => {
  const identity = await describeFile(bytesOf('icns\0\0\x01\0', new Uint8Array(248)));
  expect(identity).toMatchObject({ format: null, type: 'ICNS picture', kind: 'picture' });
});

test('noise is never named, whatever its extension', async () => {
  const names = ['a.dat', 'a.png', 'a.txt', 'a.pak', 'a.lmp', 'a.tga'];
  const identities = [];
  for (let seed = 0; seed < 3000; seed++)
    identities.push(await describeFile(noise(600, seed), { name: names[seed % names.length] }));
  expect(identities.filter(({ kind }) => kind)).toEqual([]);
  expect(summariseIdentities(identities).kinds).toEqual([{ kind: 'unknown', files: 3000, bytes: 1_800_000 }]);
});

test('a name is plain if a picture, a sound or a text has it and no archive does', () => {
  const plain = ['a.PNG', 'a.ogg', 'b/a.lua', 'a.wem', 'a.rpgmvp', 'a.png_', 'a.tga'];
  const others = ['a.pak', 'a.dat', 'a.res', 'a.exe', 'a.gz', 'a.cgf', 'a.unheard', 'data'];
  expect([...plain, ...others].filter(hasPlainName)).toEqual(plain);
});
