import { ALL_OPERATIONS, defineFormat, signatureBid } from '../../archive/index.js';
import { concatBytes } from '../../io/index.js';
import type { VpkEntry } from './read.js';
import { Header, MAGIC, Sections, SIGNATURE } from './structures.js';

export const valveVpk = defineFormat<VpkEntry>({
  id: 'valve-vpk',
  title: 'Valve VPK',
  games: ['Half-Life 2', 'Portal 2', 'Left 4 Dead 2', 'Counter-Strike 2', 'Dota 2'],
  extensions: ['.vpk'],
  versions: '1 and 2, in one file or in parts',
  operations: ALL_OPERATIONS,
  limits: { entryBytes: 2 ** 32 - 1, engine: { name: 'ValvePak', entryBytes: 2 ** 31 - 1 } },
  detect: (source) => signatureBid(source, SIGNATURE),
  explain(_, { fileName, folder }) {
    const stem = /^(.*)_\d{3}\.vpk$/i.exec(fileName)?.[1];
    if (stem === undefined) return undefined;
    const names = [`${stem}_dir.vpk`, `${stem}.vpk`];
    const present = names.find((name) => folder.open(name));
    return {
      reason: `it is a numbered part of a VPK, whose files are listed in ${present ?? names[0]}`,
      hint: present ? `Open ${present} instead.` : `That file is missing. Put it beside the parts, and open it.`,
      missingFile: present ? undefined : names[0],
    };
  },
  read: async (source, context) => (await import('./read.js')).readVpk(source, context),
  create: {
    variants: ['2', '1'],
    blank(fileName, variant = '2') {
      const header = Header.encode({ magic: MAGIC, version: Number(variant), treeSize: 1 });
      const sections = variant === '2' ? [Sections.encode({ sumsSize: 48 })] : [];
      return { [fileName]: concatBytes([header, ...sections, new Uint8Array(variant === '2' ? 49 : 1)]) };
    },
  },
});
