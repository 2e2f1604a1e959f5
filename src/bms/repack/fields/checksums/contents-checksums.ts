import { JoinedSource, type Source } from '../../../../io/index.js';
import type { Trace } from '../../trace/trace.js';
import { CERTAIN, sumOf } from '../evidence.js';
import type { ContentsChecksumRule } from '../rules.js';
import type { ArchiveState, Contents } from '../state.js';
import { rowsOf, type Slot, slotIn } from '../survey/slots.js';
import type { Algorithm } from './catalogue.js';
import { binaryForm, formsOf, type Sum, sumWith } from './forms.js';
import { evidenceOf, positionsOf, slotCost } from './matching.js';

/** Unpacking and hashing more than this on a mere guess takes too long. */
const MOST_BYTES = 2 ** 26;
const GUESS_COST = 8;

type Combination = (algorithm: Algorithm, contents: Source[]) => Sum;

const folded =
  (combine: (sum: bigint, next: bigint) => bigint): Combination =>
  (algorithm, contents) => ({
    value: contents.reduce((sum, content) => combine(sum, algorithm.of(content.chunks())), 0n),
    length: sumOf(contents, ({ size }) => size),
  });

/** The contents are summed end to end, or their own sums are XORed, added up or summed end to end. */
const COMBINATIONS: Combination[] = [
  (algorithm, contents) => sumWith(algorithm, new JoinedSource('', contents)),
  folded((sum, next) => sum ^ next),
  folded((sum, next) => sum + next),
  (algorithm, contents) => {
    const { encode } = binaryForm(algorithm.width, !algorithm.isDigest, 0);
    return sumWith(
      algorithm,
      new JoinedSource(
        '',
        contents.map((content) => encode(sumWith(algorithm, content))),
      ),
    );
  },
  // A part that an archive lacks may still have a digest.
  (algorithm) => sumWith(algorithm, new JoinedSource('', [])),
];

export const isAffordable = ({ entries, others }: ArchiveState): boolean =>
  others.length === 0 && sumOf(entries, ({ size }) => size) <= MOST_BYTES;

/** Finds checksums of what the entries hold, which leave out their padding and are not of their packed bytes. */
export async function* contentsChecksums(
  trace: Trace,
  catalogue: Algorithm[],
  archive: ArchiveState,
  known: Contents,
  suspects: Slot[],
): AsyncGenerator<ContentsChecksumRule> {
  const strips = new Set(suspects.flatMap(({ strip, length }) => (length >= 4 ? strip : [])));
  if (strips.size === 0 || !isAffordable(archive)) return;
  const contents: Source[] = [];
  for (const { entry } of archive.entries) contents.push(await known.of(entry.origin));
  const widest = Math.max(...[...strips].map(({ length }) => length));
  for (const algorithm of catalogue.filter(({ cost, width }) => cost === 0 && width <= widest)) {
    for (const combination of COMBINATIONS) {
      const found = combination(algorithm, contents);
      for (const form of formsOf(algorithm).filter(({ length }) => length >= 4)) {
        const bytes = form.encode(found);
        const sum = (all: Source[]): Uint8Array => form.encode(combination(algorithm, all));
        for (const strip of strips) {
          for (const at of positionsOf(bytes, rowsOf(strip)[0])) {
            const slot = slotIn(trace, strip, at, bytes.length);
            const score = evidenceOf(bytes) - GUESS_COST - form.cost - slotCost(slot);
            if (score >= CERTAIN)
              yield { kind: 'contents', slot, score, sum, meaning: `a ${algorithm.name} of all entries` };
          }
        }
      }
    }
  }
}
