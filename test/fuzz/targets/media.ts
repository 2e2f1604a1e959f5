import { formatById } from '../../../src/catalogue/index.js';
import { openArchive, updateArchive } from '../../../src/index.js';
import { asset } from '../../assets/exchange-support.js';
import {
  BANKS,
  FUZ,
  fsb5,
  MP3_RESOURCE,
  MUS,
  OGG,
  opusWem,
  tone,
  VORBIS_WEM,
  WRAPPED,
  WRITABLE,
  wav,
  wem,
} from '../../assets/sound/fixtures.js';
import { EVENTS, rpyc, SCRIPTS, scriptPickle, TABLES } from '../../assets/text/fixtures.js';
import { noise } from '../../support/bytes.js';

async function translate(name, input) {
  const table = await asset(name, input);
  await table.export();
  const messages = (await table.decode())?.messages?.map((message) => ({ ...message, text: 'translated' }));
  if (messages) await table.encode({ messages: messages.filter((_, index) => index % 2 === 0) });
}

const tables = [
  ...Object.entries(TABLES).flatMap(([id, files]) =>
    Object.entries(files).map(([name, bytes]) => ({
      name: `text-${id}-${name}`,
      seeds: () => [bytes],
      run: (input) => translate(name, input),
    })),
  ),
  { name: 'text-rpg-maker-events', seeds: () => [EVENTS], run: (input) => translate('Map001.rvdata2', input) },
  // Damage to the file itself seldom gets past zlib.
  { name: 'text-renpy-pickle', seeds: () => [scriptPickle()], run: (input) => translate('a.rpyc', rpyc(true, input)) },
];

const translations = ['po', 'csv'].flatMap((text) =>
  [
    ['a.csf', TABLES['westwood-csf']['a.csf']],
    ['a.mo', TABLES['gettext-mo']['a.mo']],
  ].map(([name, bytes]) => ({
    name: `text-${text}-into-${name}`,
    async seeds() {
      const [file] = await (await asset(name, bytes, { text })).export();
      return [
        Buffer.from(
          Buffer.from(file.bytes)
            .toString()
            .replace(/msgstr ""\n\n/g, 'msgstr "a\\n\\101"\n\n')
            .replace('door,', 'door,"a"'),
        ),
      ];
    },
    run: async (input) => (await asset(name, bytes)).import(input, `.${text}`),
  })),
);

const EDIT = wav(tone(200, 22050), 22050, 1, { loop: { start: 50, end: 150 } });

const sounds = [...WRITABLE.map(({ name, bytes }) => [name, bytes]), ...Object.entries(WRAPPED)].map(
  ([name, bytes]) => ({
    name: `sound-${name}`,
    seeds: () => [bytes],
    async run(input) {
      const sound = await asset(name, input);
      await sound.export();
      await sound.import(name in WRAPPED ? OGG : EDIT, '');
    },
  }),
);

const WEMS = [
  wem(0xfffe, 2, 16, noise(64)),
  wem(2, 36, 4, noise(72)),
  wem(0x8311, 36, 4, noise(72)),
  VORBIS_WEM,
  opusWem([noise(9), noise(20)], 900, 312),
];
const outOnly = Object.entries({
  'a.mus': [MUS],
  'a.fuz': [FUZ],
  'a.wem': WEMS,
  'a.mp3str': [MP3_RESOURCE],
  'Scripts.rxdata': [SCRIPTS],
}).map(([name, seeds]) => ({
  name: `asset-${name}`,
  seeds: () => seeds,
  run: async (input) => (await asset(name, input)).export(),
}));

const edits = [
  ['wav', WRITABLE[0].name, WRITABLE[0].bytes, [EDIT, wav(tone(50, 8000, 2), 8000, 2, { bits: 32 })]],
  ['ogg', 'a.oggvorbisstr', WRAPPED['a.oggvorbisstr'], [OGG]],
].map(([kind, name, bytes, seeds]) => ({
  name: `sound-edited-${kind}`,
  seeds: () => seeds,
  run: async (input) => (await asset(name, bytes)).import(input, `.${kind}`),
}));

const FSB_CODECS = [6, 7, 8, 11, 16].map((codec) =>
  fsb5(codec, [{ name: 'a', frames: 256, data: noise(288), chunks: [[7, noise(46)]] }]),
);

const banks = Object.entries(BANKS).map(([id, files]) => ({
  name: id,
  seeds: () => [...Object.values(files), ...(id === 'fmod-fsb5' ? FSB_CODECS : [])],
  async run(input) {
    const archive = await openArchive(input, { format: await formatById(id) });
    for (const entry of archive.entries.filter(({ hint }) => hint).slice(0, 4)) {
      await (await asset(entry.path, await archive.read(entry), { hint: entry.hint })).export();
    }
    const [first] = archive.entries;
    const content = id.startsWith('wwise') ? wem(0xfffe, 2, 16, noise(150)) : noise(200);
    if (first) await updateArchive(archive, [{ operation: 'replace', path: first.path, content }]);
  },
}));

export default [...tables, ...translations, ...sounds, ...outOnly, ...edits, ...banks];
