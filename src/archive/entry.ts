import type { ChecksumAlgorithm, ChecksumValue, CipherSpec, CodecSpec } from '../codecs/index.js';
import type { Source } from '../io/index.js';

/** How stored bytes become content: the cipher is undone first, then the codec. */
export interface Recipe {
  cipher?: CipherSpec;
  codec?: CodecSpec;
}

/** A run of stored bytes and how to decode it. */
export interface Extent extends Recipe {
  source: Source;
  offset: number;
  storedSize: number;
  /** The decoded size. With no codec, stored bytes past it are padding. */
  size: number;
  /** The codec's output counts, whatever its length. Otherwise a length other than `size` is damage. */
  sizeIsHint?: boolean;
  /** The piece of the decoded bytes that belongs to the entry, where entries share a compressed block. */
  window?: { start: number; length: number };
}

export interface Checksum {
  algorithm: ChecksumAlgorithm;
  value: ChecksumValue;
  /** It covers the entry's stored bytes. Some packers sum the content instead, which then passes too. */
  ofStored?: boolean;
}

/** What a container knows of an entry's content that the content does not say. It is posted to worker threads. */
export interface ContentHint {
  /** Such as `doom-flat`. */
  type: string;
  data?: unknown;
}

/** What a reader reports for one file. Shared code checks its bounds, so one bad entry does not fail the archive. */
export interface RawEntry extends Extent {
  /** The stored name as text, with whichever separators it has. */
  name: string;
  /** The archive fills it in. An entry that has the field from the start takes less memory and time. */
  path?: string;
  /** The content is these, decoded one by one and joined; the entry's own extent only says where it is stored. */
  parts?: Extent[];
  checksum?: Checksum;
  hint?: ContentHint;
  /** Why the content cannot be read, where the reader already knows. */
  damage?: string;
  /** With `damage`, for an entry that is sound: a key would open it, or it is stored in a way that grafs cannot read. */
  obstacle?: 'locked' | 'unsupported';
  /** With `damage`, where its data is in a file that should be beside the archive, and is not. */
  missingFile?: string;
  /** Finishes a recipe that needs a read next to the data, which listing avoids. Called before each use. */
  locate?(): void;
}

export interface Entry extends RawEntry {
  /** Where the entry extracts to: relative, unique in any letter case, legal on Windows, with `/` between folders. */
  path: string;
}
