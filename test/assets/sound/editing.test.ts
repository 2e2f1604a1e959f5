import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { resample } from '../../../src/assets/sound/conform.js';
import { readOgg, writeOgg } from '../../../src/assets/sound/ogg.js';
import { readWav } from '../../../src/assets/sound/wav.js';
import { bytesOf, noise, textOf } from '../../support/bytes.js';
import { hasProgram } from '../../support/cli.js';
import { asset } from '../exchange-support.js';
import { FUZ, MP3, MP3_RESOURCE, MUS, OGG, signalToNoise, tone, WRAPPED, WRITABLE, wav } from './fixtures.js';
import { playedSamples } from './support.js';

const hasPlayers = hasProgram('ffmpeg') && hasProgram('oggdec');
const replaced = async (name, bytes, file, extension = '.wav') => (await asset(name, bytes)).import(file, extension);
const decoded = async (name, bytes) => (await asset(name, bytes)).decode();
const withSamples = ({ samples, ...rest }) => ({ ...rest, samples: [...samples] });

describe.each(WRITABLE)('$name', ({ name, bytes, rate, channels, isInFfmpeg }) => {
  const expected = tone(rate / 5, rate, channels);

  test('keeps its bytes while its WAV says the same', async () => {
    const sound = await asset(name, bytes);
    const [file] = await sound.export();
    expect(withSamples(readWav(file.bytes))).toEqual(withSamples(await sound.decode()));
    expect(await sound.import(wav(readWav(file.bytes).samples, rate, channels, { bits: 24 }), '.wav')).toBe(bytes);
  });

  test.each([8, 24, 32])('takes a WAV of %i bits at another rate', async (bits) => {
    const sound = await decoded(
      name,
      await replaced(name, bytes, wav(tone(9600, 48000, channels), 48000, channels, { bits })),
    );
    expect(sound).toMatchObject({ rate, channels });
    expect(sound.samples.length - expected.length).toSatisfy((extra) => extra >= 0 && extra < 512);
    expect(signalToNoise(expected, sound.samples)).toBeGreaterThan(25);
  });

  if (isInFfmpeg) {
    test.skipIf(!hasPlayers)('is written so that ffmpeg plays it', async () => {
      const written = await replaced(name, bytes, wav(expected, rate, channels));
      expect(signalToNoise(expected, playedSamples(name, written))).toBeGreaterThan(25);
    });
  }

  if (name !== 'DSBEEP') {
    test('takes a loop, and keeps it when an editor drops it', async () => {
      // On the bounds of every codec's blocks.
      const loop = { start: 448, end: 1792 };
      const doubled = { start: 2 * loop.start, end: 2 * loop.end };
      const looped = await replaced(name, bytes, wav(tone(4000, 2 * rate), 2 * rate, 1, { loop: doubled }));
      expect((await decoded(name, looped)).loop).toEqual(loop);
      expect(readWav((await (await asset(name, looped)).export())[0].bytes).loop).toEqual(loop);
      expect((await decoded(name, await replaced(name, looped, wav(tone(2100, rate), rate)))).loop).toEqual(loop);
    });
  }

  test('takes any samples', () =>
    fc.assert(
      fc.asyncProperty(fc.int16Array({ minLength: 1, maxLength: 300 }), async (samples) => {
        const sound = await decoded(name, await replaced(name, bytes, wav(samples, rate)));
        expect(sound.samples.length).toBeGreaterThanOrEqual(samples.length * channels);
      }),
      { numRuns: 10 },
    ));
});

test('a loop that ran to the end follows a longer sound, and one in an ADX is moved onto a block', async () => {
  const { name, bytes } = WRITABLE.find((each) => each.name === 'v4.adx');
  const looped = await replaced(name, bytes, wav(tone(1000, 22050), 22050, 1, { loop: { start: 100, end: 1000 } }));
  expect((await decoded(name, looped)).loop).toEqual({ start: 128, end: 1028 });
  expect(Buffer.from(looped).readUInt32BE(0x2c) % 2048).toBe(0);
  expect((await decoded(name, await replaced(name, looped, wav(tone(3000, 22050), 22050)))).loop).toEqual({
    start: 128,
    end: 3000,
  });
});

test('an ADPCM WAV keeps its other chunks, and gets the new count of frames', async () => {
  const { name, bytes } = WRITABLE[0];
  expect(textOf(await replaced(name, bytes, wav(tone(300, 22050), 22050)))).toContain(
    'fact\x04\0\0\0\x2c\x01\0\0VDAT\x04\0\0\0lips',
  );
});

