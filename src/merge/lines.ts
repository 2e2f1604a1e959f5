import { alignUp } from '../io/index.js';
import { findHunks, type Hunk, rebaseHunks } from './hunks.js';
import { endsOpen, isWide, joinLines, splitLines, type TextLines, usualEnd } from './text-lines.js';

const SECTOR_BYTES = 2048;

/** What an edit changes about a file apart from its lines. */
export interface StyleChange {
  mark?: string;
  lineEnd?: string;
  endsOpen?: boolean;
}

export function mergeTexts(base: Uint8Array, ours: Uint8Array, theirs: Uint8Array): Uint8Array | undefined {
  const [old, left, right] = [base, ours, theirs].map(splitLines);
  if (!old || !left || !right || [left, right].some(({ mark }) => isWide(mark) !== isWide(old.mark))) return undefined;
  const hunks = rebaseHunks(findHunks(old.lines, left.lines), findHunks(old.lines, right.lines));
  return hunks && applyHunks(left, hunks, styleChange(old, right));
}

export function styleChange(before: TextLines, after: TextLines): StyleChange {
  const changed = <Value>(of: (text: TextLines) => Value): Value | undefined =>
    of(before) === of(after) ? undefined : of(after);
  return { mark: changed(({ mark }) => mark), lineEnd: changed(usualEnd), endsOpen: changed(endsOpen) };
}

/** Every line that stays keeps its line end, and a new one takes the file's usual. */
export function applyHunks(text: TextLines, hunks: readonly Hunk<string>[], style: StyleChange): Uint8Array {
  const usual = usualEnd(text);
  const lineEnd = style.lineEnd ?? usual ?? '\n';
  const lines: string[] = [];
  const ends: string[] = [];
  const add = (line: string, end: string | undefined): void => {
    lines.push(line);
    ends.push(!end || end === usual ? lineEnd : end);
  };
  let next = 0;
  for (const hunk of [...hunks, { start: text.lines.length, end: 0, lines: [] }]) {
    for (; next < hunk.start; next++) add(text.lines[next], text.ends[next]);
    for (const [at, line] of hunk.lines.entries()) add(line, next + at < hunk.end ? text.ends[next + at] : undefined);
    next = hunk.end;
  }
  if (lines.at(-1) && (style.endsOpen ?? endsOpen(text))) ends[ends.length - 1] = '';
  const merged = { mark: style.mark ?? text.mark, lines, ends, padding: text.padding };
  const fillsSectors = text.padding > 0 && joinLines(text).length % SECTOR_BYTES === 0;
  if (!fillsSectors) return joinLines(merged);
  const { length } = joinLines({ ...merged, padding: 0 });
  return joinLines({ ...merged, padding: alignUp(length, SECTOR_BYTES) - length });
}
