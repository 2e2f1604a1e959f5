import { latin1Bytes, latin1Text } from '../../../io/index.js';
import { unscrambled } from '../content/encoder.js';
import { bytesAt } from '../fields/survey/slots.js';
import type { Usage } from '../fields/survey/usage.js';
import { fieldPatch, type Patch } from '../layout/assemble.js';
import { Refusal } from '../refusal.js';
import { Solver } from '../solve/solver.js';
import { Traced } from '../trace/numbers.js';
import type { EntryRecord } from '../trace/records.js';
import { endOf, type Read } from '../trace/trace.js';

/** `keyOf` gives the key byte that turns a plain byte into a stored one by `apply`. */
interface Mixer {
  keyOf(stored: number, plain: number): number;
  apply(plain: number, key: number): number;
}

const MIXERS: Mixer[] = [
  { keyOf: (stored, plain) => stored ^ plain, apply: (plain, key) => plain ^ key },
  { keyOf: (stored, plain) => (stored - plain) & 0xff, apply: (plain, key) => plain + key },
];
const SHORTEST_KEY = 4;

interface Scheme {
  /** The GetDString that reads the names. */
  statement: number;
  separator: string;
  mixer: Mixer;
  /** The key byte for each position in a name, as far as the longest name shows it. */
  key: number[];
}

/** Names that the script decrypts, with a key that starts afresh for each. The old names show that key. */
export class ScrambledNames {
  private readonly usage: Usage;
  private readonly scheme: Scheme;

  private constructor(usage: Usage, scheme: Scheme) {
    this.usage = usage;
    this.scheme = scheme;
  }

  static find(usage: Usage, samples: EntryRecord[]): ScrambledNames | undefined {
    const isSuspect = (read: Read, { nameReads }: EntryRecord): boolean =>
      read.givenLength !== undefined &&
      ((nameReads.length === 0 && samples.length > 1) || (read.isEncrypted === true && nameReads.includes(read)));
    const lines = samples.flatMap((record) => record.reads.filter((read) => isSuspect(read, record)));
    const count = (separator: string): number =>
      lines.filter((read) => read.isEncrypted && read.text?.includes(separator)).length;
    const separators = ['/', '\\'].sort((a, b) => count(b) - count(a));
    for (const statement of new Set(lines.map((read) => read.statement))) {
      for (const separator of separators) {
        for (const mixer of MIXERS) {
          const names = new ScrambledNames(usage, { statement, separator, mixer, key: [] });
          const { key } = names.scheme;
          if (samples.every((record) => names.learnFrom(record)) && key.length >= SHORTEST_KEY && key.some(Boolean))
            return names;
        }
      }
    }
    return undefined;
  }

  readOf({ reads }: EntryRecord): Read | undefined {
    return reads.find(({ statement }) => statement === this.scheme.statement);
  }

  private plainBytes(name: string): Uint8Array {
    return this.usage.trace.codepage.encode(name.replaceAll('/', this.scheme.separator));
  }

  /** Adds what a record shows of the key, and says whether that agrees with the others. */
  private learnFrom(record: EntryRecord): boolean {
    const { key, mixer } = this.scheme;
    const read = this.readOf(record);
    if (read && !this.holdsRest(read, record.name)) return false;
    // FileCrypt hands the script the plain text. A loop in the script shows only in the entry's name.
    const plain = read?.isEncrypted ? latin1Bytes(read.text ?? '') : this.plainBytes(record.name);
    return (read ? unscrambled(read) : new Uint8Array()).every((stored, at) => {
      key[at] ??= mixer.keyOf(stored, plain[at] ?? 0);
      return key[at] === mixer.keyOf(stored, plain[at] ?? 0);
    });
  }

  /** Whether a name that is longer than its encrypted read goes on behind it as it is. */
  private holdsRest(read: Read, name: string): boolean {
    const rest = this.plainBytes(name).subarray(read.length);
    const stored = bytesAt({ ...read, start: endOf(read), length: rest.length });
    const [one, other] = [rest, stored].map((bytes) => bytes && latin1Text(bytes).replaceAll('\\', '/'));
    return one === other;
  }

  /** Past its known part, a key is taken to go on as it began: repeating, or rising by a step. */
  private keyAt(at: number): number | undefined {
    const { key } = this.scheme;
    if (at < key.length) return key[at];
    for (let period = 1; period * 2 <= key.length; period++) {
      const step = key[period] - key[0];
      if (key.every((byte, index) => index < period || ((byte - key[index - period] - step) & 0xff) === 0))
        return (key[at % period] + Math.floor(at / period) * step) & 0xff;
    }
    return undefined;
  }

  /** The patches that give a record another name. What lies past the encrypted read is stored as it is. */
  write(record: EntryRecord, name: string): Patch[] {
    const { trace, records } = this.usage;
    const read = this.readOf(record);
    const refuse = (reason: string): Refusal => new Refusal(reason, this.scheme.statement, { name });
    if (!read) throw refuse('its name is stored under a key that cannot be followed');
    const [old, plain] = [this.plainBytes(record.name), this.plainBytes(name)];
    const { givenLength = 0, space, keys, start } = read;
    const field = givenLength instanceof Traced ? givenLength.mainField : undefined;
    const hasOwnLength = field !== undefined && records.ownerOf(field.read) === record;
    const growth = hasOwnLength ? plain.length - old.length : 0;
    const length = Math.max(read.length, old.length);
    if (plain.length > length + growth)
      throw refuse(`its name takes ${plain.length} bytes, and the archive has room for ${length}`);
    const solver = new Solver(trace, { positionOf: ({ offset }) => offset, valueInNewContent: () => undefined });
    const isStored = () =>
      (old.length <= read.length && solver.prefer(givenLength, read.length + growth)) ||
      (field !== undefined && solver.prefer(field, Number(field.int) + growth));
    if (growth !== 0 && !isStored()) throw refuse(`the length of its name, ${plain.length}, cannot be stored`);
    const encrypted = Number(solver.valueOf(givenLength));
    const bytes = Uint8Array.from({ length: length + growth }, (_, at) => {
      const key = at < encrypted ? this.keyAt(at) : 0;
      if (key === undefined) throw refuse(`the old names show the key of only ${at} bytes of a name`);
      return this.scheme.mixer.apply(plain[at] ?? 0, key);
    });
    const lengthPatch = field && growth !== 0 ? [fieldPatch(field, solver.valueOf(field), trace.bits)] : [];
    return [{ space, keys, start, length, bytes }, ...lengthPatch];
  }
}
