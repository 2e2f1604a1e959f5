import type { Formula } from '../layout.js';
import type { Region } from '../region.js';
import type { Field } from '../subject.js';
import { type Lines, numeral } from './lines.js';

const KNOWN = { table: 'TABLE', tableEnd: 'TABLE_END', count: 'FILES' };

/** Writes the lines that read a header's fields, and that work out other numbers from them. */
export class Values {
  private readonly lines: Lines;
  private readonly wanted: { field: Field; name: string }[] = [];
  private readonly sizes = new Map<string, string>();

  constructor(lines: Lines) {
    this.lines = lines;
  }

  /** Notes the fields that a formula needs. A field that is the number itself gets the number's name. */
  want(name: string, formula: Formula | undefined, fieldName = `${name}_FIELD`): void {
    for (const { of } of formula?.terms ?? []) {
      const isItself =
        formula?.terms.length === 1 && formula.terms[0].times === 1 && formula.add === 0 && !formula.roundUpTo;
      if (typeof of === 'object' && !this.nameOf(of))
        this.wanted.push({ field: of, name: isItself ? name : fieldName });
    }
  }

  /** Reads the wanted fields near the two ends of a region. The file stands at `position`. Returns where it is left. */
  readEnds(region: Region, file: string, position: number): number {
    let here = position;
    for (const { field, name } of this.inOrder(region, ['start', 'end'])) {
      const gap = field.at - here;
      if (gap > 0 && gap <= 8 && field.from === 'start') this.lines.skip(gap, file);
      else if (gap !== 0)
        this.lines.add(`goto ${numeral(field.from === 'end' ? field.at - region.size : field.at)} ${file}`);
      this.lines.get(name, field.type, file);
      here = field.at + field.type.bytes;
    }
    return here;
  }

  /** How far before a place the first of the fields lies that move with it. */
  reachBefore(region: Region, place: number): number {
    return place - (this.inOrder(region, ['table'])[0]?.field.at ?? place);
  }

  /** Reads the fields that move with a place, from `start`, where the file stands, on to `end`. */
  readAlong(region: Region, from: Field['from'], file: string, start: number, end?: number): void {
    let here = start;
    for (const { field, name } of this.inOrder(region, [from])) {
      if (field.at < here) this.lines.add(`goto ${field.at - here} ${file || 0} SEEK_CUR`);
      this.lines.skip(field.at - here, file);
      this.lines.get(name, field.type, file);
      here = field.at + field.type.bytes;
    }
    if (end !== undefined) this.lines.skip(end - here, file);
  }

  has(region: Region, from: Field['from']): boolean {
    return this.inOrder(region, [from]).length > 0;
  }

  /** Gives a variable the value of a formula, in which the size is that of `file`. */
  assign(name: string, { terms, add, roundUpTo }: Formula, file: string, comment?: string): void {
    const parts = terms.map(({ of, times }) => {
      const value = typeof of === 'object' ? this.nameOf(of) : of === 'fileSize' ? this.sizeOf(file) : KNOWN[of];
      const product = Math.abs(times) === 1 ? value : `(${value} * ${numeral(Math.abs(times))})`;
      return `${times < 0 ? '-' : '+'} ${product}`;
    });
    if (add !== 0 || parts.length === 0) parts.push(`${add < 0 ? '-' : '+'} ${numeral(Math.abs(add))}`);
    const sum = parts
      .join(' ')
      .replace(/^\+ /, '')
      .replace(/^\(([^()]*)\)$/, '$1');
    if (sum !== name) this.lines.add(sum.includes(' ') ? `xmath ${name} "${sum}"` : `math ${name} = ${sum}`, comment);
    if (roundUpTo) this.lines.add(`math ${name} x ${numeral(roundUpTo)}`, 'rounded up');
  }

  /** The variable with a file's size, which is read at its first use. */
  sizeOf(file: string): string {
    const known = this.sizes.get(file);
    if (known) return known;
    const name = { '': 'FILE_SIZE', MEMORY_FILE: 'TABLE_FILE_SIZE' }[file] ?? 'OTHER_FILE_SIZE';
    this.sizes.set(file, name);
    this.lines.add(`get ${name} asize ${file}`);
    return name;
  }

  private nameOf({ region, at, type }: Field): string | undefined {
    return this.wanted.find(
      ({ field }) => field.region === region && field.at === at && field.type.bytes === type.bytes,
    )?.name;
  }

  private inOrder(region: Region, froms: Field['from'][]): { field: Field; name: string }[] {
    return this.wanted
      .filter(({ field }) => field.region === region && froms.includes(field.from))
      .sort((a, b) => a.field.at - b.field.at);
  }
}
