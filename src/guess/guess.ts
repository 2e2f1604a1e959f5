import { type FileType, fileTypeOf, looksLikeText } from '../io/file-types.js';
import { baseName, splitExtension } from '../io/index.js';
import { lengthOfKnownFile } from '../scan/lengths/index.js';
import { Peek } from '../scan/peek.js';
import { describeLayout, evidenceFor } from './describe.js';
import { findLayouts, isBelievable, withoutSuperseded } from './find-layouts.js';
import { type Entries, type Layout, rankOf } from './layout.js';
import { objectToRunnersUp } from './objections.js';
import { type Effort, Region } from './region.js';
import { sampleOfKnownFiles } from './scanned.js';
import { packedTables, xorTables } from './scrambled.js';
import { commonSignature, writeScript } from './script/index.js';
import { fileNames, whatWasSeen } from './seen.js';
import { isOnlyThisFile } from './settle/explain.js';
import { Subject } from './subject.js';
import { BELIEVED_BITS, SURE_BITS } from './thresholds.js';
import { listsLayout, runScript, type Specimen, simplified, tilesFile } from './trial.js';

export interface GuessedLayout {
  /** A BMS script, which has been run on the file. */
  script: string;
  /** `sure` is far more evidence than any ordinary file has given. */
  confidence: 'sure' | 'likely';
  /** The layout in one sentence. */
  summary: string;
  evidence: string[];
  entries: number;
  /** The names of those of the given files that the script does not read. */
  unread: string[];
}

export interface Guess {
  layout?: GuessedLayout;
  /** Where no layout was found: what the first file seems to be, or to hold. */
  seen: string[];
}

/** How many numbers a search may read: at first and in a table that had to be unscrambled, and at most. */
const READS = { quick: 4e6, whole: 20e6 };
/** With this much evidence, no other way of seeing the file is tried. */
const ENOUGH_BITS = 65;
const LARGE_BYTES = 2 ** 22;
const MOST_COMPANIONS = 3;
const MOST_SEARCHED_FILES = 3;
const SCRIPTS_TRIED = 4;

interface Search {
  opened: Region;
  /** The best first, believable or not. */
  layouts: Layout[];
  type?: FileType;
}

export async function guessSpecimens(specimens: readonly Specimen[], signal?: AbortSignal): Promise<Guess> {
  let found: GuessedLayout | undefined;
  let first: Search | undefined;
  for (const specimen of specimens.slice(0, MOST_SEARCHED_FILES)) {
    // A script from another archive of the format may read more of them. One from an index would not open the first.
    if (found && extensionOf(specimen.source.name) !== extensionOf(specimens[0].source.name)) continue;
    const search = await searchFile(specimen, specimens, signal);
    first ??= search;
    const believed = search.layouts
      .filter(isBelievable)
      .filter((layout, _, [top]) => rankOf(layout) > rankOf(top) * 0.8);
    for (const layout of believed.slice(0, SCRIPTS_TRIED)) {
      const next = await scriptFor(layout, search.opened, specimen, specimens, signal);
      if (next && (!found || next.unread.length < found.unread.length)) found = next;
      if (found?.unread.length === 0) return { layout: found, seen: [] };
    }
  }
  return found || !first
    ? { layout: found, seen: [] }
    : { seen: await whatWasSeen(first.opened, first.layouts[0], first.type) };
}

export async function searchFile(
  specimen: Specimen,
  given: readonly Specimen[],
  signal?: AbortSignal,
): Promise<Search> {
  const effort: Effort = { spent: 0 };
  const opened = new Region(specimen.source, effort);
  const head = opened.read(0, 4096);
  const type = fileTypeOf(head);
  const startsAsFile = type !== undefined && type.kind !== 'archive';
  const length = startsAsFile ? ownLength(type, opened) : undefined;
  if (opened.size < 16 || length === opened.size) return { opened, layouts: [], type };
  // A file that is measured and found to go on for much longer is no ordinary one.
  const isOrdinary = startsAsFile && !(length !== undefined && length < opened.size * 0.95);
  const layouts: Layout[] = [];
  const companions = companionsOf(specimen, given, effort);
  for await (const [subject, reads] of subjectsOf(opened, companions, isOrdinary)) {
    // Lets a caller's cancel button be heard.
    await new Promise((resolve) => setTimeout(resolve));
    signal?.throwIfAborted();
    if (isText(subject.index)) continue;
    // A short search finds most tables. Only what leaves no doubt is taken from it.
    const quick = await findLayouts(subject, READS.quick);
    const isSettled =
      reads === READS.quick ||
      isOrdinary ||
      (quick.length > 0 && leavesNoDoubt(quick[0])) ||
      (await isHopeless(subject, quick));
    const found = isSettled ? quick : await findLayouts(subject, reads);
    // Fonts and programs have tables too. A known signature at the start can only be that of an archive's first entry.
    layouts.push(
      ...found.filter(
        (layout) =>
          !startsAsFile ||
          (subject.data === opened && startsWithEntry(layout.entries) && (!isOrdinary || rankOf(layout) >= SURE_BITS)),
      ),
    );
    layouts.sort((a, b) => rankOf(b) - rankOf(a));
    const top = layouts.find(isBelievable);
    // Entries that state their own sizes pass for records, so an index beside them has its turn too.
    const awaitsIndex = companions.length > 0 && top?.kind === 'records' && !top.names;
    if (top && rankOf(top) >= ENOUGH_BITS && !awaitsIndex) break;
  }
  objectToRunnersUp(layouts);
  return { opened, layouts: withoutSuperseded(layouts), type };
}

