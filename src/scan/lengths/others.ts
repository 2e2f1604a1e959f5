import { alignUp } from '../../io/index.js';
import { type Measure, NO, type Peek } from '../peek.js';

const BOXES = /^(moov|mdat|free|skip|wide|moof|mfra|sidx|styp|meta|uuid|pdin|udta)$/;

function mp4(file: Peek): number {
  const first = file.big(0);
  let at = first;
  if (first < 16 || first > 256) return NO;
  while (BOXES.test(file.text(at + 4, 4))) {
    const size = file.big(at) === 1 ? file.big(at + 8, 8) : file.big(at);
    if (!(size >= 8)) return NO;
    at += size;
  }
  return at > first ? at : NO;
}

/** An EBML header, then one segment. Each is an id of four bytes and a size whose first byte says how long it is. */
function matroska(file: Peek): number {
  const endOf = (at: number): number => {
    const bytes = Math.clz32(file.byte(at + 4)) - 23;
    const size = (file.byte(at + 4) & (0xff >> bytes)) * 256 ** (bytes - 1) + file.big(at + 5, bytes - 1);
    return at + 4 + bytes + size;
  };
  const segment = endOf(0);
  return file.big(segment) === 0x18538067 ? endOf(segment) : NO;
}

function smacker(file: Peek): number {
  const frames = file.little(12) + (file.byte(20) & 1);
  if (file.little(4) > 4096 || file.little(8) > 4096 || !(5 * frames < file.room)) return NO;
  let length = 104 + 5 * frames + file.little(52);
  for (let frame = 0; frame < frames; frame++) length += file.little(104 + 4 * frame) & ~3;
  return length;
}

function bink(file: Peek): number {
  return file.little(20) <= 7680 && file.little(24) <= 4800 && file.little(12) < file.little(4)
    ? 8 + file.little(4)
    : NO;
}

/** An MPEG program stream: packs and packets, up to its end code or the last of them. */
function mpeg(file: Peek): number {
  let [at, packets] = [0, 0];
  for (let code = file.big(at); code >= 0x1b9 && code <= 0x1ff; code = file.big(at), packets++) {
    if (code === 0x1b9) return packets > 2 ? at + 4 : NO;
    if (code === 0x1ba) at += file.byte(at + 4) >> 6 === 1 ? 14 + (file.byte(at + 13) & 7) : 12;
    else at += 6 + file.big(at + 4, 2);
  }
  return packets > 4 ? at : NO;
}

function flv(file: Peek): number {
  let at = 13;
  while ([8, 9, 18].includes(file.byte(at)) && file.big(at + 11 + file.big(at + 1, 3)) === 11 + file.big(at + 1, 3))
    at += 15 + file.big(at + 1, 3);
  return file.big(5) === 9 && at > 13 ? at : NO;
}

/** Windows Media: objects with a GUID and a size. The file's size is in the one with its properties. */
function asf(file: Peek): number {
  for (let at = 30; at < file.little(16, 8) && at < 2 ** 20; at += file.little(at + 16, 8) || NO)
    if (file.little(at) === 0x8cabdca1) return file.little(at + 40, 8);
  return NO;
}

/** Where the last table of a font ends. Its directory starts at `at`. */
function fontEnd(file: Peek, at = 0): number {
  const tables = file.big(at + 4, 2);
  if (!(tables >= 4 && tables <= 64)) return NO;
  let [end, hasHead] = [0, false];
  for (let row = at + 12; row < at + 12 + 16 * tables; row += 16) {
    if (!/^[\w/ ]{4}$/.test(file.text(row, 4))) return NO;
    hasHead ||= file.text(row, 4) === 'head' && file.big(file.big(row + 8) + 12) === 0x5f0f3cf5;
    end = Math.max(end, file.big(row + 8) + file.big(row + 12));
  }
  const padded = alignUp(end, 4);
  return hasHead ? (file.little(end, padded - end) === 0 ? padded : end) : NO;
}

function fontCollection(file: Peek): number {
  const fonts = file.big(8);
  return fonts <= 64
    ? Math.max(...Array.from({ length: fonts }, (_, font) => fontEnd(file, file.big(12 + 4 * font))))
    : NO;
}

/** A ZIP ends with the record that says how far before it the directory is. */
function zip(file: Peek): number {
  let at = 0;
  while (file.little(at) === 0x04034b50) {
    const dataAt = at + 30 + file.little(at + 26, 2) + file.little(at + 28, 2);
    at = file.byte(at + 6) & 8 ? afterDescriptor(file, dataAt) : dataAt + storedSize(file, at);
  }
  while (file.little(at) === 0x02014b50)
    at += 46 + file.little(at + 28, 2) + file.little(at + 30, 2) + file.little(at + 32, 2);
  if (file.little(at) === 0x06064b50) at += 12 + file.little(at + 4, 8) + 20;
  return file.little(at) === 0x06054b50 ? at + 22 + file.little(at + 20, 2) : NO;
}

/** With all ones in its field, the size is the second number of the ZIP64 extra field, which comes first. */
function storedSize(file: Peek, header: number): number {
  const size = file.little(header + 18);
  return size === 0xffffffff ? file.little(header + 30 + file.little(header + 26, 2) + 12, 8) : size;
}

/** The header after data whose size follows it, in a descriptor of 32-bit or 64-bit numbers. */
function afterDescriptor(file: Peek, dataAt: number): number {
  for (let at = file.find(0x50, dataAt); at < file.room; at = file.find(0x50, at + 1)) {
    if (file.byte(at + 1) !== 0x4b || ![0x0403, 0x0201].includes(file.little(at + 2, 2))) continue;
    if (
      [12, 16].some((bytes) => file.little(at - 8) === at - bytes - dataAt) ||
      file.little(at - 16, 8) === at - 24 - dataAt
    )
      return at;
  }
  return NO;
}

export const OTHERS: Measure[] = [
  { magic: ['ftyp'], at: 4, lengthOf: mp4 },
  { magic: ['\x1a\x45\xdf\xa3'], lengthOf: matroska },
  { magic: ['SMK2', 'SMK4'], lengthOf: smacker },
  { magic: ['BIK', 'KB2'], lengthOf: bink },
  { magic: ['\0\0\x01\xba'], lengthOf: mpeg },
  { magic: ['FLV\x01'], lengthOf: flv },
  { magic: ['\x30\x26\xb2\x75\x8e\x66\xcf\x11'], lengthOf: asf },
  { magic: ['\0\x01\0\0\0', 'OTTO\0', 'true\0'], lengthOf: fontEnd },
  { magic: ['ttcf\0'], lengthOf: fontCollection },
  { magic: ['wOFF', 'wOF2'], lengthOf: (file) => (file.big(14, 2) === 0 && file.big(12, 2) <= 64 ? file.big(8) : NO) },
  { magic: ['glTF\x02\0\0\0'], lengthOf: (file) => (file.text(16, 4) === 'JSON' ? file.little(8) : NO) },
  { magic: ['PK\x03\x04'], lengthOf: zip },
  { magic: ['7z\xbc\xaf\x27\x1c'], lengthOf: (file) => 32 + file.little(12, 8) + file.little(20, 8) },
  { magic: ['MSCF\0\0\0\0'], lengthOf: (file) => file.little(8) },
];
