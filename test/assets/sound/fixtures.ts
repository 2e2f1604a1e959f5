import { writeOgg } from '../../../src/assets/sound/ogg.js';
import { encodeVorbis } from '../../../src/assets/sound/vorbis/libvorbis.js';
import { be16, be32, byte, bytesOf, field, le16, le32, le64, noise } from '../../support/bytes.js';
import { godotResource, variant } from '../godot-fixtures.js';

/** A tone in each channel, 440 Hz in the first and 660 Hz in the second. */
export function tone(frames, rate, channels = 1) {
  const level = (index) =>
    Math.sin((2 * Math.PI * 220 * (2 + (index % channels)) * Math.floor(index / channels)) / rate);
  return Int16Array.from({ length: frames * channels }, (_, index) => Math.round(12000 * level(index)));
}

/** In decibels, over the middle of `expected`. */
export function signalToNoise(expected, actual) {
  let [signal, error] = [0, 0];
  for (let index = expected.length >> 3; index < expected.length - (expected.length >> 3); index++) {
    signal += expected[index] ** 2;
    error += (expected[index] - actual[index]) ** 2;
  }
  return 10 * Math.log10(signal / error);
}

const chunk = (id, ...parts) => bytesOf(id, le32(bytesOf(parts).length), parts, bytesOf(parts).length % 2 ? '\0' : '');
const riff = (...chunks) => chunk('RIFF', 'WAVE', chunks);
const format = (tag, channels, rate, blockAlign, bits, ...extra) =>
  chunk('fmt ', le16(tag), le16(channels), le32(rate), le32(rate * blockAlign), le16(blockAlign), le16(bits), extra);
const loopChunk = ({ start, end }) => chunk('smpl', [0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, start, end - 1, 0, 0].map(le32));

const WRITERS = {
  8: (sample) => byte((sample >> 8) + 128),
  16: le16,
  24: (sample) => le32(sample * 256).subarray(0, 3),
  32: (sample) => new Uint8Array(Float32Array.of(sample / 32768).buffer),
};

/** A WAV as an editor saves it. With 32 bits it has floats. */
export function wav(samples, rate, channels = 1, { bits = 16, loop = undefined } = {}) {
  const header = format(bits === 32 ? 3 : 1, channels, rate, (channels * bits) / 8, bits);
  return riff(
    chunk('LIST', 'odd'),
    header,
    chunk('data', Array.from(samples, WRITERS[bits])),
    loop ? loopChunk(loop) : [],
  );
}

const MS_COEFFICIENTS = [256, 0, 512, -256, 0, 0, 192, 64, 240, 0, 460, -208, 392, -232].map(le16);
const zeros = (count) => new Uint8Array(count);
const voc = (...blocks) =>
  bytesOf(
    'Creative Voice File\x1a\x1a\0\x14\x01\x1f\x11',
    blocks.map(([type, ...body]) => [le32(bytesOf(body).length * 256 + type), body]),
    '\0',
  );
const adx = (version, room) =>
  bytesOf(
    be16(0x8000),
    be16(22 + room),
    '\x03\x12\x04\x02',
    be32(22050),
    be32(64),
    be16(500),
    byte(version),
    '\0',
    zeros(room),
    '(c)CRI',
    zeros(72),
  );
const vag = (magic, interleave, rest) =>
  bytesOf(magic, be32(32), le32(interleave), be32(64), be32(22050), zeros(12), field('beep', 16), rest);
const sample = (kind, stereo, data, options = {}) =>
  godotResource(
    [
      [
        'AudioStreamSample',
        {
          data: variant.bytes(data),
          format: variant.int(kind),
          mix_rate: variant.int(22050),
          stereo: variant.bool(stereo),
        },
      ],
    ],
    options,
  );
const QOA = bytesOf('qoaf', be32(20), be32(2 ** 24 + 22050), be16(20), be16(32), zeros(24));

