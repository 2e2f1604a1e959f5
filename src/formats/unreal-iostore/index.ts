import { defineFormat, signatureBid } from '../../archive/index.js';
import type { ChunkEntry } from './read.js';

export const unrealIoStore = defineFormat<ChunkEntry>({
  id: 'unreal-iostore',
  title: 'Unreal IoStore',
  games: ['most Unreal Engine 5 games', 'some on 4.26 and 4.27'],
  extensions: ['.utoc'],
  versions: '1 to 10, with its .ucas files; zlib, gzip, zstd, LZ4, and Oodle with ooz-wasm; AES with your key',
  operations: [],
  detect: (source) => signatureBid(source, '-==--==--==--==-'),
  explain(_, { fileName, folder }) {
    const stem = /^(.*?)(_s\d+)?\.ucas$/i.exec(fileName)?.[1];
    if (stem === undefined) return undefined;
    const table = `${stem}.utoc`;
    const missingFile = folder.open(table) ? undefined : table;
    return {
      missingFile,
      reason: `it is the data of an Unreal IoStore container, whose files are listed in ${table}`,
      hint: missingFile ? 'That file is missing. Put it beside this one, and open it.' : `Open ${table} instead.`,
    };
  },
  read: async (source, context) => (await import('./read.js')).readIoStore(source, context),
});
