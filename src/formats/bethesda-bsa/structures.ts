import { bytes, record, u32 } from '../../io/index.js';

/**
 * Morrowind, little-endian: the header, a size and an offset per file, an offset per name, the names, a hash per
 * file, data. `hashOffset` counts from the end of the header, and the files' offsets from the start of the data.
 */
export const MORROWIND_SIGNATURE = '\0\x01\0\0';
export const MorrowindHeader = record({ signature: bytes(4), hashOffset: u32, count: u32 });

/**
 * Later games: the Header, a row per folder, then for each folder its name and a row per file, the files' names, data.
 * Folders, and the files of each, are sorted by hash.
 */
export const SIGNATURE = 'BSA\0';
export const Header = record({
  signature: bytes(4),
  version: u32,
  headerSize: u32,
  flags: u32,
  folderCount: u32,
  fileCount: u32,
  folderNamesSize: u32,
  fileNamesSize: u32,
  contentTypes: u32,
});
export const Flag = {
  folderNames: 0x1,
  fileNames: 0x2,
  compressed: 0x4,
  retainFileNames: 0x10,
  xbox: 0x40,
  retainStrings: 0x80,
  embeddedNames: 0x100,
  xmem: 0x200,
} as const;

/** The game that a version is named after. Fallout 3 and New Vegas use Skyrim's. */
export const GAMES: Record<number, { name: string; codec: string }> = {
  105: { name: 'skyrim-se', codec: 'lz4' },
  104: { name: 'skyrim', codec: 'zlib' },
  103: { name: 'oblivion', codec: 'zlib' },
};

export function variantOf(version: number, flags: number): string {
  const { name, codec } = GAMES[version];
  return flags & Flag.compressed ? `${name}-${codec}` : name;
}
