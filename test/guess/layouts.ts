import { deflateRawSync, deflateSync } from 'node:zlib';
import { codecs } from '../../src/codecs/index.js';
import { dice, files, number } from './contents.js';

const alignUp = (value, step) => Math.ceil(value / step) * step;
const padded = (bytes, length) => Buffer.concat([bytes, Buffer.alloc(length - bytes.length)]);
const sum = (buffers) => buffers.reduce((total, { length }) => total + length, 0);

async function packer(name) {
  if (name === 'zlib' || name === 'deflate') return name === 'zlib' ? deflateSync : deflateRawSync;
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

function fieldBytes(format, field, entry) {
  const { big, names, nameBytes, lengthBytes, offsetBytes, sizeBytes } = format;
  const name = Buffer.from(entry.name);
  const spellings = {
    fixed: () => padded(name, nameBytes),
    terminated: () => padded(name, name.length + 1),
    counted: () => Buffer.concat([number(name.length, lengthBytes, big), name]),
    tag: () => name,
  };
  const values = {
    offset: [entry.offset, offsetBytes],
    end: [entry.offset + entry.stored.length, offsetBytes],
    size: [entry.stored.length, sizeBytes],
    unpacked: [entry.content.length, 4],
    nameAt: [entry.nameAt, 4],
    hash: [entry.hash, 4],
    flags: [entry.hash & 1, 2],
    time: [1_000_000_000 + (entry.hash >>> 12), 4],
    byte: [entry.hash % 5, 1],
    index: [entry.index, 4],
  };
  return field === 'name' ? spellings[names]() : number(values[field][0], values[field][1], big);
}

function tableBytes(format, entries) {
  const rows = (fields) => entries.flatMap((entry) => fields.map((field) => fieldBytes(format, field, entry)));
  const { fields, isParallel, names, nameBytes } = format;
  const main = isParallel ? [...rows(fields.filter((field) => field !== 'size')), ...rows(['size'])] : rows(fields);
  const strings = entries.map(({ name }) =>
    padded(Buffer.from(name), names === 'apart' && nameBytes <= 64 ? nameBytes : name.length + 1),
  );
  return Buffer.concat([...main, ...(names === 'pool' || names === 'apart' ? strings : [])]);
}

/**
 * An archive of a format. `entries` has each one's name, content, and place in `data`. Where the table is in a file of
 * its own, that is `index`.
 */
export async function buildArchive(format, seed, { most = 150, largest = 20_000 } = {}) {
  const roll = dice(seed + 1e6);
  const { kind, place, names, big, alignment, codec, scrambling } = format;
  const longest = names === 'fixed' || names === 'apart' ? format.nameBytes - 1 : 60;
  const pack = codec ? await packer(codec) : (content) => content;
  let nameAt = 0;
  const entries = files(roll, roll.logInt(6, most), longest, largest).map(({ name, content }, index) => {
    const tag = String.fromCharCode(...Array.from({ length: 4 }, () => roll.int(65, 90)));
    const entry = {
      name: names === 'tag' ? tag : name,
      content,
      stored: pack(content),
      index,
      nameAt,
      offset: 0,
      at: 0,
    };
    nameAt += name.length + 1;
    return { ...entry, hash: roll.int(0, 2 ** 32 - 1) };
  });
  const count = format.isCounted ? number(entries.length, format.countBytes, big) : Buffer.alloc(0);
  const opening = Buffer.concat([format.magic, ...(format.magic.length > 0 ? [number(1, 4, big)] : [])]);
  const reserved = Buffer.alloc(format.reserved);
  const listed = { entries, hasNames: names !== 'none' };
  if (kind === 'records') {
    const parts = [opening, count, reserved];
    for (const entry of entries) {
      parts.push(...format.fields.map((field) => fieldBytes(format, field, entry)));
      entry.at = sum(parts);
      parts.push(padded(entry.stored, alignUp(entry.stored.length, alignment)));
    }
    return { data: Buffer.concat(parts), ...listed };
  }

  const pointerBytes = place === 'pointer' ? (scrambling === 'zlib' ? 12 : 4) : 0;
  const headerBytes = opening.length + reserved.length + pointerBytes + (place === 'footer' ? 0 : count.length);
  const tableLength = tableBytes(format, entries).length;
  const start = place === 'beside' ? 0 : alignUp(headerBytes + (place === 'start' ? tableLength : 0), alignment);
  const body = [];
  for (const entry of format.isShuffled ? roll.shuffled(entries) : entries) {
    entry.at = start + sum(body);
    entry.offset = (entry.at - (format.isRelative ? start : 0)) / (format.inSectors ? alignment : 1);
    body.push(padded(entry.stored, alignUp(entry.stored.length, alignment)));
  }
  const plain = tableBytes(format, entries);
  const keyed = scrambling === 'xor' ? plain.map((byte, at) => byte ^ format.key[at % format.key.length]) : plain;
  const table = scrambling === 'zlib' ? deflateSync(plain) : keyed;
  const tableAt = number(start + sum(body), 4, big);
  const pointer =
    scrambling === 'zlib' ? [tableAt, number(table.length, 4, big), number(plain.length, 4, big)] : [tableAt];
  const header = (...parts) => padded(Buffer.concat(parts), start);
  const layouts = {
    start: () => [header(opening, count, reserved, table), ...body],
    pointer: () => [header(opening, count, ...pointer, reserved), ...body, table],
    footer: () => [header(opening, reserved), ...body, table, count, tableAt],
    beside: () => body,
  };
  const index = place === 'beside' ? Buffer.concat([opening, count, reserved, table]) : undefined;
  return { data: Buffer.concat(layouts[place]()), index, ...listed };
}
