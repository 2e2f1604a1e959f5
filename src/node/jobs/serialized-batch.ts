import type { Checksum, ContentHint, Entry, Extent, RawEntry } from '../../archive/index.js';
import type { CipherSpec, CodecSpec } from '../../codecs/index.js';
import { copyOf, MemorySource, type Source } from '../../io/index.js';
import { GameFile } from '../../road/game-folder.js';
import { DescriptorSource, PathSource } from '../file-source.js';

/**
 * Entries in a form that is cheap to post to a worker. Cloning objects costs about as much as extracting small
 * files, so their numbers travel in one array and their paths in one string.
 */
export interface SerializedBatch {
  paths: string;
  numbers: Float64Array;
  /** What the numbers refer to by index. */
  shared: object[];
}

/** An open file, or else one that the worker opens by its name. */
type FileReference = { name: string; size: number } & ({ descriptor: number } | { modified: number });

/** Pieces of memory up to this size, such as a texture's made-up header, travel along. */
const CARRIED_BYTES = 4096;
const NONE = -1;
const CONTENT_CRC = -2;

/** Undefined if any entry is damaged or is a large piece of memory: those stay on the main thread. */
export function serializeBatch(
  entries: readonly RawEntry[],
  carriedBytes = CARRIED_BYTES,
): SerializedBatch | undefined {
  const numbers: number[] = [];
  const shared: object[] = [];
  const indices = new Map<object, number>();
  const share = <Value extends object>(value: Value | undefined, portable: (value: Value) => object): number => {
    if (!value) return NONE;
    if (!indices.has(value)) indices.set(value, shared.push(portable(value)) - 1);
    return indices.get(value) as number;
  };
  const packExtent = (extent: Extent): boolean => {
    let { source, offset } = extent;
    if (!source.has(offset, extent.storedSize)) return false;
    if (!(source instanceof DescriptorSource)) {
      const spans = source.spans(offset, extent.storedSize);
      if (spans.length === 1) ({ source, offset } = spans[0]);
    }
    if (source instanceof DescriptorSource) numbers.push(share(source, referenceTo), offset);
    else if (source instanceof GameFile || source instanceof PathSource)
      numbers.push(share(source, pathReference), offset);
    else if (extent.storedSize <= carriedBytes) numbers.push(share(source.read(offset, extent.storedSize), copyOf), 0);
    else return false;
    numbers.push(extent.storedSize, extent.size, extent.sizeIsHint ? 1 : 0);
    numbers.push(share(extent.cipher, detached), share(extent.codec, detached), share(extent.window, detached));
    return true;
  };
  for (const entry of entries) {
    entry.locate?.();
    const { checksum, parts } = entry;
    if (entry.damage || !packExtent(entry)) return undefined;
    if (checksum?.algorithm === 'crc32' && !checksum.ofStored) numbers.push(CONTENT_CRC, checksum.value as number);
    else numbers.push(share(checksum, detached));
    numbers.push(share(entry.hint, detached), parts?.length ?? NONE);
    if (parts && !parts.every(packExtent)) return undefined;
  }
  return { paths: entries.map((entry) => entry.path).join('\0'), numbers: Float64Array.from(numbers), shared };
}

function referenceTo({ name, descriptor, size }: DescriptorSource): FileReference {
  return { name, descriptor, size };
}

function pathReference({ name, size, modified }: GameFile | PathSource): FileReference {
  return { name, size, modified };
}

/** Cloning a view would clone all of the buffer behind it, which may be a whole table. */
function detached(spec: object): object {
  const isView = (value: unknown): value is Uint8Array =>
    value instanceof Uint8Array && value.length < value.buffer.byteLength;
  if (!Object.values(spec).some(isView)) return spec;
  return Object.fromEntries(Object.entries(spec).map(([key, value]) => [key, isView(value) ? copyOf(value) : value]));
}

/** `sources` lasts as long as the job, so that each file keeps its read window. */
export function deserializeBatch({ paths, numbers, shared }: SerializedBatch, sources: Map<number, Source>): Entry[] {
  let at = 0;
  const next = (): number => numbers[at++];
  const nextShared = <Value>(): Value | undefined => {
    const index = next();
    return index < 0 ? undefined : (shared[index] as Value);
  };
  const nextSource = (): Source => {
    const carried = nextShared<FileReference | Uint8Array>() as FileReference | Uint8Array;
    if (carried instanceof Uint8Array) return new MemorySource(carried);
    if ('modified' in carried) return new PathSource(carried.name, carried.size, carried.modified);
    const { name, descriptor, size } = carried;
    if (!sources.has(descriptor)) sources.set(descriptor, new DescriptorSource(name, descriptor, size));
    return sources.get(descriptor) as Source;
  };
  const nextExtent = (path: string): Entry => {
    return {
      name: path,
      path,
      source: nextSource(),
      offset: next(),
      storedSize: next(),
      size: next(),
      sizeIsHint: next() === 1,
      cipher: nextShared<CipherSpec>(),
      codec: nextShared<CodecSpec>(),
      window: nextShared<Extent['window']>(),
      checksum: undefined,
      hint: undefined,
      parts: undefined,
    };
  };
  return paths.split('\0').map((path) => {
    const entry = nextExtent(path);
    const isCrc = numbers[at] === CONTENT_CRC;
    entry.checksum = nextShared<Checksum>();
    if (isCrc) entry.checksum = { algorithm: 'crc32', value: next() };
    entry.hint = nextShared<ContentHint>();
    const partCount = next();
    if (partCount !== NONE) entry.parts = Array.from({ length: partCount }, () => nextExtent(path));
    return entry;
  });
}
