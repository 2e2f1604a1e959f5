import { latin1Text } from '../../io/index.js';
import type { Draft } from '../layout.js';
import { type NumberType, numberType, type Region } from '../region.js';
import { type Column, type NameCoding, range, valueAt } from '../rows.js';
import type { Range, Subject } from '../subject.js';
import { isTag, isUsualInName, LONGEST_NAME, type NameStart, nameEnd, nameStarts, textAt } from '../text.js';
import type { Drafts } from './drafts.js';
import { contentEnd } from './places.js';
import { searchRecordsByNames } from './record-names.js';
import { type Gait, nextHead, PADDINGS, walk } from './record-walk.js';

const TYPES = [4, 2, 3].flatMap((bytes) => [numberType(bytes, false), numberType(bytes, true)]);
const WRITTEN_TYPES = [
  numberType(12, false, 0, 8),
  numberType(10, false, 0, 10),
  numberType(8, false, 0, 10),
  numberType(8, false, 0, 16),
];
const PERIODS = [...range(0, 300), ...range(75, 136).map((words) => 4 * words)];
const SHORT_PERIODS = range(0, 33);
/** Headers that are only the size, or that and a tag or two. */
const BARE_PERIODS = [4, 8, 12];
/** Headers of whole words that are long enough for a name. */
const WORD_PERIODS = range(9, 72).map((words) => 4 * words);
const FIRST_RECORD_BYTES = 640;
const NONE: readonly number[] = [];
const NAMED_REACH = 48;

/** Where a first record may have its size. */
interface Opening extends Pick<Gait, 'coding' | 'at' | 'type'> {
  head: number;
  tail: number;
  size: number;
  /** Four letters come before the size. */
  isTagged: boolean;
  gaps?: number[];
}

/** Looks for records that follow each other, each with a header that gives its size. */
export function searchRecords(subject: Subject, drafts: Drafts, reads: number): void {
  const { data } = subject;
  const end = contentEnd(data);
  let isFound = false;
  const fixed = fixedOpenings(data, [0, FIRST_RECORD_BYTES]).sort((a, b) => Number(b.isTagged) - Number(a.isTagged));
  const named = namedOpenings(data);
  // Other lists may come before the first record, whose file name then shows where it is.
  const firstName = latin1Text(data.read(0, 2 ** 14)).search(/\w\.[a-z]{3}\0/i);
  const late = firstName > FIRST_RECORD_BYTES - 64 ? fixedOpenings(data, [firstName - 64, firstName + 64]) : [];
  const wide = (openings: Opening[]): Opening[] => openings.filter(({ type }) => type.bytes >= 4);
  const narrow = (openings: Opening[]): Opening[] => openings.filter(({ type }) => type.bytes < 4);
  const near = (openings: Opening[]): Opening[] => openings.filter(({ at }) => Math.abs(at) <= 20);
  const byDistance = (a: Opening, b: Opening): number => Math.abs(a.at) - Math.abs(b.at);
  searchRecordsByNames(subject, [0, FIRST_RECORD_BYTES], drafts, reads * 0.3);
  // Each stage has its own share, so that the usual gaits are tried in both byte orders before any odd one.
  const stages = [
    { openings: wide(fixed).filter(({ head }) => head < 100), periods: SHORT_PERIODS, share: 0.15 },
    { openings: wide(fixed).filter(({ head }) => head >= 100), periods: BARE_PERIODS, share: 0.05 },
    { openings: wide(fixed).filter(({ head }) => head < 300), periods: WORD_PERIODS, share: 0.2 },
    { openings: narrow(fixed).filter(({ head }) => head < 24), periods: SHORT_PERIODS, share: 0.05 },
    { openings: wide(fixed).filter(({ head }) => head < 32), periods: PERIODS, share: 0.15 },
    { openings: wide(fixed), periods: PERIODS, share: 0.15 },
    { openings: near(wide(named)), periods: SHORT_PERIODS, share: 0.25 },
    { openings: wide(named), periods: PERIODS, share: 0.2 },
    { openings: wide(late), periods: PERIODS, share: 0.05 },
    { openings: narrow(fixed), periods: PERIODS, share: 0.05 },
    {
      openings: near(narrow(named))
        .filter(({ coding }) => coding?.terminator === 0)
        .sort(byDistance),
      periods: SHORT_PERIODS,
      share: 0.2,
    },
  ];
  for (const { openings, periods, share } of stages) {
    const last = data.effort.spent + reads * share;
    for (const { alignment, pads } of PADDINGS) {
      // Content that is full of small numbers must not use up the turn of the other paddings.
      const limit = data.effort.spent + (last - data.effort.spent) * (alignment === 1 ? 0.5 : 0.3);
      for (const opening of openings) {
        const { head, tail, size, coding, at, type } = opening;
        if (data.effort.spent > limit || (alignment > (coding ? 4 : 1) && isFound)) break;
        if (alignment > 16 && type.bytes < 4) continue;
        const least = coding ? Math.max(at + type.bytes, 0) - Math.min(at, coding.length?.at ?? 0, 0) : 0;
        const most = coding ? least + NAMED_REACH : type.bytes < 4 ? 40 : alignment > 1 && alignment < 512 ? 300 : 600;
        const gait: Gait = { coding, at, type, period: 0, alignment, pads };
        const gaps =
          alignment <= 32 && periods === SHORT_PERIODS && (coding || opening.isTagged)
            ? gapsAfter(data, opening)
            : undefined;
        if (gaps?.length === 0) continue;
        for (const period of periods) {
          if (period > most) break;
          if (period < least || (pads === 'record' && !coding && !gaps && period % alignment === 0)) continue;
          gait.period = period;
          const second = nextHead(head, tail, size, gait);
          // Records may be aligned in the file, though the first, after the header, is not.
          const fits = (gap: number): boolean =>
            pads === 'record' ? gap >= period && gap < period + alignment : tail + size + gap === second;
          const seconds = gaps
            ? gaps.filter(fits).map((gap) => tail + size + gap)
            : mayBeRecord(data, head, second, gait)
              ? [second]
              : NONE;
          for (const each of seconds) {
            const draft = walk(subject, head, each, gait, end);
            if (!draft) continue;
            drafts.offer(draft);
            isFound ||= draft.promise > 300 && endsWithFile(draft);
          }
        }
      }
    }
  }
}