/** Files that take a WAV back: a name, bytes, the rate and channels, and whether ffmpeg reads the format. */
export const WRITABLE = [
  [
    'ima.wav',
    riff(
      format(0x11, 2, 22050, 256, 4, le16(2), le16(249)),
      chunk('fact', le32(249)),
      chunk('VDAT', 'lips'),
      chunk('data', zeros(256)),
    ),
    22050,
    2,
    true,
  ],
  [
    'ms.wav',
    riff(format(2, 2, 22050, 256, 4, le16(32), le16(244), le16(7), MS_COEFFICIENTS), chunk('data', zeros(256))),
    22050,
    2,
    true,
  ],
  [
    'ms-mono.wav',
    riff(format(2, 1, 22050, 256, 4, le16(32), le16(500), le16(7), MS_COEFFICIENTS), chunk('data', zeros(256))),
    22050,
    1,
    true,
  ],
  ['DSBEEP', bytesOf(le16(3), le16(11025), le32(64), noise(64)), 11025, 1, false],
  ['old.voc', voc([1, '\x9c\0', noise(32)], [3, le16(9), '\x9c'], [2, noise(8)]), 10000, 1, true],
  ['adpcm.voc', voc([1, '\x9c\x01', noise(32)]), 10000, 1, true],
  ['new.voc', voc([9, le32(22050), '\x10\x02\x04\0', zeros(4), noise(32)]), 22050, 2, true],
  ['v3.adx', adx(3, 6), 22050, 2, true],
  ['v4.adx', adx(4, 38), 22050, 2, true],
  ['mono.vag', vag('VAGp', 0, ['\x11\0', noise(14), zeros(32), '\0\x07', zeros(14)]), 22050, 1, true],
  ['stereo.vag', vag('VAGi', 32, [zeros(2000), '\x11\0', noise(14), zeros(112)]), 22050, 2, false],
  ['pcm8.sample', sample(0, 0, noise(64)), 22050, 1, false],
  ['pcm16.sample', sample(1, 1, noise(64), { isCompressed: true }), 22050, 2, false],
  ['ima.sample', sample(2, 1, noise(64)), 22050, 2, false],
  ['qoa.sample', sample(3, 0, QOA), 22050, 1, false],
].map(([name, bytes, rate, channels, isInFfmpeg]) => ({ name, bytes, rate, channels, isInFfmpeg }));

export const OGG_PAGES = await encodeVorbis({ rate: 22050, channels: 1, samples: tone(4000, 22050) }, 0.5);
export const OGG = writeOgg(OGG_PAGES);

const masked = (plain) =>
  bytesOf(
    'RPGMV\0\0\0\0\x03\x01\0\0\0\0\0',
    plain.map((value, index) => (index < 16 ? value ^ (index * 13 + 5) : value)),
  );
const sequence = {
  packet_data: variant.array(OGG_PAGES.map(({ packets }) => variant.array(packets.map(variant.bytes)))),
  granule_positions: variant.longs(OGG_PAGES.map(({ granule }) => granule)),
};

/** Files that wrap OGG. */
export const WRAPPED = {
  'a.oggstr': godotResource([['AudioStreamOGGVorbis', { data: variant.bytes(OGG) }]]),
  'a.oggvorbisstr': godotResource([
    ['OggPacketSequence', sequence],
    ['AudioStreamOggVorbis', {}],
  ]),
  'a.rpgmvo': masked(OGG),
};

export const MP3 = bytesOf('ID3\x03', zeros(6), '\xff\xfb\x90\0', zeros(60));
export const MP3_RESOURCE = godotResource([['AudioStreamMP3', { data: variant.bytes(MP3) }]]);

export const MUS = bytesOf(
  'MUS\x1a',
  le16(15),
  le16(16),
  zeros(8),
  '\x40\0\x1e',
  '\x9f\xa3\x64\x81\0',
  '\x0f\x23',
  '\x10\x3c',
  '\x20\xc0',
  '\x60',
);
export const FUZ = bytesOf('FUZE', le32(1), le32(4), 'lips', wav(tone(50, 16000), 16000));
export const wem = (tag, blockAlign, bits, data) =>
  riff(format(tag, 1, 48000, blockAlign, bits, le16(6), zeros(6)), chunk('data', data));
/** Its setup header names real codebooks, and goes on with noise. */
export const VORBIS_WEM = riff(
  format(0xffff, 1, 48000, 0, 0, le16(48), zeros(46), '\x08\x0b'),
  chunk('data', le16(40), '\x01\x14\x54', noise(37)),
);

