import { copyFileSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readWav } from '../../src/assets/sound/wav.js';
import { execute, grafs, hasProgram, type Job, shell } from '../harness.js';

const CODECS = [
  { title: 'IMA ADPCM', codec: 'adpcm_ima_wav', extension: 'wav' },
  { title: 'Microsoft ADPCM', codec: 'adpcm_ms', extension: 'wav' },
  { title: 'ADX', codec: 'adpcm_adx', extension: 'adx' },
];
const SMALL_FILES = 1000;

function encodeNoise(path: string, codec: string, seconds: number, channels: number): void {
  const source = `anoisesrc=duration=${seconds}:color=pink:sample_rate=44100:amplitude=0.3:seed=1`;
  execute(['ffmpeg', '-v', 'error', '-f', 'lavfi', '-i', source, '-ac', String(channels), '-c:a', codec, path]);
}

/** Decoders round differently, and pad to a block or not, so each file's length and loudness are compared roughly. */
function roughSounds(): string {
  const names = readdirSync('out').filter((name) => name.endsWith('.wav'));
  const described = names.sort().map((name) => {
    const { samples, rate, channels } = readWav(readFileSync(join('out', name)));
    const power = samples.reduce((total, sample) => total + sample * sample, 0) / samples.length;
    return [name, rate, channels, (samples.length / channels / rate).toFixed(1), Math.round(10 * Math.log10(power))];
  });
  return described.join();
}

const large = CODECS.map(
  ({ title, codec, extension }): Job => ({
    title: `convert 20 minutes of stereo ${title} to WAV`,
    target: 1,
    prepare() {
      if (!hasProgram('ffmpeg')) return 'needs ffmpeg';
      const input = `music.${extension}`;
      encodeNoise(input, codec, 1200, 2);
      const peer = shell('ffmpeg', `mkdir out && ffmpeg -v error -i ${input} out/music.wav`);
      return { ours: grafs('convert', input, '-o', 'out'), peers: [peer], outcome: roughSounds };
    },
  }),
);

const small: Job = {
  title: `convert ${SMALL_FILES} short IMA ADPCM sounds to WAV`,
  target: 5,
  prepare() {
    if (!hasProgram('ffmpeg')) return 'needs ffmpeg';
    encodeNoise('sound.wav', 'adpcm_ima_wav', 1, 1);
    mkdirSync('in');
    for (let index = 0; index < SMALL_FILES; index++) copyFileSync('sound.wav', `in/${index}.wav`);
    const loop = 'mkdir out && cd in && for f in *.wav; do ffmpeg -nostdin -v error -i "$f" "../out/$f"; done';
    return {
      ours: grafs('convert', 'in', '-o', 'out'),
      peers: [shell('ffmpeg in a loop', loop)],
      outcome: roughSounds,
    };
  },
};

export default [...large, small];
