import { ALL_OPERATIONS, defineFormat, signatureBid } from '../../archive/index.js';
import { Cursor, latin1Bytes } from '../../io/index.js';
import { findingByIdentity } from '../common/derived-names.js';
import { UNSIGNED_OFFSET_LIMIT } from '../common/stored-items.js';
import { keyInName, keyText } from './keys.js';
import { type DbpfEntry, Header } from './package.js';
import { readVersion1 } from './version1.js';
import { readVersion2 } from './version2.js';

const BLANKS = {
  '2.1': { major: 2, minor: 1, indexMinor: 3, wideIndexOffset: Header.size },
  '2.0': { major: 2, minor: 0, indexMinor: 3, wideIndexOffset: Header.size },
  '1.1': { major: 1, minor: 1, indexMajor: 7, indexMinor: 2, indexOffset: Header.size },
  '1.0': { major: 1, minor: 0, indexMajor: 7, indexOffset: Header.size },
};

export const maxisDbpf = defineFormat<DbpfEntry>({
  id: 'maxis-dbpf',
  title: 'Maxis DBPF',
  games: ['SimCity 4', 'The Sims 2 to 4', 'Spore'],
  extensions: ['.package', '.dat', '.sc4', '.sc4lot', '.sc4desc', '.sc4model'],
  versions: '1.0 to 3.0',
  operations: ALL_OPERATIONS,
  limits: { archiveBytes: UNSIGNED_OFFSET_LIMIT },
  detect: (source) => signatureBid(source, ['DBPF\x01\0\0\0', 'DBPF\x02\0\0\0', 'DBPF\x03\0\0\0']),

  read(source) {
    const header = new Cursor(source).record(Header, 'the header');
    const { isWide, ...directory } = (header.major === 1 ? readVersion1 : readVersion2)(source, header);
    const identity = (name: string): string | undefined => {
      const key = keyInName(name, isWide);
      return key && keyText(key);
    };
    return {
      ...directory,
      variant: `${header.major}.${header.minor}`,
      ...findingByIdentity<DbpfEntry>(directory.entries, identity),
    };
  },

  create: {
    variants: Object.keys(BLANKS),
    blank: (fileName, variant = /\.package$/i.test(fileName) ? '2.1' : '1.0') => ({
      [fileName]: Header.encode({ signature: latin1Bytes('DBPF'), ...BLANKS[variant as keyof typeof BLANKS] }),
    }),
  },
});
