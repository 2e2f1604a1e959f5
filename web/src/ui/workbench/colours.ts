import type { Trace, TracedRead } from 'grafs';

const COLOURS = 8;

/** What a read is called. A signature is read into no variable. */
export function labelOf({ variable }: TracedRead): string {
  return variable || 'signature';
}

/** A colour class for each variable, in the order of first use. Names are the same in any letter case. */
export function colouring(reads: readonly TracedRead[]): (read: TracedRead) => string {
  const names = new Set(Array.from(new Set(reads.map(({ variable }) => variable)), (name) => name.toLowerCase()));
  const classes = new Map(Array.from(names, (name, index) => [name, `read c${index % COLOURS}`]));
  return ({ variable }) => classes.get(variable.toLowerCase()) as string;
}

/** The classes of the bytes from `start` to `end`. The reads of `line` are marked, and lie over any others. */
export function paint(
  { reads, entries }: Trace,
  colourOf: (read: TracedRead) => string,
  line: number,
  start: number,
  end: number,
): (string | undefined)[] {
  const classes = new Array<string | undefined>(end - start);
  const touches = (offset: number, length: number): boolean => offset < end && offset + length > start;
  const fill = (name: string, offset: number, length: number): void => {
    classes.fill(name, Math.max(offset - start, 0), offset + length - start);
  };
  for (const { ranges } of entries) for (const range of ranges) if (touches(...range)) fill('data', ...range);
  const near = reads.filter(({ offset, length, elsewhere }) => touches(offset, length) && !elsewhere);
  for (const read of near) fill(colourOf(read), read.offset, read.length);
  for (const read of near) if (read.line === line) fill(`${colourOf(read)} marked`, read.offset, read.length);
  return classes;
}

/** The read that a byte belongs to, that of `line` if there are several. */
export function readAt(reads: readonly TracedRead[], at: number, line: number): TracedRead | undefined {
  const found = reads.filter(({ offset, length, elsewhere }) => at >= offset && at < offset + length && !elsewhere);
  return found.find((read) => read.line === line) ?? found.at(-1);
}
