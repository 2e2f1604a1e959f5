import { bulkLatin1Text } from '#platform/bytes';
import {
  allocate,
  GrafsError,
  LIMITS,
  latin1Text,
  MemorySource,
  NO_BYTES,
  type Source,
  viewOf,
} from '../../io/index.js';
import { fail } from '../errors.js';
import type { Scrambling } from './scrambling.js';

const SMALLEST_WINDOW = 512;
const LARGEST_WINDOW = 256 * 1024;
/** Reading through a gap this small is cheaper than a read of its own after it. */
const SMALL_GAP = 4096;
/** After this many strings from one window, turning all of it into text at once is cheaper. */
const STRINGS_BEFORE_CACHING = 16;

/** A read that needs more than the file has left. */
export class EndOfData extends GrafsError {
  /** Nothing at all was left, which is how many endless loops are meant to end. */
  readonly exact: boolean;

  constructor(file: ScriptFile, length: number) {
    const reason = `the script reads ${length} byte${length === 1 ? '' : 's'}, but ${file.label} ends at ${file.size}`;
    const hint = 'The file may be cut off, or the script may be for another version of the format.';
    super('damaged', reason, { file: file.source?.name, offset: file.position, hint });
    this.exact = file.position === file.size;
  }
}

/** A file that a script has open: a buffered view of a Source, or a memory file, which has none. */
export class ScriptFile {
  /** Its path in the archive's folder or among the outputs, or a memory file's name. */
  readonly path: string;
  readonly source: Source | undefined;
  size: number;
  position = 0;
  /** A memory file's whole buffer, or the part of a Source from `start` on. */
  bytes: Uint8Array = NO_BYTES;
  view: DataView = viewOf(NO_BYTES);
  start = 0;
  /** A memory file exists from its first write on. */
  exists: boolean;
  scrambling: Scrambling | undefined = undefined;
  /** The byte that GetBits or PutBits has begun, how many of its bits are used, and the position after it. */
  readonly partial = { byte: 0, used: 0, position: -1 };
  private windowBytes = SMALLEST_WINDOW;
  private text: string | undefined = undefined;
  private stringsRead = 0;

  constructor(path: string, source?: Source) {
    this.path = path;
    this.source = source;
    this.size = source?.size ?? 0;
    this.exists = source !== undefined;
  }

  get label(): string {
    return this.source ? 'the file' : this.path;
  }

  /** The content as it is now. A memory file's changes with it. */
  get content(): Source {
    return this.source ?? new MemorySource(this.bytes.subarray(0, this.size), this.path);
  }

  /** Moves past `length` bytes and returns where they start in `bytes`. */
  take(length: number): number {
    let at = this.position - this.start;
    if (at < 0 || at + length > this.bytes.length || this.position + length > this.size) at = this.load(length);
    this.position += length;
    return at;
  }

  /** Reads bytes as they are stored. The result must not be modified or kept. */
  takeBytes(length: number): Uint8Array {
    const at = this.take(length);
    return this.bytes.subarray(at, at + length);
  }

  takeText(length: number): string {
    const at = this.take(length);
    if (this.source && ++this.stringsRead > STRINGS_BEFORE_CACHING && this.bytes.length <= LARGEST_WINDOW) {
      this.text ??= bulkLatin1Text(this.bytes);
      return this.text.slice(at, at + length);
    }
    return latin1Text(this.bytes.subarray(at, at + length));
  }

  /** How far the next `byte` is from the position, if it lies in the bytes at hand; otherwise -1. */
  distanceTo(byte: number): number {
    const from = this.position - this.start;
    const at = from < 0 ? -1 : this.bytes.indexOf(byte, from);
    return at < 0 || this.start + at >= this.size ? -1 : at - from;
  }

  private load(length: number): number {
    if (length === 0) return 0;
    if (!this.exists) fail(`${this.path} has not been created`);
    if (!this.source || this.position + length > this.size) throw new EndOfData(this, length);
    // The window grows while reading is sequential, and shrinks after a jump.
    const follows = this.position >= this.start && this.position <= this.start + this.bytes.length + SMALL_GAP;
    this.windowBytes = follows ? Math.min(this.windowBytes * 2, LARGEST_WINDOW) : SMALLEST_WINDOW;
    this.bytes = this.source.read(
      this.position,
      Math.max(length, Math.min(this.windowBytes, this.size - this.position)),
    );
    this.view = viewOf(this.bytes);
    this.start = this.position;
    this.text = undefined;
    this.stringsRead = 0;
    return 0;
  }

  /** Sets a memory file's size. New bytes are zero. `claim` is told of each change in the memory held. */
  resize(size: number, claim: (bytes: number) => void): void {
    if (size > this.bytes.length) {
      const capacity = Math.max(size, Math.min(this.bytes.length * 2, LIMITS.bufferBytes));
      // The old buffer and the new one are both held while the content moves.
      claim(capacity);
      claim(-capacity);
      const grown = allocate(capacity, this.path);
      grown.set(this.bytes.subarray(0, this.size));
      this.adopt(grown, claim);
    } else if (size > this.size) this.bytes.fill(0, this.size, size);
    this.size = size;
    this.exists = true;
  }

  /** Makes `bytes` a memory file's content, without copying. */
  adopt(bytes: Uint8Array, claim: (bytes: number) => void): void {
    claim(bytes.length - this.bytes.length);
    this.bytes = bytes;
    this.view = viewOf(bytes);
    this.size = bytes.length;
    this.exists = true;
  }
}
