import { concatBytes, viewOf } from '../../../../io/index.js';
import { endOf, type Range } from '../../trace/trace.js';
import { CERTAIN, sumOf } from '../evidence.js';
import type { Explainer } from '../explainer.js';
import type { ArchiveState } from '../state.js';
import { isBareList, secondTables } from '../survey/second-tables.js';
import { LONGEST_FOOTER, type Section, withoutPadding } from '../survey/sections.js';
import { bytesAt, rowsOf } from '../survey/slots.js';
import { loneSlot } from '../survey/strips.js';
import { judgeColumn } from './columns.js';
import { type Leftover, openFields } from './leftovers.js';
import { isNoise, isText, isWithin, looksRandom } from './looks.js';

/** What starts this early is the file's header, and no table. */
const LONGEST_HEADER = 32;
/** In longer rows, some column follows the sizes by chance. */
const LONGEST_ODD_ROW = 32;
const SMALLEST_SECTOR = 128;
const FEWEST_SECTORS = 12;
const LONGEST_SIGNATURE = 1024;
/** The lengths of common checksums, digests and signatures. */
const DIGEST_LENGTHS = [4, 8, 16, 20, 32, 64, 128, 256, 512];
/** Checksums of an archive's blocks take less than this share of it, and what takes more is rather an unlisted entry. */
const LARGEST_CHECKSUM_SHARE = 1 / 64;

/** Judges a section that is no second table. One that has pointers into it or fields with rules is partly known. */
export function judgeUnread(
  explainer: Explainer,
  section: Section,
  facts: { isPartlyKnown: boolean; hasPointer: boolean },
): Leftover[] {
  return [
    facts.isPartlyKnown
      ? blockChecksumsIn(explainer, section)
      : tableOrSignatureIn(explainer, section, facts.hasPointer),
    facts.isPartlyKnown ? listBeforeFooter(explainer, section) : undefined,
    entryOffsetsIn(explainer, section),
    sectorMapIn(explainer, section),
  ].filter((leftover) => leftover !== undefined);
}

function tableOrSignatureIn(explainer: Explainer, section: Section, hasPointer: boolean): Leftover | undefined {
  const { usage, archive, samples, alignment, little } = explainer;
  const [table] = secondTables(section, archive, samples, alignment);
  for (const slot of table?.length <= LONGEST_ODD_ROW && samples.length > 3
    ? openFields(usage.trace, table, () => true)
    : []) {
    const leftover = judgeColumn(slot, explainer.numbersIn(table), little, archive, new Set());
    if (leftover?.look === 'a size or a sum') return leftover;
  }
  const rows = table && isBareList(section, table.rows) && section.start > LONGEST_HEADER ? rowsOf(table) : [];
  const mayBeExplained = explainer.uncertain.some(
    ({ slot }) => 'section' in slot.strip && slot.strip.section === section,
  );
  const signature = mayBeExplained
    ? undefined
    : (signatureIn(explainer, section, hasPointer) ?? blockChecksumsIn(explainer, section));
  if (signature || !(mayBeExplained || (rows.length > 2 && !isText(concatBytes(rows))))) return signature;
  const slot = loneSlot(usage.trace, section, section.statement);
  return { slot, dependsOn: 'count', look: 'a table with a number for each entry' };
}

/** A list with something for each entry may share its section with a footer that is explained. */
function listBeforeFooter({ usage, archive, claims }: Explainer, section: Section): Leftover | undefined {
  let end = endOf(section);
  while (end > section.start && claims.has(section.space, end - 1)) end--;
  const rest = { ...section, length: end - section.start };
  const isList = end < endOf(section) && rest.length > 0 && rest.length % archive.entries.length === 0;
  if (!isList || archive.entries.length <= 2 || section.area !== 'back') return undefined;
  const slot = loneSlot(usage.trace, rest, section.statement);
  return { slot, dependsOn: 'count', look: 'a table with a number for each entry' };
}

