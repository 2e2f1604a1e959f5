import { ALL_OPERATIONS, type Format, signatureBid } from '../../archive/index.js';
import { latin1Bytes, latin1Text } from '../../io/index.js';
import { defineScriptFormat } from './define.js';

const JEDI_KNIGHT = 'GOB \x14\0\0\0';

export const darkforcesGob: Format = defineScriptFormat({
  id: 'darkforces-gob',
  title: 'LucasArts GOB',
  games: ['Dark Forces', 'Jedi Knight', 'Mysteries of the Sith'],
  extensions: ['.gob', '.goo'],
  versions: "Dark Forces' and Jedi Knight's",
  operations: ALL_OPERATIONS,
  limits: { archiveBytes: 2 ** 31 - 1 },
  // A text could start with the first signature, but its next four bytes would be an offset past its end.
  detect: (source) =>
    signatureBid(source, JEDI_KNIGHT) ?? (source.size >= 12 ? signatureBid(source, 'GOB\n', 'likely') : undefined),
  variants: {
    'dark-forces': {
      signature: 'GOB\n',
      limits: { nameBytes: 12, flatNames: true },
      spell: (name) => name.toUpperCase(),
      empty: latin1Bytes('GOB\n\x08\0\0\0\0\0\0\0'),
      example: latin1Bytes(`GOB\n\x09\0\0\0x\x01\0\0\0\x08\0\0\0\x01\0\0\0${'A'.padEnd(13, '\0')}`),
    },
    'jedi-knight': {
      signature: JEDI_KNIGHT,
      limits: { nameBytes: 127 },
      empty: latin1Bytes(`${JEDI_KNIGHT}\x0c\0\0\0\0\0\0\0`),
      example: latin1Bytes(`${JEDI_KNIGHT}\x0c\0\0\0\x01\0\0\0\x98\0\0\0\x01\0\0\0${'a\\b'.padEnd(128, '\0')}x`),
    },
  },
});

const SAVE = 'SAV V1.0';

export const infinitySav: Format = defineScriptFormat({
  id: 'infinity-sav',
  title: 'Infinity SAV',
  games: ["Baldur's Gate I and II", 'Icewind Dale I and II', 'Planescape: Torment'],
  extensions: ['.sav'],
  operations: ALL_OPERATIONS,
  limits: { flatNames: true, nameBytes: 255 },
  // BioWare's ERF has the same signature, and small numbers where this has the first name.
  detect: (source) => (/^.{12}..\0\0/s.test(latin1Text(source.head(16))) ? undefined : signatureBid(source, SAVE)),
  variants: {
    '1.0': {
      signature: SAVE,
      empty: latin1Bytes(SAVE),
      example: latin1Bytes(`${SAVE}\x06\0\0\0a.are\0\x01\0\0\0\x09\0\0\0\x78\xda\xab\0\0\0\x79\0\x79`),
    },
  },
});
