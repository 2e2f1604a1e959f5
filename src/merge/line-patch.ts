import { concatBytes, latin1Bytes, latin1Text, MemorySource } from '../io/index.js';
import { findHunks, type Hunk, rebaseHunks } from './hunks.js';
import { applyHunks, type StyleChange, styleChange } from './lines.js';
import { loadShortHash } from './short-hash.js';
import { isWide, MERGE_LIMIT_BYTES, splitLines } from './text-lines.js';
import { decodeDelta } from './vcdiff/decode.js';
import { encodeDelta } from './vcdiff/encode.js';

/** A region takes in this many unique lines on each side of its changes, any of which serves to find it again. */
const ANCHORS = 8;
const LONGEST_CONTEXT = 400;
/** A file of up to this many lines is described whole. */
const SHORT_FILE = 60;
/** A line of the original that is at least this long is passed on by its hash alone. */
const SHORTEST_QUOTED = 16;
/** Another version of a file keeps at least this share of its lines. */
const SHARE_KEPT = 0.25;

/** An edit of a text file that can be merged into another version of it by someone who lacks the original. */
export interface LinePatch {
  kind: 'lines';
  isWide: boolean;
  style: StyleChange;
  regions: Region[];
}

/** A run of the original's lines. */
interface Region {
  /** Their hashes. */
  lines: string[];
  /** The positions, around the changes, of the lines that occur only once in the original. */
  anchors: number[];
  isFirst: boolean;
  isLast: boolean;
  /** With the hashes of the new lines. `delta` is a VCDIFF in base64, from the old lines to the new that the original lacks. */
  hunks: (Hunk<string> & { delta: string })[];
}

const encoded = (lines: string[]): MemorySource => new MemorySource(new TextEncoder().encode(lines.join('\n')));

/** Undefined unless both are text. */
export async function makeLinePatch(before: Uint8Array, after: Uint8Array): Promise<LinePatch | undefined> {
  const old = splitLines(before);
  const edited = old && splitLines(after);
  if (!old || !edited || isWide(old.mark) !== isWide(edited.mark)) return undefined;
  const hash = await loadShortHash();
  const { lines } = old;
  const counts = countsOf(lines);
  const context = (from: number, step: 1 | -1): number => {
    if (lines.length <= SHORT_FILE) return lines.length;
    let length = 0;
    for (let found = 0; found < ANCHORS && length < LONGEST_CONTEXT; length++) {
      if (counts.get(lines[from + length * step]) === 1) found++;
    }
    return length;
  };
  const spans: { start: number; end: number; hunks: Hunk<string>[] }[] = [];
  for (const hunk of findHunks(lines, edited.lines)) {
    const start = Math.max(0, hunk.start - context(hunk.start - 1, -1));
    const end = Math.min(lines.length, hunk.end + context(hunk.end, 1));
    const last = spans.at(-1);
    if (last && start <= last.end) Object.assign(last, { end }).hunks.push(hunk);
    else spans.push({ start, end, hunks: [hunk] });
  }
  const regions = spans.map(({ start, end, hunks }): Region => {
    const own = lines.slice(start, end);
    const isAround = (at: number): boolean => at < hunks[0].start || at >= hunks[hunks.length - 1].end;
    return {
      lines: own.map(hash),
      anchors: own.flatMap((line, at) => (counts.get(line) === 1 && isAround(start + at) ? at : [])),
      isFirst: start === 0,
      isLast: end === lines.length,
      hunks: hunks.map((hunk) => {
        const fresh = hunk.lines.filter((line) => !counts.has(line) || line.length < SHORTEST_QUOTED);
        const delta = concatBytes([...encodeDelta(encoded(lines.slice(hunk.start, hunk.end)), encoded(fresh))]);
        return {
          start: hunk.start - start,
          end: hunk.end - start,
          lines: hunk.lines.map(hash),
          delta: btoa(latin1Text(delta)),
        };
      }),
    };
  });
  return { kind: 'lines', isWide: isWide(old.mark), style: styleChange(old, edited), regions };
}

