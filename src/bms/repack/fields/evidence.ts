import type { Statement } from '../../syntax/tokens.js';

/**
 * An explanation of a field is scored in bits: how unlikely its match is by chance, less how far-fetched it is.
 * From this score on the field is rewritten.
 */
export const CERTAIN = 5;
/** From this score on, but below CERTAIN, an edit that would change the field is refused. */
export const POSSIBLE = 1;
/** Past this score, a variable's name no longer speaks against a match. */
const BEYOND_DOUBT = 16;

/** How unlikely a constant is to have this value, in bits. Constants tend to be small or round. */
export function surprise(value: number): number {
  const magnitude = Math.abs(value);
  if (magnitude < 4) return Math.ceil(Math.log2(magnitude + 1));
  if (Number.isInteger(Math.log2(magnitude)) || Number.isInteger(Math.log2(magnitude + 1))) return 3;
  const isSampleRate = magnitude % 8000 === 0 || magnitude % 11025 === 0;
  if (isSampleRate) return Math.max(4, Math.log2(magnitude) - 13);
  if (magnitude % 100 === 0) return Math.max(4, Math.log2(Number(String(magnitude).replace(/0+$/, ''))) + 2.5);
  let zeros = 0;
  while (magnitude % 2 ** (zeros + 1) === 0) zeros++;
  return Math.log2(magnitude) + 0.5 - zeros * 0.6;
}

export function sumOf<Item>(items: Iterable<Item>, measure: (item: Item) => number): number {
  let sum = 0;
  for (const item of items) sum += measure(item);
  return sum;
}

export type Quantity = 'size' | 'offset' | 'count' | 'largest' | 'sectors';

/** What the script's author took a field for. `key` is for one that feeds a cipher or a name. */
export type Hint =
  Quantity | 'blocks' | 'checksum' | 'hash' | 'name-hash' | 'time' | 'id' | 'constant' | 'signature' | 'key';

const HINTS: [Hint, RegExp][] = [
  ['size', /(crc|hash|md5|sha\d*|sum)s?_?(size|sz|len)/],
  ['offset', /(crc|hash|md5|sha\d*|sum)(e?s)?_?(entry|table)?_?(off|pos)/],
  ['name-hash', /(name|path).*(crc|hash)|(crc|hash).*name/],
  ['checksum', /crc|check_?(sum)?$|chk|cksum|md5|sha(\d|$)|adler|digest|hmac|(^|_)sum/],
  ['hash', /hash/],
  ['signature', /^sign?$|signature/],
  ['time', /time|date|stamp|year|month|^day/],
  ['largest', /max|largest|biggest|buf/],
  [
    'constant',
    /^v$|^ver|version|align|(block|sector|page|chunk|cluster)_?(size|sz|len)|rate|freq|vol|pitch|prior|flag|type|kind|group/,
  ],
  [
    'constant',
    /magic|bom$|endian|attr|mode|method|format|width|height|channel|key|seed|salt|build|lang|platform|colou?r/,
  ],
  ['id', /id\d*$|^id_/],
  ['sectors', /sector/],
  ['blocks', /blocks|pages|clusters|chunks|(^|_)[km]b$/],
  ['size', /size|sz|len|bytes/],
  ['offset', /off|pos|ptr|pointer|addr|start|base|end$|lba/],
  ['count', /count|files|entries|num|items|index|idx/],
  ['size', /total/],
];

const CONSUMERS = /^(encryption|filexor|filerot|filecrypt|putvarchr|c?log|open|callfunction|comtype|namecrc)$/;
const ASSIGNERS = /^(x?math|set|string)$/;
const READERS = /^get(dstring|ct|bits)?$/;
const FURTHEST_USE = 300;

/** Whether the variable that a statement reads goes on to a key or a name, judging by the lines that follow. */
function feedsKeyOrName(statements: readonly Statement[], index: number): boolean {
  const carriers = new Set([statements[index].args[0]?.text.toLowerCase()]);
  for (const { command, args } of statements.slice(index + 1, index + FURTHEST_USE)) {
    const words = args.map(({ text }) => text.toLowerCase());
    const mentions = (texts: string[]): boolean =>
      texts.some((text) => text.split(/[^\w[\]]+/).some((word) => carriers.has(word)));
    if (READERS.test(command)) carriers.delete(words[0]);
    else if (ASSIGNERS.test(command) && mentions(words.slice(1))) carriers.add(words[0]);
    else if (CONSUMERS.test(command) && mentions(command.endsWith('log') ? words.slice(0, 1) : words)) return true;
  }
  return false;
}

