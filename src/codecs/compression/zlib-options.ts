/** What surrounds the deflate blocks: zlib's header and Adler-32, gzip's header and CRC-32, or nothing. */
export type Wrapper = 'zlib' | 'gzip' | 'raw';

export interface ZlibOptions {
  wrapper: Wrapper;
  dictionary?: Uint8Array;
}

export interface InflateOptions extends ZlibOptions {
  /** The size of the first output buffer. */
  capacity: number;
  /** Longer output is an error. */
  limit: number;
  /** A stream that is cut short gives what it has. */
  partial?: boolean;
  /** May hold the output, if it has room. */
  spare?: Uint8Array;
}

export interface DeflateOptions extends ZlibOptions {
  level: number;
  windowBits: number;
}

export interface Inflated {
  output: Uint8Array;
  /** How many bytes of input the stream took up. */
  consumed: number;
}
