import { codecs } from '../codecs/index.js';
import { MemorySource, Source } from '../io/index.js';
import { keysIn } from './keys.js';
import { BARE_CODECS } from './priors.js';
import { numberType, Region } from './region.js';
import { range } from './rows.js';
import { HEAD_BYTES, pointerTargets } from './search/places.js';
import { attempt, inflateAt, MOST_TABLE_RATIO, MOST_UNPACKED_BYTES, streamCodecAt } from './streams.js';
import { type Range, Subject } from './subject.js';

const MOST_PACKED_BYTES = 2 ** 24;
/** With no header to go by, a stream has to be unpacked many times. */
const MOST_BARE_BYTES = 2 ** 18;
const MOST_BARE_EFFORT = 3e6;
const MOST_STREAMS = 4;
const MOST_KEYS = 3;
const LEAST_KEY_STRENGTH = 20;
const LEAST_TABLE_BYTES = 24;

interface Unpacked {
  bytes: Uint8Array;
  stored: Range;
}

function subjectIn({ index, data }: Subject, codec: string, { bytes, stored }: Unpacked): Subject {
  const table = new Region(new MemorySource(bytes, index.source.name), index.effort);
  return new Subject(index, data, table, { kind: 'packed', codec, stored });
}

/** The streams in the head or behind a pointer, each as a subject whose table is what it unpacks to. */
export async function packedTables(plain: Subject): Promise<Subject[]> {
  // A pointer to the table is more telling than a stream in the head, which may be the first entry.
  const places = [
    ...farTargets(plain)
      .slice(0, 24)
      .flatMap((at) => range(at, at + 72)),
    ...range(0, HEAD_BYTES / 2),
  ];
  const subjects: Subject[] = [];
  for (const at of new Set(places)) {
    const codec = streamCodecAt(plain.index, at);
    if (!codec || codec === 'explode' || subjects.length === MOST_STREAMS) continue;
    const unpacked = await unpack(plain, at, codec);
    if (unpacked && unpacked.bytes.length >= LEAST_TABLE_BYTES) subjects.push(subjectIn(plain, codec, unpacked));
  }
  return [...(await closingTables(plain)), ...(await bareTables(plain)), ...subjects];
}

/** Where pointers lead past the header. Any two scrambled bytes pass for a narrow pointer, so the wide ones come first. */
function farTargets({ fields, table, pointers }: Subject): number[] {
  const wide = fields.filter(({ type }) => type.bytes >= 4);
  const targets = [
    ...pointers.slice(0, 6),
    ...pointerTargets({ fields: wide, table }).slice(0, 8),
    ...pointerTargets({ fields, table }),
  ];
  return [...new Set(targets)].filter((at) => at > 128);
}

async function unpack({ index, fields }: Subject, at: number, name: string): Promise<Unpacked | undefined> {
  const room = Math.min(index.size - at, MOST_PACKED_BYTES);
  if (name === 'zlib' || name === 'gzip') {
    const found = inflateAt(index, at, room, name);
    return found && { bytes: found.output, stored: [at, at + found.consumed] };
  }
  // The other codecs do not say where they stopped, so the stream must end with the file or have its size stated.
  const stated = [
    ...range(1, 5).map((back) => index.number(at - 4 * back, fields[0].type)),
    ...fields.slice(0, 30).map(({ value }) => value),
  ];
  for (const size of [...new Set([...stated, room])]
    .filter((each) => each > 16 && each <= room)
    .sort((a, b) => a - b)
    .slice(0, 10)) {
    const bytes = await decode(index, at, size, name);
    if (bytes) return { bytes, stored: [at, at + size] };
  }
  return undefined;
}

async function decode(region: Region, at: number, size: number, name: string): Promise<Uint8Array | undefined> {
  const codec = await codecs.load(name);
  const bytes = attempt(() =>
    codec.decode(region.read(at, size), Math.min(size * MOST_TABLE_RATIO, MOST_UNPACKED_BYTES), { name }),
  );
  region.effort.spent += 2000 + size + (bytes?.length ?? 0) / 4;
  return bytes;
}

