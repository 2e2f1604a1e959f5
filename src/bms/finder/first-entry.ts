import type { Script } from '../script.js';
import type { Statement, Token } from '../syntax/tokens.js';
import { isInput, nameOf, numberIn, STILL, type Subject, widthOf } from './signatures.js';

const UNKNOWN = Number.NaN;
const SUMS = new Map<string, (a: number, b: number) => number>([
  ['', (_, b) => b],
  ['+', (a, b) => a + b],
  ['-', (a, b) => a - b],
  ['*', Math.imul],
]);

const endOfBlock = (statements: readonly Statement[], start: number): number =>
  statements.findIndex(({ command }, index) => index > start && command !== 'print' && command !== 'cleanexit');

/** An If that only prints or exits changes nothing on the way to an entry. */
const onlyExits = (statements: readonly Statement[], start: number): boolean =>
  statements[endOfBlock(statements, start)]?.command === 'endif';

/**
 * Whether a script may get as far as an entry that lies in the file. A script with no signature has to be tried on every
 * file, and most fail in their first plain lines, which cost far less to follow than to compile. Any doubt is a yes.
 */
export function mayReachEntry({ parsed, options }: Script, { size, read, hasFile }: Subject): boolean {
  if (size >= 2 ** 31 || options.bits === 64 || parsed.switches.has('-64')) return true;
  // Numbers are unsigned here. An unknown one fails every comparison, so it never rules a script out.
  const values = new Map<string, number>();
  const given = (token: Token | undefined): number => values.get(nameOf(token)) ?? numberIn(token);
  const assign = (token: Token | undefined, value: number): unknown => values.set(nameOf(token), value);
  // A negative position counts from the end.
  const placeOf = (token: Token | undefined): number => given(token) + (given(token) >= 2 ** 31 ? size - 2 ** 32 : 0);
  const { statements } = parsed;
  let [position, isBig, skippedTo] = [0, false, -1];
  for (const [index, { command, args }] of statements.entries()) {
    if (index <= skippedTo) continue;
    const [first, second, third] = args;
    if (command === 'get' && isInput(third)) {
      const width = widthOf(second);
      if (width > 0 && position + width > size) return false;
      const bytes = width <= 4 && position >= 0 ? [...read(position, width)] : [];
      const number = (isBig ? bytes : bytes.reverse()).reduce((value, char) => value * 256 + char.charCodeAt(0), 0);
      assign(first, nameOf(second) === 'asize' ? size : bytes.length > 0 ? number : UNKNOWN);
      position += width;
    } else if (command === 'getdstring' && isInput(third)) {
      if (given(second) > size) return false;
      position += given(second);
      assign(first, UNKNOWN);
    } else if (command === 'goto' && args.length <= 2 && isInput(second)) {
      position = placeOf(first);
      if (position < 0 || position > size) return false;
    } else if (command === 'savepos' && isInput(second)) assign(first, position);
    else if (command === 'set' && nameOf(second) === 'long' && args.length === 3) assign(first, given(third));
    else if (command === 'math' && args.length === 3) {
      const [sum, a, b] = [
        SUMS.get(second.text.replace(/=$/, '')),
        second.text === '=' ? 0 : given(first),
        given(third),
      ];
      assign(first, sum && a + b >= 0 ? sum(a, b) >>> 0 : UNKNOWN);
    } else if (command === 'endian') {
      if (!/^(big|little)$/.test(nameOf(first))) return true;
      isBig = nameOf(first) === 'big';
    } else if (command === 'for' && args.length === 5 && /^(<|<=|to)$/.test(nameOf(args[3]))) {
      // A count cannot be larger than the file. A loop that is skipped leads elsewhere.
      if (given(args[4]) > size) return false;
      if (given(args[4]) <= given(third)) return true;
      assign(first, given(third));
    } else if (command === 'do' || (command === 'for' && args.length <= 3)) assign(first, UNKNOWN);
    else if (STILL.has(command) || command === 'putarray') {
      for (const changed of command === 'string' ? args : args.slice(0, 1))
        if (Number.isNaN(numberIn(changed))) assign(changed, UNKNOWN);
    } else if (command === 'if' && onlyExits(statements, index)) skippedTo = endOfBlock(statements, index);
    else if (command === 'open' && args.length === 2 && second.quote && /^(fdse|\.)$/.test(nameOf(first)))
      return !/^[\w.-]+$/.test(second.text) || hasFile(second.text);
    else {
      // MultiEx's form of Log has two more arguments, which do not name a file.
      const isEntry =
        command === 'log' ? args.length === 3 || args.length === 5 : command === 'clog' && args.length === 4;
      const start = placeOf(second);
      return !(isEntry && (given(third) > size || (given(third) > 0 && (start < 0 || start > size))));
    }
  }
  return true;
}
