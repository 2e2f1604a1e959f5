import type { Edit } from '../../../archive/format.js';
import { ciphers, codecs } from '../../../codecs/index.js';
import { alignUp, copyOf, JoinedSource, MemorySource, type Source } from '../../../io/index.js';
import { scramble } from '../../runtime/scrambling.js';
import { Refusal } from '../refusal.js';
import { Derived, follow, type Operand, plain, Traced } from '../trace/numbers.js';
import { type DecryptionLoop, endOf, type Range, type Segment, type Trace } from '../trace/trace.js';
import type { Stored } from './edits.js';

const HEAD_BYTES = 4096;
const STREAM_CIPHERS = /xor|rot|rc4|ctr|cfb|ofb|zipcrypto|math/;

/** A range's old bytes, with FileXor and FileRot undone. */
export function unscrambled({ space, start, length, keys }: Range): Uint8Array {
  return scramble(keys ?? [], 'decrypt', copyOf(space.content.read(start, length)), start);
}

export function padded(bytes: Source, length: number): Source {
  return length > bytes.size ? new JoinedSource(bytes.name, [bytes, new Uint8Array(length - bytes.size)]) : bytes;
}

/**
 * The bytes that a script's own loop decrypts to `content`. The old input and output show its key stream; where the
 * content has grown past them, the next run of the script shows the rest.
 */
function encryptLikeLoop(segment: Segment, { result, steps = [] }: DecryptionLoop, content: Source): Source {
  const before = unscrambled({ ...segment, length: Math.min(endOf(segment), segment.space.size) - segment.start });
  const after = result.content.read(segment.at, Math.min(before.length, result.size - segment.at));
  const names = new Set(
    steps
      .filter(({ node }) => node.operator.name !== '&')
      .map(({ node, onLeft }) => (node.operator.name === '-' && onLeft ? '+' : node.operator.name)),
  );
  const isOnly = (name: string): boolean => [...names].every((each) => each === name);
  const table = new Uint8Array(256);
  for (let byte = 0; byte < 256; byte++) table[Number(BigInt(follow(steps, byte)) & 0xffn)] = byte;
  const [isXor, isSum] = [isOnly('^'), isOnly('+')];
  const encode = (byte: number, at: number): number => {
    if (byte === after[at]) return before[at];
    if (isXor) return byte ^ before[at] ^ after[at];
    return isSum ? byte + ((before[at] - after[at]) | 0) : table[byte];
  };
  return new MemorySource(content.read().map(encode), content.name);
}

/** Turns content into the stored form that a segment's Log would read it from. */
export class Encoder {
  private readonly trace: Trace;
  private readonly store: Edit['store'];
  /** The pairs of statements whose fields the script compares. */
  private readonly compared: Set<string>;
  private readonly blocks = new Map<number, number>();

  private readonly keyStreams: ReadonlyMap<Segment, Segment | undefined>;

  /** `keyStreams` gives, for a segment that a loop decrypts, a longer one under the same key. */
  constructor(trace: Trace, store: Edit['store'], keyStreams: ReadonlyMap<Segment, Segment | undefined> = new Map()) {
    this.keyStreams = keyStreams;
    this.trace = trace;
    this.store = store;
    this.compared = new Set(
      trace.comparisons.flatMap(({ left, right }) =>
        left instanceof Traced && right instanceof Traced ? pairOf(left, right) : [],
      ),
    );
  }

  async encode(segment: Segment, content: Source): Promise<Stored> {
    const { cipher, decryption, statement, destination } = segment;
    const { size } = content;
    const example = this.keyStreams.get(segment) ?? segment;
    if (decryption)
      return { bytes: encryptLikeLoop(example, example.decryption ?? decryption, content), storedSize: size, size };
    if (segment.hasUnknownCipher || (cipher && !ciphers.find(cipher.name)?.writes))
      throw new Refusal('its cipher cannot be applied in reverse', statement, { destination });
    const packed = await this.compress(segment, content);
    const unit = this.blockOf(segment);
    const bytes = padded(packed, alignUp(packed.size, unit));
    return {
      bytes: await this.store(bytes, { cipher }),
      storedSize: segment.blockSize === undefined ? bytes.size : packed.size,
      size,
    };
  }

  private async compress(segment: Segment, content: Source): Promise<Source> {
    const { codec, cipher, statement, destination, length } = segment;
    if (!codec) return content;
    if (!codecs.find(codec.name)?.writes) {
      if (content.size === 0) return content;
      throw new Refusal(`the codec "${codec.name}" has no encoder`, statement, { destination });
    }
    let head = length > 0 ? unscrambled({ ...segment, length: Math.min(length, HEAD_BYTES) }) : undefined;
    if (head && cipher) head = (await ciphers.load(cipher.name)).decrypt(cipher)(head);
    const packed = await this.store(content, { codec }, head && new MemorySource(head));
    // A script that compares the two sizes takes equal ones to mean that nothing was compressed.
    const mayStore = this.compared.has(pairOf(segment.storedSize, segment.size));
    return mayStore && packed.size >= content.size ? content : packed;
  }

  /** The multiple to which stored bytes are padded: for a block cipher, or where a stream's size is counted in sectors. */
  private blockOf(segment: Segment): number {
    const { blockSize, storedSize, cipher, codec, statement } = segment;
    const scale =
      codec && storedSize instanceof Derived && !(storedSize.right instanceof Traced) ? storedSize : undefined;
    if (scale?.operator.name === '*' || scale?.operator.name === '<<')
      return Math.max(Number(scale.operator.apply(1, scale.right as number)), 1);
    if (blockSize instanceof Derived && blockSize.operator.name === 'x') return Number(plain(blockSize.right)) || 1;
    if (blockSize !== undefined && !(blockSize instanceof Traced)) return Number(blockSize) || 1;
    if (blockSize === undefined && (!cipher || !codec || STREAM_CIPHERS.test(cipher.name))) return 1;
    const divides = (unit: number): boolean =>
      this.trace.segments.every((other) => other.statement !== statement || other.length % unit === 0);
    this.blocks.set(statement, this.blocks.get(statement) ?? [16, 8].find(divides) ?? 1);
    return this.blocks.get(statement) as number;
  }
}

function pairOf(...operands: (Operand | undefined)[]): string {
  return operands
    .map((operand) => (operand instanceof Traced ? operand.mainField?.read.statement : -1))
    .sort()
    .join();
}
