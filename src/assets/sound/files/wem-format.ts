import { viewOf } from '../../../io/index.js';

export const WWISE_TAG = {
  ima: 2,
  platinum: 0x8311,
  oggOpus: 0x3040,
  opus: 0x3041,
  pcm: 0xfffe,
  vorbis: 0xffff,
} as const;
/** The usual fields, a count of extra bytes, and six of those. */
const SHORT_FORMAT_BYTES = 24;

/** Whether a `fmt` chunk is Wwise's. It uses two standard tags in a sense of its own, but then with a shorter chunk. */
export function isWwiseFormat(format: Uint8Array): boolean {
  if (format.length < SHORT_FORMAT_BYTES) return false;
  const tag = viewOf(format).getUint16(0, true);
  if (tag === WWISE_TAG.ima || tag === WWISE_TAG.pcm) return format.length === SHORT_FORMAT_BYTES;
  return tag === WWISE_TAG.vorbis || tag === WWISE_TAG.platinum;
}
