import { type Measure, NO, type Peek } from '../peek.js';

/** RIFF and IFF: a tag, the size of the rest, the form's type, and chunks. */
const form =
  (size: (file: Peek) => number) =>
  (file: Peek): number =>
    file.hasTag(8) && file.hasTag(12) && size(file) >= 12 ? 8 + size(file) : NO;

const iff = form((file) => file.big(4));

/** An XMI score is a form that counts its songs, and the list of them that follows. */
function iffOrXmi(file: Peek): number {
  const length = iff(file);
  const hasSongs = length > 0 && file.text(8, 4) === 'XDIR' && file.text(length, 4) === 'CAT ';
  return hasSongs ? length + 8 + file.big(length + 4) : length;
}

/** Pages follow each other until every stream in them has had its last. */
function ogg(file: Peek): number {
  const [FIRST, LAST] = [2, 4];
  const open = new Set<number>();
  let at = 0;
  do {
    const [flags, serial, segments] = [file.byte(at + 5), file.little(at + 14), file.byte(at + 26)];
    const belongs = flags & FIRST ? !open.has(serial) : open.has(serial);
    // Some encoders never mark the last page.
    if (file.text(at, 5) !== 'OggS\0' || !belongs) return at > 100 ? at : NO;
    if (flags & LAST) open.delete(serial);
    else open.add(serial);
    at += 27 + segments + file.bytes(at + 27, segments).reduce((total, bytes) => total + bytes, 0);
  } while (open.size > 0);
  return at;
}

/** A FLAC frame has no length. It ends where its CRC-16 comes out right and another frame, or no more sound, follows. */
function flac(file: Peek): number {
  if ((file.byte(4) & 0x7f) !== 0 || file.big(5, 3) !== 34) return NO;
  const [blockSamples, largestFrame] = [file.big(10, 2), file.big(15, 3) || 2 ** 20];
  const frames = Math.ceil(((file.byte(21) & 15) * 2 ** 32 + file.big(22)) / blockSamples);
  let at = 4;
  for (let isLast = false; !isLast && at < file.room; at += 4 + file.big(at + 1, 3)) isLast = file.byte(at) >= 0x80;
  const startsFrame = (place: number): boolean => file.big(place, 2) >> 1 === 0x7ffc;
  for (let frame = 1; startsFrame(at); frame++) {
    const bytes = file.bytes(at, largestFrame + 2);
    let [crc, end, firstEnd] = [0, 0, NO];
    for (let index = 0; index < Math.min(bytes.length, largestFrame) && end === 0; index++) {
      crc = ((crc << 8) & 0xffff) ^ CRC16[(crc >> 8) ^ bytes[index]];
      if (crc !== 0 || index < 8) continue;
      firstEnd ||= index + 1;
      if (frame === frames || (bytes[index + 1] === 0xff && bytes[index + 2] >> 1 === 0x7c)) end = index + 1;
    }
    at += end || firstEnd;
    if (frame === frames) break;
  }
  return at;
}

const CRC16 = Uint16Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 8;
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc & 0x8000 ? 0x8005 : 0);
  return crc;
});