/** How far past the first record's data a second may be, after a short header and a little padding. */
function gapsAfter(data: Region, opening: Opening): number[] {
  const { head, tail, size, coding } = opening;
  const hasTag = (at: number): boolean => isUsualInName(data.byte(at - 4)) && isUsualInName(data.byte(at - 2));
  // Text is slow to refuse one place at a time.
  const isEnded = coding?.terminator === 0 && !coding.length && !coding.isWide;
  if (isEnded && !opening.gaps && !/[ -~]{2}\0/.test(latin1Text(data.read(tail + size, 64 + LONGEST_NAME))))
    opening.gaps = [];
  opening.gaps ??= range(0, 64).filter(
    (gap) => mayBeRecord(data, head, tail + size + gap, opening) && (coding || hasTag(tail + size + gap)),
  );
  data.effort.spent += 4 * opening.gaps.length;
  return opening.gaps;
}

function endsWithFile({ rows, size, count }: Draft): boolean {
  const rest = rows.region.size - rows.tail(count - 1) - valueAt(size as Column, count - 1);
  return rest <= rows.period && rest >= (size as Column).at + (size as Column).bytes;
}

function openingAt(
  data: Region,
  head: number,
  coding: NameCoding | undefined,
  at: number,
  type: NumberType,
): Opening[] {
  const tail = coding ? nameEnd(data, head, coding) : head;
  const size = data.number((at < 0 ? head : tail) + at, type);
  const length = coding?.length;
  if (length && at < length.at + length.type.bytes && length.at < at + type.bytes) return [];
  if (!(size > 0 && (size >= 8 || !coding) && tail + size < data.size)) return [];
  return [
    { head, tail, size, coding, at, type, isTagged: !coding && isTag(textAt(data, head - 4, 4)), gaps: undefined },
  ];
}

function fixedOpenings(data: Region, [start, end]: Range): Opening[] {
  const types = [...TYPES, ...WRITTEN_TYPES];
  return range(start, end).flatMap((head) =>
    types.flatMap((type) => (type.bytes < 4 && head >= 64 ? [] : openingAt(data, head, undefined, 0, type))),
  );
}

function namedOpenings(data: Region): Opening[] {
  const plain = nameStarts(data, 0, FIRST_RECORD_BYTES, 4, 3);
  const starts = [...plain, ...plain.flatMap(withPaddedName)];
  const addresses = range(-NAMED_REACH, NAMED_REACH).sort((a, b) => Math.abs(a) - Math.abs(b));
  return TYPES.slice(0, data.size < 2 ** 24 ? 6 : 2).flatMap((type) =>
    addresses.flatMap((at) =>
      at < 0 && at + type.bytes > 0
        ? []
        : starts.flatMap(({ head, coding }) => openingAt(data, head, coding, at, type)),
    ),
  );
}

function withPaddedName({ head, coding }: NameStart): NameStart[] {
  const paddings = [4, 16].filter((alignment) => head % (alignment === 4 ? 2 : alignment) === 0);
  const padded = paddings.map((alignment) => ({ ...coding, alignment }));
  return [...padded, ...(coding.length ? [] : [{ ...coding, alignment: 4, alignsInFile: true }])].map((each) => ({
    head,
    coding: each,
  }));
}

/** A quick look at the second record, which nearly all gaits fail. */
function mayBeRecord(
  data: Region,
  first: number,
  second: number,
  { coding, at, type }: Pick<Gait, 'coding' | 'at' | 'type'>,
): boolean {
  if (coding) {
    const tail = isUsualInName(data.byte(second)) || data.byte(first) > 0x7f ? nameEnd(data, second, coding) : -1;
    return tail > 0 && tail + data.number((at < 0 ? second : tail) + at, type) <= data.size;
  }
  const size = data.number(second, type);
  if (size === 0 && data.number(second - 4, TYPES[0]) === 0) return false;
  // In a huge file any number fits as a size, so the next jump is taken only from a record that is like the first.
  const isAlike =
    data.size < 2 ** 26 || size < 2 ** 24 || data.number(second - 4, type) === data.number(first - 4, type);
  return second + size <= data.size + 64 && isAlike;
}
