import { type Bid, bid, signatureBid } from '../../archive/index.js';
import { alignUp, Cursor, concatBytes, copyOf, latin1Text, type Source, viewOf } from '../../io/index.js';
import { packBytes, unpackBytes } from '../common/apply-codec.js';
import type { Packing } from '../common/packed-whole.js';

/** Nintendo's games compress whole archives: `.szs`, `.szp`, `.carc`, `.lz`, and `.ssarc` and its kin. */
interface NintendoPacking extends Packing {
  /** Where the first four bytes of the content stand. Being new, they are always literals. */
  firstLiterals(source: Source, head: string): number | undefined;
}

const HEADER_BYTES = 16;
const bigEndianAt = (source: Source, offset: number): number =>
  new Cursor(source.head(HEADER_BYTES), offset, false).u32();

const YAZ0: NintendoPacking = {
  name: 'yaz0',
  firstLiterals: (_, head) => (/^Yaz[01]/.test(head) ? HEADER_BYTES + 1 : undefined),
  unpack: (source) => unpackBytes('yaz0', source.read(HEADER_BYTES), bigEndianAt(source, 4), 'the Yaz0 stream'),
  async pack(plain, original) {
    const header = copyOf(original.head(HEADER_BYTES));
    viewOf(header).setUint32(4, plain.length);
    return concatBytes([header, await packBytes('yaz0', plain)]);
  },
};

const YAY0: NintendoPacking = {
  name: 'yay0',
  firstLiterals: (source, head) => (head.startsWith('Yay0') ? bigEndianAt(source, 12) : undefined),
  unpack: (source) => unpackBytes('yay0_file', source.read(), bigEndianAt(source, 4), 'the Yay0 stream'),
  pack: (plain) => packBytes('yay0_file', plain),
};

/** An optional signature, a type, and a 24-bit size that is 0 where a 32-bit one follows. */
function lz77Header(source: Source): { size: number; end: number } | undefined {
  const cursor = new Cursor(source.head(HEADER_BYTES), source.startsWith('LZ77') || source.startsWith('CMPR') ? 4 : 0);
  const word = cursor.u32();
  if ((word & 0xfe) !== 0x10) return undefined;
  return { size: word >>> 8 || cursor.u32(), end: cursor.position };
}

const LZ77: NintendoPacking = {
  name: 'lz77',
  firstLiterals(source) {
    const header = lz77Header(source);
    return header && header.end + 1;
  },
  unpack: (source) => unpackBytes('lz77wii', source.read(), lz77Header(source)?.size ?? 0, 'the LZ77 stream'),
  async pack(plain, original) {
    // The consoles' decoders read whole words.
    const packed = await packBytes('lz77wii', plain, original.head(HEADER_BYTES));
    return concatBytes([packed, new Uint8Array(alignUp(packed.length, 4) - packed.length)]);
  },
};

/** The compression under which a file holds an archive with this four-byte signature. */
export function packingOf(source: Source, signature: string): Packing | undefined {
  if (source.size < HEADER_BYTES) return undefined;
  const head = latin1Text(source.head(4));
  return [YAZ0, YAY0, LZ77].find((packing) => {
    const offset = packing.firstLiterals(source, head);
    return offset !== undefined && source.startsWith(signature, offset);
  });
}

/** Three of the signatures are plain letters, which a text could start with. `isHeader` tells the difference. */
export function nintendoBid(source: Source, signature: string, isHeader: boolean): Bid | undefined {
  const packing = packingOf(source, signature);
  if (packing) return bid('certain', `its ${packing.name} stream starts with the signature`);
  return isHeader ? signatureBid(source, signature) : undefined;
}