test('what a lower rate cannot hold is removed, and the rest is untouched', () => {
  const high = Int16Array.from({ length: 9600 }, (_, frame) => 12000 * Math.sin((2 * Math.PI * 7000 * frame) / 48000));
  const samples = tone(9600, 48000).map((sample, index) => sample + high[index]);
  expect(
    signalToNoise(tone(2205, 11025), resample({ rate: 48000, channels: 1, samples }, 11025).samples),
  ).toBeGreaterThan(60);
});

test('what the game could not play is refused', async () => {
  const { name, bytes } = WRITABLE[0];
  await expect(replaced(name, bytes, OGG)).rejects.toThrow(/edited\.wav: it is not a WAV file/);
  await expect(replaced(name, bytes, wav([], 22050))).rejects.toThrow(/no samples/);
  await expect(replaced('a.oggstr', WRAPPED['a.oggstr'], noise(99), '.ogg')).rejects.toThrow(
    /neither Ogg Vorbis nor WAV/,
  );
  const opus = writeOgg([{ packets: [bytesOf('OpusHead')], granule: 0 }]);
  await expect(replaced('a.rpgmvo', WRAPPED['a.rpgmvo'], opus, '.ogg')).rejects.toThrow(/not Vorbis/);
  await expect(replaced('a.mus', MUS, 'MThd', '.mid')).rejects.toThrow(/no way back to Doom score/);
});

describe.each(Object.entries(WRAPPED))('%s', (name, bytes) => {
  test('gives its Ogg file', async () => {
    expect(await decoded(name, bytes)).toEqual({ extension: '.ogg', bytes: OGG });
    expect(await replaced(name, bytes, OGG, '.ogg')).toBe(bytes);
  });

  test.skipIf(!hasPlayers)('takes a WAV as Vorbis, with its loop, and then that Ogg file as it is', async () => {
    const file = wav(tone(44100, 44100), 44100, 1, { loop: { start: 200, end: 4200 } });
    const { bytes: ogg } = await decoded(name, await replaced(name, bytes, file));
    const samples = playedSamples('a.ogg', ogg);
    expect(samples).toHaveLength(22050);
    expect(signalToNoise(tone(22050, 22050), samples)).toBeGreaterThan(25);
    expect(textOf(ogg)).toMatch(/LOOPSTART=100.*LOOPLENGTH=2000/s);
    expect((await decoded(name, await replaced(name, bytes, ogg, '.ogg'))).bytes).toEqual(ogg);
  });
});

test('Ogg carries packets of any size', () =>
  fc.assert(
    fc.property(
      fc.array(fc.oneof(fc.nat(600), fc.constantFrom(255, 65025, 70000)), { minLength: 1, maxLength: 6 }),
      (sizes) => {
        const packets = sizes.map((size) => noise(size));
        const read = readOgg(writeOgg([{ packets, granule: 9 }]));
        expect(read.flatMap((page) => page.packets).map(textOf)).toEqual(packets.map(textOf));
        expect(read.at(-1).granule).toBe(9);
      },
    ),
    { numRuns: 25 },
  ));

test("Godot's MP3 comes out whole, and only an MP3 replaces it", async () => {
  expect(await decoded('a.mp3str', MP3_RESOURCE)).toEqual({ extension: '.mp3', bytes: MP3 });
  const longer = bytesOf(MP3, noise(33));
  expect((await decoded('a.mp3str', await replaced('a.mp3str', MP3_RESOURCE, longer, '.mp3'))).bytes).toEqual(longer);
  await expect(replaced('a.mp3str', MP3_RESOURCE, OGG, '.mp3')).rejects.toThrow(/expects MP3/);
});

test('a score becomes MIDI, with percussion on its channel there', async () => {
  const track =
    '\0\xff\x51\x03\x07\xa1\x20' +
    '\0\xc0\x1e' +
    '\0\x99\x23\x64' +
    '\x81\0\x89\x23\0' +
    '\0\x90\x3c\x7f' +
    '\0\xe0\0\x60' +
    '\0\xff\x2f\0';
  expect(textOf((await decoded('D_RUNNIN', MUS)).bytes)).toBe(`MThd\0\0\0\x06\0\0\0\x01\0\x46MTrk\0\0\0\x1f${track}`);
});

test('a voice file gives the sound after its lip movements', async () => {
  expect(await decoded('a.fuz', FUZ)).toEqual({ extension: '.wav', bytes: FUZ.subarray(16) });
});

test.each(WRITABLE)('a long $name that is decoded piece by piece gives the same WAV', async ({ name, bytes, rate }) => {
  const long = await replaced(name, bytes, wav(tone(140_001, rate), rate));
  const [file] = await (await asset(name, long)).export();
  const { samples } = await decoded(name, long);
  expect(samples.length).toBeGreaterThan(140_000);
  const written = readWav(file.bytes).samples;
  expect(written.length).toBe(samples.length);
  expect(written.findIndex((sample, index) => sample !== samples[index])).toBe(-1);
});
