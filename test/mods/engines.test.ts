import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createArchive, openArchive } from '../../src/index.js';
import { bytesOf, textOf } from '../support/bytes.js';
import { sandbox } from '../support/cli.js';
import { DARKPLACES, DOOM, FREEDOOM, GODOT, runEngine } from '../support/engines.js';

// Real engines, run without a screen, load installed mods and overlays.

function engineBox(files) {
  const box = sandbox(files);
  return {
    ...box,
    play: (...command) => runEngine(box, ...command),
    must(command) {
      const { status, err } = box.grafs(...command.split(' '));
      expect(status, err).toBe(0);
    },
  };
}

describe.skipIf(!DARKPLACES)('DarkPlaces', () => {
  test.each([
    ['pak0.pak', 'quake-pak', 'pak1.pak'],
    ['data.pk3', 'zip', 'zz_b.pk3'],
  ])('runs two merged mods in %s, and an overlay', (name, format, overlay) => {
    const config = (first, second) => `echo says-${first}\necho says-${second}\n`;
    const box = engineBox({
      'files/quake.rc': 'sv_public 0\nexec a.cfg\nquit\n',
      'files/a.cfg': config('old', 'old'),
      'a/a.cfg': config('a', 'old'),
      'b/a.cfg': config('old', 'b'),
    });
    const play = () =>
      box
        .play(DARKPLACES, '-basedir', 'q', '-nohome', '-ip', '127.0.0.1')
        .match(/says-\w+/g)
        .join(' ');
    box.must(`create q/id1/${name} files --format ${format}`);
    for (const mod of ['a', 'b']) box.must(`mod create q/id1/${name} ${mod} -o ${mod}.grafsmod`);
    for (const mod of ['a', 'b']) box.must(`mod install ${mod}.grafsmod q`);
    expect(play()).toBe('says-a says-b');
    for (const mod of ['a', 'b']) box.must(`mod uninstall ${mod} q`);
    expect(play()).toBe('says-old says-old');
    box.must(`mod create q/id1/${name} b --overlay -o q/id1`);
    expect([box.list('q/id1').filter((file) => /pa?k/.test(file)), play()]).toEqual([
      [name, overlay],
      'says-old says-b',
    ]);
  });
});

describe.skipIf(!GODOT)('Godot', () => {
  test('runs a script that takes the place of a remapped one, from a patch pack and from an installed mod', () => {
    const script = (word) => `static func word():\n\treturn "${word}"\n`;
    const box = engineBox({
      'files/project.godot': 'config_version=4\n',
      'files/main.gd': `extends SceneTree\nfunc _init():\n\tProjectSettings.load_resource_pack(OS.get_environment("HOME") + "/patch.pck")\n\tprint("says ", load("res://player.gd").word())\n\tquit()\n`,
      'files/player.gd.remap': '[remap]\npath="res://exported.gd"\n',
      'files/exported.gd': script('old'),
      'a/player.gd': script('mod'),
      'b/player.gd': script('overlay'),
    });
    const play = () => /says (\w+)/.exec(box.play(GODOT, '--main-pack', 'g.pck', '-s', 'main.gd'))?.[1];
    box.must('create g.pck files --format godot-pck --variant 3');
    box.must('mod create g.pck a -o a.grafsmod');
    box.must('mod install a.grafsmod g.pck');
    expect(play()).toBe('mod');
    box.must('mod uninstall a g.pck');
    expect(play()).toBe('old');
    box.must('mod create g.pck b --overlay patch.pck');
    expect(play()).toBe('overlay');
  });
});

describe.skipIf(!DOOM || !existsSync(FREEDOOM))('dsda-doom', () => {
  test('sees a changed map in a PWAD and in an installed mod', async () => {
    const original = readFileSync(FREEDOOM);
    // The engine names each thing of an unknown type as it loads a map.
    const things = await (await openArchive(original)).read('E1M2/THINGS');
    const strange = Buffer.from(things.slice(0, 10));
    strange.writeUInt16LE(31234, 6);
    strange.writeUInt16LE(7, 8);
    const box = engineBox({
      'freedoom1.wad': original,
      'edit/E1M2/THINGS': bytesOf(things, strange),
      'edit/flats/FLOOR0_1': new Uint8Array(4096).fill(7),
      // A player who stands still in E1M2.
      'd.lmp': Uint8Array.of(109, 2, 1, 2, 0, 0, 0, 0, 0, 1, 0, 0, 0, ...new Uint8Array(40), 0x80),
    });
    const sees = (...more) => {
      const output = box.play(DOOM, '-nodraw', '-nosound', '-timedemo', 'd.lmp', '-iwad', 'freedoom1.wad', ...more);
      expect(output).toMatch(/Timed 10 gametics/);
      return output.includes('31234');
    };
    box.must('mod create freedoom1.wad edit -o m.grafsmod --overlay m.wad');
    const overlay = await openArchive(box.read('m.wad'));
    expect([overlay.variant, overlay.entries.length, overlay.get('flats/FLOOR0_1').size]).toEqual(['PWAD', 14, 4096]);
    expect([sees(), sees('-file', 'm.wad')]).toEqual([false, true]);
    box.must('mod install m.grafsmod freedoom1.wad');
    expect(sees()).toBe(true);
  });
});

test("an Unreal overlay has the game's version and mount point, and cannot remove", async () => {
  const pak = async (files) => {
    const options = { format: 'unreal-pak', variant: '7', mountPoint: '../../../Game/Content/' };
    return (
      await createArchive(
        Object.entries(files).map(([path, text]) => [path, bytesOf(text)]),
        options,
      )
    ).archive.read();
  };
  const box = engineBox({
    'game/Paks/a.pak': await pak({ 'x/a.ini': 'old', 'x/b.ini': 'same' }),
    'edited/Paks/a.pak': await pak({ 'x/a.ini': 'new', 'x/b.ini': 'same' }),
    'less/Paks/a.pak': await pak({ 'x/a.ini': 'new' }),
  });
  box.must('mod create game edited --overlay --name Mine');
  const overlay = await openArchive(box.read('Mine_P.pak'));
  expect([
    overlay.variant,
    overlay.directory.mountPoint,
    overlay.entries.length,
    textOf(await overlay.read('x/a.ini')),
  ]).toEqual(['7', '../../../Game/Content/', 1, 'new']);
  expect(box.grafs('mod', 'create', 'game', 'less', '--overlay')).toMatchObject({
    status: 1,
    err: expect.stringMatching(/cannot remove/),
  });
});
