import { ALL_OPERATIONS, defineFormat, type RawEntry, signatureBid } from '../../archive/index.js';
import { Cursor, GrafsError, latin1Bytes } from '../../io/index.js';
import { SIGNED_OFFSET_LIMIT } from '../common/flat-table.js';
import { NAME_BYTES, SIGNATURE } from './keys.js';
import { readVersion1 } from './version1.js';
import { blankVersion3, readVersion3 } from './version3.js';

export const rgssad = defineFormat<RawEntry>({
  id: 'rgssad',
  title: 'RPG Maker RGSSAD',
  games: ['RPG Maker XP', 'RPG Maker VX', 'RPG Maker VX Ace'],
  extensions: ['.rgssad', '.rgss2a', '.rgss3a'],
  versions: '1 (XP, VX), 3 (VX Ace)',
  operations: ALL_OPERATIONS,
  limits: { nameBytes: NAME_BYTES, archiveBytes: SIGNED_OFFSET_LIMIT, engine: { name: 'mkxp', nameBytes: 511 } },
  detect: (source) => signatureBid(source, SIGNATURE),

  read(source, { encoding }) {
    const version = new Cursor(source, SIGNATURE.length).u8('the version');
    if (version === 1) return { ...readVersion1(source, encoding), variant: '1' };
    if (version === 3) return { ...readVersion3(source, encoding), variant: '3' };
    throw new GrafsError('unsupported', `RGSSAD version ${version} is not supported, only 1 and 3`);
  },

  create: {
    variants: ['1', '3'],
    blank: (fileName, variant = /\.rgss3a$/i.test(fileName) ? '3' : '1') => ({
      [fileName]: variant === '3' ? blankVersion3() : latin1Bytes(`${SIGNATURE}\x01`),
    }),
  },
});
