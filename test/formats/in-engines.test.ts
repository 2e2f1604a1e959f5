import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openArchive, updateArchive } from '../../src/index.js';
import { sandbox } from '../support/cli.js';
import { DARKPLACES, DOOM, FREEDOOM, GODOT, runEngine } from '../support/engines.js';

// Real engines, run without a screen, load what the command line wrote.

function grafs(box, ...args) {
  const { status, err } = box.grafs(...args);
  expect(status, err).toBe(0);
}

describe.skipIf(!GODOT)('Godot', () => {
  test('runs a created pack, and then the script that was added in place of a remapped one', () => {
    const script = (word) => `static func word():\n\treturn "${word}"\n`;
    const box = sandbox({
      'game/project.godot': 'config_version=4\n',
      'game/main.gd': `extends SceneTree\nfunc _init():\n\tprint("says ", load("res://player.gd").word(), " ", File.new().file_exists("res://b.txt"))\n\tquit()\n`,
      'game/player.gd.remap': '[remap]\npath="res://exported.gd"\n',
      'game/exported.gd': script('old'),
      'game/a.txt': 'text',
      'mod/player.gd': script('new'),
    });
    const play = () => runEngine(box, GODOT, '--main-pack', 'g.pck', '-s', 'main.gd');
    grafs(box, 'create', 'g.pck', 'game', '--format', 'godot-pck', '--variant', '3');
    expect(play()).toContain('says old False');
    grafs(box, 'update', 'g.pck', 'mod');
    grafs(box, 'rename', 'g.pck', 'a.txt', 'b.txt');
    expect(play()).toContain('says new True');
  });
});

describe.skipIf(!DARKPLACES)('DarkPlaces', () => {
  test.each([
    ['pak0.pak', 'quake-pak'],
    ['data.pk3', 'zip'],
  ])('runs the configs in %s as created, updated and renamed', (name, format) => {
    const box = sandbox({
      'game/quake.rc': 'sv_public 0\nexec cfg/a.cfg\nexec cfg/b.cfg\nexec cfg/c.cfg\nquit\n',
      'game/cfg/a.cfg': 'echo says-old\n',
      'game/spare.cfg': 'echo says-renamed\n',
      'mod/cfg/a.cfg': `echo says-new\n${'// longer\n'.repeat(99)}`,
      'mod/cfg/b.cfg': 'echo says-added\n',
      'q/id1/.keep': '',
    });
    const play = () => runEngine(box, DARKPLACES, '-basedir', 'q', '-nohome', '-ip', '127.0.0.1').match(/says-\w+/g);
    grafs(box, 'create', `q/id1/${name}`, 'game', '--format', format);
    expect(play()).toEqual(['says-old']);
    grafs(box, 'update', `q/id1/${name}`, 'mod');
    grafs(box, 'rename', `q/id1/${name}`, 'spare.cfg', 'cfg/c.cfg');
    expect(play()).toEqual(['says-new', 'says-added', 'says-renamed']);
  });
});

describe.skipIf(!DOOM || !existsSync(FREEDOOM))('dsda-doom', () => {
  const TICS = 70;
  /** A player who stands still in E1M2. */
  const DEMO = Uint8Array.of(109, 2, 1, 2, 0, 0, 0, 0, 0, 1, 0, 0, 0, ...new Uint8Array(4 * TICS), 0x80);
  const play = (box, ...wads) => runEngine(box, DOOM, '-nodraw', '-nosound', '-timedemo', 'd.lmp', '-iwad', ...wads);

  test('plays an updated IWAD, and the PWAD that is created from the difference, and sees the changed map in both', async () => {
    const original = readFileSync(FREEDOOM);
    const archive = await openArchive(original);
    // The engine names each thing of an unknown type as it loads a map, which shows whose THINGS it read.
    const things = Buffer.from(await archive.read('E1M2/THINGS'));
    const strange = Buffer.from(things.subarray(0, 10));
    strange.writeUInt16LE(31234, 6);
    strange.writeUInt16LE(7, 8);
    const put = { 'E1M2/THINGS': Buffer.concat([things, strange]), 'flats/FLOOR0_1': new Uint8Array(4096).fill(7) };
    const box = sandbox({
      'freedoom1.wad': original,
      'new/freedoom1.wad': (await updateArchive(archive, { put })).archive.read(),
      'd.lmp': DEMO,
    });
    expect(box.grafs('diff', 'freedoom1.wad', 'new/freedoom1.wad', '-o', 'changes').out).toContain('THINGS');
    grafs(box, 'create', 'mod.wad', 'changes', '--format', 'doom-wad');
    const mod = await openArchive(box.read('mod.wad'));
    expect([mod.variant, mod.entries.length, mod.get('flats/FLOOR0_1').size]).toEqual(['PWAD', 14, 4096]);
    const outputs = [
      play(box, 'freedoom1.wad'),
      play(box, 'new/freedoom1.wad'),
      play(box, 'freedoom1.wad', '-file', 'mod.wad'),
    ];
    for (const output of outputs) expect(output).toMatch(new RegExp(`Timed ${TICS} gametics`));
    expect(outputs.map((output) => output.includes('31234'))).toEqual([false, true, true]);
  });
});
