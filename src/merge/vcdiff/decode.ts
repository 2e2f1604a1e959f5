import { GrafsError, type Source } from '../../io/index.js';
import {
  defaultCodeTable,
  FIRST_NEAR_MODE,
  FIRST_SAME_MODE,
  type Instruction,
  NEAR_SLOTS,
  SAME_MODES,
  SIGNATURE,
  VCD_ADLER32,
  VCD_APPHEADER,
  VCD_CODETABLE,
  VCD_DECOMPRESS,
  VCD_SOURCE,
  VCD_TARGET,
} from './format.js';

const LARGEST_WINDOW = 64 * 2 ** 20;
/** Flags and three integers. */
const LONGEST_HEADER = 32;

let codeTable: Instruction[][] | undefined;

class Section {
  at = 0;
  private readonly bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  get isDone(): boolean {
    return this.at === this.bytes.length;
  }

  take(length: number): Uint8Array {
    if (length > this.bytes.length - this.at) throw damaged('it is cut off');
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  byte(): number {
    if (this.isDone) throw damaged('it is cut off');
    return this.bytes[this.at++];
  }

  integer(): number {
    for (let value = 0; value < 2 ** 46; ) {
      const byte = this.byte();
      value = value * 128 + (byte & 127);
      if (byte < 128) return value;
    }
    throw damaged('a number is too large');
  }
}

function damaged(reason: string): GrafsError {
  return new GrafsError('damaged', `a VCDIFF delta is damaged: ${reason}`);
}

function unsupported(what: string): GrafsError {
  return new GrafsError('unsupported', `a VCDIFF delta uses ${what}`, { hint: 'With xdelta3, give -S none.' });
}

/** The target, a window at a time. It stops with an error rather than make more than `limit` bytes. */
export function* decodeDelta(source: Source, delta: Source, limit: number): Generator<Uint8Array> {
  if (!delta.startsWith(SIGNATURE)) throw damaged('it lacks the signature');
  const headerAt = (offset: number): Section =>
    new Section(delta.read(offset, Math.min(LONGEST_HEADER, delta.size - offset)));
  const start = headerAt(SIGNATURE.length);
  const flags = start.byte();
  if (flags & (VCD_DECOMPRESS | VCD_CODETABLE)) throw unsupported('secondary compression or a code table of its own');
  const applicationBytes = flags & VCD_APPHEADER ? start.integer() : 0;
  let left = limit;
  for (let offset = SIGNATURE.length + start.at + applicationBytes; offset < delta.size; ) {
    const header = headerAt(offset);
    const kind = header.byte();
    if (kind & VCD_TARGET) throw unsupported('copies from earlier windows');
    const [length, position] = kind & VCD_SOURCE ? [header.integer(), header.integer()] : [0, 0];
    const size = header.integer();
    if (!source.has(position, length)) throw damaged('it copies from past the end of the original');
    if (size > 2 * LARGEST_WINDOW || !delta.has(offset + header.at, size)) throw damaged('it is cut off');
    const body = new Section(delta.read(offset + header.at, size));
    const window = decodeWindow(source.slice(position, length), body, kind, Math.min(left, LARGEST_WINDOW));
    left -= window.length;
    offset += header.at + size;
    yield window;
  }
}

function decodeWindow(segment: Source, body: Section, kind: number, limit: number): Uint8Array {
  const size = body.integer();
  if (size > limit) throw damaged('it makes more bytes than it should');
  if (body.byte() !== 0) throw unsupported('secondary compression');
  const lengths = [body.integer(), body.integer(), body.integer()];
  // Callers check a stronger hash.
  if (kind & VCD_ADLER32) body.take(4);
  const [data, instructions, addresses] = lengths.map((length) => new Section(body.take(length)));
  const target = new Uint8Array(size);
  const near = new Array<number>(NEAR_SLOTS).fill(0);
  const same = new Map<number, number>();
  let copies = 0;
  let at = 0;
  const nextAddress = (mode: number): number => {
    let address: number;
    if (mode >= FIRST_SAME_MODE) address = same.get((mode - FIRST_SAME_MODE) * 256 + addresses.byte()) ?? 0;
    else if (mode >= FIRST_NEAR_MODE) address = near[mode - FIRST_NEAR_MODE] + addresses.integer();
    else address = mode === 0 ? addresses.integer() : segment.size + at - addresses.integer();
    if (address < 0 || address >= segment.size + at) throw damaged('a copy has a wrong address');
    near[copies++ % NEAR_SLOTS] = address;
    same.set(address % (SAME_MODES * 256), address);
    return address;
  };
  codeTable ??= defaultCodeTable();
  while (!instructions.isDone) {
    for (const instruction of codeTable[instructions.byte()]) {
      const length = instruction.size || instructions.integer();
      if (length > size - at) throw damaged('a window is longer than it says');
      if (instruction.kind === 'add') target.set(data.take(length), at);
      else if (instruction.kind === 'run') target.fill(data.byte(), at, at + length);
      else {
        const address = nextAddress(instruction.mode);
        const fromSource = Math.max(0, Math.min(length, segment.size - address));
        if (fromSource > 0) segment.readInto(target.subarray(at, at + fromSource), address);
        // The rest comes from the window itself, and may overlap what it writes.
        for (let done = fromSource; done < length; done++) target[at + done] = target[address - segment.size + done];
      }
      at += length;
    }
  }
  if (at !== size) throw damaged('a window is shorter than it says');
  return target;
}