const hints = new WeakMap<Statement, Hint | undefined>();

export function hintOf(statements: readonly Statement[], index: number): Hint | undefined {
  if (!hints.has(statements[index])) hints.set(statements[index], findHint(statements, index));
  return hints.get(statements[index]);
}

function findHint(statements: readonly Statement[], index: number): Hint | undefined {
  if (feedsKeyOrName(statements, index)) return 'key';
  const name = statements[index].args[0]?.text.toLowerCase().replace(/\[.*/, '') ?? '';
  return HINTS.find(([, pattern]) => pattern.test(name))?.[0];
}

/** A number's score, after what the variable's name says for or against its being that quantity. */
export function withHint(score: number, hint: Hint | undefined, quantity: Quantity): number {
  if (hint === undefined || score > BEYOND_DOUBT) return score;
  if (hint === quantity) return score + (quantity === 'largest' || quantity === 'sectors' ? 5 : 3);
  // Unlike a sector, a block has no usual size.
  if (hint === 'blocks') return score + (quantity === 'sectors' ? 4 : 0);
  if (hint === 'count') return score - 3;
  if (hint === 'size' || hint === 'offset' || hint === 'largest' || hint === 'sectors')
    return score + (quantity === 'count' ? -3 : 1);
  return Math.min(score - 7, CERTAIN - 1);
}

/** Whether a variable's name leaves it open that the field measures something. */
export const mayMeasure = (hint: Hint | undefined): boolean =>
  hint === undefined || ['size', 'offset', 'sectors', 'blocks'].includes(hint);

/** A way to count bytes: in other units, or rounded up. */
export interface Scale {
  cost: number;
  /** Whether the result is a number of sectors. */
  divides?: boolean;
  /** Whether the result is still in bytes, and rounded up. */
  roundsUp?: boolean;
  /** Where it rounds to sectors of a usual size: which way. */
  sector?: 'up' | 'down' | undefined;
  apply(bytes: number): number;
}

const UNITS = [...Array.from({ length: 20 }, (_, power) => 2 ** (power + 1)), 2352];
const SECTOR_BYTES = 2048;
const USUAL_SECTORS = [512, 1024, 2048, 4096];
const COMMON_UNITS = [4, 16, 512, 1024, 4096];

/** `own` are the archive's alignment and the units in which the script takes offsets, which are the likeliest. */
export function scalesFor(own: readonly number[]): Scale[] {
  const scales = [...new Set([...own, ...UNITS])]
    .filter((unit) => unit > 1)
    .flatMap((unit): Scale[] => {
      const isForeign = !own.includes(unit);
      const cost = !isForeign ? 0 : unit === SECTOR_BYTES ? 1 : COMMON_UNITS.includes(unit) ? 2.5 : 5;
      const [up, down] = USUAL_SECTORS.includes(unit) ? (['up', 'down'] as const) : [];
      return [
        { cost, divides: true, sector: up, apply: (bytes) => Math.ceil(bytes / unit) },
        {
          cost: cost + (isForeign && unit !== SECTOR_BYTES ? 1 : 0),
          roundsUp: true,
          sector: up,
          apply: (bytes) => Math.ceil(bytes / unit) * unit,
        },
        { cost: cost + 3, divides: true, sector: down, apply: (bytes) => Math.floor(bytes / unit) },
        { cost: cost + 4, apply: (bytes) => bytes % unit },
        { cost: cost + 4, apply: (bytes) => (unit - (bytes % unit)) % unit },
      ];
    });
  return [
    { cost: -0.5, apply: (bytes) => bytes },
    ...scales,
    ...[2, 4, 8].map((factor) => ({ cost: 6, apply: (bytes: number) => bytes * factor })),
  ];
}
