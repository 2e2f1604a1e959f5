import { latin1Text } from '../../../../io/index.js';
import type { EntryRecord } from '../../trace/records.js';
import type { Range } from '../../trace/trace.js';
import type { ArchiveState, Contents, EntryState } from '../state.js';
import { bytesAt } from '../survey/slots.js';
import type { Algorithm } from './catalogue.js';
import { isAffordable } from './contents-checksums.js';
import { type Form, formsOf, sumWith } from './forms.js';
import { contentSubjects, nameSubjects, type Subject } from './subjects.js';

const LONGEST_LIST = 2 ** 17;
const COSTLIEST_NAME_HASH = 3;
const COSTLIEST_FORM = 1.5;

/** A sum of words gives back the start of a short name, which any list of names has. */
const isCopying = (algorithm: string): boolean => algorithm.endsWith('words');

/** Where a section has a hash of each entry's name or content, in whatever order. */
export async function hashesIn(
  section: Range,
  catalogue: Algorithm[],
  archive: ArchiveState,
  known: Contents,
): Promise<Map<EntryRecord, number> | undefined> {
  const entries = archive.entries.filter(({ size }) => size > 0).sort((a, b) => a.size - b.size);
  if (entries.length < 2 || section.length < entries.length * 4 || section.length > LONGEST_LIST) return undefined;
  const text = latin1Text(bytesAt(section) as Uint8Array);
  const placeOf = async (
    entry: EntryState,
    subject: Subject,
    algorithm: Algorithm,
    forms: Form[],
  ): Promise<number[]> => {
    const input = await subject.bytesOf(entry);
    const sum = input && sumWith(algorithm, input);
    return forms.map((form) => (sum ? text.indexOf(latin1Text(form.encode(sum))) : -1));
  };
  const subjects = [
    ...(isAffordable(archive) ? contentSubjects(known).slice(0, 1) : []),
    ...nameSubjects(entries.slice(0, 8)).slice(0, 3),
  ];
  for (const subject of subjects) {
    const costliest = subject.kind === 'name' ? COSTLIEST_NAME_HASH : 0;
    for (const algorithm of catalogue.filter(
      ({ name, cost, width, onlyOf }) => cost <= costliest && width >= 4 && !onlyOf && !isCopying(name),
    )) {
      const forms = formsOf(algorithm).filter(
        ({ cost, length }) => cost <= COSTLIEST_FORM && length === algorithm.width,
      );
      const form = forms[(await placeOf(entries[0], subject, algorithm, forms)).findIndex((at) => at >= 0)];
      const places = new Map<EntryRecord, number>();
      for (const entry of form ? entries : []) {
        const [at] = await placeOf(entry, subject, algorithm, [form]);
        if (at < 0) break;
        places.set(entry.entry.origin, section.start + at);
      }
      // Equal contents have a copy each, in no order that could be told.
      if (new Set(places.values()).size === entries.length) return places;
    }
  }
  return undefined;
}