/** A stream with no header of its own is known by two fields: one gives its size, and the other what it unpacks to. */
async function bareTables(plain: Subject): Promise<Subject[]> {
  const { index } = plain;
  const limit = index.effort.spent + MOST_BARE_EFFORT;
  const fields = plain.fields.filter(
    ({ type, doubt, value }) => type.bytes === 4 && doubt < 4 && value <= 16 * MOST_BARE_BYTES,
  );
  const headerEnd = Math.max(
    ...fields
      .filter(({ from }) => from === 'start')
      .slice(0, 3)
      .map(({ at }) => at + 4),
    0,
  );
  const pointed = plain.pointers.filter((at) => at > index.size / 2).slice(0, 3);
  for (const { value: size, type } of fields) {
    const unpacked = fields.filter((each) => each.type === type && each.value > size && each.value <= 32 * size);
    if (size < LEAST_TABLE_BYTES || size > MOST_BARE_BYTES || unpacked.length === 0) continue;
    // It ends with the file or before a footer, or follows the header.
    const last = [...pointed, index.size - size].filter((at) => index.size - at - size <= 64);
    const places = [...last, ...range(0, 8).map((words) => headerEnd + 4 * words)];
    for (const at of new Set(places.filter((each) => each >= 0 && each + size <= index.size))) {
      for (const codec of BARE_CODECS.slice(0, 4)) {
        if (index.effort.spent > limit) return [];
        const bytes = await decode(index, at, size, codec);
        if (bytes && unpacked.some(({ value }) => value === bytes.length))
          return [subjectIn(plain, codec, { bytes, stored: [at, at + size] })];
      }
    }
  }
  return [];
}

/** The same, for a stream behind a pointer that has only its stored size before it, and ends with the file. */
async function closingTables(plain: Subject): Promise<Subject[]> {
  const { index, pointers } = plain;
  for (const at of pointers.slice(0, 6).flatMap((pointer) => [pointer + 4, pointer + 8])) {
    const size = index.size - at;
    const isStated = [false, true].some((big) => index.number(at - 4, numberType(4, big)) === size);
    for (const codec of isStated && size <= MOST_PACKED_BYTES ? BARE_CODECS.slice(0, 3) : []) {
      const bytes = await decode(index, at, size, codec);
      if (bytes && bytes.length > size) return [subjectIn(plain, codec, { bytes, stored: [at, index.size] })];
    }
  }
  return [];
}

/** A file seen through a repeating key that starts at its first byte. */
class XorSource extends Source {
  private readonly inner: Source;
  private readonly key: Uint8Array;

  constructor(inner: Source, key: Uint8Array) {
    super(inner.name, inner.size);
    this.inner = inner;
    this.key = key;
  }

  protected fill(target: Uint8Array, offset: number): void {
    this.inner.readInto(target, offset);
    const { key } = this;
    for (let at = 0, phase = offset % key.length; at < target.length; at++) {
      target[at] ^= key[phase];
      if (++phase === key.length) phase = 0;
    }
  }
}

export function xorView(region: Region, key: Uint8Array): Region {
  return new Region(new XorSource(region.source, key), region.effort);
}

/** The subject under each of the keys that make some place look most like a table. */
export function xorTables(plain: Subject): Subject[] {
  const { index, data } = plain;
  const places = [16, 64, ...farTargets(plain).slice(0, 10)];
  const windows = [1024, 256, 80].flatMap((bytes): Range[] => [
    ...places.map((at): Range => [at, at + bytes]),
    [index.size - bytes - 16, index.size - 16],
  ]);
  const keys = new Map<string, { key: Uint8Array; strength: number }>();
  for (const [start, end] of windows) {
    for (const { key, strength } of keysIn(index, Math.max(start, 0), end))
      keys.set(key.join(), { key, strength: strength + (keys.get(key.join())?.strength ?? 0) });
  }
  const strongest = [...keys.values()].sort((a, b) => b.strength - a.strength).slice(0, MOST_KEYS);
  const least = Math.max(LEAST_KEY_STRENGTH, (strongest[0]?.strength ?? 0) / 8);
  return strongest
    .filter(({ strength }) => strength >= least)
    .map(({ key }) => new Subject(index, data, xorView(index, key), { kind: 'xor', key }));
}
