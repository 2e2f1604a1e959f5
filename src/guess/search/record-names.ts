import { alignUp } from '../../io/index.js';
import { type NumberType, type Region, USUAL_TYPES } from '../region.js';
import { range } from '../rows.js';
import type { Range, Subject } from '../subject.js';
import { isUsualInName, nameBits, textAt } from '../text.js';
import type { Drafts } from './drafts.js';
import { nameHeads } from './name-fields.js';
import { contentEnd } from './places.js';
import { type Gait, PADDINGS, walk } from './record-walk.js';

const NAME_FIELD_BYTES = [4, 12, 16, 20, 24, 32, 40, 48, 56, 64, 128, 256];
/** Where a size may be, from the start of the name. */
const SIZE_DISTANCES = [
  ...new Set([...range(-24, -1), ...NAME_FIELD_BYTES.flatMap((bytes) => range(bytes, bytes + 13))]),
];
const LONGEST_HEADER = 320;
const MOST_NAMES = 3;
const MOST_SECONDS = 4;

/** Where each record has a name in a field of a fixed size, the second name shows the period, however narrow the size. */
export function searchRecordsByNames(subject: Subject, firstRecord: Range, drafts: Drafts, reads: number): void {
  const { data } = subject;
  const end = contentEnd(data);
  for (const text of nameHeads(data, firstRecord).slice(0, MOST_NAMES)) {
    // The last byte of the size may read as punctuation.
    const name = text + Math.max(textAt(data, text, 4).search(/\w/), 0);
    const limit = data.effort.spent + reads / MOST_NAMES;
    for (const head of SIZE_DISTANCES.map((distance) => name + distance))
      for (const type of data.effort.spent < limit ? USUAL_TYPES : [])
        for (const { second, gait } of waysOn(data, head, name - head, type)) {
          const draft = walk(subject, head, second, gait, end);
          if (draft) drafts.offer(draft);
        }
  }
}

/** The gaits that lead from a size at `head` to a second record with a name. */
function* waysOn(
  data: Region,
  head: number,
  nameAt: number,
  type: NumberType,
): Generator<{ second: number; gait: Gait }> {
  const size = data.number(head, type);
  if (size < 16 || head + size >= data.size) return;
  const least = Math.max(nameAt + 4, type.bytes) - Math.min(nameAt, 0);
  const gaps = range(least, nameAt < 0 ? least + 64 : LONGEST_HEADER);
  for (const gap of gaps.filter((each) => startsName(data, head + nameAt + size + each)).slice(0, MOST_SECONDS))
    for (const { alignment, pads } of PADDINGS.filter((each) => each.alignment <= 16))
      for (const period of range(Math.max(gap - alignment + 1, least), gap + 1))
        if (pads === 'record' || period + alignUp(size, alignment) === size + gap)
          yield { second: head + size + gap, gait: { at: 0, type, period, alignment, pads, nameAt } };
}

/** A name is ended and a tag is in capitals, which running text seldom is. */
function startsName(data: Region, at: number): boolean {
  const isLetter = (distance: number): boolean => isUsualInName(data.byte(at + distance));
  if (!isLetter(0) || !isLetter(1) || !isLetter(2)) return false;
  const name = textAt(data, at, 64);
  const isEnded = data.byte(at + name.length) === 0 || name.includes('  ');
  return /^[A-Z][A-Z\d ]{3}/.test(name) || (isEnded && nameBits(name) >= 3 && !(isLetter(-1) && isLetter(-2)));
}
