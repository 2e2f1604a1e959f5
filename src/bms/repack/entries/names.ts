import { alignUp, baseName, concatBytes, latin1Bytes, latin1Text, splitExtension } from '../../../io/index.js';
import { cleanName } from '../../runtime/names.js';
import { unscrambled } from '../content/encoder.js';
import type { Analysis } from '../fields/analysis.js';
import { bytesAt } from '../fields/survey/slots.js';
import { fieldPatch, type Patch } from '../layout/assemble.js';
import { Refusal } from '../refusal.js';
import { Solver } from '../solve/solver.js';
import { type Field, Traced } from '../trace/numbers.js';
import type { EntryRecord } from '../trace/records.js';
import { endOf, type Read, type Seek } from '../trace/trace.js';
import { ScrambledNames } from './scrambled-names.js';

/** A name as a record would store it. */
export interface StoredName {
  /** The new text of the record's longest name field. */
  text: string;
  patches: Patch[];
  /** For an entry that is named by a number. */
  number?: number;
}

const MOST_SAMPLES = 64;
const LONGEST_FIELD = 1024;
const SPACE = 0x20;
/** Up to this length a field holds a DOS name, which may fill it. Longer ones hold C strings. */
const LONGEST_UNTERMINATED = 12;

const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Writes names in the way in which an archive's records hold them. */
export class NameWriter {
  private readonly analysis: Analysis;
  readonly scrambled: ScrambledNames | undefined;
  private readonly samples: EntryRecord[];
  private readonly separator: string | undefined;
  private readonly numberField: { statement: number; radix: number } | undefined;

  constructor(analysis: Analysis) {
    const { listed } = analysis.usage.records;
    this.analysis = analysis;
    this.samples = listed.filter((_, index) => index % Math.ceil(listed.length / MOST_SAMPLES) === 0);
    this.scrambled = ScrambledNames.find(analysis.usage, this.samples);
    const uses = (separator: string): boolean =>
      listed.some(({ nameReads }) => nameReads[0]?.text?.includes(separator));
    this.separator = ['\\', '/'].find(uses);
    const ways = listed[0].reads.flatMap((read) =>
      read.field && analysis.usage.isIgnored(read)
        ? [10, 16].map((radix) => ({ statement: read.statement, radix }))
        : [],
    );
    const spells = (way: (typeof ways)[0], record: EntryRecord): boolean =>
      numberIn(record.name, way.radix) === Number(fieldOf(record, way.statement)?.int) >>> 0;
    this.numberField = ways.find((way) =>
      this.samples.every((record) => record.nameReads.length === 0 && spells(way, record)),
    );
  }

  /** The number that a record is named by, if that is how the script names entries. */
  numberOf(record: EntryRecord): number | undefined {
    return this.numberField && numberIn(record.name, this.numberField.radix);
  }

  /** The parts of `name` that go into each of the record's name fields, unless the script adds something else to them. */
  split(record: EntryRecord, name: string): Map<Read, string> | undefined {
    if (this.scrambled) return this.scrambled.readOf(record) && new Map();
    const groups: { at: number; listed: string; reads: Read[] }[] = [];
    for (const read of record.nameReads) {
      const { listed } = this.formsOf(read);
      const twin = groups.find((group) => group.listed === listed);
      const isFree = (at: number): boolean =>
        at >= 0 && groups.every((group) => at >= group.at + group.listed.length || at + listed.length <= group.at);
      const at = [record.name.lastIndexOf(listed), record.name.indexOf(listed)].find(isFree);
      if (twin) twin.reads.push(read);
      else if (at !== undefined) groups.push({ at, listed, reads: [read] });
    }
    let [pattern, end] = ['', 0];
    // Where the script puts a folder before each name, a name cannot hold more folders.
    const any = !this.separator && record.name.includes('/') ? '([^/]+)' : '(.+)';
    for (const { at, listed } of groups.sort((a, b) => a.at - b.at)) {
      pattern += escapeRegExp(record.name.slice(end, at)) + (listed.includes('/') ? '(.+)' : any);
      end = at + listed.length;
    }
    const match = new RegExp(`^${pattern}${escapeRegExp(record.name.slice(end))}$`, 's').exec(name);
    if (groups.length > 0 && !match) return undefined;
    return new Map(
      groups.flatMap(({ reads }, index) => reads.map((read) => [read, match?.[index + 1] as string] as const)),
    );
  }