/** How much of a file is of the type that it starts as, which may be only an archive's first entry. */
function ownLength({ kind }: FileType, { source }: Region): number | undefined {
  return kind === 'program' || kind === 'document' ? source.size : lengthOfKnownFile(new Peek(source, 0));
}

function startsWithEntry({ offsets, sizes }: Entries): boolean {
  return offsets.some((offset, index) => offset === 0 && sizes[index] > 0);
}

function isText(file: Region): boolean {
  return [file.read(0, 4096), file.read(file.size - 64, 64)].every(
    (bytes) => looksLikeText(bytes) && !bytes.includes(0),
  );
}

function leavesNoDoubt(layout: Layout): boolean {
  const { start, stop } = layout;
  const isStated = !isOnlyThisFile(start) && (stop.kind !== 'count' || stop.count.terms.length > 0);
  // One column may be a part of something better, unless it is long or many entries bear it out.
  const isLone = layout.kind === 'offsets' || layout.kind === 'sizes';
  const isLong = layout.count >= 200 && layout.names !== undefined;
  const isWeighty = isLong || rankOf(layout) >= SURE_BITS * (isLone ? 2 : 1);
  return isBelievable(layout) && isWeighty && layout.coverage > 0.98 && isStated;
}

/** A large archive that a short search misses still shows names, known files or the beginnings of a table. */
async function isHopeless({ table, data }: Subject, quick: readonly Layout[]): Promise<boolean> {
  const isPromising = (layout: Layout): boolean => !layout.objection && rankOf(layout) >= BELIEVED_BITS / 2;
  if (table.size < LARGE_BYTES || quick.some(isPromising) || fileNames(table)) return false;
  return (await sampleOfKnownFiles(data)).length === 0;
}

/** The ways to see a file, the likeliest first. */
async function* subjectsOf(
  opened: Region,
  companions: readonly Region[],
  isOrdinary: boolean,
): AsyncGenerator<[Subject, number]> {
  const plain = new Subject(opened, opened);
  yield [plain, READS.whole];
  const pairs = companions.map((other) =>
    other.size < opened.size ? new Subject(other, opened) : new Subject(opened, other),
  );
  for (const pair of pairs) yield [pair, READS.whole / 2];
  for (const subject of [plain, ...pairs.slice(0, 1)]) {
    // A file that starts as an ordinary one does may be the data of a scrambled index, but is not that index.
    if (isOrdinary && subject.index === opened) continue;
    for (const [rank, packed] of (await packedTables(subject)).entries())
      yield [packed, rank === 0 ? READS.whole / 2 : READS.quick];
    for (const [rank, keyed] of xorTables(subject).entries()) yield [keyed, rank === 0 ? READS.whole / 2 : READS.quick];
  }
}

const extensionOf = (name: string): string => splitExtension(baseName(name))[1].toLowerCase();

/** The files that may be its index or its data: those that were given with it, and its namesakes. */
function companionsOf({ source, folder }: Specimen, given: readonly Specimen[], effort: Effort): Region[] {
  const own = baseName(source.name);
  const stemOf = (name: string): string => splitExtension(name)[0].toLowerCase();
  const isKept = (name: string): boolean => /\.(bms|bak\d*|edited\d*|txt)$/i.test(name);
  const namesakes = folder.list().filter((name) => stemOf(name) === stemOf(own) && !isKept(name));
  const named = given
    .map((each) => baseName(each.source.name))
    .filter((name) => extensionOf(name) !== extensionOf(own) || given.length === 2);
  const names = [...new Set([...named, ...namesakes])].filter((name) => name.toLowerCase() !== own.toLowerCase());
  return names.slice(0, MOST_COMPANIONS).flatMap((name) => {
    const other = folder.open(name);
    return other && other.size > 0 ? new Region(other, effort) : [];
  });
}

async function scriptFor(
  layout: Layout,
  opened: Region,
  specimen: Specimen,
  given: readonly Specimen[],
  signal?: AbortSignal,
): Promise<GuessedLayout | undefined> {
  const { index, data, scrambling } = layout.subject;
  const parts = [index, data].map(({ source }) => baseName(source.name));
  const others = given.filter(
    (each) => each !== specimen && (index === data || !parts.includes(baseName(each.source.name))),
  );
  const firstData = layout.entries.offsets.reduce((least, offset) => Math.min(least, offset), opened.size);
  const headerBytes = Math.min(
    opened === data ? firstData : 4,
    opened === index && scrambling?.kind !== 'packed' ? layout.tableRange[0] : 4,
  );
  const alike = others.map(({ source }) => new Region(source, opened.effort));
  const signature = commonSignature([opened, ...alike], headerBytes);
  const confidence = rankOf(layout) >= SURE_BITS ? 'sure' : 'likely';
  const [summary, evidence] = [describeLayout(layout), evidenceFor(layout)];
  const title = `Guessed by grafs from ${baseName(specimen.source.name)} (${confidence})`;
  const heading = [title, summary, ...evidence.map((line) => `- ${line}`)].map((line) => line.replace(/\p{Cc}/gu, ' '));
  const script = writeScript(layout, { opened, signature, heading });
  const listed = await runScript(script, specimen, signal);
  if (!listed || !listsLayout(listed, layout)) {
    const plainer = simplified(layout);
    return plainer && scriptFor(plainer, opened, specimen, given, signal);
  }
  const unread: string[] = [];
  for (const other of others)
    if (!tilesFile((await runScript(script, other, signal)) ?? [])) unread.push(other.source.name);
  return { script, confidence, summary, evidence, entries: listed.length, unread };
}
