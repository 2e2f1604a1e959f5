import { bid, defineFormat, type RawEntry } from '../../archive/index.js';
import { concatBytes, latin1Bytes } from '../../io/index.js';
import { type Chunk, isContainer, readContainer } from './container.js';
import { chunkName, keyText, parseChunkName } from './names.js';
import {
  ANIMATION_FILE,
  GEOMETRY_FILE,
  NARROW_SIGNATURE,
  NarrowHeader,
  WIDE_SIGNATURE,
  WideHeader,
} from './structures.js';

export interface ChunkEntry extends RawEntry {
  chunk: Chunk;
}

/** A chunk's own name changes with its content, so only the rest of an entry's name says which chunk it is. */
function identity(name: string): string | undefined {
  const key = parseChunkName(name);
  return key && keyText(key).toLowerCase();
}

export const crytekCgf = defineFormat<ChunkEntry>({
  id: 'crytek-cgf',
  title: 'CryTek CGF/CGA',
  games: ['Far Cry', 'Crysis', 'other CryEngine games'],
  extensions: ['.cgf', '.cga', '.caf', '.anm', '.chr', '.skin'],
  versions: '0x744, 0x745, 0x746',
  // Chunks have ids, not names.
  operations: ['replace', 'add', 'remove'],
  detect(source) {
    if (!isContainer(source)) return undefined;
    const isCertain = source.startsWith(WIDE_SIGNATURE) || source.startsWith('\x46\x07\0\0', 4);
    return bid(isCertain ? 'certain' : 'likely', "it has a chunk file's signature");
  },

  read(source, { encoding }) {
    const container = readContainer(source);
    const entries = container.chunks.map((chunk): ChunkEntry => {
      const size = chunk.damage ? chunk.length : chunk.payload.size;
      const offset = chunk.row.offset + chunk.length - size;
      return { name: chunkName(chunk, encoding), source, offset, storedSize: size, size, chunk };
    });
    let byIdentity: Map<string | undefined, ChunkEntry> | undefined;
    return {
      entries,
      notes: container.recovery ? [container.recovery] : [],
      variant: `0x${container.version.toString(16)}`,
      details: ({ chunk }) => ({
        chunkType: chunk.row.type,
        chunkVersion: chunk.row.version,
        chunkId: chunk.id,
        chunkKind: chunk.kind,
        chunkOffset: chunk.row.offset,
        ...(chunk.dead && { dead: true }),
      }),
      identity,
      match(path) {
        byIdentity ??= new Map(entries.map((entry) => [identity(entry.name), entry]));
        return byIdentity.get(identity(path));
      },
      write: async (edit) => (await import('./write.js')).writeContainer(source, container, edit),
    };
  },

  create: {
    variants: ['0x744', '0x745', '0x746'],
    blank(fileName, variant = '0x744') {
      const version = Number(variant);
      if (version === 0x746) {
        const signature = latin1Bytes(NARROW_SIGNATURE);
        return { [fileName]: NarrowHeader.encode({ signature, version, tableOffset: NarrowHeader.size }) };
      }
      const fileType = version === 0x744 && /\.caf$/i.test(fileName) ? ANIMATION_FILE : GEOMETRY_FILE;
      const header = WideHeader.encode({
        signature: latin1Bytes(WIDE_SIGNATURE),
        fileType,
        version,
        tableOffset: WideHeader.size,
      });
      return { [fileName]: concatBytes([header, new Uint8Array(4)]) };
    },
  },
});
