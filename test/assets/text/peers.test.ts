import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hasProgram, sandbox } from '../../support/cli.js';
import { hasShared } from '../../support/samples.js';
import { asset, mediaSamples } from '../exchange-support.js';
import { wav } from '../sound/fixtures.js';
import { csf, TABLES } from './fixtures.js';

function run(program, args, options = {}) {
  const { status, stdout, stderr } = spawnSync(program, args, { timeout: 40_000, maxBuffer: 2 ** 26, ...options });
  expect(status, String(stderr)).toBe(0);
  return stdout;
}

async function translated(name, bytes, translate) {
  const table = await asset(name, bytes);
  const { messages } = await table.decode();
  return table.encode({
    messages: messages.map((message, index) => ({ ...message, text: translate(message.text, index) })),
  });
}

const real = (prefix) => mediaSamples().filter(({ file }) => file.startsWith(`media/${prefix}`));

describe.skipIf(!hasProgram('msgfmt'))('GNU gettext', () => {
  test('accepts every PO', async () => {
    const odd = csf([
      ['', 'no key'],
      ['empty', ''],
      ['a"b', '\n\x04\x1b\\\0"\n'],
      ['a"b', 'again'],
    ]);
    const tables = [['odd.csf', odd], ...Object.values(TABLES).flatMap(Object.entries)];
    for (const { file, location, text } of mediaSamples())
      if (text && !file.includes('Scripts')) tables.push([file, readFileSync(location)]);
    for (const [name, bytes] of tables) {
      const [{ bytes: input }] = await (await asset(name, bytes)).export();
      run('msgfmt', ['--check', '-o', '-', '-'], { input });
    }
  });

  test('reads an edited .mo, as it reads the PO that it came from', async () => {
    const header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n';
    const po = `${header}msgctxt "c"\nmsgid "b"\nmsgstr "old"\n\nmsgid "é"\nmsgstr "ü"\n`;
    const changed = `${po.replace('old', 'новый')}\nmsgid "a"\nmsgstr "added"\n`;
    const compile = (input) => run('msgfmt', ['--endianness=big', '-o', '-', '-'], { input });
    const shown = (input) => String(run('msgunfmt', ['-'], { input }));
    expect(shown(await (await asset('a.mo', compile(po))).import(changed, '.po'))).toBe(shown(compile(changed)));
  });
});

describe.skipIf(!hasProgram('ruby'))('Ruby', () => {
  const CLASSES = `module RPG; Map = Struct.new(:x); %w[Event EventCommand].each { |name| const_set(name, Class.new) }; end
    class Table; def _dump(_) = "é"; def self._load(text) = text; end
    def make(type, **fields) = type.new.tap { |made| fields.each { |name, value| made.instance_variable_set("@#{name}", value) } }
    def get(object, name) = object.instance_variable_get("@#{name}");`;
  const ruby = (code, input = '') => run('ruby', ['-Ku', '-rjson', '-e', CLASSES + code], { input });

  test('loads a translated event, in which shared strings have parted and other links still hold', async () => {
    const dump =
      ruby(`yes = "Yes"; line = "Hi".encode("US-ASCII"); kept = [1.5, 2**70, /a/, Table.new, RPG::Map.new(:a)]
      list = [[101, ["Actor1", 2, 0, 2]], [401, [line]], [401, [line]], [102, [[yes, "No"], 0]], [402, [0, yes]], [401, [yes]]]
      list = list.map { |code, parameters| make(RPG::EventCommand, code: code, indent: 0, parameters: parameters) }
      print Marshal.dump({ 3 => make(RPG::Event, name: "EV003", list: list, kept: kept, again: [kept, kept[4], line]) })`);
    expect(
      (await (await asset('Map001.rvdata2', dump)).decode()).messages.map(({ key, text, comment }) => [
        key,
        text,
        comment,
      ]),
    ).toEqual([
      ['3/message 1.1', 'Hi', 'Face: Actor1 2'],
      ['3/message 1.2', 'Hi', 'Face: Actor1 2'],
      ['3/choice 1.1', 'Yes', undefined],
      ['3/choice 1.2', 'No', undefined],
      ['3/message 1.3', 'Yes', 'Face: Actor1 2'],
    ]);
    const long = 'é'.repeat(300);
    const edited = await translated('Map001.rvdata2', dump, (text, index) => [long, text, 'Да'][index] ?? text);
    const shown = ruby(
      `event = Marshal.load(STDIN.binmode.read)[3]; kept, map, line = get(event, :again)
      print [get(event, :list).map { |each| get(each, :parameters) }, kept.equal?(get(event, :kept)), map.equal?(kept[4]), line].to_json`,
      edited,
    );
    expect(JSON.parse(shown)).toEqual([
      [['Actor1', 2, 0, 2], [long], ['Hi'], [['Да', 'No'], 0], [0, 'Да'], ['Yes']],
      true,
      true,
      'Hi',
    ]);
  });
});

