import {
  Cursor,
  concatBytes,
  GrafsError,
  latin1Bytes,
  latin1Text,
  record,
  u8,
  u32,
  u64,
  viewOf,
} from '../../io/index.js';

/** The packets that end on one page, and how many frames have been played by then. */
export interface OggPage {
  packets: Uint8Array[];
  granule: number;
}

const PageHeader = record({
  magic: u32,
  version: u8,
  flags: u8,
  granule: u64,
  serial: u32,
  number: u32,
  crc: u32,
  segments: u8,
});
const SIGNATURE = 'OggS';
const GRANULE_AT = 6;
const FLAGS = { continued: 1, first: 2, last: 4 };
/** Both the size of a full segment and the most segments that a page has. */
const FULL = 255;
const SERIAL = 1;
const PAGE_BYTES = 4096;

/** Ogg's CRC-32 takes the highest bit first, unlike zlib's. */
const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 24;
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? 0x04c11db7 : 0);
  return crc;
});

function checksum(page: Uint8Array): number {
  let crc = 0;
  for (let at = 0; at < page.length; at++) crc = (crc << 8) ^ CRC_TABLE[(crc >>> 24) ^ page[at]];
  return crc >>> 0;
}

export function isOgg(head: Uint8Array): boolean {
  return latin1Text(head.subarray(0, 4)) === SIGNATURE;
}

/** The pages of a file's first stream. */
export function readOgg(file: Uint8Array): OggPage[] {
  const cursor = new Cursor(file);
  const pages: OggPage[] = [];
  let unfinished: Uint8Array[] = [];
  let firstSerial: number | undefined;
  while (cursor.source.startsWith(SIGNATURE, cursor.position)) {
    const { granule, serial, segments } = cursor.record(PageHeader, 'an Ogg page');
    firstSerial ??= serial;
    const packets: Uint8Array[] = [];
    for (const size of cursor.bytes(segments, 'an Ogg page')) {
      const segment = cursor.bytes(size, 'an Ogg page');
      if (serial !== firstSerial) continue;
      unfinished.push(segment);
      if (size === FULL) continue;
      packets.push(concatBytes(unfinished));
      unfinished = [];
    }
    if (packets.length > 0) pages.push({ packets, granule });
  }
  if (pages.length === 0) throw new GrafsError('damaged', 'it has no Ogg page');
  return pages;
}

/** Puts packets of sound on pages, up to the one that reaches `lastGranule`. */
export function paginate(packets: readonly { bytes: Uint8Array; frames: number }[], lastGranule: number): OggPage[] {
  const pages: OggPage[] = [];
  let [granule, pageBytes, segments] = [0, PAGE_BYTES, 0];
  for (const [index, { bytes, frames }] of packets.entries()) {
    const needed = Math.floor(bytes.length / FULL) + 1;
    // Players take a short first page to trim the start, so the page that trims the end must be another.
    const isFirstPageDone = pages.length === 1 && index === 2;
    if (pageBytes >= PAGE_BYTES || segments + needed > FULL || isFirstPageDone) {
      pages.push({ packets: [], granule });
      [pageBytes, segments] = [0, 0];
    }
    granule += frames;
    pageBytes += bytes.length;
    segments += needed;
    const page = pages[pages.length - 1];
    page.packets.push(bytes);
    page.granule = Math.min(granule, lastGranule);
    if (granule >= lastGranule) break;
  }
  return pages;
}

export function writeOgg(pages: readonly OggPage[]): Uint8Array {
  const written: Uint8Array[] = [];
  for (const [index, { packets, granule }] of pages.entries()) {
    const sizes = packets.flatMap(({ length }) => [...Array(Math.floor(length / FULL)).fill(FULL), length % FULL]);
    const body = concatBytes(packets);
    // Packets with too many segments for one page go on in the next.
    for (let first = 0, at = 0; first < sizes.length; first += FULL) {
      const lacing = Uint8Array.from(sizes.slice(first, first + FULL));
      const size = lacing.reduce((total, segment) => total + segment, 0);
      const isWhole = first + FULL >= sizes.length;
      const flags =
        (sizes[first - 1] === FULL ? FLAGS.continued : 0) |
        (written.length === 0 ? FLAGS.first : 0) |
        (isWhole && index === pages.length - 1 ? FLAGS.last : 0);
      const fields = { flags, serial: SERIAL, number: written.length, segments: lacing.length };
      const page = concatBytes([
        PageHeader.encode(fields, latin1Bytes(SIGNATURE)),
        lacing,
        body.subarray(at, at + size),
      ]);
      viewOf(page).setBigInt64(GRANULE_AT, BigInt(isWhole ? granule : -1), true);
      PageHeader.write(viewOf(page), 0, { crc: checksum(page) });
      written.push(page);
      at += size;
    }
  }
  return concatBytes(written);
}
