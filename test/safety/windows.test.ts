import { cpSync, readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { sandbox } from '../support/cli.js';
import { GROWN, IMG } from './support.js';

const LAYER = fileURLToPath(new URL('like-windows.cjs', import.meta.url));

beforeEach(() => void vi.stubEnv('NODE_OPTIONS', `--require "${LAYER}"`));
afterEach(() => void vi.unstubAllEnvs());

describe('on a disk that acts like Windows', async () => {
  await import('../cli/update.test.js');
  await import('../cli/extract.test.js');

  test.each(['x\\.img$', 'x\\.dir$'])('an update is undone if the game holds %s', (held) => {
    const box = sandbox({ ...IMG, 'edit/a.txt': GROWN });
    vi.stubEnv('HELD', held);
    expect(box.grafs('update', 'x.img', 'edit')).toMatchObject({
      status: 1,
      err: expect.stringMatching(/Close the game/),
    });
    expect([box.read('x.dir'), box.read('x.img')]).toEqual(Object.values(IMG));
    expect(readdirSync(box.root).sort()).toEqual(['edit', 'x.dir', 'x.img']);
  });

  test('a backup is found under any letter case, and in a copy of the folder', () => {
    const box = sandbox({ 'game/x.dir': IMG['x.dir'], 'game/x.img': IMG['x.img'], 'edit/a.txt': GROWN });
    expect(box.grafs('update', 'GAME/X.IMG', 'edit').status).toBe(0);
    cpSync(box.path('game'), box.path('copy'), { recursive: true });
    expect(box.grafs('restore', 'copy/X.Dir').status).toBe(0);
    expect([box.read('copy/x.dir'), box.read('copy/x.img')]).toEqual(Object.values(IMG));
  });

  test('two mods go in and come off again', () => {
    const box = sandbox({ 'game/x.dir': IMG['x.dir'], 'game/x.img': IMG['x.img'], 'a/a.txt': GROWN, 'b/b.txt': GROWN });
    const before = box.tree('game');
    const run = (command) => {
      for (const mod of ['a', 'b'])
        expect(box.grafs('mod', ...command.replaceAll('@', mod).split(' '))).toMatchObject({ status: 0, err: '' });
    };
    run('create game/x.img @ -o @.grafsmod');
    run('install @.grafsmod GAME');
    expect(['a.txt', 'b.txt'].map((name) => box.grafs('show', 'game/x.img', name).out)).toEqual([GROWN, GROWN]);
    run('uninstall @ game');
    expect(box.tree('game')).toEqual(before);
  });
});
