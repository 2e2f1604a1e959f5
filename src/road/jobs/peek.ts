import type { Entry, OnWrongChecksum } from '../../archive/index.js';
import { type AssetContext, type AssetFacts, assetContext, HEAD_BYTES } from '../../assets/index.js';
import { concatBytes, copyOf } from '../../io/index.js';
import type { BatchContext, ConvertSettings, Task } from './task.js';

const TRUSTED_BYTES = 2 ** 27;

/** An entry whose start has been read, to see what it is. Take its content once, in one way, or else `close` it. */
export interface Peeked {
  head: Uint8Array;
  facts: AssetFacts;
  /** All of the content, where that came in one piece. It is valid until the next entry is read. */
  whole?: Uint8Array;
  chunks(): AsyncIterable<Uint8Array>;
  read(): Promise<Uint8Array>;
  close(): Promise<unknown>;
}

export async function peek(
  entry: Entry,
  { container }: Task,
  { reader }: BatchContext,
  onWrongChecksum?: OnWrongChecksum,
): Promise<Peeked> {
  const whole = reader.whole(entry, onWrongChecksum);
  const rest = whole ? undefined : reader.chunks(entry, onWrongChecksum);
  const held = whole ? [whole] : [];
  for (let bytes = 0; rest && bytes < HEAD_BYTES; ) {
    const { done, value } = await rest.next();
    if (done) break;
    held.push(copyOf(value));
    bytes += value.length;
  }
  async function* chunks(): AsyncGenerator<Uint8Array> {
    yield* held;
    if (rest) yield* rest;
  }
  return {
    head: (held.length === 1 ? held[0] : concatBytes(held)).subarray(0, HEAD_BYTES),
    facts: { path: entry.path, size: whole?.length ?? entry.size, hint: entry.hint, container },
    whole,
    chunks,
    async read() {
      if (!rest) return concatBytes(held);
      // Each chunk goes straight to its place. The stated size may be a lie, or a hint.
      let bytes = new Uint8Array(Math.min(entry.size, TRUSTED_BYTES));
      let length = 0;
      for await (const chunk of chunks()) {
        const end = length + chunk.length;
        if (end > bytes.length) bytes = concatBytes([bytes.subarray(0, length), new Uint8Array(end)]);
        bytes.set(chunk, length);
        length = end;
      }
      return bytes.subarray(0, length);
    },
    close: async () => rest?.return(undefined),
  };
}

export function peekedContext(
  bytes: Uint8Array,
  facts: AssetFacts,
  { files }: BatchContext,
  options: ConvertSettings & { warn?(warning: string): void },
): AssetContext {
  const resolver = { path: facts.path, list: files.list, read: files.read };
  return assetContext({ ...facts, size: bytes.length }, { ...options, resolver });
}