function signatureIn({ usage, archive }: Explainer, section: Section, hasPointer: boolean): Leftover | undefined {
  // A short footer is judged field by field.
  if (section.area !== 'back' || (section.length <= LONGEST_FOOTER && !hasPointer)) return undefined;
  const { start, length } = withoutPadding(section);
  const isDigests = DIGEST_LENGTHS.some((each) => [each, each * archive.entries.length].includes(length));
  const isSignature = !hasPointer && length <= LONGEST_SIGNATURE && length % 16 === 0;
  const head = { ...section, start, length: Math.min(length, 32) };
  if (!(isDigests || isSignature) || !looksRandom(bytesAt(head) as Uint8Array)) return undefined;
  const slot = loneSlot(usage.trace, head, section.statement);
  return { slot, dependsOn: 'content', look: 'a signature' };
}

/** A little noise apart from the data may be a checksum for each of its blocks, or an encrypted table. */
function blockChecksumsIn({ usage, claims }: Explainer, section: Section): Leftover | undefined {
  const own = withoutPadding(section);
  if (section.area === 'data' || own.length < 16 || own.length > section.space.size * LARGEST_CHECKSUM_SHARE)
    return undefined;
  // A header of its own may come first.
  const length = Math.min(own.length, 256);
  const tail = { ...own, start: endOf(own) - length, length };
  if (claims.overlaps(tail) || !isNoise(bytesAt(tail) as Uint8Array)) return undefined;
  const slot = loneSlot(usage.trace, own, section.statement);
  return { slot, dependsOn: 'content', look: 'a list of checksums' };
}

/** A short section with the offsets of some entries is a table of groups of them, whose other numbers go with their sizes. */
function entryOffsetsIn(explainer: Explainer, section: Section): Leftover | undefined {
  const { archive, claims, little } = explainer;
  if (section.length > LONGEST_SIGNATURE) return undefined;
  const offsets = new Set(archive.entries.flatMap(({ offset, size }) => (size > 0 ? offset : [])));
  const view = viewOf(bytesAt(section) as Uint8Array);
  const certain = claims.rules.flatMap(({ slot, score }) =>
    score >= CERTAIN && slot.strip.samples.length === 0 ? (slot.place() as Range) : [],
  );
  const found = new Set<number>();
  for (let at = 0; at + 4 <= section.length; at++) {
    const value = view.getUint32(at, little);
    if (offsets.has(value) && !certain.some(({ start }) => start === section.start + at)) found.add(value);
  }
  if (found.size < 2 || found.size * LONGEST_ODD_ROW < withoutPadding(section).length) return undefined;
  return staleIfRearranged(explainer, section, 'a table of groups of entries');
}

/** A section with a number for each of an archive's sectors says who owns it, or which comes next. */
function sectorMapIn(explainer: Explainer, section: Section): Leftover | undefined {
  const { archive, alignment, claims } = explainer;
  if (alignment < SMALLEST_SECTOR || section.start <= LONGEST_HEADER) return undefined;
  const own = withoutPadding(section);
  const used = sumOf([...archive.entries, ...archive.others], ({ storedSize }) => Math.ceil(storedSize / alignment));
  const fits = (width: number): boolean =>
    isWithin(Math.ceil(own.length / width), [used, section.space.size / alignment + 1]);
  const isMap = used >= FEWEST_SECTORS && [1, 2, 4].some(fits);
  return isMap && !claims.overlaps(own) && !isText(bytesAt(own) as Uint8Array)
    ? staleIfRearranged(explainer, section, 'a map of sectors')
    : undefined;
}

function staleIfRearranged({ usage, archive }: Explainer, section: Section, look: string): Leftover {
  const isStaleIn = ({ entries }: ArchiveState): boolean =>
    entries.length !== archive.entries.length ||
    entries.some(({ offset, end }, at) => offset !== archive.entries[at].offset || end !== archive.entries[at].end);
  const slot = loneSlot(usage.trace, section, section.statement);
  return { slot, dependsOn: 'position', look, isStaleIn };
}
