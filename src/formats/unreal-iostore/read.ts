import { ContentReader, type Directory, type Extent, type RawEntry, type ReadContext } from '../../archive/index.js';
import { loadChecksum } from '../../codecs/index.js';
import { alignUp, Cursor, equalBytes, GrafsError, type Source, splitExtension } from '../../io/index.js';
import { AES_BLOCK, decrypted, LOCKED, missingKey, parseAesKey, wrongKey } from '../common/aes-key.js';
import { inMissingFile } from '../common/damaged-rows.js';
import { aesCipher, beforePadding, loadMethod, type Method, unknownMethod } from '../common/unreal-methods.js';
import { LONGEST_PATH, readDirectory } from './directory.js';
import { Flag, Toc } from './toc.js';

export interface ChunkEntry extends RawEntry {
  chunk: number;
}

interface Container {
  source: Source;
  context: ReadContext;
  toc: Toc;
  /** By the number that blocks give, less one. */
  methods: Method[];
  isEncrypted: boolean;
  key?: Uint8Array;
}

export async function readIoStore(source: Source, context: ReadContext): Promise<Directory<ChunkEntry>> {
  const toc = new Toc(source);
  const isEncrypted = (toc.header.flags & Flag.encrypted) !== 0;
  const key = isEncrypted && context.key ? await parseAesKey(context.key) : undefined;
  const methods = await Promise.all(toc.methodNames.map(loadMethod));
  const container: Container = { source, context, toc, methods, isEncrypted, key };
  const { mountPoint, paths } =
    toc.directory.length > 0
      ? readDirectory(await plainDirectory(container), context.encoding)
      : { mountPoint: undefined, paths: undefined };
  const hexId = (chunk: number): string =>
    Array.from(toc.id(chunk), (byte) => byte.toString(16).padStart(2, '0')).join('');
  // Shaders and the container's own header have no path.
  const entries = Array.from({ length: toc.header.chunkCount }, (_, chunk) =>
    entryOf(container, chunk, paths?.get(chunk) ?? `_chunks/${hexId(chunk)}.bin`),
  );
  if (key && !paths) await checkKey(toc, entries);
  return {
    entries,
    variant: String(toc.header.version),
    mountPoint,
    readOnlyReason: 'grafs does not write IoStore containers',
    details: ({ chunk }) => ({
      ...(mountPoint !== undefined && { mountPoint }),
      chunkId: hexId(chunk),
      encrypted: isEncrypted,
    }),
    async check() {
      for (const entry of entries) {
        context.signal?.throwIfAborted();
        if ((await matchesHash(toc, entry)) !== false) continue;
        throw new GrafsError('damaged', `the stored hash of "${entry.name}" does not match its content`, {
          file: source.name,
        });
      }
    },
  };
}

async function plainDirectory({ toc, isEncrypted, key }: Container): Promise<Uint8Array> {
  if (!isEncrypted) return toc.directory;
  if (!key) throw missingKey('the directory');
  const plain = await decrypted(toc.directory, aesCipher(key, toc.iv(toc.header.blockCount)));
  if (Math.abs(new Cursor(plain).i32('the directory')) > LONGEST_PATH) throw wrongKey();
  return plain;
}

/** Its own extent is only its first block. Its parts, one a block, are made when they are needed. */
function entryOf(container: Container, chunk: number, name: string): ChunkEntry {
  const { source, toc, isEncrypted, key } = container;
  const { blockSize, blockCount } = toc.header;
  const { start, size } = toc.place(chunk);
  const entry: ChunkEntry = { name, source, offset: 0, storedSize: 0, size, chunk };
  if (size === 0) return entry;
  const [first, last] = [Math.floor(start / blockSize), Math.floor((start + size - 1) / blockSize)];
  if (!(last < blockCount)) return { ...entry, damage: `it runs past the ${blockCount} blocks of the container` };
  if (isEncrypted && !key) return { ...entry, ...LOCKED };
  const [head, tail] = [first, last].map((index) => blockExtent(container, entry, index));
  if (!head || !tail) return entry;
  const storedSize = Math.max(
    head.source === tail.source ? tail.offset + tail.storedSize - head.offset : head.source.size - head.offset,
    head.storedSize,
  );
  Object.assign(entry, { source: head.source, offset: head.offset, storedSize, codec: head.codec });
  entry.locate = () => {
    if (entry.parts || entry.damage) return;
    const parts: Extent[] = [];
    for (let index = first, done = 0; index <= last; index++) {
      const extent = blockExtent(container, entry, index);
      if (!extent) return;
      const from = start + done - index * blockSize;
      const length = Math.min(blockSize - from, size - done);
      parts.push(length === extent.size && from === 0 ? extent : { ...extent, window: { start: from, length } });
      done += length;
    }
    entry.parts = parts;
  };
  return entry;
}

/** Where a block cannot be read, the entry gets the reason. */
function blockExtent({ context, toc, methods, key }: Container, entry: ChunkEntry, index: number): Extent | undefined {
  const { offset, storedSize, size, method } = toc.block(index);
  const partition = Math.floor(offset / toc.partitionSize);
  const fileName = `${splitExtension(context.fileName)[0]}${partition > 0 ? `_s${partition}` : ''}.ucas`;
  const source = context.folder.open(fileName);
  const { codec, lack } = method === 0 ? ({} as Method) : (methods[method - 1] ?? unknownMethod(`method ${method}`));
  if (!source) Object.assign(entry, inMissingFile(fileName));
  else if (lack) Object.assign(entry, { damage: lack, obstacle: 'unsupported' });
  if (!source || lack) return undefined;
  const cipher = key && aesCipher(key, toc.iv(index));
  const padding = key ? alignUp(storedSize, AES_BLOCK) - storedSize : 0;
  return {
    source,
    offset: offset % toc.partitionSize,
    storedSize: storedSize + padding,
    size,
    codec: beforePadding(codec, padding),
    cipher,
  };
}

/** The hash is a cut BLAKE3, or in older containers a SHA-1. Undefined where there is none, or nothing to compare. */
async function matchesHash(toc: Toc, entry: ChunkEntry): Promise<boolean | undefined> {
  const hash = toc.hash(entry.chunk);
  if (!hash || entry.damage) return undefined;
  const { blake3 } = await import('@noble/hashes/blake3.js');
  const hashers = [blake3.create({ dkLen: hash.length }), (await loadChecksum('sha1'))()];
  try {
    for await (const chunk of new ContentReader().chunks(entry)) for (const hasher of hashers) hasher.update(chunk);
  } catch (error) {
    // Reading the entry itself says what is wrong.
    if (error instanceof GrafsError && error.code === 'damaged') return undefined;
    throw error;
  }
  return hashers.some((hasher) => equalBytes(hasher.digest() as Uint8Array, hash));
}

/** With no directory to decrypt, the smallest chunk shows whether the key is right. */
async function checkKey(toc: Toc, entries: ChunkEntry[]): Promise<void> {
  const [smallest] = entries
    .filter(({ size, damage, chunk }) => size > 0 && !damage && toc.hash(chunk))
    .sort((a, b) => a.size - b.size);
  if (smallest && !(await matchesHash(toc, smallest))) throw wrongKey();
}
