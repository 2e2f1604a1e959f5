import { ALL_OPERATIONS, bid, defineFormat, type RawEntry, signatureBid } from '../../archive/index.js';
import { GrafsError, latin1Bytes, type Source, viewOf } from '../../io/index.js';
import { Flag, Header, MORROWIND_SIGNATURE, MorrowindHeader, SIGNATURE, variantOf } from './structures.js';

const NAMED = Flag.folderNames | Flag.fileNames;
/** Every archive of Oblivion's has these bits, whose meaning is unknown. */
const OBLIVION_FLAGS = 0x700;
const NEW_HEADERS = [105, 104, 103].flatMap((version) =>
  [NAMED, NAMED | Flag.compressed].map((flags) => ({ version, flags: flags | (version === 103 ? OBLIVION_FLAGS : 0) })),
);
const VARIANTS = NEW_HEADERS.map(({ version, flags }) => variantOf(version, flags));

/** Fonts and many other files start with Morrowind's four bytes, so its tables must make sense too. */
function isMorrowind(source: Source): boolean {
  if (!source.startsWith(MORROWIND_SIGNATURE) || source.size < MorrowindHeader.size) return false;
  const { hashOffset, count } = MorrowindHeader.read(viewOf(source.head(MorrowindHeader.size)), 0);
  if (count === 0) return hashOffset === 0 && source.size === MorrowindHeader.size;
  const namesSize = hashOffset - count * 12;
  if (namesSize < count * 2 || !source.has(MorrowindHeader.size + hashOffset, count * 8)) return false;
  const names = source.read(MorrowindHeader.size + count * 12, Math.min(namesSize, 1024));
  const isText = names.every((byte) => byte === 0 || byte >= 0x20) && names[0] !== 0;
  const isDelimited = source.startsWith('\0\0\0\0', MorrowindHeader.size + count * 8) && names.includes(0);
  return isText && isDelimited;
}

export const bethesdaBsa = defineFormat<RawEntry>({
  id: 'bethesda-bsa',
  title: 'Bethesda BSA',
  games: ['Morrowind', 'Oblivion', 'Fallout 3', 'Fallout: New Vegas', 'Skyrim', 'Skyrim Special Edition'],
  extensions: ['.bsa'],
  versions: 'Morrowind, 103, 104 and 105; zlib, LZ4 and XMem',
  operations: ALL_OPERATIONS,
  hasSignature: false,
  detect: (source) =>
    signatureBid(source, SIGNATURE) ??
    (isMorrowind(source) ? bid('likely', "it has the tables of Morrowind's BSA") : undefined),
  async read(source, context) {
    if (source.startsWith(SIGNATURE))
      return (await import('./read.js')).readBsa(source, context, async (file, edit) =>
        (await import('./write.js')).writeBsa(file, edit),
      );
    if (source.startsWith(MORROWIND_SIGNATURE)) return (await import('./morrowind.js')).readMorrowind(source, context);
    throw new GrafsError('unknown-format', 'not a Bethesda BSA archive');
  },
  create: {
    variants: [...VARIANTS, 'morrowind'],
    blank: (fileName, variant = VARIANTS[0]) => ({
      [fileName]: VARIANTS.includes(variant)
        ? Header.encode({
            ...NEW_HEADERS[VARIANTS.indexOf(variant)],
            signature: latin1Bytes(SIGNATURE),
            headerSize: Header.size,
          })
        : MorrowindHeader.encode({ signature: latin1Bytes(MORROWIND_SIGNATURE) }),
    }),
  },
});
