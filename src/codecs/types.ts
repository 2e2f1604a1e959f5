import type { Source } from '../io/index.js';

/** Names a compression method. Plain data, so that it can be posted to a worker; share one object among entries. */
export interface CodecSpec {
  name: string;
  /** A dictionary or settings, as in the second argument of a script's ComType. */
  parameter?: Uint8Array;
}

/** Failures are GrafsErrors that name no file: the caller adds it. Input is never modified. */
export interface Codec {
  /**
   * Returns what the stream really holds. `size` is what the archive claims: the result may be shorter, and is
   * longer only for a codec that finds its own end. The result may be a view of `input`, or of `spare`, which a
   * caller that needs the result only briefly lends to save an allocation.
   */
  decode(input: Uint8Array, size: number, spec: CodecSpec, spare?: Uint8Array): Uint8Array;
  /** Where the encoder is slow to start, it is left out until this is awaited. Do so before calling `encode`. */
  loadEncoder?(): Promise<void>;
  /** `original` is the start of the stream being replaced, whose header settings an encoder should keep. */
  encode?(input: Uint8Array, spec: CodecSpec, original?: Uint8Array): Uint8Array;
  /** For content too large to hold. An input chunk is valid only until the next is pulled; so is an output chunk. */
  decodeStream?(input: Iterable<Uint8Array>, size: number, spec: CodecSpec): AsyncIterable<Uint8Array>;
  encodeStream?(input: Iterable<Uint8Array>, spec: CodecSpec): AsyncIterable<Uint8Array>;
}

/** Names a cipher and its state at the first byte. Plain data, like CodecSpec. */
export interface CipherSpec {
  name: string;
  key: Uint8Array;
  iv?: Uint8Array;
  /** How many bytes of key stream were used before this content. */
  position?: number;
  /** Only this many leading bytes are enciphered. */
  limit?: number;
  /** The cipher's own numbers, such as a count of rounds. */
  settings?: readonly number[];
  /** The stored bytes were made by decrypting, so the two directions swap. */
  inverse?: boolean;
}

/**
 * Takes consecutive pieces of one stream, and keeps its state between them. It may work in place.
 * A block cipher leaves a final partial block as it is.
 */
export type CipherStream = (data: Uint8Array) => Uint8Array;

export interface Cipher {
  decrypt(spec: CipherSpec): CipherStream;
  encrypt?(spec: CipherSpec): CipherStream;
  /** It needs all the content in one piece. */
  whole?: boolean;
  /** The state that decrypting `stored` leaves. Absent where each content starts afresh. */
  advance?(spec: CipherSpec, stored: Source): CipherSpec;
}
