import { ALL_OPERATIONS, defineFormat, signatureBid } from '../../archive/index.js';
import { alignUp, type Encoding, GrafsError, latin1Bytes, NO_BYTES } from '../../io/index.js';
import { findingByIdentity, numberedName, numberInName, sniffExtension } from '../common/derived-names.js';
import { type CpkEntry, type CpkFile, extentOf, idTables, offsetBase, readCpkFile, type Section } from './cpk-file.js';
import { writeCpk } from './cpk-write.js';
import { numberIn, textIn } from './utf-table.js';

export const criCpk = defineFormat<CpkEntry>({
  id: 'cri-cpk',
  title: 'CRI CPK',
  games: ['Persona 4 and 5', 'Sonic Generations', 'NieR: Automata', 'Pro Evolution Soccer'],
  extensions: ['.cpk'],
  versions: 'by name or by id, with masked tables and CRILAYLA',
  operations: ALL_OPERATIONS,
  limits: { entryBytes: 2 ** 32 - 1 },
  detect: (source) =>
    source.startsWith('CPK ') ? signatureBid(source, ['@UTF', '\x1f\x9e\xf3\xf5'], 'certain', 16) : undefined,

  read(source, { encoding }) {
    const file = readCpkFile(source);
    const { Toc, Itoc, Gtoc, Htoc } = file.sections;
    if (!Toc && !Itoc) throw new GrafsError('damaged', 'it has no table of files');
    const entries = Toc ? namedEntries(file, Toc, encoding) : numberedEntries(file, Itoc as Section);
    const hasSums =
      numberIn(file.fields, 'TocCrc') + numberIn(file.fields, 'ItocCrc') > 0 ||
      entries.some(({ row }) => numberIn(row, 'CRC') > 0);
    return {
      entries,
      variant: Toc ? 'named' : 'numbered',
      // Groups and hash tables refer to the rows of the TOC by their numbers.
      operations: Gtoc || Htoc ? ['replace'] : undefined,
      details: Toc && (({ row }) => ({ id: numberIn(row, 'ID') })),
      ...(!Toc && findingByIdentity(entries, numberInName)),
      objection: () =>
        hasSums
          ? { reason: "it has CRI's checksums, which grafs cannot compute", hint: 'Few games check them.' }
          : undefined,
      write: (edit) => writeCpk(file, entries, edit, encoding),
    };
  },
});

function namedEntries({ source, fields }: CpkFile, toc: Section, encoding: Encoding): CpkEntry[] {
  const base = offsetBase(toc.offset, numberIn(fields, 'ContentOffset'));
  return toc.table.rows.map((row, place) => {
    const nameBytes = latin1Bytes([textIn(row, 'DirName'), textIn(row, 'FileName')].filter(Boolean).join('/'));
    return {
      name: encoding.decode(nameBytes),
      ...extentOf(source, base + numberIn(row, 'FileOffset'), row),
      nameBytes,
      row,
      place,
    };
  });
}

function numberedEntries({ source, fields, alignment }: CpkFile, itoc: Section): CpkEntry[] {
  const rows = idTables(itoc).flatMap((table) => table?.rows ?? []);
  let offset = numberIn(fields, 'ContentOffset');
  return rows
    .sort((a, b) => numberIn(a, 'ID') - numberIn(b, 'ID'))
    .map((row, place) => {
      const extent = extentOf(source, offset, row);
      const extension = extent.codec ? 'bin' : sniffExtension(source, offset, extent.size);
      offset += alignUp(extent.storedSize, alignment);
      return { name: numberedName(numberIn(row, 'ID'), extension), ...extent, nameBytes: NO_BYTES, row, place };
    });
}
