import { crc32, deflateSync } from 'node:zlib';
import { bytesOf, le16, le32 } from '../../support/bytes.js';
import { backslashed, laidOut } from './support.js';

const WORDS = [];
for (let seed = 0x100001, low = 0; low < 256; low++) {
  for (let set = 0; set < 5; set++) {
    const [first, second] = [(seed * 125 + 3) % 0x2aaaab, (((seed * 125 + 3) % 0x2aaaab) * 125 + 3) % 0x2aaaab];
    WORDS[set * 256 + low] = (first % 65536) * 65536 + (second % 65536);
    seed = second;
  }
}

function hash(text, set) {
  let [a, b] = [0x7fed7fed, 0xeeeeeeee];
  for (const code of bytesOf(text.toUpperCase())) {
    a = (WORDS[set * 256 + code] ^ (a + b)) >>> 0;
    b = (code + a + b * 33 + 3) >>> 0;
  }
  return a;
}

function encrypted(bytes, firstKey) {
  const out = Buffer.from(bytes);
  for (let at = 0, key = firstKey >>> 0, seed = 0xeeeeeeee; at + 4 <= out.length; at += 4) {
    const plain = out.readUInt32LE(at);
    seed = (seed + WORDS[1024 + (key % 256)]) >>> 0;
    out.writeInt32LE(plain ^ (key + seed), at);
    key = (((~key << 21) + 0x11111111) | (key >>> 11)) >>> 0;
    seed = (plain + seed * 33 + 3) >>> 0;
  }
  return out;
}

/** Sectors have 512 bytes. With `secret`, each file's key depends on its name and place. */
export function buildMpq(given, { secret = false, described = false, map = false, slotCount = 8 } = {}) {
  const files = given.map(({ name, content }) => ({ name: backslashed(name), content }));
  if (described) {
    files.push({ name: '(listfile)', content: bytesOf(files.map(({ name }) => `${name}\r\n`)) });
    files.push({
      name: '(attributes)',
      content: bytesOf(
        le32(100),
        le32(1),
        files.map(({ content }) => le32(crc32(content))),
        le32(0),
      ),
    });
  }
  let offset = 32;
  const blocks = files.map(({ name, content }) => {
    const key = (hash(name.split('\\').at(-1), 3) + offset) ^ content.length;
    const hide = (bytes, step) => (secret ? encrypted(bytes, key + step) : bytes);
    const sectors = Array.from({ length: Math.ceil(content.length / 512) }, (_, index) => {
      const plain = content.subarray(512 * index, 512 * index + 512);
      return hide(deflateSync(plain).length + 1 < plain.length ? bytesOf('\x02', deflateSync(plain)) : plain, index);
    });
    const { offsets, end, data } = laidOut(sectors, 4 * sectors.length + 4);
    const stored = content.length > 0 ? bytesOf(hide(bytesOf([...offsets, end].map(le32)), -1), data) : content;
    offset += stored.length;
    return {
      stored,
      row: [offset - stored.length, stored.length, content.length, secret ? 0x80030200 : 0x80000200].map(le32),
    };
  });
  const slots = Array.from({ length: slotCount }, () => undefined);
  files.forEach(({ name }, block) => {
    let place = hash(name, 0) % slotCount;
    while (slots[place]) place = (place + 1) % slotCount;
    slots[place] = [hash(name, 1), hash(name, 2), 0, block].map(le32);
  });
  const tables = [
    encrypted(bytesOf(slots.map((slot) => slot ?? new Uint8Array(16).fill(0xff))), hash('(hash table)', 3)),
    encrypted(bytesOf(blocks.map(({ row }) => row)), hash('(block table)', 3)),
  ];
  const blocksOffset = offset + 16 * slotCount;
  const header = [
    'MPQ\x1a',
    le32(32),
    le32(blocksOffset + tables[1].length),
    le16(0),
    le16(0),
    [offset, blocksOffset, slotCount, files.length].map(le32),
  ];
  return bytesOf(
    map ? 'HM3W'.padEnd(512, '\0') : '',
    header,
    blocks.map(({ stored }) => stored),
    tables,
  );
}
