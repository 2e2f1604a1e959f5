import { crc32, deflateSync } from 'node:zlib';

/** A seeded generator (mulberry32), with the helpers that the layouts need. */
export function dice(seed) {
  let state = seed * 2654435761 + 1;
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const int = (low, high) => low + Math.floor(next() * (high - low + 1));
  return {
    int,
    chance: (share) => next() < share,
    pick: (...items) => items[int(0, items.length - 1)],
    logInt: (low, high) => Math.round(low * (high / low) ** next()),
    bytes: (length) => Buffer.from(Uint8Array.from({ length }, () => next() * 256)),
    shuffled: (items) =>
      items
        .map((item) => [next(), item])
        .sort((a, b) => a[0] - b[0])
        .map(([, item]) => item),
  };
}

const WORDS = 'stone door hero menu wall tree boss gun map sky fire intro cave ship key rain orc town lamp icon'.split(
  ' ',
);

export function number(value, bytes, big = false) {
  const field = Buffer.alloc(8);
  field.writeBigUInt64LE(BigInt(value));
  return big ? field.subarray(0, bytes).reverse() : field.subarray(0, bytes);
}

export function png(roll, size) {
  const chunk = (tag, body) => {
    const tagged = Buffer.concat([Buffer.from(tag), body]);
    return Buffer.concat([number(body.length, 4, true), tagged, number(crc32(tagged), 4, true)]);
  };
  const header = Buffer.concat([number(size, 4, true), number(1, 4, true), Buffer.from([8, 0, 0, 0, 0])]);
  const pixels = deflateSync(Buffer.concat([Buffer.alloc(1), roll.bytes(size)]));
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', header),
    chunk('IDAT', pixels),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

export function wav(roll, size) {
  const samples = Buffer.alloc(size & ~1);
  const pitch = roll.int(5, 50);
  for (let at = 0; at < samples.length; at += 2)
    samples.writeInt16LE(Math.round(Math.sin(at / pitch) * 9000) + roll.int(0, 99), at);
  const format = Buffer.from('10000000010001002256000044ac000002001000', 'hex');
  const body = Buffer.concat([
    Buffer.from('WAVEfmt '),
    format,
    Buffer.from('data'),
    number(samples.length, 4),
    samples,
  ]);
  return Buffer.concat([Buffer.from('RIFF'), number(body.length, 4), body]);
}

function text(roll, size) {
  let lines = '';
  while (lines.length < size) lines += `${roll.pick(...WORDS)}_${roll.pick(...WORDS)} = ${roll.int(0, 999)}\n`;
  return Buffer.from(lines);
}

/** Small numbers in rows, which look much like a table themselves. */
function mesh(roll, size) {
  const words = Array.from({ length: size >> 2 }, (_, index) => (index % 3 === 0 ? index : roll.int(0, 300)));
  return Buffer.concat([Buffer.from(Uint32Array.from(words).buffer), roll.bytes(size & 3)]);
}

/** A game's own type of file: a signature that nothing knows, its size, and smooth bytes with runs of zeros. */
function sprite(roll, size) {
  const bytes = Buffer.alloc(size);
  for (let at = 16, level = 0; at < size; at += roll.chance(0.02) ? roll.int(4, 90) : 1) {
    level += roll.int(-3, 3);
    bytes[at] = level;
  }
  bytes.writeUInt32LE(size, bytes.write('SPR\x01'));
  bytes.writeUInt16LE(2 ** roll.int(3, 8), 8);
  return bytes;
}

const COMMON = { png, wav, txt: text, msh: mesh, bin: (roll, size) => roll.bytes(size) };
const KINDS = { ...COMMON, spr: sprite };

/** The ways in which games name files, other than by words with an extension. */
const NAMINGS = {
  capitals: (name) => name.toUpperCase(),
  numbers: (name, index) => `${String(index).padStart(5, '0')}${name.slice(-4)}`,
  bare: (name) => name.slice(0, -4),
  deep: (name, index) => `data/${WORDS[(index >> 3) & 15]}/${name}`,
};

/** Files with names of at most `longest` characters. Some sets have no file with a signature. */
export function files(roll, count, longest, largest, { naming, only } = {}) {
  const usual = roll.pick(
    Object.keys(COMMON),
    Object.keys(COMMON),
    ['txt', 'msh', 'bin'],
    ['bin', 'msh'],
    ['wav'],
    ['png', 'txt'],
  );
  const separator = roll.pick('/', '\\');
  return Array.from({ length: count }, (_, index) => {
    const kind = roll.pick(...(only ?? usual));
    const folder = longest > 30 && roll.chance(0.8) ? roll.pick(...WORDS) + separator : '';
    const name = `${folder}${roll.pick(...WORDS)}${longest > 20 && roll.chance(0.5) ? `_${roll.pick(...WORDS)}` : ''}${index}.${kind}`;
    const styled = NAMINGS[naming]?.(name, index) ?? name;
    return { name: styled.slice(-longest), content: KINDS[kind](roll, roll.logInt(60, largest)) };
  });
}
