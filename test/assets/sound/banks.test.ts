import { execFileSync } from 'node:child_process';
import { crc32 } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { readOgg, writeOgg } from '../../../src/assets/sound/ogg.js';
import { encodeVorbis } from '../../../src/assets/sound/vorbis/libvorbis.js';
import { formatById } from '../../../src/catalogue/index.js';
import { openArchive, updateArchive } from '../../../src/index.js';
import { describeSampleContract } from '../../formats/contract.js';
import { bytesOf, le16, le32, noise, textOf } from '../../support/bytes.js';
import { hasProgram } from '../../support/cli.js';
import { asset } from '../exchange-support.js';
import { BANKS, fsb5, OGG, opusWem, tone, wav, wem } from './fixtures.js';
import { playedSamples } from './support.js';

for (const [id, files] of Object.entries(BANKS)) {
  const format = await formatById(id);
  for (const [name, bytes] of Object.entries(files)) {
    describeSampleContract({
      format,
      label: name,
      files: () => ({ [name]: bytes }),
      edit: (old) => bytesOf(old, noise(38)),
    });
  }
}

async function soundsOf(bank) {
  const archive = await openArchive(bank);
  const sounds = {};
  for (const entry of archive.entries) {
    sounds[entry.path] = await (await asset(entry.path, await archive.read(entry), { hint: entry.hint })).decode();
  }
  return sounds;
}

async function replaced(bank, path, content) {
  const { archive } = await updateArchive(await openArchive(bank), [{ operation: 'replace', path, content }]);
  return archive.read();
}

test.each([
  ['a.fsb', BANKS['fmod-fsb5']['a.fsb'], 'step.pcm', 'jump.pcm'],
  ['a.xwb', BANKS['xact-xwb']['a.xwb'], '0.pcm', '1.pcm'],
])('a replaced sound of %s gets its length and its loop in the table', async (_, bank, path, other) => {
  const samples = tone(333, 22050);
  const sounds = await soundsOf(await replaced(bank, path, new Uint8Array(samples.buffer)));
  expect(sounds[path]).toEqual({ rate: 22050, channels: 1, samples, loop: { start: 5, end: 333 } });
  expect(sounds[other]).toEqual((await soundsOf(bank))[other]);
});

test('the object that plays a replaced WEM gets its size', async () => {
  const sound = wem(0xfffe, 2, 16, noise(500));
  expect(textOf((await replaced(BANKS['wwise-bnk']['a.bnk'], '7.wem', sound)).subarray(-8))).toBe(
    textOf(bytesOf(le32(7), le32(sound.length))),
  );
});

const WAV = wav(tone(100, 22050), 22050);

test.each([
  ['fmod-fsb5', 'a.fsb', 'step.pcm', WAV, /"step.pcm" is a whole sound file/],
  ['xact-xwb', 'a.xwb', '0.pcm', OGG, /"0.pcm" is a whole sound file/],
  ['wwise-bnk', 'a.bnk', '7.wem', OGG, /"7.wem" is not a WEM/],
  ['wwise-pck', 'a.pck', '6.wem', wem(2, 36, 4, noise(72)), /"6.wem" is in the codec 0x2, and the game expects 0xFFFE/],
])('%s refuses a sound that the game could not play, unless forced', async (id, name, path, content, message) => {
  const bank = await openArchive(BANKS[id][name]);
  const changes = [{ operation: 'replace', path, content }];
  await expect(updateArchive(bank, changes)).rejects.toThrow(message);
  const forced = await openArchive((await updateArchive(bank, changes, { force: true })).archive);
  expect(textOf(await forced.read(forced.find(path)))).toContain(textOf(content));
});

test('a package has a folder for each language', async () => {
  expect((await openArchive(BANKS['wwise-pck']['a.pck'])).entries.map(({ path }) => path)).toEqual([
    'fr/5.bnk',
    '6.wem',
  ]);
});

test.skipIf(!hasProgram('ffmpeg'))("Wwise's Opus plays as the Ogg file that its packets came from", async () => {
  const original = execFileSync('ffmpeg', '-v error -f lavfi -i sine=d=0.51:r=48000 -c:a libopus -f opus -'.split(' '));
  const [head, , ...packets] = readOgg(original).flatMap((page) => page.packets);
  const { extension, bytes } = await (
    await asset('1.wem', opusWem(packets, 24480, Buffer.from(head).readUInt16LE(10)))
  ).decode();
  expect(playedSamples(`a${extension}`, bytes)).toEqual(playedSamples('a.opus', original));
});

describe('FSB5 Vorbis', () => {
  async function bare(frames) {
    const pages = await encodeVorbis({ rate: 44100, channels: 1, samples: tone(frames, 44100) }, 3.21);
    const [, , setup, ...packets] = pages.flatMap((page) => page.packets);
    return {
      ogg: writeOgg(pages),
      crc: crc32(setup),
      data: bytesOf(packets.map((packet) => [le16(packet.length), packet])),
    };
  }
  const bankOf = (crc, data, frames) =>
    fsb5(15, [
      {
        name: 'a',
        data,
        frames,
        chunks: [
          [2, le32(44100)],
          [11, bytesOf(le32(crc), le32(8), noise(8))],
        ],
      },
    ]);

  test.skipIf(!hasProgram('oggdec'))(
    'plays as the Ogg file that its packets came from, also once replaced',
    async () => {
      const [short, long] = [await bare(5000), await bare(30000)];
      const bank = bankOf(short.crc, short.data, 5000);
      const played = async (bytes) => playedSamples('a.ogg', (await soundsOf(bytes))['a.raw'].bytes);
      expect(await played(bank)).toEqual(playedSamples('a.ogg', short.ogg));
      expect((await played(await replaced(bank, 'a.raw', long.data))).subarray(0, 30000)).toEqual(
        playedSamples('a.ogg', long.ogg),
      );
      await expect(replaced(bank, 'a.raw', long.ogg.subarray(4, 999))).rejects.toThrow(/is not raw vorbis/);
    },
  );

  // From a Unity game at 22,050 Hz, from FMOD's lowest quality, and from a sound at 8,000 Hz.
  test.each([0x8d00698d, 0x0f2f7d68, 0x9f62e5dd])(
    'finds the header with the CRC %d, which libvorbis alone does not make',
    async (crc) => {
      expect(crc32(readOgg((await soundsOf(bankOf(crc, noise(0), 0)))['a.raw'].bytes)[1].packets[1])).toBe(crc);
    },
  );

  test('says why, where no header has the CRC', () =>
    expect(soundsOf(bankOf(1, noise(0), 0))).rejects.toMatchObject({
      code: 'unsupported',
      reason: expect.stringContaining('0x1'),
    }));
});
