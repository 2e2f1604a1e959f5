import { type ChecksumAlgorithm, type ChecksumValue, type CodecSpec, ciphers, codecs } from '../codecs/index.js';
import { CHUNK_BYTES, equalBytes, GrafsError, JoinedSource, keepAll, NO_BYTES, type Source } from '../io/index.js';
import { checksumOf, cipherChunks } from './algorithms.js';
import { ONE_THREAD, plainEntry, type Threads } from './chores.js';
import { sameFields } from './compare.js';
import type { RawEntry, Recipe } from './entry.js';
import type { Item, ReadContext } from './format.js';
import { PackedContents } from './packed-contents.js';
import type { Meter } from './progress.js';

/** Up to this size, encoding in one call is faster than streaming. */
const WHOLE_BYTES = 16 * CHUNK_BYTES;
const SMALL_BYTES = 4096;
/** How much of the old stream an encoder is shown, to keep its header's settings. */
const ORIGINAL_HEAD_BYTES = 4096;

/** Items that a writer is likely to pack alike: the added ones, or those that replace entries of one codec. */
interface Kin {
  codec: CodecSpec;
  withOriginals: boolean;
  packed: PackedContents;
  /** The contents that are too large to pack in one piece. */
  streamed: Map<Source, Source>;
}

/**
 * Makes the stored forms of one edit's contents. Writers ask for one at a time, so when one asks for an item, its kin
 * are packed the same way on all threads. A guess that is wrong costs time, and is never used.
 */
export class Storer {
  private readonly items: readonly Item[];
  private readonly context: ReadContext;
  private readonly threads: Threads;
  private readonly meter: Meter;
  private readonly kins = new Map<string | undefined, Promise<Kin>>();
  /** Each item's place among its kin. */
  private readonly places: Int32Array;
  private lastIndex = 0;
  private indices?: Map<Source | undefined, number>;
  private latest?: { content: Source; crc?: number };

  /** `items` are those that have content. */
  constructor(items: readonly Item[], context: ReadContext, meter: Meter) {
    this.items = items;
    this.context = context;
    this.threads = context.threads ?? ONE_THREAD;
    this.meter = meter;
    this.places = new Int32Array(items.length).fill(-1);
  }

  /** The stored form of `content`: compressed, then encrypted. */
  async store(content: Source, { codec, cipher }: Recipe, original?: Source): Promise<Source> {
    if (cipher) await ciphers.load(cipher.name);
    const stored = codec ? await this.compress(content, codec, original && headOf(original, cipher)) : content;
    if (!cipher) return stored;
    // Past a cipher's limit the bytes are unchanged, and unless they are few they are read from where they are.
    const length = stored.size > SMALL_BYTES ? Math.min(cipher.limit ?? stored.size, stored.size) : stored.size;
    const chunks = cipherChunks({ source: stored, offset: 0, length }, cipher, 'encrypt');
    const head = await keepAll(this.context.scratch, this.metered(chunks), content.name);
    return length === stored.size ? head : new JoinedSource(content.name, [head, stored.slice(length)]);
  }

  /** Compresses the blocks of one stream on all threads. */
  async storeBlocks(blocks: readonly Source[], codec: CodecSpec, original?: Source): Promise<Source[]> {
    const head = original && headOf(original);
    const originalOf = original && (() => plainEntry(original, 0, Math.min(original.size, ORIGINAL_HEAD_BYTES)));
    const isShared = blocks.length > 1 && blocks.every(({ size }) => size <= WHOLE_BYTES) && (await canEncode(codec));
    const packed = isShared
      ? await PackedContents.of({ codec, contents: blocks, originalOf }, this.threads, this.context.scratch, this.meter)
      : undefined;
    const stored: Source[] = [];
    for (const [index, block] of blocks.entries())
      stored.push(packed?.get(index, block.name) ?? (await this.encode(block, codec, head)));
    return stored;
  }

  async checksum(content: Source, algorithm: ChecksumAlgorithm): Promise<ChecksumValue> {
    const known = algorithm === 'crc32' && this.latest?.content === content ? this.latest.crc : undefined;
    return known ?? checksumOf(content, algorithm);
  }

