import { crc32 } from '#platform/crc32';
import type { Entry } from '../../archive/index.js';
import { assetContext, type Converter, exportAsset, HEAD_BYTES, listedResolver } from '../../assets/index.js';
import { concatBytes, copyOf, GrafsError, JoinedSource, LIMITS, MemorySource } from '../../io/index.js';
import { converterFor } from '../../library/convert.js';
import type { Remark, Surroundings, Task } from './batch.js';

/** Passes an entry's content on, converted if it is an image or a model. `remark` learns what happened. */
export async function* converting(
  chunks: AsyncIterable<Uint8Array>,
  { path, size }: Entry,
  { convert }: Task,
  around: Surroundings,
  remark: Remark,
): AsyncGenerator<Uint8Array> {
  let held: Uint8Array[] | undefined = [];
  let heldBytes = 0;
  let converter: Converter | undefined;
  for await (const chunk of chunks) {
    if (!held) {
      yield chunk;
      continue;
    }
    held.push(copyOf(chunk));
    heldBytes += chunk.length;
    if (converter || heldBytes < HEAD_BYTES) continue;
    converter = await converterFor(new JoinedSource(path, held), path, size);
    if (converter && size <= LIMITS.bufferBytes) continue;
    if (converter) Object.assign(remark, { failure: 'it is too large to convert; extracted raw', isWritten: true });
    yield* held;
    held = undefined;
  }
  if (!held) return;
  const raw = new MemorySource(held.length === 1 ? held[0] : concatBytes(held), path);
  let result = raw.bytes;
  try {
    converter ??= await converterFor(raw);
    const warnings: string[] = [];
    const resolver = listedResolver(path, around.paths, around.read);
    const context = assetContext({ path, size }, { ...convert, resolver, warn: (text) => warnings.push(text) });
    const [converted] = converter ? await exportAsset(converter, raw.bytes, context) : [];
    if (converted) {
      result = converted.bytes;
      remark.warnings = warnings;
      remark.converted = { extension: converted.extension, from: [raw.size, crc32(raw.bytes)] };
    }
  } catch (error) {
    if (!(error instanceof GrafsError)) throw error;
    Object.assign(remark, { failure: `${error.reason}; extracted raw`, isWritten: true });
  }
  yield result;
}
