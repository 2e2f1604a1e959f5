import type { Fingerprint } from '../fingerprint.js';
import type { Extraction, RecordedFile } from './record.js';

type SizeAndCrc = [size: number, crc: number];

/** A file that the user added has the size -1. */
type Row = [
  path: string,
  size: number,
  crc: number,
  facts?: {
    from?: { path: string; fingerprint: SizeAndCrc };
    stamp?: string;
    packed?: SizeAndCrc[];
    namesakes?: number;
  },
];

interface ExtractionVersion1 extends Pick<Extraction, 'archive' | 'options' | 'versions' | 'time'> {
  nested: [folder: string, entry: string][];
  files: Row[];
}

export function fromVersion1({ archive, options, versions, time, nested, files }: ExtractionVersion1): Extraction {
  return {
    archive,
    options,
    // Browsers give a file's time in whole milliseconds.
    versions: versions.map((version) => version.replace(/\.\d*$/, '')),
    time,
    nested: nested.map(([folder, entry]) => ({ folder, entry })),
    files: files.map(fileOf),
  };
}

function fileOf([path, size, crc, facts]: Row): RecordedFile {
  const file: RecordedFile = size < 0 ? { path } : { path, size, crc };
  if (!facts) return file;
  const { from, stamp, packed, namesakes } = facts;
  return {
    ...file,
    entry: from?.path,
    asset: from && fingerprint(from.fingerprint),
    stamp,
    duplicates: namesakes,
    packed: packed?.map(fingerprint),
  };
}

function fingerprint([size, crc]: SizeAndCrc): Fingerprint {
  return { size, crc };
}