  /** A stored name may start with something that is no part of the path, such as `res://` or a drive. */
  private formsOf({ text = '' }: Read): { prefix: string; listed: string } {
    const { codepage } = this.analysis.usage.trace;
    const prefix = /^(?:\w+:)?[\\/. ]*/.exec(text)?.[0] ?? '';
    return { prefix, listed: cleanName(text.slice(prefix.length), codepage) };
  }

  write(record: EntryRecord, name: string, isForced: boolean): StoredName {
    if (this.scrambled) return { text: name, patches: this.scrambled.write(record, name) };
    const { trace } = this.analysis.usage;
    const parts = this.split(record, name);
    const statement = record.nameReads[0]?.statement ?? record.segments[0]?.statement;
    if (!parts)
      throw new Refusal(
        `the script adds a folder or an ending to each stored name, as in "${record.name}"`,
        statement,
        { name },
      );
    if (this.numberField) return this.writeNumber(record, name, this.numberField);
    const stored: StoredName = { text: name, patches: [] };
    for (const [read, part] of parts) {
      const text =
        this.formsOf(read).prefix + latin1Text(trace.codepage.encode(part.replaceAll('/', this.separator ?? '/')));
      if (read === record.nameReads[0]) stored.text = text;
      if (read.isEncrypted)
        throw new Refusal('its name is stored under a key that cannot be followed', read.statement, { name });
      stored.patches.push(...this.writeField(record, read, text, name, isForced));
    }
    return stored;
  }

  private writeNumber(
    record: EntryRecord,
    name: string,
    { statement, radix }: { statement: number; radix: number },
  ): StoredName {
    const [field, number] = [fieldOf(record, statement) as Field, numberIn(name, radix)];
    if (!(number < 256 ** field.layout.width))
      throw new Refusal(`entries are named by a number, as "${record.name}" is`, statement, { name });
    const { bits } = this.analysis.usage.trace;
    return { text: name, number, patches: [fieldPatch(field, bits === 32 ? number | 0 : number, bits)] };
  }

  private writeField(record: EntryRecord, read: Read, text: string, name: string, isForced: boolean): Patch[] {
    const { trace, records } = this.analysis.usage;
    const old = unscrambled(read);
    const encoded = this.encode(read, old, text);
    const oldLength = this.encode(read, old, read.text as string).length;
    const columns = this.samples.flatMap(({ nameReads }) =>
      nameReads.filter(({ statement }) => statement === read.statement),
    );
    const tooLong = (most: number, yieldsToForce = false): Refusal =>
      new Refusal(`its name takes ${encoded.length} bytes, and the archive has room for ${most}`, read.statement, {
        name,
        yieldsToForce,
        isRootCause: true,
      });
    let newEnd = endOf(read);
    const solver = new Solver(trace, {
      positionOf: ({ offset }) => (offset === endOf(read) ? newEnd : offset),
      valueInNewContent: () => undefined,
    });
    const { givenLength } = read;
    const lengthField = givenLength instanceof Traced ? givenLength.mainField : undefined;
    let bytes = concatBytes([encoded, old.subarray(oldLength)]);
    if (givenLength !== undefined) {
      const hasOwnLength = lengthField !== undefined && records.ownerOf(lengthField.read) === record;
      const lengths = columns.map((each) => [
        this.encode(each, unscrambled(each), each.text as string).length,
        each.length,
      ]);
      const length = hasOwnLength ? paddedLength(lengths, encoded.length) : read.length;
      const needsEnd = !hasOwnLength && length > LONGEST_UNTERMINATED && lengths.every(([used]) => used < length);
      if (encoded.length > length) throw tooLong(length - Number(needsEnd));
      if (encoded.length === length && needsEnd && !isForced) throw tooLong(length - 1, true);
      if (!solver.prefer(givenLength, length))
        throw new Refusal(`the length of its name, ${length}, cannot be stored`, lengthField?.read.statement, { name });
      bytes = new Uint8Array(length).fill(
        columns.every((each) => unscrambled(each).at(-1) !== 0) && old.at(-1) === SPACE ? SPACE : 0,
      );
      bytes.set(encoded);
    }
    newEnd = read.start + bytes.length;
    const patch: Patch = { space: read.space, keys: read.keys, start: read.start, length: read.length, bytes };
    // The script may skip the rest of a field, or padding, which takes up the change in length.
    const skip = this.skipAfter(read);
    if (skip) {
      const growth = Number(solver.valueOf(skip.target)) - newEnd - (skip.position - endOf(read));
      const spare = this.spareAfter(read, skip, columns);
      if (-growth > spare) throw tooLong(oldLength + spare);
      patch.length += Math.max(-growth, 0);
      patch.bytes = concatBytes([bytes, new Uint8Array(Math.max(growth, 0))]);
    }
    const cells = [...solver.cells.values()].flatMap((own) => [...own.values()]);
    return [
      patch,
      ...cells.flatMap(({ field, value }) => (value === field.int ? [] : fieldPatch(field, value, trace.bits))),
    ];
  }

