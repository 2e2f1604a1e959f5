import { inflate } from '#platform/zlib';
import { codecs } from '../codecs/index.js';
import { GrafsError, MemorySource, Source } from '../io/index.js';
import { Region } from './region.js';
import { best, range } from './rows.js';
import { HEAD_BYTES, pointerTargets } from './search/places.js';
import { streamCodecAt } from './streams.js';
import { type Range, Subject } from './subject.js';

const MOST_PACKED_BYTES = 2 ** 24;
const MOST_TABLE_BYTES = 2 ** 26;
const MOST_STREAMS = 4;
const LONGEST_KEY = 16;
const MOST_KEYS = 4;
/** The share of zeros in a table that is mostly names. Chance gives far less. */
const LEAST_ZEROS = 0.1;

/** The streams in the head or behind a pointer, each as a subject whose table is what it unpacks to. */
export async function packedTables(plain: Subject): Promise<Subject[]> {
  const { index, data } = plain;
  // A pointer to the table is more telling than a stream in the head, which may be the first entry.
  const places = [
    ...farTargets(plain)
      .slice(0, 24)
      .flatMap((at) => range(at, at + 72)),
    ...range(0, HEAD_BYTES / 2),
  ];
  const subjects: Subject[] = [];
  for (const at of new Set(places)) {
    const codec = streamCodecAt(index, at);
    const unpacked =
      codec && codec !== 'explode' && subjects.length < MOST_STREAMS ? await unpack(plain, at, codec) : undefined;
    if (!unpacked || unpacked.bytes.length < 24) continue;
    const table = new Region(new MemorySource(unpacked.bytes, index.source.name), index.effort);
    subjects.push(new Subject(index, data, table, { kind: 'packed', codec: codec as string, stored: unpacked.stored }));
  }
  return subjects;
}

/** Where pointers lead past the header. Any two scrambled bytes pass for a narrow pointer, so the wide ones come first. */
function farTargets({ fields, table }: Subject): number[] {
  const wide = fields.filter(({ type }) => type.bytes >= 4);
  const targets = [...pointerTargets({ fields: wide, table }).slice(0, 8), ...pointerTargets({ fields, table })];
  return [...new Set(targets)].filter((at) => at > 128);
}

async function unpack(
  { index, fields }: Subject,
  at: number,
  name: string,
): Promise<{ bytes: Uint8Array; stored: Range } | undefined> {
  const input = index.source.read(at, Math.min(index.size - at, MOST_PACKED_BYTES));
  const attempt = <Result>(work: () => Result): Result | undefined => {
    try {
      return work();
    } catch (error) {
      if (error instanceof GrafsError) return undefined;
      throw error;
    }
  };
  if (name === 'zlib' || name === 'gzip') {
    const found = attempt(() => inflate(input, { wrapper: name, limit: MOST_TABLE_BYTES, capacity: 2 ** 16 }));
    return found && { bytes: found.output, stored: [at, at + found.consumed] };
  }
  // The other codecs do not say where they stopped, so the stream must end with the file or have its size stated.
  const codec = await codecs.load(name);
  const stated = [
    ...range(1, 5)
      .flatMap((back) => [4 * back])
      .map((back) => index.number(at - back, fields[0].type)),
    ...fields.slice(0, 30).map(({ value }) => value),
  ];
  for (const size of [...new Set([...stated, input.length])]
    .filter((each) => each > 16 && each <= input.length)
    .sort((a, b) => a - b)
    .slice(0, 10)) {
    const bytes = attempt(() => codec.decode(input.subarray(0, size), Math.min(size * 64, MOST_TABLE_BYTES), { name }));
    if (bytes) return { bytes, stored: [at, at + size] };
  }
  return undefined;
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

/** A table is mostly zeros, so under a short key the commonest bytes are the key itself. */
export function xorTables(plain: Subject): Subject[] {
  const { index, data } = plain;
  const places = [16, ...farTargets(plain).slice(0, 12)];
  const windows = [1024, 256, 96].flatMap((bytes): Range[] => [
    ...places.map((at): Range => [at, at + bytes]),
    [index.size - bytes - 16, index.size - 16],
  ]);
  const keys = new Map<string, { key: Uint8Array; strength: number }>();
  for (const window of windows) {
    const found = keyIn(index, window);
    const known = found && keys.get(found.key.join());
    if (found) keys.set(found.key.join(), { key: found.key, strength: found.strength + (known?.strength ?? 0) });
  }
  const strongest = [...keys.values()].sort((a, b) => b.strength - a.strength).slice(0, MOST_KEYS);
  return strongest.map(({ key }) => new Subject(index, data, xorView(index, key), { kind: 'xor', key }));
}

function keyIn(region: Region, [from, to]: Range): { key: Uint8Array; strength: number } | undefined {
  const start = Math.max(from, 0);
  const bytes = region.read(start, to - start);
  const options = range(1, Math.min(LONGEST_KEY, bytes.length / 12) + 1).map((length) => {
    const counts = new Uint16Array(256 * length);
    for (let at = 0; at < bytes.length; at++) counts[((start + at) % length) * 256 + bytes[at]]++;
    const key = Uint8Array.from({ length }, (_, phase) => {
      const row = counts.subarray(phase * 256, phase * 256 + 256);
      return row.indexOf(Math.max(...row));
    });
    const hits = key.reduce((total, byte, phase) => total + counts[phase * 256 + byte], 0);
    return { key, share: (hits - 2 * length) / bytes.length };
  });
  const highest = best(options, ({ share }) => share)?.share ?? 0;
  // A longer key always fits a little better, by taking in the columns that never change.
  const found = options.find(({ share }) => share > highest * 0.75);
  const isKey =
    found &&
    highest > LEAST_ZEROS &&
    highest < 0.98 &&
    found.key.filter((byte) => byte === 0).length < found.key.length / 3;
  return isKey ? { key: found.key, strength: found.share * Math.log2(bytes.length) } : undefined;
}
