import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import midi from 'midi-file';
import { describe, expect, test } from 'vitest';
import { readWav } from '../../../src/assets/sound/wav.js';
import { openArchive } from '../../../src/index.js';
import { hasProgram } from '../../support/cli.js';
import { hasShared } from '../../support/samples.js';
import { asset, mediaSamples } from '../exchange-support.js';
import { playedSamples } from './support.js';

/** The RMS of the mono mix over eight spans. */
function envelopeOf(samples, channels) {
  const frames = samples.length / channels;
  return Array.from({ length: 8 }, (_, span) => {
    const [start, end] = [span, span + 1].map((bound) => Math.floor((frames * bound) / 8));
    let total = 0;
    for (let frame = start; frame < end; frame++) {
      total += ((samples[frame * channels] + samples[(frame + 1) * channels - 1]) / 2) ** 2;
    }
    return Math.sqrt(total / (end - start));
  });
}

async function exported(file, bytes, { name, index = 0 }) {
  if (!/\.(wad|bsa|fsb|xwb|bnk|pck)$/.test(file)) return (await (await asset(file, bytes)).export())[0];
  const archive = await openArchive(bytes, { name: basename(file) });
  const entry = archive.find(name) ?? archive.entries[index];
  return (await (await asset(entry.path, await archive.read(entry), { hint: entry.hint })).export())[0];
}

describe.skipIf(!hasShared || !hasProgram('ffmpeg') || !hasProgram('oggdec'))('real sounds', () => {
  test.each(mediaSamples().filter(({ sounds }) => sounds))('$file', async ({ file, location, sounds }) => {
    for (const { rate, channels, frames, envelope, ...sound } of sounds) {
      const { extension, bytes } = await exported(file, readFileSync(location), sound);
      if (extension === '.wav') expect(readWav(bytes)).toMatchObject({ rate, channels });
      const samples = extension === '.wav' ? readWav(bytes).samples : playedSamples(`a${extension}`, bytes);
      // That file's header counts a block that it does not have.
      expect(samples.length / channels).toBe(file.endsWith('proyt.vag') ? frames - 28 : frames);
      for (const [span, level] of envelopeOf(samples, channels).entries()) {
        expect(Math.abs(level - envelope[span])).toBeLessThan(8);
      }
    }
  });

  test.each(mediaSamples().filter(({ music }) => music))('$file', async ({ file, location, music }) => {
    const [events] = midi.parseMidi((await exported(file, readFileSync(location), {})).bytes).tracks;
    const notes = events.filter(({ type, velocity }) => type === 'noteOn' && velocity > 0);
    expect({
      notes: notes.length,
      ticks: events.reduce((total, { deltaTime }) => total + deltaTime, 0),
      channels: new Set(notes.map(({ channel }) => channel)).size,
      firstNotes: notes.slice(0, 8).map(({ noteNumber }) => noteNumber),
      // The listed reader takes a system event for two bytes long, and so misses the last rest of that score.
    }).toEqual(file.endsWith('d_e1m4.mus') ? { ...music, ticks: 11760 } : music);
  });
});
