import { codecs } from '../../codecs/index.js';
import { fileTypeOf } from '../../io/file-types.js';
import type { Flag, Layout, Packing } from '../layout.js';
import { nameAt, spareAddresses } from '../names.js';
import { BARE_CODECS } from '../priors.js';
import { BYTE, FLAGLESS_MASK, numberType, type Region } from '../region.js';
import { type Column, column, range, type Slot, sampleOf, slotsOf, valueAt } from '../rows.js';
import { attempt, streamCodecAt } from '../streams.js';
import { hasFlag } from './entries.js';
import { STREAM_SKIPS } from './known-files.js';

const SAMPLED_ENTRIES = 20;
const LARGEST_SAMPLE = 2 ** 19;
/** No codec here unpacks to more than this many times its input, but for long runs of one byte. */
const LARGEST_RATIO = 1100;
const MOST_EFFORT = 4e6;

interface Sample {
  row: number;
  offset: number;
  size: number;
}

/** A place that may hold each entry's unpacked size. */
interface SizeSource {
  place: NonNullable<Packing['size']>;
  valueOf(sample: Sample): number;
}

/** Finds the codec of the entries by unpacking some, and the field that holds the size that comes out. */
export async function findPacking(layout: Layout, data: Region): Promise<Packing | undefined> {
  const { rows, offsets, sizes } = layout.entries;
  const all = rows
    .map((row, index) => ({ row, offset: offsets[index], size: sizes[index] }))
    .filter(({ size }) => size >= 8);
  const bySize = all.sort((a, b) => a.size - b.size);
  const small = bySize.filter(
    ({ size }, index) => size <= LARGEST_SAMPLE || (index < 2 && size <= 16 * LARGEST_SAMPLE),
  );
  const samples = sampleOf(small, SAMPLED_ENTRIES);
  const sources = sizeSources(layout, data);
  for (const skip of STREAM_SKIPS) {
    const codec = samples.map(({ offset }) => streamCodecAt(data, offset + skip)).find((each) => each !== undefined);
    const packing = codec && (await tryMarked(layout, data, samples, sources, codec, skip));
    if (packing) return packing;
  }
  const limit = data.effort.spent + MOST_EFFORT;
  for (const source of sources) {
    // What does not shrink comes out a little larger, if it is packed all the same.
    const grown = samples.filter(
      (sample) =>
        source.valueOf(sample) !== sample.size &&
        source.valueOf(sample) > sample.size * 0.85 - 8 &&
        source.valueOf(sample) > 8,
    );
    const isSane = (sample: Sample): boolean =>
      source.valueOf(sample) <= Math.min(sample.size * LARGEST_RATIO, 2 ** 25);
    if (data.effort.spent > limit) break;
    if (new Set(grown.map(source.valueOf)).size < Math.min(samples.length, 2) || !samples.every(isSane)) continue;
    const packing = await tryBare(layout, data, samples, grown, source);
    if (packing) return packing;
  }
  return undefined;
}

function knownSlots({ rows, offset, size, names, skip, entries }: Layout): Slot[] {
  // A name's field is taken to reach as far as it can, so only the part that is used is sure.
  const longest =
    names?.kind === 'fixed' ? entries.rows.reduce((most, row) => Math.max(most, nameAt(names, row).length), 0) : 0;
  const name =
    names?.kind === 'fixed'
      ? { ...names.slot, bytes: Math.min(names.slot.bytes, (longest + 1) * (names.isWide ? 2 : 1)) }
      : undefined;
  return slotsOf(rows, [offset, size, skip?.column, name, names?.kind === 'pool' ? names.pointer : undefined]);
}

function spareColumns(layout: Layout, bytes: number, mask = 0): Column[] {
  const { big } = ((layout.offset ?? layout.size) as Column).type;
  const type = bytes === 1 ? BYTE : numberType(bytes, big, mask);
  const end = layout.dataAt?.[0] ?? Number.POSITIVE_INFINITY;
  const addresses = spareAddresses(layout.rows, knownSlots(layout), bytes, layout.lead).filter(
    (at) => at + bytes <= end,
  );
  return addresses.map((at) => column(layout.rows, at, type));
}

function sizeSources(layout: Layout, data: Region): SizeSource[] {
  const columns = [
    ...spareColumns(layout, 4),
    ...spareColumns(layout, 4, FLAGLESS_MASK),
    ...spareColumns(layout, 3),
    ...spareColumns(layout, 2),
  ];
  const before = layout.header?.kind === 'fixed' ? range(-Math.min(layout.header.bytes, 32), -3) : [];
  const inEntry = [...before, 0, 4, 8, 12].flatMap((at) => [false, true].map((big) => ({ inEntry: at, big })));
  return [
    ...columns.map((place) => ({ place, valueOf: ({ row }: Sample) => valueAt(place, row) })),
    ...inEntry.map((place) => ({
      place,
      valueOf: ({ offset }: Sample) => data.number(offset + place.inEntry, numberType(4, place.big)),
    })),
  ];
}

/** How many bytes an entry unpacks to, if it does. */
async function unpackedSize(
  data: Region,
  { offset, size }: Sample,
  skip: number,
  name: string,
  room: number,
): Promise<number | undefined> {
  const codec = await codecs.load(name);
  data.effort.spent += 2000 + Math.min(room, 64 * size) / 16;
  const length = attempt(() => codec.decode(data.read(offset + skip, size - skip), room, { name }))?.length;
  data.effort.spent += (length ?? 0) / 4;
  return length;
}

