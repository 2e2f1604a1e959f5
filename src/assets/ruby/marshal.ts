import { Cursor, GrafsError, latin1Text } from '../../io/index.js';

/* Ruby's Marshal 4.8, read as plain data. Objects and symbols are numbered as they appear, and links use the numbers. */

export interface StoredString {
  bytes: Uint8Array;
  /** The range of its length and bytes. */
  start: number;
  end: number;
  /** Ruby 1.9 and later mark a string as UTF-8 or ASCII: the number of the symbol `E`, and where the flag is. */
  flag?: { symbol: number; at: number };
  hasOtherEncoding?: boolean;
}

/** One use of a string: where it is stored, or a link to that. */
export class RubyString {
  readonly stored: StoredString;
  readonly link?: Link;

  constructor(stored: StoredString, link?: Link) {
    this.stored = stored;
    this.link = link;
  }
}

export interface Link {
  start: number;
  end: number;
  /** The number of the object that it refers to, and how many come before the link. */
  target: number;
  objectsBefore: number;
  string?: StoredString;
}

/** An object or a struct. Fields are named without their `@`. */
export class RubyObject {
  className = '';
  readonly fields: Map<string, RubyValue> = new Map();
}

/** A symbol is a string of JavaScript. What no converter needs, such as a float or a dumped Table, is null. */
export type RubyValue = null | boolean | number | string | RubyString | RubyObject | RubyValue[] | RubyHash;
export interface RubyHash extends Map<RubyValue, RubyValue> {}

export interface Dump {
  bytes: Uint8Array;
  root: RubyValue;
  links: Link[];
}

const MAX_DEPTH = 500;

export function isMarshal(head: Uint8Array): boolean {
  return head[0] === 4 && head[1] === 8;
}

export function readMarshal(bytes: Uint8Array): Dump {
  const reader = new Reader(bytes);
  return { bytes, root: reader.value(0), links: reader.links };
}

class Reader {
  readonly links: Link[] = [];
  private readonly cursor: Cursor;
  private readonly objects: RubyValue[] = [];
  private readonly symbols: string[] = [];
  /** The number of the symbol that was read last. */
  private lastSymbol = 0;

  constructor(bytes: Uint8Array) {
    this.cursor = new Cursor(bytes, 2);
  }

  value(depth: number): RubyValue {
    if (depth > MAX_DEPTH) throw new GrafsError('limit', `its objects nest more than ${MAX_DEPTH} deep`);
    const start = this.cursor.position;
    const type = String.fromCharCode(this.cursor.u8('a value'));
    const next = (): RubyValue => this.value(depth + 1);
    switch (type) {
      case '0':
        return null;
      case 'T':
      case 'F':
        return type === 'T';
      case 'i':
        return this.integer();
      case ':':
        this.lastSymbol = this.symbols.push(latin1Text(this.run())) - 1;
        return this.symbols[this.lastSymbol];
      case ';':
        this.lastSymbol = this.integer();
        return this.known(this.symbols[this.lastSymbol], start);
      case '@':
        return this.link(start);
      case '"':
        return this.number(new RubyString({ start: start + 1, bytes: this.run(), end: this.cursor.position }));
      case 'I':
        // A dumped object gets its number after the values of its variables.
        return this.cursor.source.startsWith('u', start + 1) ? this.dumped(next, true) : this.variables(next(), next);
      case 'u':
        return this.dumped(next, false);
      case '[': {
        const array = this.number<RubyValue[]>([]);
        this.repeat(() => array.push(next()));
        return array;
      }
      case '{':
      case '}': {
        const hash = this.number<RubyHash>(new Map());
        this.repeat(() => hash.set(next(), next()));
        if (type === '}') next();
        return hash;
      }
      case 'o':
      case 'S': {
        const object = this.number(new RubyObject());
        object.className = this.name(next());
        this.repeat(() => object.fields.set(this.name(next()).replace(/^@/, ''), next()));
        return object;
      }
      // A module that extends the value, or a subclass that it is of.
      case 'e':
      case 'C':
        next();
        return next();
      default:
        return this.opaque(type, start, next);
    }
  }

  private opaque(type: string, offset: number, next: () => RubyValue): null {
    this.number(null);
    if ('fcmM/'.includes(type)) {
      // A float, a class, a module, or a regular expression and its options.
      this.run();
      this.cursor.skip(type === '/' ? 1 : 0);
    } else if (type === 'l') {
      this.cursor.u8('a sign');
      this.cursor.bytes(2 * this.integer(), 'a large number');
    } else if (type === 'U' || type === 'd') for (let part = 0; part < 2; part++) next();
    else throw new GrafsError('damaged', 'it has a value of an unknown type', { offset });
    return null;
  }

  private dumped(next: () => RubyValue, hasVariables: boolean): null {
    if (hasVariables) this.cursor.skip(1);
    next();
    this.run();
    if (hasVariables) this.variables(null, next);
    return this.number(null);
  }

  private variables(value: RubyValue, next: () => RubyValue): RubyValue {
    this.repeat(() => {
      const name = next();
      const flag = { symbol: this.lastSymbol, at: this.cursor.position };
      const content = next();
      if (!(value instanceof RubyString)) return;
      if (name === 'E' && typeof content === 'boolean') value.stored.flag = flag;
      if (name === 'encoding') value.stored.hasOtherEncoding = true;
    });
    return value;
  }

  private link(start: number): RubyValue {
    const target = this.integer();
    const value = this.known(this.objects[target], start);
    const string = value instanceof RubyString ? value.stored : undefined;
    const link = { start, end: this.cursor.position, target, objectsBefore: this.objects.length, string };
    this.links.push(link);
    return string ? new RubyString(string, link) : value;
  }

  private known<Value>(value: Value | undefined, offset: number): Value {
    if (value === undefined) throw new GrafsError('damaged', 'it has a link to nothing', { offset });
    return value;
  }

  private name(value: RubyValue): string {
    return this.known(typeof value === 'string' ? value : undefined, this.cursor.position);
  }

  private number<Value extends RubyValue>(value: Value): Value {
    this.objects.push(value);
    return value;
  }

  private repeat(step: () => unknown): void {
    for (let count = this.integer(); count > 0; count--) step();
  }

  private run(): Uint8Array {
    return this.cursor.bytes(this.integer(), 'a string');
  }

  /** One signed byte: 0, a count of up to four bytes that follow, or a small value that is off by five. */
  private integer(): number {
    const first = (this.cursor.u8('a number') << 24) >> 24;
    const length = Math.abs(first);
    if (length > 4) return first - 5 * Math.sign(first);
    const value = this.cursor.bytes(length, 'a number').reduceRight((total, byte) => total * 256 + byte, 0);
    return first < 0 ? value - 256 ** length : value;
  }
}
