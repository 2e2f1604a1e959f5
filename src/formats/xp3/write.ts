import { type Edit, type Item, type Rewrite, type Spot, spelling } from '../../archive/index.js';
import {
  concatBytes,
  copyOf,
  equalBytes,
  GrafsError,
  JoinedSource,
  MemorySource,
  type RowOf,
  type Source,
  viewOf,
} from '../../io/index.js';
import { rewriteIndexed } from '../common/trailing-index.js';
import { judgeEncryption } from './encryption.js';
import type { Xp3Entry, Xp3File } from './read.js';
import {
  ADLER,
  type Chunk,
  ChunkHeader,
  chunksIn,
  encodeChunk,
  FILE,
  INFO,
  Info,
  Long,
  METHOD_MASK,
  METHOD_ZLIB,
  requireChunk,
  SEGMENTS,
  Segment,
  Word,
  ZLIB,
} from './structures.js';

/** The engine unpacks a compressed file whole, so what it streams must be stored. These would not shrink anyway. */
const STORED_NAMES = /\.(avi|mpe?g|mp4|wmv|webm|wav|ogg|opus|mp3|png|jpe?g|webp|tlg)$/i;
/** The engine reads a name's length as a signed 16-bit number. */
const NAME_LIMIT = 0x7fff;

interface Packed {
  size: number;
  isCompressed: boolean;
  adler: number;
}

export async function writeXp3(file: Xp3File, edit: Edit<Xp3Entry>): Promise<Rewrite<Xp3Entry>> {
  const { source, base, pointerStart, stored } = file;
  if (!edit.force) await requirePlain(file, edit);
  const decoys = file.decoys.map((entry): Item<Xp3Entry> => ({ operation: 'keep', name: entry.name, entry }));
  const rank = ({ entry }: Item<Xp3Entry>): number => entry?.chunkStart ?? file.index.length;
  const items = [...decoys, ...edit.items].sort((a, b) => rank(a) - rank(b));
  const packed = new Map<Item<Xp3Entry>, Packed>();
  const archive = await rewriteIndexed(
    {
      source,
      pointer: {
        start: pointerStart,
        end: pointerStart + 8,
        encode: (offset) => Long.encode({ value: offset - base }),
      },
      index: stored,
      segmentsOf: (entry) => entry.parts ?? [entry],
      async store(content, item) {
        const { entry, name } = item;
        const compresses = entry ? (entry.parts ?? [entry]).some(({ codec }) => codec) : !STORED_NAMES.test(name);
        const compressed = compresses && content.size > 0 ? await edit.store(content, { codec: ZLIB }) : content;
        const isCompressed = compressed.size < content.size;
        packed.set(item, { size: content.size, isCompressed, adler: await edit.checksum(content, 'adler32') });
        return isCompressed ? compressed : content;
      },
      async encodeIndex(spots) {
        const index = encodeIndex(file, items, spots, packed);
        return equalBytes(index, stored.bytes) ? undefined : packIndex(index, stored.flags, edit);
      },
    },
    { ...edit, items },
  );
  return { archive };
}

/** The engine runs its cipher over every file, so it would read a plain one as noise. Some ciphers use the name too. */
async function requirePlain({ entries, isEncrypted }: Xp3File, { items }: Edit<Xp3Entry>): Promise<void> {
  const changed = items.filter(({ operation }) => operation !== 'keep');
  if (changed.length === 0) return;
  const verdict = isEncrypted ? 'encrypted' : await judgeEncryption(entries, Number.POSITIVE_INFINITY);
  // An only file that misses its checksum may just be damaged, and a good one repairs it.
  const isRepair = verdict === 'unknown' && changed.every(({ entry }) => entry?.checksum && !entry.isProtected);
  if (verdict === 'plain' || isRepair) return;
  const reason = `it ${verdict === 'encrypted' ? 'is' : 'may be'} encrypted with its game's own cipher, so new files would be unreadable`;
  throw new GrafsError('unsupported', reason, { hint: '--force goes on, for files that you have encrypted yourself.' });
}

