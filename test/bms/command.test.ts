import { describe, expect, it } from 'vitest';
import { sandbox } from '../support/cli.js';
import { BASIC, contents, join, place } from './layouts/layout.js';

function archive(...pairs: [string, string][]) {
  const members = pairs.map(([name, content]) => ({ name, content: join(content) }));
  const { offsets, data } = place(contents(members), 4 + BASIC.size(members));
  return join('PACK', BASIC.build(members, offsets), data);
}

const files = {
  'pack.bms': `idstring "PACK"${BASIC.script()}`,
  'game/a.pak': archive(['one.txt', 'first'], ['snd\\two.ogg', 'second']),
  'game/sub/b.pak': archive(['one.txt', 'other']),
  'game/readme.txt': 'not an archive',
  'twice.pak': archive(['x.txt', 'early'], ['x.txt', 'late']),
};

describe('grafs bms', () => {
  it('lists what the filters match, and writes nothing', () => {
    const { grafs, list } = sandbox(files);
    const { out, status } = grafs(
      'bms',
      '-l',
      '-9',
      '-f',
      '{}.txt;{}.OGG',
      '-f',
      '!one{}',
      'pack.bms',
      'game/a.pak',
      'out',
    );
    expect([status, out.split('\n').slice(2)]).toEqual([0, ['  00000035 6          snd/two.ogg', '']]);
    expect(list()).toEqual(Object.keys(files).sort());
  });

  it.each([
    [[], { 'x.txt': 'early', 'x~2.txt': 'late' }],
    [['-o'], { 'x.txt': 'late' }],
    [['-k'], { 'x.txt': 'early' }],
    [['-K'], { 'x.txt': 'early', 'x_00000001.txt': 'late' }],
  ])('treats a repeated name as %j says', (flags, expected) => {
    const { grafs, tree } = sandbox(files);
    expect(grafs('bms', ...flags, 'pack.bms', 'twice.pak', 'out').status).toBe(0);
    expect(tree('out')).toEqual(expected);
  });

  it('replaces an existing file only under -o', () => {
    const { grafs, text } = sandbox({ ...files, 'out/one.txt': 'my edit' });
    expect([grafs('bms', 'pack.bms', 'game/a.pak', 'out').status, text('out/one.txt')]).toEqual([1, 'my edit']);
    expect([grafs('bms', '-o', 'pack.bms', 'game/a.pak', 'out').status, text('out/one.txt')]).toEqual([0, 'first']);
  });

  it.each([
    [['-d'], ['a.pak/one.txt', 'a.pak/snd/two.ogg', 'sub/b.pak/one.txt']],
    [['-D', '-F', 'b.{}'], ['sub/one.txt']],
  ])('takes a folder under %j', (flags, expected) => {
    const { grafs, list } = sandbox(files);
    expect(grafs('bms', ...flags, 'pack.bms', 'game', 'out').status).toBe(0);
    expect(list('out')).toEqual(expected);
  });

  it('stops at a bad archive, unless -. is given', () => {
    const { grafs, list } = sandbox({ ...files, 'game/a.pak': 'PACK\x09' });
    expect(grafs('bms', '-.', 'pack.bms', 'game', 'out').status).toBe(1);
    expect(list('out')).toEqual(['one.txt']);
    expect(grafs('bms', '-0', 'pack.bms', 'game').err).not.toContain('b.pak');
  });

  it('runs -s with the values of -a, and prints harmlessly', () => {
    const { grafs, tree } = sandbox(files);
    const { out } = grafs(
      'bms',
      '-Q',
      '-a',
      'head 4',
      '-s',
      'print "a;\\x1b[2J" ; log quickbms_arg1 0 quickbms_arg2',
      '',
      'twice.pak',
      'out',
    );
    expect([out, tree('out')]).toEqual(['a;\\u001b[2J\n', { head: 'PACK' }]);
  });

  it('puts a larger file back under -w -r, and keeps the original', () => {
    const { grafs, read } = sandbox({ ...files, 'out/one.txt': 'a longer first', 'out/notes.txt': 'no entry' });
    expect(grafs('bms', '-r', 'pack.bms', 'game/a.pak', 'out').status).toBe(2);
    expect(grafs('bms', '-w', '-r', '-r', 'pack.bms', 'game/a.pak', 'out').status).toBe(0);
    expect(join(Buffer.from(read('game/a.pak')))).toEqual(
      archive(['one.txt', 'a longer first'], ['snd\\two.ogg', 'second']),
    );
    expect(Buffer.from(read('game/a.pak.bak'))).toEqual(files['game/a.pak']);
  });

  it('does not put the last of two entries with one name into the first', () => {
    const { grafs, read } = sandbox(files);
    grafs('bms', '-o', 'pack.bms', 'twice.pak', 'out');
    expect(grafs('bms', '-w', '-r', 'pack.bms', 'twice.pak', 'out').status).toBe(0);
    expect(Buffer.from(read('twice.pak'))).toEqual(files['twice.pak']);
  });
});

describe('grafs check', () => {
  it('reports each script, and fails if one cannot run', () => {
    const { grafs } = sandbox({ ...files, 'bad.bms': 'get A long\ncomtype lzham' });
    const { status, out } = grafs('check', 'pack.bms', 'bad.bms', '--json');
    expect([status, JSON.parse(out)]).toEqual([
      1,
      [
        { script: 'pack.bms', ok: true, problems: [] },
        {
          script: 'bad.bms',
          ok: false,
          problems: [{ line: 2, message: 'the codec "lzham" is not supported: `comtype lzham`' }],
        },
      ],
    ]);
  });
});