  private async compress(content: Source, codec: CodecSpec, head: Uint8Array | undefined): Promise<Source> {
    const index = this.items.length > 1 && this.context.threads ? this.indexOf(content) : undefined;
    if (index === undefined) return this.encode(content, codec, head);
    const item = this.items[index];
    const withOriginals = head !== undefined;
    if (head && !equalBytes(head, readPlain(likelyHead(item)))) return this.encode(content, codec, head);
    const key = kinOf(item);
    if (!this.kins.has(key)) this.kins.set(key, this.packKin(key, codec, withOriginals));
    const kin = await (this.kins.get(key) as Promise<Kin>);
    if (kin.withOriginals !== withOriginals || !sameFields(kin.codec, codec)) return this.encode(content, codec, head);
    const place = this.places[index];
    if (place < 0) return kin.streamed.get(content) ?? this.encode(content, codec, head);
    this.latest = { content, crc: kin.packed.crcOf(place) };
    return kin.packed.get(place, content.name) ?? this.encode(content, codec, head);
  }

  private async packKin(key: string | undefined, codec: CodecSpec, withOriginals: boolean): Promise<Kin> {
    const small: Item[] = [];
    const large: Source[] = [];
    const canPack = await canEncode(codec);
    this.items.forEach((item, index) => {
      const content = item.content as Source;
      if (!canPack || kinOf(item) !== key) return;
      if (content.size <= WHOLE_BYTES) this.places[index] = small.push(item) - 1;
      else if (codecs.ready(codec.name)?.encodeStream) large.push(content);
    });
    const contents = small.map(({ content }) => content as Source);
    const originalOf = withOriginals ? (place: number): RawEntry => likelyHead(small[place]) : undefined;
    const packed = await PackedContents.of(
      { codec, contents, originalOf },
      this.threads,
      this.context.scratch,
      this.meter,
    );
    return { codec, withOriginals, packed, streamed: await this.streamAll(large, codec) };
  }

  /** A platform's streams do their work on threads of their own, so several can run at once. */
  private async streamAll(waiting: Source[], codec: CodecSpec): Promise<Map<Source, Source>> {
    const streamed = new Map<Source, Source>();
    const lanes = Array.from({ length: await this.threads.count() }, async () => {
      try {
        for (let content = waiting.pop(); content; content = waiting.pop())
          streamed.set(content, await this.encode(content, codec));
      } finally {
        waiting.length = 0;
      }
    });
    // None may still be writing to the scratch store when a failure closes it.
    await Promise.allSettled(lanes);
    await Promise.all(lanes);
    return streamed;
  }

  /** Most writers go through the items in order, and need no index. */
  private indexOf(content: Source): number | undefined {
    const { items, lastIndex } = this;
    let index: number | undefined = items[lastIndex].content === content ? lastIndex : lastIndex + 1;
    if (items[index]?.content !== content) {
      this.indices ??= new Map(items.map((item, at) => [item.content, at]));
      index = this.indices.get(content);
    }
    this.lastIndex = index ?? lastIndex;
    return index;
  }

  private async encode(content: Source, spec: CodecSpec, head?: Uint8Array): Promise<Source> {
    const codec = await codecs.load(spec.name);
    await codec.loadEncoder?.();
    if (!codec.encode)
      throw new GrafsError('unsupported', `the codec "${spec.name}" has no encoder`, { file: content.name });
    const { scratch } = this.context;
    if (codec.encodeStream && content.size > WHOLE_BYTES)
      return keepAll(scratch, this.metered(codec.encodeStream(content.chunks(), spec)), content.name);
    const packed = scratch.keep(codec.encode(content.read(), spec, head?.length ? head : undefined));
    await this.meter.add(content.size);
    return packed.slice(0, packed.size, content.name);
  }

  private async *metered(chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      yield chunk;
      await this.meter.add(chunk.length);
    }
  }
}

async function canEncode({ name }: CodecSpec): Promise<boolean> {
  const codec = await codecs.load(name);
  await codec.loadEncoder?.();
  return codec.encode !== undefined;
}

function kinOf({ entry }: Item): string | undefined {
  return entry && (entry.codec?.name ?? '');
}

function headOf(original: Source, cipher?: Recipe['cipher']): Uint8Array {
  if (!cipher) return original.head(ORIGINAL_HEAD_BYTES);
  const [first = NO_BYTES] = cipherChunks({ source: original, offset: 0, length: original.size }, cipher, 'decrypt');
  return first.subarray(0, ORIGINAL_HEAD_BYTES);
}

/** What most writers give as the original of an item, as far as an encoder is shown it. */
function likelyHead({ entry, content }: Item): RawEntry {
  entry?.locate?.();
  if (!entry?.source.has(entry.offset, entry.storedSize)) return plainEntry(content as Source, 0, 0);
  return plainEntry(entry.source, entry.offset, Math.min(entry.storedSize, ORIGINAL_HEAD_BYTES));
}

function readPlain({ source, offset, size }: RawEntry): Uint8Array {
  return source.read(offset, size);
}
