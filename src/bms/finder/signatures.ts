import { signatureArguments } from '../commands/search.js';
import { unescapeC, WILDCARD } from '../syntax/escapes.js';
import type { Statement, Token } from '../syntax/tokens.js';

/** The file being asked about. */
export interface Subject {
  size: number;
  /** One character per byte, and fewer at the end of the file. */
  read(offset: number, length: number): string;
  hasSibling(extension: string): boolean;
}

/** Gives the count of telling bytes that matched, or undefined where the script would fail on the file. */
type Demand = (subject: Subject) => number | undefined;

/** What a script's text says about the files that it reads. */
export interface Signatures {
  /** What the script's opening lines need in order to go on. */
  demands: Demand[];
  /** Constants that the script compares with something, any of which a file might start with. */
  possible: string[];
  /** Every IDString that is read plainly from a file, wherever it stands in the script. */
  checked: string[];
}

/** Commands that neither read nor change how reading works. */
const STILL = new Set('comtype imptype quickbmsver endian set math xmath string print savepos codepage'.split(' '));
const WIDTHS = new Map(Object.entries({ byte: 1, short: 2, int: 2, threebyte: 3, long: 4, longlong: 8 }));
const FACTS = new Set(['asize', 'basename', 'filename', 'extension']);
const NUMBER = /^(0x[\da-f]{1,8}|[1-9]\d{0,9}|0)$/i;

const numberIn = (token: Token | undefined): number =>
  token && !token.quote && NUMBER.test(token.text) ? Number(token.text) : Number.NaN;
const nameOf = (token: Token | undefined): string => token?.text.toLowerCase() ?? '';
/** How many bytes a Get of this type reads. NaN where that varies. */
const widthOf = (type: Token | undefined): number =>
  FACTS.has(nameOf(type)) ? 0 : (WIDTHS.get(nameOf(type)) ?? Number.NaN);
const isInput = (file: Token | undefined): boolean => !file || file.text === '0';
const patternOf = ({ text }: Token): string => unescapeC(text.replace(/\\x[?*]{2}/g, WILDCARD), 'lenient');
const reversed = (bytes: string): string => [...bytes].reverse().join('');

const provided = (holds: boolean): number | undefined => (holds ? 0 : undefined);

/** Follows the script for as long as its position in the file is plain from the text. */
function openingDemands(statements: readonly Statement[]): Demand[] {
  const demands: Demand[] = [];
  const variables = new Set<string>();
  let offset = 0;
  for (const { command, args } of statements) {
    const start = offset;
    if (command === 'idstring' && args.length > 0) {
      const { file, signature } = signatureArguments(args);
      if (!isInput(file) || (!signature.quote && variables.has(nameOf(signature)))) break;
      const bytes = patternOf(signature);
      if (start >= 0)
        demands.push(({ read }) => (fits(bytes, read(start, bytes.length)) ? weightOf(bytes) : undefined));
      offset += bytes.length;
    } else if (command === 'get' && args.length <= 3 && isInput(args[2])) {
      variables.add(nameOf(args[0]));
      offset += widthOf(args[1]);
    } else if (command === 'getdstring' && isInput(args[2])) {
      variables.add(nameOf(args[0]));
      offset += numberIn(args[1]);
    } else if (command === 'goto' && args.length <= 2 && isInput(args[1])) {
      offset = numberIn(args[0]);
    } else if (command === 'open' && args.length >= 2 && args.length <= 3 && nameOf(args[0]) === 'fdde') {
      const [, extension, file] = args;
      if (!extension.quote && variables.has(nameOf(extension))) break;
      demands.push(({ hasSibling }) => provided(hasSibling(extension.text)));
      if (isInput(file)) break;
    } else if (STILL.has(command)) {
      for (const changed of command === 'string' || command === 'endian' ? args : args.slice(0, 1))
        variables.add(nameOf(changed));
    } else break;
  }
  return demands;
}

function constantsOf(token: Token, isSearch: boolean): string[] {
  const number = numberIn(token);
  if (Number.isNaN(number)) return token.quote || isSearch ? [patternOf(token)] : [];
  const bytes = String.fromCharCode(number & 255, (number >> 8) & 255, (number >> 16) & 255, number >>> 24);
  return number > 0xffff ? [bytes] : [];
}

export function signaturesOf(statements: readonly Statement[]): Signatures {
  const possible = statements.flatMap(({ command, args }) => {
    if (command === 'idstring' && args.length > 0) return constantsOf(signatureArguments(args).signature, true);
    if (command === 'findloc' && args.length > 2) return constantsOf(args[2], true);
    return command === 'if' || command === 'elif' ? args.flatMap((token) => constantsOf(token, false)) : [];
  });
  const isPlain = !statements.some(
    ({ command }) => command === 'filexor' || command === 'filecrypt' || command === 'open',
  );
  const checked = statements.flatMap(({ command, args }) => {
    const found = isPlain && command === 'idstring' && args.length > 0 ? signatureArguments(args) : undefined;
    return found?.signature.quote && isInput(found.file) ? patternOf(found.signature) : [];
  });
  return { demands: openingDemands(statements), possible: possible.filter((bytes) => weightOf(bytes) >= 3), checked };
}

/** How much a match says. Zeros and wildcards fit too many files to count. */
function weightOf(bytes: string): number {
  return [...bytes].filter((char) => char !== WILDCARD && char !== '\0' && char !== '\xff').length;
}

/** Four bytes also match backwards, as a number in the other byte order. */
function fits(bytes: string, found: string): boolean {
  const equals = (text: string): boolean => {
    for (let at = 0; at < bytes.length; at++) if (bytes[at] !== text[at] && bytes[at] !== WILDCARD) return false;
    return true;
  };
  return equals(found) || (bytes.length === 4 && equals(reversed(found)));
}

/** How many telling bytes of a file the script knows, or undefined where the script would refuse the file. */
export function matchSignatures({ demands, possible }: Signatures, subject: Subject): number | undefined {
  let weight = 0;
  for (const demand of demands) {
    const matched = demand(subject);
    if (matched === undefined) return undefined;
    weight += matched;
  }
  for (const bytes of possible)
    if (fits(bytes, subject.read(0, bytes.length))) weight = Math.max(weight, weightOf(bytes));
  return weight;
}

/** Whether a script that checks signatures has at least one of them somewhere in `text`. */
export function mayPassChecks({ checked }: Signatures, text: string): boolean {
  const occurs = (bytes: string): boolean =>
    bytes.includes(WILDCARD) || text.includes(bytes) || text.includes(reversed(bytes));
  return checked.length === 0 || checked.some(occurs);
}