const MP3_KILOBITS = [
  [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
  [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
];
/** With no tag before them, fewer frames than this may be chance. */
const LEAST_MP3_FRAMES = 8;

function mp3(file: Peek): number {
  const hasTag = file.text(0, 3) === 'ID3';
  const tagBytes = [6, 7, 8, 9].reduce((size, at) => size * 128 + file.byte(at), 0);
  let at = hasTag ? 10 + tagBytes + (file.byte(5) & 0x10 ? 10 : 0) : 0;
  const kindOf = (header: number): number => (header & 0xfffe0c00) >>> 0;
  const kind = kindOf(file.big(at));
  const version = (kind >>> 19) & 3;
  const rate = [44100, 48000, 32000][(kind >> 10) & 3] / [4, NO, 2, 1][version];
  if (kind >>> 21 !== 0x7ff || ((kind >> 17) & 3) !== 1) return NO;
  let frames = 0;
  for (let header = file.big(at); kindOf(header) === kind; header = file.big(at), frames++) {
    const kilobits = MP3_KILOBITS[Number(version === 3)][((header >> 12) & 15) - 1];
    const length = Math.floor(((version === 3 ? 144_000 : 72_000) * kilobits) / rate) + ((header >> 9) & 1);
    if (!(at + length <= file.room)) break;
    at += length;
  }
  if (frames < (hasTag ? 2 : LEAST_MP3_FRAMES)) return NO;
  return file.text(at, 3) === 'TAG' ? at + 128 : at;
}

function midi(file: Peek): number {
  let at = 14;
  for (let track = 0; track < file.big(10, 2); track++) at += file.text(at, 4) === 'MTrk' ? 8 + file.big(at + 4) : NO;
  return at;
}

function voc(file: Peek): number {
  let at = file.little(20, 2);
  while (file.byte(at) > 0 && file.byte(at) <= 9) at += 4 + file.little(at + 1, 3);
  return file.byte(at) === 0 ? at + 1 : at;
}

function adx(file: Peek): number {
  const start = file.big(2, 2) + 4;
  if (file.text(start - 6, 6) !== '(c)CRI') return NO;
  const end = start + Math.ceil(file.big(12) / 32) * file.byte(5) * file.byte(7);
  return file.big(end, 2) === 0x8001 ? end + 4 + file.big(end + 2, 2) : end;
}

function hca(file: Peek): number {
  const isFormat = (file.big(8) & 0x7f7f7f7f) === 0x666d7400;
  return isFormat ? file.big(6, 2) + file.big(16) * file.big(28, 2) : NO;
}

/** A FastTracker module: a header, patterns, and instruments that each have sample headers and then samples. */
function xm(file: Peek): number {
  let at = 60 + file.little(60);
  for (let pattern = 0; pattern < file.little(70, 2); pattern++) at += file.little(at) + file.little(at + 7, 2);
  for (let instrument = 0; instrument < Math.min(file.little(72, 2), 256); instrument++) {
    const [samples, headers] = [Math.min(file.little(at + 27, 2), 64), at + file.little(at)];
    at = headers + 40 * samples;
    for (let sample = 0; sample < samples; sample++) at += file.little(headers + 40 * sample);
  }
  return at;
}

/** Some writers count the header in the size, so the last three frames must each have a predictor and flags. */
function vag(file: Peek): number {
  if (file.big(16) > 96_000 || file.big(12) % 16 !== 0) return NO;
  const end = 48 + file.big(12);
  for (let at = Math.max(end - 48, 64); at < end; at += 16)
    if (!(file.byte(at) < 0x50 && file.byte(at + 1) < 8)) return at;
  return end;
}

export const SOUNDS: Measure[] = [
  { magic: ['RIFF'], extension: 'riff', lengthOf: form((file) => file.little(4)) },
  { magic: ['RIFX', 'FORM'], extension: 'iff', lengthOf: iffOrXmi },
  { magic: ['OggS\0\x02'], lengthOf: ogg },
  { magic: ['fLaC'], lengthOf: flac },
  { magic: ['ID3', '\xff\xfb', '\xff\xfa', '\xff\xf3', '\xff\xf2', '\xff\xe3'], extension: 'mp3', lengthOf: mp3 },
  { magic: ['Extended Module: '], lengthOf: xm },
  { magic: ['MThd\0\0\0\x06'], lengthOf: midi },
  {
    magic: ['MUS\x1a'],
    lengthOf: (file) =>
      file.little(6, 2) === 16 + 2 * file.little(12, 2) ? file.little(4, 2) + file.little(6, 2) : NO,
  },
  { magic: ['Creative Voice File\x1a'], lengthOf: voc },
  { magic: ['.snd\0\0\0'], lengthOf: (file) => file.big(4) + file.big(8) },
  { magic: ['VAGp'], lengthOf: vag },
  { magic: ['\x03\x12\x04'], at: 4, lengthOf: adx },
  { magic: ['HCA\0', '\xc8\xc3\xc1\0'], lengthOf: hca },
];
