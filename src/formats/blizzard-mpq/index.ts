import { ALL_OPERATIONS, bid, defineFormat, signatureBid } from '../../archive/index.js';
import { encryptWords } from '../../codecs/compression/mpq/cipher.js';
import { concatBytes, latin1Bytes } from '../../io/index.js';
import { findHeader, HEADER_SIZES, Header, readTables, SIGNATURE, Slot, TABLE_KEYS } from './header.js';
import { type MpqEntry, readEntries } from './read.js';

const EXTENSIONS = ['.mpq', '.w3m', '.w3x', '.w3n', '.scm', '.scx', '.sc2map', '.sc2mod', '.sc2replay', '.stormreplay'];
const BLANK_SLOTS = 16;
const SECTOR_SHIFT = 3;

export const blizzardMpq = defineFormat<MpqEntry>({
  id: 'blizzard-mpq',
  title: 'Blizzard MPQ',
  games: ['Diablo I and II', 'StarCraft I and II', 'Warcraft III', 'World of Warcraft'],
  extensions: EXTENSIONS,
  versions: '1 to 4, in maps and replays too',
  operations: ALL_OPERATIONS,
  limits: { nameBytes: 259, entryBytes: 2 ** 32 - 1 },

  detect(source, { fileName, isFormatGiven }) {
    const mayHaveOne =
      isFormatGiven ||
      source.startsWith('HM3W') ||
      source.startsWith('MPQ\x1b') ||
      EXTENSIONS.some((extension) => fileName.toLowerCase().endsWith(extension));
    const offset = mayHaveOne ? findHeader(source) : undefined;
    return offset ? bid('certain', `it has an MPQ header at offset ${offset}`) : signatureBid(source, SIGNATURE);
  },

  async read(source, context) {
    const tables = await readTables(source);
    const entries = await readEntries(tables, context);
    const unnamed = entries.filter(({ storedName }) => storedName === undefined).length;
    return {
      entries,
      variant: String(tables.header.version + 1),
      notes: unnamed > 0 ? [`${unnamed} of its files are in no list of names; --names can give one`] : undefined,
      details: ({ slot }): Record<string, number> => (slot.locale === 0 ? {} : { locale: slot.locale }),
      write: async (edit) => (await import('./write.js')).writeMpq(tables, entries, edit, context),
    };
  },

  create: {
    blank(fileName) {
      const [headerSize] = HEADER_SIZES;
      const slots = encryptWords(new Uint8Array(BLANK_SLOTS * Slot.size).fill(0xff), TABLE_KEYS.slots);
      const archiveSize = headerSize + slots.length;
      const fields = {
        headerSize,
        archiveSize,
        sectorShift: SECTOR_SHIFT,
        slotsOffset: headerSize,
        blocksOffset: archiveSize,
        slotCount: BLANK_SLOTS,
      };
      return {
        [fileName]: concatBytes([
          Header.encode({ signature: latin1Bytes(SIGNATURE), ...fields }).subarray(0, headerSize),
          slots,
        ]),
      };
    },
  },
});
