import { deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { codecs } from '../../src/codecs/index.js';
import { dice, files, number } from './contents.js';

const alignUp = (value, step) => Math.ceil(value / step) * step;
const padded = (bytes, length, filler = 0) => Buffer.concat([bytes, Buffer.alloc(length - bytes.length, filler)]);
const sum = (buffers) => buffers.reduce((total, { length }) => total + length, 0);

async function packer(name) {
  const builtIn = { zlib: deflateSync, deflate: deflateRawSync, gzip: gzipSync }[name];
  if (builtIn) return builtIn;
  const codec = await codecs.load(name);
  await codec.loadEncoder?.();
  return (content) => Buffer.from(codec.encode(content, { name }));
}

/** The choices that make up a format. The same seed gives the same format. */
export function inventFormat(seed) {
  const roll = dice(seed);
  const kind = roll.pick('pairs', 'pairs', 'pairs', 'pairs', 'ends', 'offsets', 'sizes', 'records', 'records');
  const isRecords = kind === 'records';
  const place = isRecords ? 'start' : roll.pick('start', 'start', 'pointer', 'pointer', 'footer', 'beside');
  const names = isRecords
    ? roll.pick('fixed', 'terminated', 'counted', 'tag')
    : roll.pick('fixed', 'fixed', 'terminated', 'counted', 'pool', 'apart', 'none');
  const scrambling =
    isRecords || !['fixed', 'terminated', 'counted'].includes(names)
      ? 'none'
      : roll.pick('none', 'none', 'none', 'none', 'zlib', 'xor');
  const codec =
    kind === 'ends' || names === 'tag'
      ? undefined
      : roll.pick(...Array(8), 'zlib', 'zlib', 'deflate', 'lz4', 'lzss', 'lzo1x', 'zstd');
  const alignment = kind === 'offsets' ? 1 : roll.pick(1, 1, 1, 4, 16, ...(isRecords ? [2] : [512, 2048]));
  const isParallel = kind === 'pairs' && ['apart', 'none'].includes(names) && roll.chance(0.3);
  const placing = { pairs: ['offset', 'size'], ends: ['offset', 'end'], offsets: ['offset'] }[kind] ?? ['size'];
  const extras = Array.from({ length: roll.pick(0, 0, 1, 2, 3) }, () =>
    roll.pick('hash', 'flags', 'time', 'byte', 'index'),
  );
  const nameField = { pool: ['nameAt'], apart: [], none: [] }[names] ?? ['name'];
  return {
    kind,
    place: scrambling === 'zlib' ? 'pointer' : place,
    names,
    scrambling,
    codec,
    alignment,
    isParallel,
    big: roll.chance(0.3),
    offsetBytes: roll.pick(4, 4, 4, 4, 8),
    sizeBytes: kind === 'pairs' ? roll.pick(4, 4, 4, 4, 8, 2, 3) : 4,
    inSectors: alignment >= 512 && kind === 'pairs' && roll.chance(0.6),
    isRelative: place !== 'beside' && roll.chance(0.3),
    isShuffled: kind === 'pairs' && !isParallel && roll.chance(0.25),
    nameBytes: roll.pick(13, 16, 24, 32, 56, 64, 128, 256),
    lengthBytes: roll.pick(1, 2, 4),
    countBytes: roll.pick(4, 4, 2),
    isCounted: !isRecords || roll.chance(0.5),
    magic: roll.chance(0.8) ? Buffer.from(Array.from({ length: 4 }, () => roll.int(65, 90))) : Buffer.alloc(0),
    reserved: roll.pick(0, 0, 4, 8, 20),
    key: Buffer.from(Array.from({ length: roll.pick(1, 1, 2, 4, 5) }, () => roll.int(1, 255))),
    fields: roll.shuffled([...placing, ...extras, ...nameField, ...(codec ? ['unpacked'] : [])]),
  };
}

function nameBytesOf({ isWide, big }, name) {
  const bytes = Buffer.from(name, isWide ? 'utf16le' : 'latin1');
  return isWide && big ? bytes.swap16() : bytes;
}

function spell(format, spelling, { name, junk }) {
  const { big, isWide, nameBytes, lengthBytes, namePadding, countsTerminator, nameAlignment = 1 } = format;
  const [bare, ended] = [name, `${name}\0`].map((text) => nameBytesOf(format, text));
  const aligned = (bytes) => padded(bytes, alignUp(bytes.length, nameAlignment));
  const spellings = {
    fixed: () =>
      namePadding === 'spaces'
        ? padded(bare, nameBytes, 32)
        : padded(ended, nameBytes * (isWide ? 2 : 1), namePadding === 'junk' ? junk : 0),
    terminated: () => aligned(ended),
    counted: () =>
      Buffer.concat([
        number(name.length + Number(Boolean(countsTerminator)), lengthBytes, big),
        aligned(countsTerminator ? ended : bare),
      ]),
    tag: () => bare,
    bare: () => bare,
  };
  return spellings[spelling]();
}

function fieldBytes(format, field, entry) {
  if (field === 'name') return spell(format, format.names, entry);
  const { big, offsetBytes, sizeBytes } = format;
  const [value, bytes] = {
    offset: [entry.offset, offsetBytes],
    end: [entry.offset + entry.stored.length, offsetBytes],
    size: [entry.stored.length + entry.counted, sizeBytes],
    unpacked: [entry.isPacked || format.storing !== 'zero' ? entry.content.length : 0, sizeBytes === 8 ? 8 : 4],
    isPacked: [Number(entry.isPacked), format.lengthBytes],
    nameAt: [entry.nameAt, 4],
    nameLength: [entry.name.length, 2],
    hash: [entry.hash, 4],
    flags: [entry.hash & 1, 2],
    time: [1_000_000_000 + (entry.hash >>> 12), 4],
    byte: [entry.hash % 5, 1],
    index: [entry.index, 4],
    zero: [0, 4],
  }[field];
  return number(value, bytes, big);
}

/** The rows, and the names that are kept apart from them. `start` is the table's place, for pointers that count from 0. */
function tableParts(format, entries, start, endRow) {
  const { fields, isParallel, names, nameBytes, ending, isPoolFirst } = format;
  const apart = names === 'apart' && nameBytes <= 64 ? 'fixed' : fields.includes('nameLength') ? 'bare' : 'terminated';
  const strings = names === 'pool' || names === 'apart' ? entries.map((entry) => spell(format, apart, entry)) : [];
  const columns = isParallel ? [fields.filter((field) => field !== 'size'), ['size']] : [fields];
  const rowsOf = () =>
    (format.isAllParallel ? fields.map((field) => [field]) : columns).flatMap((some) =>
      [...entries, ...(endRow ? [endRow] : [])].flatMap((entry) =>
        some.map((field) => fieldBytes(format, field, entry)),
      ),
    );
  let nameAt = format.isPoolAbsolute ? start + (isPoolFirst ? 0 : sum(rowsOf())) : 0;
  for (const [index, string] of strings.entries()) {
    entries[index].nameAt = nameAt;
    nameAt += string.length;
  }
  const blank =
    ending === 'blank' ? Buffer.alloc(sum(fields.map((field) => fieldBytes(format, field, BLANK)))) : NOTHING;
  return { rows: Buffer.concat([...rowsOf(), blank]), pool: Buffer.concat(strings) };
}

const NOTHING = Buffer.alloc(0);
const BLANK = {
  ...{ name: '', content: NOTHING, stored: NOTHING, junk: 0, isPacked: false },
  ...{ offset: 0, counted: 0, nameAt: 0, hash: 0, index: 0 },
};

/** The fields of the header, of the footer, and of the prelude that comes just before the rows. */
export function framingOf({ kind, place, scrambling, isCounted, magic }) {
  const opening = magic.length > 0 ? ['magic', 'version'] : [];
  const count = isCounted ? ['count'] : [];
  if (place === 'footer') return { header: [...opening, 'reserved'], prelude: [], footer: [...count, 'tableAt'] };
  const pointer = place === 'pointer' && kind !== 'records' ? ['tableAt'] : [];
  const sizes = scrambling === 'zlib' ? ['tableSize', 'plainSize'] : [];
  return { header: [...opening, ...count, ...pointer, ...sizes, 'reserved'], prelude: [], footer: [] };
}

function framingBytes(format, fields, numbers) {
  const { big, magic, reserved, countBytes, pointerBytes = 4 } = format;
  const fixed = {
    magic,
    version: number(1, 4, big),
    reserved: Buffer.alloc(reserved),
    title: padded(Buffer.from('Packed with Builder 1.2'), 48),
    stamp: number(0x5f3a_91c7, 4, big),
  };
  const widthOf = (field) => (field === 'count' ? countBytes : pointerBytes);
  return Buffer.concat(fields.map((field) => fixed[field] ?? number(numbers[field] ?? 0, widthOf(field), big)));
}

async function inventEntries(format, roll, { least = 6, most = 150, largest = 20_000 }) {
  const { names, codec, storing, tags, style } = format;
  const longest = names === 'fixed' || names === 'apart' ? format.nameBytes - 1 : 60;
  const pack = codec ? await packer(codec) : (content) => content;
  return files(roll, roll.logInt(least, most), longest, largest, style).map(({ name, content: full }, index) => {
    const tag = String.fromCharCode(...Array.from({ length: 4 }, () => roll.int(65, 90)));
    const content = format.hasEmpty && index % 11 === 4 ? NOTHING : full;
    const packed = content.length > 0 ? pack(content) : content;
    const isPacked = packed !== content && (!storing || packed.length < content.length * 0.95);
    const prefix = format.hasSizeInEntry ? number(content.length, 4, format.big) : NOTHING;
    const stored = Buffer.concat([prefix, isPacked ? packed : content]);
    const own = {
      content,
      stored,
      index,
      isPacked,
      hash: roll.int(0, 2 ** 32 - 1),
      junk: Buffer.from([0xcd, index % 256, 0x41, 0xf0, 0x12]),
    };
    return { ...BLANK, ...own, name: names === 'tag' ? (tags ? roll.pick(...tags) : tag) : name };
  });
}

/**
 * An archive of a format. `entries` has each one's name, content, and place in `data`. Where the table is in a file of
 * its own, that is `index`.
 */
export async function buildArchive(format, seed, extent = format.extent ?? {}) {
  const roll = dice(seed + 1e6);
  const entries = await inventEntries(format, roll, extent);
  const build = format.kind === 'records' ? buildRecords : buildWithTable;
  return { ...(await build(format, entries, roll)), entries, hasNames: format.names !== 'none' };
}

function buildRecords(format, entries) {
  const { alignment, filler, fields, trailer = [], ending } = format;
  const { header } = format.framing ?? framingOf(format);
  const bytesOf = (some, entry) => some.map((field) => fieldBytes(format, field, entry));
  let at = framingBytes(format, header, {}).length;
  const records = entries.flatMap((entry) => {
    const headerBytes = sum(bytesOf(fields, entry));
    if (format.countsHeader) entry.counted = headerBytes;
    entry.at = at + headerBytes;
    const end = format.alignsRecords
      ? alignUp(entry.at + entry.stored.length, alignment)
      : entry.at + alignUp(entry.stored.length, alignment);
    const parts = [...bytesOf(fields, entry), padded(entry.stored, end - entry.at, filler), ...bytesOf(trailer, entry)];
    at += sum(parts);
    return parts;
  });
  const last = Buffer.alloc(ending === 'blank' ? sum(bytesOf(fields, entries[0])) : 0);
  const numbers = { count: entries.length, fileSize: at + last.length };
  return { data: Buffer.concat([framingBytes(format, header, numbers), ...records, last]) };
}

async function buildWithTable(format, entries, roll) {
  const { kind, place, alignment, scrambling, filler, key, isPoolFirst } = format;
  const { header, prelude, footer } = format.framing ?? framingOf(format);
  const [headerBytes, preludeBytes] = [header, prelude].map((fields) => framingBytes(format, fields, {}).length);
  const pack = scrambling === 'zlib' ? await packer(format.tableCodec ?? 'zlib') : (bytes) => bytes;
  const order = format.isShuffled ? roll.shuffled(entries) : entries;
  const body = order.map(({ stored }) => padded(stored, alignUp(stored.length, alignment), filler));
  // With no sizes, nothing tells an entry from its padding.
  if (kind === 'offsets') for (const [index, entry] of order.entries()) entry.stored = body[index];
  const numbers = { count: entries.length, dataSize: sum(body) };

  /** Places the entries from `start` on, and gives the table that says so. */
  const tableFor = (start) => {
    const tableAt = place === 'start' || place === 'beside' ? headerBytes : start + numbers.dataSize;
    const base = format.isRelative ? start : format.isFromHeader ? headerBytes : 0;
    const offsetOf = (at) => (at - base) / (format.inSectors ? alignment : 1);
    let at = start;
    for (const [index, entry] of order.entries()) {
      Object.assign(entry, { at, offset: offsetOf(at) });
      at += body[index].length;
    }
    const endRow = format.hasEndRow && { ...BLANK, offset: offsetOf(at) };
    const { rows, pool } = tableParts(format, entries, tableAt + preludeBytes, endRow);
    const plain = Buffer.concat(isPoolFirst ? [pool, rows] : [rows, pool]);
    const table = scrambling === 'xor' ? plain.map((byte, each) => byte ^ key[each % key.length]) : pack(plain);
    Object.assign(numbers, {
      dataAt: start,
      tableAt: tableAt + (isPoolFirst ? pool.length : 0),
      tableSize: table.length,
      plainSize: plain.length,
      poolAt: tableAt + preludeBytes + (isPoolFirst ? 0 : rows.length),
      poolSize: pool.length,
    });
    return Buffer.concat([framingBytes(format, prelude, numbers), table]);
  };
  const tableBytes = place === 'start' ? tableFor(alignUp(headerBytes, alignment)).length : 0;
  const start = place === 'beside' ? 0 : alignUp(headerBytes + tableBytes, alignment);
  const table = tableFor(start);
  const footerBytes = framingBytes(format, footer, {}).length;
  numbers.fileSize =
    start + numbers.dataSize + (place === 'start' || place === 'beside' ? 0 : table.length) + footerBytes;
  const [opening, closing] = [header, footer].map((fields) => framingBytes(format, fields, numbers));
  if (place === 'beside') return { data: Buffer.concat(body), index: Buffer.concat([opening, table]) };
  const front = padded(Buffer.concat(place === 'start' ? [opening, table] : [opening]), start, filler);
  return { data: Buffer.concat([front, ...body, place === 'start' ? NOTHING : table, closing]) };
}
