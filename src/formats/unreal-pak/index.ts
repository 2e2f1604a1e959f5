import { ALL_OPERATIONS, bid, defineFormat } from '../../archive/index.js';
import { Cursor, type Source } from '../../io/index.js';
import { blankPak, GAME_ROOT, NARROW_VARIANT } from './blank.js';
import type { PakEntry } from './entry.js';
import { bytesBeforeFooter, findBuriedFooter, findFooter, findFrame, isSaidToBePak } from './footer.js';

export const unrealPak = defineFormat<PakEntry>({
  id: 'unreal-pak',
  title: 'Unreal PAK',
  games: ['Deep Rock Galactic', 'Palworld', 'other Unreal Engine 4 and 5 games'],
  extensions: ['.pak'],
  versions: '1 to 15; zlib, gzip, zstd, LZ4, and Oodle with ooz-wasm; AES with your key',
  operations: ALL_OPERATIONS,
  hasSignature: false,
  detect(source, context) {
    const footer = findFooter(source);
    if (!footer)
      return isSaidToBePak(context) && findBuriedFooter(source)
        ? bid('possible', 'a pak footer is near its end')
        : undefined;
    // Another archive ends the same way if its last entry is a pak.
    const isOwn = footer.position - footer.row.offset - footer.row.size <= bytesBeforeFooter(Infinity);
    const isNamed = context.fileName.toLowerCase().endsWith('.pak');
    return bid(isOwn || (isNamed && startsWithRecord(source)) ? 'certain' : 'likely', 'it ends in a pak footer');
  },
  findFrame,
  explain(source, { fileName }) {
    if (/\.sig$/i.test(fileName) && source.startsWith('\xaa\x2d\x83\x73')) {
      return { reason: 'it is the signature of an Unreal PAK', hint: `Open ${fileName.slice(0, -3)}pak instead.` };
    }
    if (!/\.pak$/i.test(fileName) || !startsWithRecord(source)) return undefined;
    return {
      reason: 'it starts like an Unreal PAK, but the footer at its end is missing',
      hint: 'The file is cut off, or the game changed the footer: --format unreal-pak reads past another magic number.',
    };
  },
  read: async (source, context) => (await import('./read.js')).readPak(source, context),
  create: {
    variants: ['11', '15', '14', '13', '12', '10', '9', '8', NARROW_VARIANT, '7', '6', '5', '4', '3', '2', '1'],
    blank: (fileName, variant = '11', { mountPoint = GAME_ROOT } = {}) => ({
      [fileName]: blankPak(variant, mountPoint),
    }),
  },
});

/** The record before a file's data has an offset of 0, two sizes and a small number for its method. */
function startsWithRecord(source: Source): boolean {
  if (!source.has(0, 28)) return false;
  const cursor = new Cursor(source.head(28));
  const [offset, storedSize, size, method] = [cursor.u64(), cursor.u64(), cursor.u64(), cursor.u8()];
  return (
    offset === 0 &&
    size > 0 &&
    Math.max(size, storedSize) < 2 ** 40 &&
    (method === 0 ? storedSize === size : method < 0x40)
  );
}
