import { ALL_OPERATIONS, bid, defineFormat } from '../../archive/index.js';
import { latin1Bytes, latin1Text } from '../../io/index.js';

/** Every version starts with a line like "RPA-3.0 ", then hexadecimal numbers. */
const SIGNATURE = /^(RPA-\d\.\d|ALT-1\.0|ZiX-12[AB]) [0-9a-fA-F]{8}/;
/** Games with a loader of their own put any word first. */
const OWN_SIGNATURE = /^[^ ]{1,40} [0-9a-fA-F]{16}[ \n]/;
/** The zlib stream of a pickled empty dictionary. */
const EMPTY_INDEX = '\x78\x9c\x6b\x60\xaa\xd5\x03\x00\x03\x32\x01\x2e';

export const renpyRpa = defineFormat({
  id: 'renpy-rpa',
  title: "Ren'Py RPA",
  games: ['Doki Doki Literature Club', 'Katawa Shoujo', "other Ren'Py games"],
  extensions: ['.rpa'],
  versions: '2.0, 3.0, 3.2, 4.0, ALT-1.0',
  operations: ALL_OPERATIONS,
  detect(source, { isFormatGiven }) {
    const line = latin1Text(source.head(80));
    if (SIGNATURE.test(line)) return bid('certain', `it starts with "${line.slice(0, 7)}"`);
    const isRenamed = isFormatGiven && OWN_SIGNATURE.test(line) && !SIGNATURE.test(line.slice(line.indexOf(' ') - 7));
    return isRenamed ? bid('possible', "its first line has an archive's shape") : undefined;
  },
  explain(source) {
    if (!OWN_SIGNATURE.test(latin1Text(source.head(80)))) return undefined;
    const hint = "It looks like a Ren'Py archive whose game changed the first word: --format renpy-rpa reads it.";
    return { reason: 'not an archive of any known format', hint };
  },
  read: async (source, { encoding }) => (await import('./archive.js')).readRpa(source, encoding),

  create: {
    variants: ['3.0', '2.0'],
    blank(fileName, variant) {
      const header = variant === '2.0' ? 'RPA-2.0 0000000000000019\n' : 'RPA-3.0 0000000000000022 42424242\n';
      return { [fileName]: latin1Bytes(header + EMPTY_INDEX) };
    },
  },
});
