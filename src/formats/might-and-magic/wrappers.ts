import type { Edit, Extent } from '../../archive/index.js';
import type { CodecSpec } from '../../codecs/index.js';
import {
  bytes,
  JoinedSource,
  latin1Bytes,
  type RecordLayout,
  record,
  type Source,
  u32,
  viewOf,
} from '../../io/index.js';

// In Might and Magic VI to VIII, texts, events and maps have a header of their own and are compressed behind it.

export interface Wrapper {
  Header: RecordLayout<{ name?: Uint8Array; storedSize: number; size: number }>;
  /** What a new header starts as. */
  blank?: Uint8Array;
  /** Whether a header is this one, as far as its other fields go. */
  fits(head: Uint8Array): boolean;
}

const ZLIB: CodecSpec = { name: 'zlib' };

/** The header of a picture, with no pixels. Its `size` is 0 where the data is not compressed. */
export function fileWrapper(nameBytes: number): Wrapper {
  return {
    Header: record({
      name: bytes(nameBytes),
      pixelCount: u32,
      storedSize: u32,
      picture: bytes(16),
      size: u32,
      flags: u32,
    }),
    fits: (head) => viewOf(head).getUint32(nameBytes) === 0,
  };
}

const MAP_SIGNATURE = latin1Bytes('\x41\x67\x01\0mvii');
export const MAP_WRAPPER: Wrapper = {
  Header: record({ signature: bytes(MAP_SIGNATURE.length), storedSize: u32, size: u32 }),
  blank: MAP_SIGNATURE,
  fits: (head) => MAP_SIGNATURE.every((byte, at) => head[at] === byte),
};
export const MM6_MAP_WRAPPER: Wrapper = { Header: record({ storedSize: u32, size: u32 }), fits: () => true };

/** Where the content is, if the stored bytes are this wrapper and nothing else. */
export function unwrap({ Header, fits }: Wrapper, source: Source, offset: number, length: number): Extent | undefined {
  if (length < Header.size || !source.has(offset, length)) return undefined;
  const head = source.read(offset, Math.min(length, Header.size + 1));
  const { storedSize, size } = Header.read(viewOf(head), 0);
  if (storedSize !== length - Header.size || !fits(head)) return undefined;
  const extent = { source, offset: offset + Header.size, storedSize, size: storedSize };
  const isZlib = size > 0 && head[Header.size] === 0x78;
  if (isZlib) return { ...extent, size, codec: ZLIB };
  return size === 0 || size === storedSize ? extent : undefined;
}

/** `original` is the header being replaced. */
export async function wrap(
  { Header, blank }: Wrapper,
  content: Source,
  name: Uint8Array | undefined,
  original: Uint8Array | undefined,
  edit: Pick<Edit, 'store'>,
): Promise<Source> {
  const stored = content.size > 0 ? await edit.store(content, { codec: ZLIB }) : content;
  const header = Header.encode({ name, storedSize: stored.size, size: content.size }, original ?? blank);
  return new JoinedSource(content.name, [header, stored]);
}