/** Chunks of other kinds keep their places among the files. */
function encodeIndex(
  { index: oldIndex, base }: Xp3File,
  items: readonly Item<Xp3Entry>[],
  spots: Spot[][],
  packed: Map<Item<Xp3Entry>, Packed>,
): Uint8Array {
  const index = copyOf(oldIndex);
  const view = viewOf(index);
  const chunks = chunksIn(view, 0, index.length);
  const whole = ({ start, end }: Chunk): Uint8Array => index.subarray(start - ChunkHeader.size, end);
  const pieces: Uint8Array[] = [];
  let next = 0;
  for (const chunk of chunks) {
    if (chunk.tag !== FILE) pieces.push(whole(chunk));
    if (items[next]?.entry?.chunkStart !== chunk.start) continue;
    const inner = chunksIn(view, chunk.start, chunk.end);
    const item = items[next];
    const replaced = packed.get(item);
    const places = spots[next++];
    if (item.operation === 'keep' && item.entry.isMalformed) {
      pieces.push(whole(chunk));
      continue;
    }
    const info = requireChunk(inner, INFO, Info.size);
    const segments = requireChunk(inner, SEGMENTS, 0);
    if (replaced) Info.write(view, info.start, { size: replaced.size, storedSize: places[0].length });
    for (const [at, { offset }] of replaced ? [] : places.entries()) {
      Segment.write(view, segments.start + at * Segment.size, { offset: offset - base });
    }
    const renewed = replaced ? contentChunks(replaced, places[0], base) : new Map<number, Uint8Array>();
    if (item.operation === 'rename') renewed.set(INFO, infoChunk(item.name, Info.read(view, info.start)));
    pieces.push(
      renewed.size > 0 ? encodeChunk(FILE, ...inner.map((part) => renewed.get(part.tag) ?? whole(part))) : whole(chunk),
    );
  }
  for (; next < items.length; next++) {
    const added = packed.get(items[next]) as Packed;
    const [spot] = spots[next];
    const info = infoChunk(spelling(items[next], '/'), { size: added.size, storedSize: spot.length });
    pieces.push(encodeChunk(FILE, info, ...contentChunks(added, spot, base).values()));
  }
  pieces.push(index.subarray(chunks[chunks.length - 1]?.end ?? 0));
  return concatBytes(pieces);
}

function contentChunks({ size, isCompressed, adler }: Packed, spot: Spot, base: number): Map<number, Uint8Array> {
  const segment = { flags: isCompressed ? METHOD_ZLIB : 0, offset: spot.offset - base, size, storedSize: spot.length };
  return new Map([
    [SEGMENTS, encodeChunk(SEGMENTS, Segment.encode(segment))],
    [ADLER, encodeChunk(ADLER, Word.encode({ value: adler }))],
  ]);
}

function infoChunk(name: string, fields: Partial<RowOf<typeof Info>>): Uint8Array {
  if (name.length > NAME_LIMIT) {
    throw new GrafsError('limit', `the name "${name}" has ${name.length} characters; XP3 allows ${NAME_LIMIT}`);
  }
  // The engine's own packer ends a name with a NUL, and some readers depend on that.
  const text = new Uint8Array(name.length * 2 + 2);
  const view = viewOf(text);
  for (let at = 0; at < name.length; at++) view.setUint16(at * 2, name.charCodeAt(at), true);
  return encodeChunk(INFO, Info.encode({ ...fields, nameLength: name.length }), text);
}

async function packIndex(index: Uint8Array, flags: number, edit: Edit<Xp3Entry>): Promise<Source> {
  const size = Long.encode({ value: index.length });
  if ((flags & METHOD_MASK) !== METHOD_ZLIB) return new JoinedSource('index', [Uint8Array.of(flags), size, index]);
  const compressed = await edit.store(new MemorySource(index), { codec: ZLIB });
  return new JoinedSource('index', [Uint8Array.of(flags), Long.encode({ value: compressed.size }), size, compressed]);
}
