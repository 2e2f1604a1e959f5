import { hex } from '../../io/index.js';
import type { NumberType } from '../region.js';

const TYPE_NAMES: Record<number, string> = { 1: 'byte', 2: 'short', 3: 'threebyte', 4: 'long', 8: 'longlong' };
const RADIX_NAMES: Record<number, string> = { 8: 'octal', 10: 'base10', 16: 'hex' };
const COMMENT_COLUMN = 36;

/** Small numbers read better in decimal. */
export const numeral = (value: number): string => (Math.abs(value) < 1000 ? String(value) : hex(value));

/** Bytes as the text of a script's string. */
export function quoted(bytes: Uint8Array): string {
  const escaped = [...bytes].map((byte) => {
    const character = String.fromCharCode(byte);
    return /[\w .-]/.test(character) ? character : `\\x${byte.toString(16).padStart(2, '0')}`;
  });
  return `"${escaped.join('')}"`;
}

/** The text of a script as it is written. `file` is the last argument of a command that reads: empty for the archive. */
export class Lines {
  readonly big: boolean;
  private readonly lines: string[] = [];
  private depth = 0;

  constructor(big: boolean) {
    this.big = big;
  }

  add(code: string, comment?: string): void {
    const line = '    '.repeat(this.depth) + code.trimEnd();
    this.lines.push(comment ? `${line.padEnd(COMMENT_COLUMN - 1)} # ${comment}` : line);
  }

  /** Starts a paragraph. */
  section(comment?: string): void {
    if (this.lines.length > 0 && this.lines.at(-1) !== '') this.lines.push('');
    if (comment) this.add(`# ${comment}`);
  }

  open(code: string, comment?: string): void {
    this.add(code, comment);
    this.depth++;
  }

  close(code: string): void {
    this.depth--;
    this.add(code);
  }

  otherwise(): void {
    this.close('else');
    this.depth++;
  }

  when(condition: string, code: string, comment?: string): void {
    this.open(`if ${condition}`, comment);
    this.add(code);
    this.close('endif');
  }

  get(name: string, type: NumberType, file: string, comment?: string): void {
    if (type.radix) {
      this.add(`getdstring ${name} ${type.bytes} ${file}`, comment);
      this.add(`math ${name} ${RADIX_NAMES[type.radix]} ${name}`);
      return;
    }
    this.add(`get ${name} ${TYPE_NAMES[type.bytes]} ${file}`, comment);
    if (type.big !== this.big && type.bytes > 1) this.add(`math ${name} s ${type.bytes}`, 'in the other byte order');
    this.dropFlags(name, type);
  }

  dropFlags(name: string, type: NumberType): void {
    if (type.mask) this.add(`math ${name} & ${hex(type.mask)}`, 'the top bits are flags');
  }

  skip(bytes: number, file: string): void {
    if (bytes > 0)
      this.add(
        bytes in TYPE_NAMES && bytes <= 4
          ? `get UNKNOWN ${TYPE_NAMES[bytes]} ${file}`
          : `getdstring UNKNOWN ${bytes} ${file}`,
      );
  }

  /** Adds a constant to a variable, unless it is 0. */
  shift(name: string, by: number, comment?: string): void {
    if (by !== 0) this.add(`math ${name} ${by > 0 ? '+' : '-'} ${numeral(Math.abs(by))}`, comment);
  }

  toString(): string {
    return `${this.lines.join('\n')}\n`;
  }
}
