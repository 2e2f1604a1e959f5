import type { ReadContext } from '../archive/index.js';
import type { Descriptor } from '../catalogue/descriptor.js';
import { fileTypeOf, looksLikeText } from '../io/file-types.js';
import { GrafsError, LIMITS, type Source } from '../io/index.js';
import { archiveSignatures, measureArchive } from './archives.js';
import { oldRenpyScript } from './lengths/engine-assets.js';
import { MEASURES, measureAs } from './lengths/index.js';
import { type Measure, Peek } from './peek.js';
import { REACH_BYTES, type Signature, SignatureSearch } from './signatures.js';
import { STREAMS, type StreamKind } from './streams.js';

/** A known file, or a compressed stream, inside another file. */
export interface FoundFile {
  offset: number;
  length: number;
  /** Of its content: for a stream, of what it unpacks to. */
  size: number;
  extension: string;
  codec?: string;
}

type Kind = Measure | StreamKind | Descriptor;

const BLOCK_BYTES = 2 ** 18;
const BLOCKS_BETWEEN_PAUSES = 256;

let search: SignatureSearch<Kind> | undefined;

function allSignatures(): Signature<Kind>[] {
  const own = [...MEASURES, ...STREAMS].flatMap((kind) =>
    kind.magic.map((bytes) => ({ bytes, at: ('at' in kind && kind.at) || 0, kind })),
  );
  return [...own, ...archiveSignatures()];
}

/** The known files in a source, in order. What lies inside one of them is its own, and is not listed. */
export async function findFiles(source: Source, context: ReadContext): Promise<FoundFile[]> {
  search ??= new SignatureSearch(allSignatures());
  const found: FoundFile[] = [];
  const buffer = new Uint8Array(Math.min(BLOCK_BYTES + REACH_BYTES, source.size));
  let failedBytes = 0;
  for (
    let [blockAt, reached, blocks] = [0, 0, 1];
    blockAt < source.size;
    blockAt = Math.max(blockAt + BLOCK_BYTES, reached), blocks++
  ) {
    if (blocks % BLOCKS_BETWEEN_PAUSES === 0) await new Promise((resolve) => setTimeout(resolve));
    context.signal?.throwIfAborted();
    const block = buffer.subarray(0, Math.min(buffer.length, source.size - blockAt));
    source.readInto(block, blockAt);
    for (const { start, kind } of search.startsIn(block)) {
      const offset = blockAt + start;
      if (start < 0 || start >= BLOCK_BYTES || offset < reached) continue;
      const peek = new Peek(source, offset, block.subarray(start));
      if ('codec' in kind && kind.mayBe?.(peek) === false) continue;
      const file =
        'lengthOf' in kind ? plainFile(kind, peek) : await packedFile(kind, peek, source.slice(offset), context);
      if (!file) {
        failedBytes += peek.loadedBytes;
        if (failedBytes > 16 * source.size + LIMITS.expansionAllowance)
          throw new GrafsError('limit', 'too many places in it start like a known file and turn out not to be one', {
            offset,
          });
        continue;
      }
      if (found.push({ offset, ...file }) > LIMITS.entries)
        throw new GrafsError('limit', `it holds more than ${LIMITS.entries} files`);
      reached = offset + file.length;
    }
  }
  return found;
}

type Measured = Omit<FoundFile, 'offset'>;

function plainFile(measure: Measure, peek: Peek): Measured | undefined {
  const file = measureAs(measure, peek);
  return file && { ...file, size: file.length };
}

async function packedFile(
  kind: StreamKind | Descriptor,
  peek: Peek,
  rest: Source,
  context: ReadContext,
): Promise<Measured | undefined> {
  if (!('codec' in kind)) {
    const archive = await measureArchive(kind, rest, context);
    return archive && archive.length > 0 ? { ...archive, size: archive.length } : undefined;
  }
  try {
    const { length, size, head } = await kind.measure(peek, rest);
    const script = kind.codec === 'zlib' && oldRenpyScript(head, length, rest.size);
    if (script) return { length: script, size: script, extension: 'rpyc' };
    const extension = fileTypeOf(head)?.extension ?? (looksLikeText(head) ? 'txt' : 'bin');
    return size > 0 ? { length, size, extension, codec: kind.codec } : undefined;
  } catch (error) {
    if (error instanceof GrafsError) return undefined;
    throw error;
  }
}