  /** In UTF-16 where the old name is. */
  private encode(read: Read, old: Uint8Array, text: string): Uint8Array {
    const { codepage, statements } = this.analysis.usage.trace;
    const isUnicode =
      /unicode|utf|wchar/i.test(statements[read.statement].args[1]?.text ?? '') && read.givenLength === undefined;
    if (!isUnicode && old[0] !== 0 && (old[1] !== 0 || (read.text as string).length < 2)) return latin1Bytes(text);
    const units = codepage
      .decode(latin1Bytes(text))
      .split('')
      .map((char) => char.charCodeAt(0));
    return Uint8Array.from(units.flatMap((unit) => (old[0] === 0 ? [unit >> 8, unit] : [unit, unit >> 8])));
  }

  /** The GoTo or Padding with which the script passes over the bytes right behind a name. */
  private skipAfter(read: Read): Seek | undefined {
    const { trace, spaces } = this.analysis.usage;
    const until = Math.min(
      read.space.reads[(read.index as number) + 1]?.order ?? Number.POSITIVE_INFINITY,
      (read.turn?.to ?? 0) + 1,
    );
    const room =
      spaces.get(read.space)?.touched.freeAfter(endOf(read), Math.min(read.space.size, endOf(read) + LONGEST_FIELD)) ??
      0;
    let found: Seek | undefined;
    for (let at = this.analysis.usage.firstSeekAfter(read.order); trace.seeks[at]?.order < until; at++) {
      const seek = trace.seeks[at];
      if (seek.space !== read.space) continue;
      if (seek.position < endOf(read) || seek.position > endOf(read) + room) break;
      found = seek;
    }
    return found;
  }

  /** How many of the skipped bytes a longer name may take: not those of a field that every record has there. */
  private spareAfter(read: Read, skip: Seek, columns: Read[]): number {
    const length = skip.position - read.start;
    const rows = columns.flatMap((each) => bytesAt({ ...each, length }) ?? []);
    const longest = Math.max(...columns.map((each) => each.length));
    let end = Math.min(longest, length);
    while (end < length && !rows.every((row) => row[end] !== 0)) end++;
    return Math.max(end - read.length, 0);
  }
}

function fieldOf({ reads }: EntryRecord, statement: number): Field | undefined {
  return reads.find((read) => read.statement === statement)?.field;
}

function numberIn(name: string, radix: number): number {
  const digits = (radix === 10 ? /\d+$/ : /[\da-f]{1,8}$/i).exec(splitExtension(baseName(name))[0]);
  return Number.parseInt(digits?.[0] ?? '', radix);
}

/** The length of a field for `used` bytes of text, by the terminator and padding that the examples show. */
function paddedLength(examples: number[][], used: number): number {
  const ways = [1, 2, 4, 8, 16].flatMap((unit) =>
    [0, 1, 2].map((terminator) => (length: number) => alignUp(length + terminator, unit)),
  );
  const way = ways.find((each) => examples.every(([text, field]) => each(text) === field));
  return way ? way(used) : used + Math.min(...examples.map(([text, field]) => field - text));
}