/** Undefined if `current` has other changes to the same lines, or the places cannot be found in it. */
export async function applyLinePatch(patch: LinePatch, current: Uint8Array): Promise<Uint8Array | undefined> {
  const text = splitLines(current);
  if (!text || isWide(text.mark) !== patch.isWide) return undefined;
  const hash = await loadShortHash();
  const hashes = text.lines.map(hash);
  const counts = countsOf(hashes);
  const positions = new Map(hashes.map((each, at) => [each, at]));
  const merged: Hunk<string>[] = [];
  let budget = MERGE_LIMIT_BYTES;
  let searched = 0;
  for (const { lines, anchors, isFirst, isLast, hunks } of patch.regions) {
    // Lines that are only added would otherwise fit at the start or the end of any file, even another game's.
    if (isFirst && isLast && hunks.every(({ start, end }) => start === end)) {
      const own = [...new Set(lines)].filter((line) => line !== hash(''));
      if (own.filter((line) => counts.has(line)).length < own.length * SHARE_KEPT) return undefined;
    }
    const found = anchors.filter((at) => counts.get(lines[at]) === 1);
    const above = found.findLast((at) => at < hunks[0].start);
    const below = found.find((at) => at >= hunks[hunks.length - 1].end);
    if ((above === undefined && !isFirst) || (below === undefined && !isLast)) return undefined;
    const from = above === undefined ? 0 : above + 1;
    const start = above === undefined ? 0 : (positions.get(lines[above]) as number) + 1;
    const end = below === undefined ? hashes.length : (positions.get(lines[below]) as number);
    searched += end - start;
    if (end < start || searched > hashes.length) return undefined;
    const theirs = hunks.map((hunk) => ({ ...hunk, start: hunk.start - from, end: hunk.end - from }));
    const moved = rebaseHunks(findHunks(lines.slice(from, below), hashes.slice(start, end)), theirs);
    if (!moved) return undefined;
    for (const hunk of moved) {
      const place = { start: start + hunk.start, end: start + hunk.end };
      const delta = new MemorySource(latin1Bytes(atob(hunk.delta)));
      const bytes = concatBytes([...decodeDelta(encoded(text.lines.slice(place.start, place.end)), delta, budget)]);
      const fresh = new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes).split('\n');
      const byHash = new Map(fresh.map((line) => [hash(line), line]));
      const added = hunk.lines.map((each) => byHash.get(each) ?? text.lines[positions.get(each) ?? -1]);
      if (added.some((line) => line === undefined)) return undefined;
      budget -= added.reduce((total, line) => total + line.length + 1, bytes.length);
      if (budget < 0) return undefined;
      merged.push({ ...place, lines: added });
    }
  }
  merged.sort((a, b) => a.start - b.start || a.end - b.end);
  return merged.some((hunk, at) => at > 0 && hunk.start < merged[at - 1].end)
    ? undefined
    : applyHunks(text, merged, patch.style);
}

function countsOf(lines: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of lines) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/** For a patch from a stranger's file. */
export function isLinePatch(value: unknown): value is LinePatch {
  const patch = value as LinePatch | undefined;
  const areStrings = (list: unknown): boolean => Array.isArray(list) && list.every((each) => typeof each === 'string');
  const isSound = (region: Region): boolean =>
    areStrings(region?.lines) &&
    Array.isArray(region.anchors) &&
    region.anchors.every(Number.isInteger) &&
    Array.isArray(region.hunks) &&
    region.hunks.length > 0 &&
    region.hunks.every((hunk, at) => {
      const isInOrder = (region.hunks[at - 1]?.end ?? 0) <= hunk?.start && hunk.start <= hunk.end;
      const isBase64 =
        typeof hunk?.delta === 'string' && hunk.delta.length % 4 === 0 && /^[a-z\d+/]*={0,2}$/i.test(hunk.delta);
      return (
        isInOrder &&
        isBase64 &&
        [hunk.start, hunk.end].every(Number.isInteger) &&
        hunk.end <= region.lines.length &&
        areStrings(hunk.lines)
      );
    });
  return (
    patch?.kind === 'lines' &&
    [undefined, '\n', '\r\n', '\r'].includes(patch.style?.lineEnd) &&
    [undefined, '', '\xef\xbb\xbf', '\xff\xfe', '\xfe\xff'].includes(patch.style?.mark) &&
    Boolean(patch.style) &&
    Array.isArray(patch.regions) &&
    patch.regions.every(isSound)
  );
}
