import { ALL_OPERATIONS, bid, defineFormat } from '../../archive/index.js';
import { latin1Bytes, viewOf } from '../../io/index.js';
import { findPack } from './embedded.js';
import type { PckEntry } from './read.js';
import { DirectoryPointer, Header, PackFlag, Placement, RESERVED_BYTES, SIGNATURE, Word } from './structures.js';

/** By pack format: the oldest engine that reads it. An engine refuses a pack that names a newer one. */
const ENGINES = ['2', '3', '4', '4.5'];
/** The header and an empty directory of formats 2 and 3, padded as the engine pads them. */
const FILE_BASE = 112;

export const godotPck = defineFormat<PckEntry>({
  id: 'godot-pck',
  title: 'Godot PCK',
  games: ['Brotato', 'Dome Keeper', 'Cassette Beasts', 'other Godot games'],
  extensions: ['.pck', '.exe', '.x86_64'],
  versions: 'Godot 2 to 4.5, also inside an executable or encrypted',
  operations: ALL_OPERATIONS,
  limits: { caseSensitive: true },
  detect(source) {
    const place = findPack(source);
    return place && bid('certain', place.start === 0 ? 'it starts with "GDPC"' : 'the program holds a Godot pack');
  },
  async read(source, context) {
    const { directory, format } = await (await import('./read.js')).readPck(source, context);
    return { ...directory, variant: ENGINES[Math.min(format, ENGINES.length - 1)] };
  },
  create: {
    variants: ['4', '4.5', '3', '2'],
    blank(fileName, variant = '4') {
      const format = ENGINES.indexOf(variant);
      const [major, minor = 0] = variant.split('.').map(Number);
      const size = format < 2 ? Header.size + RESERVED_BYTES + Word.size : FILE_BASE + (format > 2 ? Word.size : 0);
      const blank = new Uint8Array(size);
      const view = viewOf(blank);
      Header.write(view, 0, { signature: latin1Bytes(SIGNATURE), format, major, minor });
      if (format >= 2)
        Placement.write(view, Header.size, { flags: format > 2 ? PackFlag.relativeBase : 0, fileBase: FILE_BASE });
      if (format > 2) DirectoryPointer.write(view, Header.size + Placement.size, { offset: FILE_BASE });
      return { [fileName]: blank };
    },
  },
});