export const opusWem = (packets, frames, delay) =>
  riff(
    format(
      0x3041,
      1,
      48000,
      0,
      0,
      le16(16),
      le16(960),
      le32(0),
      le32(frames),
      le32(packets.length),
      le16(delay),
      '\x01\0',
    ),
    chunk(
      'seek',
      packets.map(({ length }) => le16(length)),
    ),
    chunk('data', packets),
  );

/** `sounds` have a name, data, a count of frames, and chunks as pairs of a type and bytes. Their rate is 22,050 Hz. */
export function fsb5(codec, sounds) {
  const data = sounds.map((sound) => bytesOf(sound.data, zeros(-sound.data.length & 31)));
  const rows = sounds.map(({ frames, chunks = [] }, index) => [
    le64((BigInt(frames) << 34n) | BigInt(bytesOf(data.slice(0, index)).length * 4 + 10 + Math.sign(chunks.length))),
    chunks.map(([type, bytes], place) => [
      le32(type * 2 ** 25 + bytes.length * 2 + (place < chunks.length - 1 ? 1 : 0)),
      bytes,
    ]),
  ]);
  const names = [
    sounds.map((_, index) => le32(4 * sounds.length + 8 * index)),
    sounds.map(({ name }) => field(name, 8)),
  ];
  const sizes = [rows, names, data].map((part) => bytesOf(part).length);
  return bytesOf('FSB5', [1, sounds.length, ...sizes, codec].map(le32), zeros(32), rows, names, data);
}

function xwb(isCompact) {
  const pcm = 2 ** 31 + 22050 * 32 + 4;
  const rows = bytesOf(
    isCompact
      ? [le32(2 * 2 ** 21), le32(26)]
      : [
          [0, 102],
          [104, 40],
        ].map(([offset, size]) => [size * 8, pcm, offset, size, 5, size / 2 - 5].map(le32)),
  );
  const bank = bytesOf(
    le32(isCompact ? 0x20000 : 0),
    le32(2),
    field('bank', 64),
    [rows.length / 2, 64, 4, pcm, 0, 0].map(le32),
  );
  const segments = [52, 96, 148, rows.length, 0, 0, 0, 0, 148 + rows.length, 144].map(le32);
  return bytesOf('WBND', le32(46), le32(44), segments, bank, rows, noise(102), zeros(2), noise(40, 2));
}

const PCM_WEM = wem(0xfffe, 2, 16, noise(50));
const section = (tag, ...parts) => bytesOf(tag, le32(bytesOf(parts).length), parts);
const bnk = bytesOf(
  section('BKHD', le32(134), zeros(12)),
  section('DIDX', [7, 0, PCM_WEM.length, 9, 112, PCM_WEM.length].map(le32)),
  section('DATA', PCM_WEM, zeros(112 - PCM_WEM.length), PCM_WEM),
  section('HIRC', le32(1), '\x02', le32(17), le32(1234), le32(0x10001), '\0', le32(7), le32(PCM_WEM.length)),
);
const pck = bytesOf(
  'AKPK',
  [92, 1, 20, 24, 24, 4, 1, 12, 1].map(le32),
  Buffer.from('fr\0\0', 'utf16le'),
  [1, 5, 1, bnk.length, 100 + PCM_WEM.length + 4, 1, 1, 6, 4, PCM_WEM.length, 25, 0, 0].map(le32),
  PCM_WEM,
  zeros(4),
  bnk,
);

const pcmSound = (name, frames) => ({
  name,
  frames,
  data: noise(2 * frames, frames),
  chunks: [[3, bytesOf(le32(5), le32(frames - 1))]],
});

/** By format, then by file name. */
export const BANKS = {
  'fmod-fsb5': { 'a.fsb': fsb5(2, [pcmSound('step', 51), pcmSound('jump', 20)]) },
  'xact-xwb': { 'a.xwb': xwb(false), 'compact.xwb': xwb(true) },
  'wwise-bnk': { 'a.bnk': bnk },
  'wwise-pck': { 'a.pck': pck },
};