describe.skipIf(!hasProgram('python3') || !hasShared)('Python', () => {
  // It checks each slot with pickletools, then loads it with inert classes, and prints what is said.
  const SAID = `
import io, json, pickle, pickletools, struct, sys, zlib
data, said = sys.stdin.buffer.read(), []
class Inert:
    def __new__(cls, *_): return object.__new__(cls)
    def __init__(self, *_): pass
    append = extend = add = __setitem__ = __init__
    def __setstate__(self, state):
        for part in state if isinstance(state, tuple) else [state]:
            if isinstance(part, dict) and isinstance(part.get("what"), str): said[-1].append(part["what"])
class Loader(pickle.Unpickler):
    def find_class(self, module, name): return Inert
for start in [struct.unpack_from("<I", data, at)[0] for at in (14, 26)] if data.startswith(b"RENPY") else [0]:
    stream = zlib.decompressobj().decompress(data[start:])
    pickletools.dis(stream, io.StringIO())
    said.append([])
    Loader(io.BytesIO(stream), encoding="latin1").load()
print(json.dumps(said))`;

  test.each(real('rpyc'))('finds the translations in every slot of $file', async ({ file, location }) => {
    const said = (input) => JSON.parse(run('python3', ['-c', SAID], { input }));
    const original = readFileSync(location);
    const translate = (text) => (text.length % 2 ? `«${text}»` : text);
    expect(said(await translated(file, original, translate))).toEqual(
      said(original).map((slot) => slot.map(translate)),
    );
  });
});

describe.skipIf(!hasProgram('godot3-server'))('Godot', () => {
  const MAKE = `extends SceneTree
func _init():
	var plain = Translation.new()
	plain.locale = "en"
	for key in ["GREETING", "BYE"]: plain.add_message(key, "this is the " + key.to_lower())
	var hashed = PHashTranslation.new()
	hashed.generate(plain)
	ResourceSaver.save("res://text.translation", hashed)
	var root = Node.new()
	for name in ["A", "B"]:
		var label = Label.new()
		label.name = name
		label.text = "Start"
		root.add_child(label)
		label.owner = root
	var scene = PackedScene.new()
	scene.pack(root)
	ResourceSaver.save("res://menu.scn", scene, ResourceSaver.FLAG_COMPRESS)
	var sound = AudioStreamSample.new()
	sound.data = PoolByteArray([1, 2, 3, 4])
	ResourceSaver.save("res://beep.sample", sound)
	quit()
`;
  const SHOW = `extends SceneTree
func _init():
	TranslationServer.add_translation(load("res://text.translation"))
	TranslationServer.set_locale("en")
	var menu = load("res://menu.scn").instance()
	var sound = load("res://beep.sample")
	var shown = [tr("GREETING"), tr("BYE"), menu.get_node("A").text, menu.get_node("B").text]
	print("says ", to_json(shown + [Array(sound.data), sound.loop_mode, sound.loop_begin, sound.loop_end]).to_utf8().hex_encode())
	quit()
`;

  test('prints the translated strings of an updated pack, and has its new sound', async () => {
    const box = sandbox({ 'game/project.godot': 'config_version=4\n', 'game/make.gd': MAKE, 'game/show.gd': SHOW });
    const env = { ...process.env, HOME: box.root, XDG_DATA_HOME: box.root };
    const godot = (...args) => String(spawnSync('godot3-server', args, { cwd: box.root, env, timeout: 40_000 }).stdout);
    const grafs = (...args) => expect(box.grafs(...args)).toMatchObject({ status: 0, err: '' });
    const fill = (path, source, text) => {
      const po = Buffer.from(box.read(path)).toString();
      box.write({ [path]: po.replace(`msgid "${source}"\nmsgstr ""`, `msgid "${source}"\nmsgstr "${text}"`) });
    };
    godot('--path', 'game', '-s', 'make.gd');
    grafs('create', 'game.pck', 'game', '--format', 'godot-pck', '--variant', '3');
    grafs('extract', 'game.pck', '-o', 'work', '--convert');
    fill('work/text.po', 'this is the greeting', 'こんにちは、世界');
    fill('work/menu.po', 'Start', 'Démarrer le jeu');
    box.write({ 'work/beep.wav': wav([256, 512, 768, 1024, 1280], 44100, 1, { loop: { start: 1, end: 4 } }) });
    grafs('update', 'game.pck', 'work');
    const shown = Buffer.from(/says (\w*)/.exec(godot('--main-pack', 'game.pck', '-s', 'show.gd'))?.[1] ?? '', 'hex');
    expect(JSON.parse(shown)).toEqual([
      'こんにちは、世界',
      'this is the bye',
      'Démarrer le jeu',
      'Start',
      [1, 2, 3, 4, 5],
      1,
      1,
      4,
    ]);
  });
});
