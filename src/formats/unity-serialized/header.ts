import { bytes, copyOf, record, type Source, u8, u32be, u64be, viewOf } from '../../io/index.js';

/** Big-endian, whatever the rest is: the Header, from version 22 a WideHeader in its stead, the metadata, and the objects. */
const Header = record({
  metadataSize: u32be,
  fileSize: u32be,
  version: u32be,
  dataOffset: u32be,
  isBigEndian: u8,
  padding: bytes(3),
});
const WideHeader = record({ metadataSize: u32be, fileSize: u64be, dataOffset: u64be, unknown: bytes(8) });
export const WIDE_VERSION = 22;

export interface FileHeader {
  size: number;
  version: number;
  littleEndian: boolean;
  metadataEnd: number;
  dataOffset: number;
  fileSize: number;
}

/** Gives nothing for a file that cannot be one of these. */
export function readHeader(source: Source): FileHeader | undefined {
  if (source.size < Header.size + WideHeader.size) return undefined;
  const view = viewOf(source.head(Header.size + WideHeader.size));
  const narrow = Header.read(view, 0);
  const { version, isBigEndian } = narrow;
  const { metadataSize, fileSize, dataOffset } = version >= WIDE_VERSION ? WideHeader.read(view, Header.size) : narrow;
  const size = Header.size + (version >= WIDE_VERSION ? WideHeader.size : 0);
  const isSound =
    version >= 9 && version < 64 && isBigEndian <= 1 && metadataSize > 0 && size + metadataSize <= fileSize;
  return isSound
    ? { size, version, littleEndian: !isBigEndian, metadataEnd: size + metadataSize, dataOffset, fileSize }
    : undefined;
}

/** A copy of the header and metadata, to be patched. */
export function copyFront(source: Source, { metadataEnd }: FileHeader): Uint8Array {
  return copyOf(source.read(0, metadataEnd, 'the metadata'));
}

export function writeFileSize(front: DataView, { version }: FileHeader, fileSize: number): void {
  if (version >= WIDE_VERSION) WideHeader.write(front, Header.size, { fileSize });
  else Header.write(front, 0, { fileSize });
}
