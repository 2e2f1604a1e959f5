import { CHUNK_BYTES, GrafsError, LIMITS, type Source } from '../../io/index.js';
import type { Fingerprint } from '../fingerprint.js';
import { type Extraction, type Packed, RECORD_FOLDER, type RecordedFile } from './record.js';
import { fromVersion1 } from './version-1.js';

const VERSION = 2;
const FILES_AT_ONCE = 500;
const RUN_START = '{"path":';
const RUN_END = '}';

/** A record may come from a stranger, so its shape is checked. */
export function parseRecord(source: Source): Extraction[] {
  const file = source.name;
  try {
    const { version, extractions } = parseInPieces(source);
    if (version > VERSION) {
      throw new GrafsError('unsupported', 'a newer grafs wrote this record', { file, hint: 'Upgrade grafs.' });
    }
    const current = version === 1 ? extractions.map(fromVersion1) : version === VERSION && extractions;
    if (isListOf(current, isExtraction)) return current;
  } catch (error) {
    // Reading a field of something that should be an object or a list, and is not, throws a TypeError.
    if (!(error instanceof SyntaxError || error instanceof TypeError)) throw error;
  }
  const hint = `Extract into a new folder, or delete ${RECORD_FOLDER} to go by content alone.`;
  throw new GrafsError('damaged', 'the extraction record is damaged', { file, hint });
}

/**
 * `serialiseFiles` puts each run of files on a line of its own. Those are parsed one by one, so that a million files
 * are never held as text all at once, and a run's number stands for it in the rest.
 */
function parseInPieces(source: Source): ReturnType<typeof JSON.parse> {
  const decoder = new TextDecoder();
  const runs: unknown[][] = [];
  let rest = '';
  let line = '';
  for (const chunk of source.chunks(0, source.size, new Uint8Array(CHUNK_BYTES / 16))) {
    const [first, ...others] = decoder.decode(chunk, { stream: true }).split('\n');
    line += first;
    for (const next of others) {
      const isRun = line.startsWith(RUN_START) && line.endsWith(RUN_END);
      rest += isRun ? runs.push(JSON.parse(`[${line}]`)) - 1 : line;
      line = next;
    }
    if (rest.length + line.length > LIMITS.bufferBytes / 4) throw new SyntaxError('too long');
  }
  const record = JSON.parse(rest + line);
  for (const extraction of runs.length > 0 ? record.extractions : [])
    extraction.files = extraction.files.flatMap((run: number) => runs[run] ?? run);
  return record;
}

/**
 * The record's JSON in pieces. `parked` has what `serialiseFiles` gave for lines that have left memory since, and its
 * pieces are valid only until the next.
 */
export function* serialiseRecord(
  extractions: readonly Extraction[],
  parked?: ReadonlyMap<Extraction, Source>,
): Generator<Uint8Array> {
  const encoder = new TextEncoder();
  yield encoder.encode(`{"version":${VERSION},"extractions":[`);
  for (const [index, extraction] of extractions.entries()) {
    const { files, ...rest } = extraction;
    yield encoder.encode(`${index > 0 ? ',' : ''}${JSON.stringify(rest).slice(0, -1)},"files":[`);
    yield* parked?.get(extraction)?.chunks() ?? [];
    yield* serialiseFiles(files);
    yield encoder.encode(']}');
  }
  yield encoder.encode(']}');
}

/** The inside of a list of files, with a line for each run of them. */
export function* serialiseFiles(files: readonly RecordedFile[]): Generator<Uint8Array> {
  const encoder = new TextEncoder();
  for (let first = 0; first < files.length; first += FILES_AT_ONCE) {
    const run = JSON.stringify(files.slice(first, first + FILES_AT_ONCE)).slice(1, -1);
    yield encoder.encode(`${first > 0 ? ',' : ''}\n${run}\n`);
  }
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}

function isListOf<Item>(value: unknown, isItem: (item: Item) => boolean): value is Item[] {
  return Array.isArray(value) && value.every((item) => isItem(item));
}

function isFingerprint({ size, hash, crc }: Partial<Fingerprint>): boolean {
  return Number.isFinite(size) && Number.isFinite(hash ?? crc);
}

function isPacked(packed: Packed): boolean {
  const { file = packed, base = packed, reached = [], renamedTo = '' } = packed;
  return (
    isText(renamedTo) &&
    [packed, file, base, ...reached].every(isFingerprint) &&
    reached.every(({ path }) => isListOf(path, isText))
  );
}

function isFile(file: RecordedFile): boolean {
  const { path, entry = '', name = '', size, asset, packed } = file;
  return (
    isText(path) &&
    isText(entry) &&
    isText(name) &&
    (size === undefined || isFingerprint(file)) &&
    (!asset || (isFingerprint(asset) && isText(asset.part ?? ''))) &&
    (!packed || isListOf(packed, isPacked))
  );
}

function isExtraction(extraction: Extraction): boolean {
  const { archive, options, location, versions, nested, files, removals = [], landmarks = [] } = extraction;
  const { format, variant, script, scripts, encoding, names = '' } = options;
  const optional = [format, variant, script, scripts, encoding, options.mountPoint, extraction.separator];
  return (
    [archive, ...optional.map((value) => value ?? ''), ...versions, ...landmarks].every(isText) &&
    (!location || (isText(location.absolute) && isText(location.relative))) &&
    (isText(names) || isListOf(names, isText)) &&
    nested.every(({ folder, entry }) => isText(folder) && isText(entry)) &&
    removals.every((removal) => isText(removal.path) && isFingerprint(removal)) &&
    isListOf(files, isFile)
  );
}
