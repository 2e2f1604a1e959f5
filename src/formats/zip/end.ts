import { Cursor, concatBytes, GrafsError, type Source, viewOf } from '../../io/index.js';
import {
  CENTRAL_SIGNATURE,
  END_SIGNATURE,
  END64_SIGNATURE,
  End,
  End64,
  LOCAL_SIGNATURE,
  LOCATOR_SIGNATURE,
  Locator,
  OVERFLOW,
} from './structures.js';

const LONGEST_COMMENT = 0xffff;
const MOST_ENTRIES = 0xffff;
export const ZIP64_VERSION = 45;

/** What the records at the end of a ZIP say, in real file positions. */
export interface Trailer {
  count: number;
  directoryOffset: number;
  directorySize: number;
  /** The length of a program or other prefix that stored offsets do not count. */
  shift: number;
  isZip64: boolean;
  /** Its game changed the signatures. */
  isDisguised?: boolean;
  /** What each central record starts with. */
  centralSignature: number;
  /** Where the end records stop and the comment starts. */
  commentOffset: number;
  commentLength: number;
}

/** A comment or the last entry may hold the end signature too, so a candidate must also point at a directory. */
export function findTrailer(source: Source): Trailer | undefined {
  const start = Math.max(source.size - End.size - LONGEST_COMMENT, 0);
  const view = viewOf(source.read(start));
  for (let at = view.byteLength - End.size; at >= 0; at--) {
    if (view.getUint32(at, true) !== END_SIGNATURE) continue;
    const trailer = readTrailer(source, start + at);
    if (trailer) return trailer;
  }
  return undefined;
}

/** The trailer of a ZIP whose signatures were all changed, known only by a directory that ends where it starts. */
export function findDisguisedTrailer(source: Source): Trailer | undefined {
  const endOffset = source.size - End.size;
  if (endOffset < 0) return undefined;
  const { count, directoryOffset, directorySize, commentLength } = new Cursor(source, endOffset).record(End);
  if (count === 0 || commentLength > 0 || directorySize < 4 || directoryOffset + directorySize !== endOffset)
    return undefined;
  const centralSignature = new Cursor(source, directoryOffset).u32();
  return {
    count,
    directoryOffset,
    directorySize,
    shift: 0,
    isZip64: false,
    isDisguised: true,
    centralSignature,
    commentOffset: source.size,
    commentLength,
  };
}

function readTrailer(source: Source, endOffset: number): Trailer | undefined {
  const holds = (offset: number, signature: number): boolean =>
    source.has(offset, 4) && viewOf(source.read(offset, 4)).getUint32(0, true) === signature;
  const end = new Cursor(source, endOffset).record(End);
  let end64Offset: number | undefined;
  if (holds(endOffset - Locator.size, LOCATOR_SIGNATURE)) {
    const stated = new Cursor(source, endOffset - Locator.size).record(Locator).offset;
    end64Offset = [stated, endOffset - Locator.size - End64.size].find((offset) => holds(offset, END64_SIGNATURE));
  }
  const { count, disk, directorySize, directoryOffset } =
    end64Offset === undefined ? end : new Cursor(source, end64Offset).record(End64, 'the ZIP64 end record');
  const directoryEnd = end64Offset ?? endOffset;
  const actual = [directoryEnd - directorySize, directoryOffset].find(
    (offset) =>
      offset >= directoryOffset &&
      offset + directorySize <= directoryEnd &&
      (directorySize === 0 ? count === 0 && directoryOffset === offset : holds(offset, CENTRAL_SIGNATURE)),
  );
  // A file that starts as a ZIP has no prefix: a shifted directory in it is that of a ZIP stored inside.
  if (actual === undefined || (actual !== directoryOffset && holds(0, LOCAL_SIGNATURE))) return undefined;
  if (disk !== 0)
    throw new GrafsError('unsupported', 'it is one part of a split ZIP', {
      hint: 'Join the parts first, as with: zip -s 0 NAME.zip --out joined.zip',
    });
  return {
    count,
    directoryOffset: actual,
    directorySize,
    shift: actual - directoryOffset,
    centralSignature: CENTRAL_SIGNATURE,
    isZip64: end64Offset !== undefined,
    commentOffset: endOffset + End.size,
    commentLength: end.commentLength,
  };
}

/** The end records for a directory at the stored offset `directoryOffset`. */
export function encodeTrailer(old: Trailer, count: number, directoryOffset: number, directorySize: number): Uint8Array {
  const end = End.encode({
    signature: END_SIGNATURE,
    countOnDisk: Math.min(count, MOST_ENTRIES),
    count: Math.min(count, MOST_ENTRIES),
    directorySize: Math.min(directorySize, OVERFLOW),
    directoryOffset: Math.min(directoryOffset, OVERFLOW),
    commentLength: old.commentLength,
  });
  if (!(old.isZip64 && count > 0) && count < MOST_ENTRIES && Math.max(directoryOffset, directorySize) < OVERFLOW)
    return end;
  const end64 = End64.encode({
    signature: END64_SIGNATURE,
    recordSize: End64.size - 12,
    versionMadeBy: ZIP64_VERSION,
    versionNeeded: ZIP64_VERSION,
    countOnDisk: count,
    count,
    directorySize,
    directoryOffset,
  });
  const locator = Locator.encode({ signature: LOCATOR_SIGNATURE, offset: directoryOffset + directorySize, disks: 1 });
  return concatBytes([end64, locator, end]);
}
