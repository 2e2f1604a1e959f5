import { ALL_OPERATIONS, bid, defineFormat } from '../../archive/index.js';
import { latin1Bytes } from '../../io/index.js';
import { findArchive, SIGNATURE } from './locate.js';
import type { Xp3Entry } from './read.js';

const u64 = (value: number): string => String.fromCharCode(value).padEnd(8, '\0');
/** A zlib stream of no bytes. */
const EMPTY_INDEX = `\x01${u64(8)}${u64(0)}\x78\x9c\x03\0\0\0\0\x01`;
/** Version 2 has a version number, then an empty index that leads on to the real one. */
const HEADERS: Record<string, string> = {
  2: `${SIGNATURE}${u64(0x17)}\x01\0\0\0\x80${u64(0)}${u64(0x28)}`,
  1: `${SIGNATURE}${u64(0x13)}`,
};

export const xp3 = defineFormat<Xp3Entry>({
  id: 'xp3',
  title: 'Kirikiri XP3',
  games: ['visual novels on Kirikiri 2 and Kirikiri Z'],
  extensions: ['.xp3'],
  versions: '1 and 2, also inside an executable; not encrypted',
  operations: ALL_OPERATIONS,
  detect(source) {
    const base = findArchive(source);
    if (base === undefined) return undefined;
    return base === 0 ? bid('certain', 'it starts with "XP3"') : bid('likely', 'an XP3 header follows the program');
  },

  async read(source, { ignoreChecksums }) {
    const { readXp3 } = await import('./read.js');
    const file = await readXp3(source, findArchive(source) ?? 0, ignoreChecksums);
    const { entries, notes, variant } = file;
    return { entries, notes, variant, write: async (edit) => (await import('./write.js')).writeXp3(file, edit) };
  },

  create: {
    variants: ['2', '1'],
    blank: (fileName, variant = '2') => ({ [fileName]: latin1Bytes(HEADERS[variant] + EMPTY_INDEX) }),
  },
});
