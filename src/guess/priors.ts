import { range } from './rows.js';

// What is usual, counted in 3,182 public BMS scripts. The search tries it first, as its effort is limited.

export const USUAL_ROW_BYTES: readonly number[] = [
  4, 8, 16, 12, 32, 24, 20, 64, 2, 40, 48, 28, 36, 72, 80, 136, 128, 44, 88, 10, 76, 268, 6,
];
const LONGEST_ROW = 600;

/** The sizes of a table's row. */
export const ROW_BYTES: readonly number[] = [
  ...new Set([
    ...USUAL_ROW_BYTES,
    ...range(3, 64),
    ...range(16, LONGEST_ROW / 4).map((words) => 4 * words),
    ...range(64, 320),
    ...range(256, 265).map((words) => 4 * words),
  ]),
];

export const ALIGNMENTS: readonly number[] = [1, 4, 16, 2048, 8, 2, 32, 512, 4096, 128, 256, 64];

/** What offsets are counted in, other than bytes. */
export const SECTOR_BYTES: readonly number[] = [2048, 16, 512, 4096, 1024, 256, 32, 4, 8, 64, 128, 2];

/** The codecs whose streams have no header to know them by. */
export const BARE_CODECS: readonly string[] = [
  'deflate',
  'lzo1x',
  'lz4',
  'lzss',
  'xmemdecompress',
  'lzf',
  'snappy',
  'lz77wii_raw10',
  'lz77wii_raw11',
  'brotli',
];
