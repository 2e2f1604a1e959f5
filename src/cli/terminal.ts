import { writeSync } from 'node:fs';

// biome-ignore lint/suspicious/noControlCharactersInRegex: naming them by category would load Unicode's tables at each start
const UNPRINTABLE = /[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/gu;

/** Text from an archive or a script, with anything that could steer a terminal spelt out. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** The reader of our output has gone, as `head` does. */
export class ClosedPipe extends Error {}

/** Straight to the descriptor: setting up `process.stdout` takes longer than listing a small archive. */
function write(descriptor: 1 | 2, data: string | Uint8Array): void {
  const stream = process.platform === 'win32' ? process[descriptor === 1 ? 'stdout' : 'stderr'] : undefined;
  // A Windows console shows Unicode only through Node's own stream.
  if (stream?.isTTY) {
    stream.write(data);
    return;
  }
  const bytes = typeof data === 'string' ? Buffer.from(data) : data;
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(descriptor, bytes, done);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EAGAIN') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
      else if (descriptor === 2) return;
      else if (code === 'EPIPE' || code === 'EOF' || code === 'ECONNRESET') throw new ClosedPipe();
      else throw Object.assign(error as Error, { path: 'standard output' });
    }
  }
}

/** Erases a progress bar, if one is showing. */
let erase = '';

export function showStatus(line: string): void {
  write(2, `\r${line}\x1b[K`);
  erase = '\r\x1b[K';
}

export function clearStatus(): void {
  if (erase) write(2, erase);
  erase = '';
}

/** Writes to standard output as it is. */
export function output(data: string | Uint8Array): void {
  clearStatus();
  write(1, data);
}

/** One line of results. */
export function print(line = ''): void {
  output(`${printable(line)}\n`);
}

/** One line on standard error. */
export function tell(line: string): void {
  clearStatus();
  write(2, `${printable(line)}\n`);
}

/** Gathers many small pieces of output into few writes. They must be printable already. */
export function outputEach<Item>(items: readonly Item[], format: (item: Item, index: number) => string): void {
  const perWrite = 2000;
  for (let first = 0; first < items.length; first += perWrite) {
    let text = '';
    for (let index = first; index < Math.min(first + perWrite, items.length); index++)
      text += format(items[index], index);
    output(text);
  }
}

/** JSON in which even the control characters that JSON allows are escaped. */
export function json(value: unknown): string {
  return printable(JSON.stringify(value));
}

/** A JSON array, one item a line. */
export function outputJsonList<Item>(items: readonly Item[], describe: (item: Item) => unknown = (item) => item): void {
  output('[');
  outputEach(items, (item, index) => `${index === 0 ? '' : ','}\n  ${json(describe(item))}`);
  output(items.length === 0 ? ']' : '\n]');
}

export function count(number: number, one: string, many = `${one}s`): string {
  return `${number} ${number === 1 ? one : many}`;
}

export function byteSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return power === 0 ? count(bytes, 'byte') : `${(bytes / 1000 ** power).toFixed(1)} ${' kMGT'[power]}B`;
}