/** For a codec whose streams have a header, and end by themselves. */
async function tryMarked(
  layout: Layout,
  data: Region,
  samples: Sample[],
  sources: SizeSource[],
  codec: string,
  skip: number,
): Promise<Packing | undefined> {
  const marked = samples.filter(({ offset }) => streamCodecAt(data, offset + skip) === codec);
  const inside = (source: SizeSource): boolean => !('inEntry' in source.place) || source.place.inEntry + 4 <= skip;
  let fitting = sources.filter(inside);
  const tried = sampleOf(marked, 6);
  for (const sample of tried) {
    // Streams that do not mark their end need the right size, and no other.
    const stated =
      codec === 'lzma' ? fitting.map((source) => source.valueOf(sample)).filter((size) => size > sample.size / 2) : [];
    let length: number | undefined;
    for (const room of [...new Set(stated)].slice(0, 8).concat(Math.min(sample.size * LARGEST_RATIO, 2 ** 26)))
      length ??= await unpackedSize(data, sample, skip, codec, room);
    if (length === undefined) return undefined;
    fitting = fitting.filter((source) => source.valueOf(sample) === length);
  }
  const [source] = fitting;
  const isPacked = (sample: Sample): boolean => marked.includes(sample);
  const when = source
    ? conditionOf(layout, samples, isPacked, source)
    : marked.length === samples.length
      ? 'always'
      : undefined;
  if (source && when) return { codec, size: source.place, skip, when, unpacked: tried.length };
  // Files that are named as packed ones, or are only some among others, are content in their own right.
  const isOwnFile =
    layout.names &&
    marked.some(({ row }) => /\.(t?gz|bz2|zst|lz4|lzma|szs)$/i.test(nameAt(layout.names as never, row)));
  if (codec === 'zlib' && skip === 0) return { codec: 'zlib_noerror', skip, when: 'always', unpacked: tried.length };
  if (!when || isOwnFile) return undefined;
  return { codec: codec === 'zlib' ? 'zlib_noerror' : codec, skip, when, unpacked: tried.length };
}

/** For codecs with no header, the proof is that each stream gives exactly its stated size when it is offered more room. */
async function tryBare(
  layout: Layout,
  data: Region,
  samples: Sample[],
  grown: Sample[],
  source: SizeSource,
): Promise<Packing | undefined> {
  const skips =
    'inEntry' in source.place && source.place.inEntry >= 0
      ? [source.place.inEntry + 4, source.place.inEntry + 8]
      : [0, 4];
  const tried = sampleOf(
    grown.filter(({ offset }) => !fileTypeOf(data.read(offset, 32))),
    4,
  );
  if (tried.length < Math.max(Math.min(grown.length, 4) - 1, 1)) return undefined;
  for (const skip of skips) {
    for (const codec of BARE_CODECS) {
      const fits = async (sample: Sample): Promise<boolean> =>
        sample.size > skip &&
        (await unpackedSize(data, sample, skip, codec, source.valueOf(sample) + 64)) === source.valueOf(sample);
      let passed = 0;
      while (passed < tried.length && (await fits(tried[passed]))) passed++;
      if (passed < tried.length) continue;
      const packed = new Set(grown);
      for (const sample of samples)
        if (!packed.has(sample) && source.valueOf(sample) > 0 && (await fits(sample))) packed.add(sample);
      const when = conditionOf(layout, samples, (sample) => packed.has(sample), source);
      if (when) return { codec, size: source.place, skip, when, unpacked: passed };
    }
  }
  return undefined;
}

/** The simplest rule that tells the packed entries from the stored ones. */
function conditionOf(
  layout: Layout,
  samples: Sample[],
  isPacked: (sample: Sample) => boolean,
  source: SizeSource,
): Packing['when'] | undefined {
  const agrees = (rule: (sample: Sample) => boolean): boolean =>
    samples.every((sample) => rule(sample) === isPacked(sample));
  const { rows, offsets, sizes } = layout.entries;
  const values = range(0, rows.length).map((index) =>
    source.valueOf({ row: rows[index], offset: offsets[index], size: sizes[index] }),
  );
  const inTable = !('inEntry' in source.place);
  const hasZeros = values.some((value, index) => value === 0 && sizes[index] > 0);
  if (hasZeros && agrees((sample) => source.valueOf(sample) !== 0)) return 'size-given';
  // Other archives of the format may store what does not shrink, even if this one has no such entry.
  const isApart = !('inEntry' in source.place) || source.place.inEntry < 0;
  if (isApart && agrees((sample) => source.valueOf(sample) !== sample.size) && !hasFlagColumn()) return 'sizes-differ';
  return flagFor() ?? (agrees(() => true) ? 'always' : undefined);

  function flagFor(): Flag | undefined {
    if (samples.every(isPacked)) return undefined;
    const taken = inTable ? (source.place as Column) : undefined;
    const bytes = spareColumns(layout, 1).filter(({ at }) => !taken || at < taken.at || at >= taken.at + taken.bytes);
    const few = bytes.filter((each) => new Set(samples.map(({ row }) => valueAt(each, row))).size <= 3);
    const flags = few.flatMap((each) =>
      [0xff, 1, 2, 4, 8, 16, 32, 64, 128].flatMap((mask) =>
        [true, false].map((isSet) => ({ column: each, mask, isSet })),
      ),
    );
    const masked = [layout.size, layout.offset, taken].filter((each): each is Column => Boolean(each?.type.mask));
    const highBits = masked.flatMap(({ rows, at, type }) =>
      [31, 30, 29, 28].flatMap((bit) =>
        [true, false].map((isSet) => ({ column: column(rows, at, numberType(4, type.big)), mask: 2 ** bit, isSet })),
      ),
    );
    return [...highBits, ...flags].find((flag) => agrees(({ row }) => hasFlag(flag, row)));
  }

  function hasFlagColumn(): boolean {
    return samples.length >= 8 && flagFor() !== undefined;
  }
}
