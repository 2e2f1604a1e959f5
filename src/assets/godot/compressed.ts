import { type Codec, codecs } from '../../codecs/index.js';
import { allocate, Cursor, concatBytes, expansionLimit, GrafsError, record, u32 } from '../../io/index.js';
import { uint32Bytes } from '../splice.js';

/* A compressed resource: a header, the stored size of each block, the blocks, and the signature again. */
const Header = record({ magic: u32, mode: u32, blockSize: u32, size: u32 });
const CODECS = ['fastlz', 'zlib', 'zstd', 'gzip', 'brotli'];
const MIN_BLOCK_BYTES = 16;

async function open(file: Uint8Array): Promise<{ codec: Codec; name: string; blockSize: number; size: number }> {
  const { mode, blockSize, size } = new Cursor(file).record(Header, 'the header');
  const name = CODECS[mode];
  if (!name) throw new GrafsError('unsupported', `it is compressed by the unknown method ${mode}`);
  if (blockSize < MIN_BLOCK_BYTES || size > expansionLimit(file.length)) {
    throw new GrafsError('damaged', 'its header gives an impossible size');
  }
  return { codec: await codecs.load(name), name, blockSize, size };
}

/** There is always a last block that is not full, although it may be empty. */
function blockCount(size: number, blockSize: number): number {
  return Math.floor(size / blockSize) + 1;
}

export async function decompress(file: Uint8Array): Promise<Uint8Array> {
  const { codec, name, blockSize, size } = await open(file);
  const cursor = new Cursor(file, Header.size);
  cursor.expect(blockCount(size, blockSize), 4, 'the table of blocks');
  const storedSizes = Array.from({ length: blockCount(size, blockSize) }, () => cursor.u32());
  const content = allocate(size, 'the resource');
  for (let at = 0; at < size; at += blockSize) {
    const wanted = Math.min(blockSize, size - at);
    // FastLZ pads a shorter block.
    const capacity = Math.max(wanted, MIN_BLOCK_BYTES);
    const block = codec.decode(cursor.bytes(storedSizes[at / blockSize], 'a block'), capacity, { name });
    if (block.length < wanted) throw new GrafsError('damaged', 'a block is too short', { offset: cursor.position });
    content.set(block.subarray(0, wanted), at);
  }
  return content;
}

export async function compressLike(original: Uint8Array, content: Uint8Array): Promise<Uint8Array> {
  const { codec, name, blockSize } = await open(original);
  await codec.loadEncoder?.();
  const blocks = Array.from({ length: blockCount(content.length, blockSize) }, (_, index) => {
    const block = codec.encode?.(content.subarray(index * blockSize, (index + 1) * blockSize), { name });
    if (block) return block;
    throw new GrafsError('unsupported', `the codec "${name}" has no encoder`);
  });
  const sizes = blocks.map(({ length }) => uint32Bytes(length));
  return concatBytes([Header.encode({ size: content.length }, original), ...sizes, ...blocks, original.subarray(0, 4)]);
}
