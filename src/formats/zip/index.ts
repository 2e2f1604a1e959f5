import { ALL_OPERATIONS, bid, defineFormat, type Limits, signatureBid } from '../../archive/index.js';
import { Cursor, GrafsError, latin1Bytes } from '../../io/index.js';
import { dropBlankChecksums } from '../common/blank-checksums.js';
import { isFolder, readCentralRecord, readDirectory, type ZipEntry } from './directory.js';
import { findDisguisedTrailer, findTrailer } from './end.js';
import { END_SIGNATURE, End } from './structures.js';

/** What a self-extracting or runnable ZIP starts with. */
const PROGRAM_SIGNATURES = ['MZ', '\x7fELF', '#!'];
const EXTENSIONS = ['.zip', '.pak', '.pk3', '.pk4', '.cry', '.jar', '.love'];

const LIMITS: Record<string, Limits> = {
  standard: { nameBytes: 0xffff, caseSensitive: true },
  // CryEngine refuses a pak that needs ZIP64, as one of more entries does.
  cryengine: { nameBytes: 0xffff, engine: { name: 'CryEngine', archiveBytes: 2 ** 31 - 1, entries: 0xfffe } },
};

export const zip = defineFormat<ZipEntry>({
  id: 'zip',
  title: 'ZIP',
  games: ['Far Cry', 'Quake III', 'Doom 3', 'many others'],
  extensions: EXTENSIONS,
  versions: 'stored, deflate, ZIP64; reads shrink, reduce, implode, deflate64, bzip2, LZMA and zstd too',
  operations: ALL_OPERATIONS,
  hasSignature: false,
  detect(source, { fileName }) {
    const signed = signatureBid(source, ['PK\x03\x04', 'PK\x05\x06']);
    if (signed) return signed;
    // Any other file that ends in a ZIP may be an unknown archive whose last entry is one.
    const mayHavePrefix =
      PROGRAM_SIGNATURES.some((signature) => source.startsWith(signature)) ||
      EXTENSIONS.some((extension) => fileName.toLowerCase().endsWith(extension));
    try {
      const trailer = mayHavePrefix ? findTrailer(source) : undefined;
      return trailer && trailer.commentOffset + trailer.commentLength === source.size
        ? bid('likely', 'it ends in a ZIP directory')
        : undefined;
    } catch (error) {
      if (error instanceof GrafsError && error.code !== 'system') return bid('likely', 'it ends like a ZIP');
      throw error;
    }
  },

  /** The usual reading would take a changed first signature for damage to the first entry. */
  findFrame(source, { isFormatGiven }) {
    const trailer = isFormatGiven && !source.startsWith('PK\x03\x04') ? findTrailer(source) : undefined;
    if (!trailer?.count || trailer.shift > 0) return undefined;
    const { header } = readCentralRecord(new Cursor(source, trailer.directoryOffset));
    return header.offset === 0
      ? { before: 0, after: 0, signature: { offset: 0, bytes: latin1Bytes('PK\x03\x04') } }
      : undefined;
  },

  explain(_, { fileName }) {
    if (!/\.(z\d\d|zip\.\d{3})$/i.test(fileName)) return undefined;
    return { reason: 'it is one part of a split ZIP', hint: 'Join the parts first.' };
  },

  async read(
    source,
    {
      encoding,
      scratch,
      fileName,
      isFormatGiven,
      shareName,
      variant = /\.(pak|cry)$/i.test(fileName) ? 'cryengine' : 'standard',
    },
  ) {
    const trailer = findTrailer(source) ?? (isFormatGiven ? findDisguisedTrailer(source) : undefined);
    if (!trailer) {
      throw new GrafsError('damaged', 'the ZIP directory at its end is missing', {
        hint: 'The file may be cut off or damaged.',
      });
    }
    const { records, failure } = await readDirectory(source, trailer, encoding, shareName);
    return {
      entries: records.some(isFolder) ? records.filter((entry) => !isFolder(entry)) : records,
      details: (entry) => ({ crc32: (entry.checksum?.value ?? 0) as number }),
      notes: dropBlankChecksums(records),
      failure,
      variant,
      limits: LIMITS[variant],
      readOnlyReason: 'its game changed the ZIP signatures',
      write: trailer.isDisguised
        ? undefined
        : async (edit) => (await import('./write.js')).writeZip({ source, trailer, records, encoding, scratch }, edit),
    };
  },

  create: {
    variants: Object.keys(LIMITS),
    blank: (fileName) => ({ [fileName]: End.encode({ signature: END_SIGNATURE }) }),
  },
});
