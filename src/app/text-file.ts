import { looksLikeText } from '../io/file-types.js';

const SNIFFED_BYTES = 1024;
const MARKS: Record<string, string | undefined> = { '255,254': 'utf-16le', '254,255': 'utf-16be', '239,187': 'utf-8' };

/** Whether a file is text, and its encoding where its start shows that. Games pad their texts with NULs. */
export function sniffText(start: Uint8Array): { encoding?: string } | undefined {
  const head = start.subarray(0, SNIFFED_BYTES);
  const marked = MARKS[head.subarray(0, 2).join()];
  if (marked) return { encoding: marked };
  const length = head.findLastIndex((byte) => byte !== 0) + 1;
  if (length === 0) return undefined;
  if (looksLikeText(head.subarray(0, length))) return length > 2 || length === head.length ? {} : undefined;
  const units = Math.ceil(length / 2);
  for (const [low, encoding] of ['utf-16le', 'utf-16be'].entries()) {
    const latin = head.filter((_, at) => at < units * 2 && at % 2 === low && head[at ^ 1] === 0);
    if (units > 3 && latin.length > units / 2 && looksLikeText(latin)) return { encoding };
  }
  return undefined;
}

/** A text without what an editor must not show or change: its byte-order mark, its padding and its line ends. */
export function editableText(whole: string): string {
  return partsOf(whole).body.replace(/\r\n?/g, '\n');
}

function partsOf(whole: string): { mark: string; body: string; padding: string } {
  const mark = whole.startsWith('\ufeff') ? '\ufeff' : '';
  let end = whole.length;
  while (whole[end - 1] === '\0') end--;
  return { mark, body: whole.slice(mark.length, end), padding: whole.slice(end) };
}

/** The opposite of `editableText`. A line that stays keeps its own end, and a new one gets the text's usual end. */
export async function inMannerOf(whole: string, edited: string): Promise<string> {
  const { mark, body, padding } = partsOf(whole);
  const ends = body.match(/\r\n|\r|\n/g) ?? [];
  const uses = (end: string): number => ends.filter((each) => each === end).length;
  const [usual] = ['\n', '\r\n', '\r'].sort((a, b) => uses(b) - uses(a));
  const lines = edited.split('\n');
  const kept: (string | undefined)[] = [];
  if (uses(usual) < ends.length) {
    const { diffArrays } = await import('diff');
    let at = 0;
    for (const { count, added, removed } of diffArrays(body.split(/\r\n|\r|\n/), lines, { maxEditLength: 5000 }) ??
      []) {
      for (let line = 0; line < count && !removed; line++) kept.push(added ? undefined : ends[at + line]);
      if (!added) at += count;
    }
  }
  const endOf = (line: number): string => {
    if (line === lines.length - 1) return '';
    const end = kept[line] ?? usual;
    // A lone CR and the LF of an empty line after it would read as one line end.
    return end === '\r' && lines[line + 1] === '' && (kept[line + 1] ?? usual) === '\n' ? '\r\n' : end;
  };
  return mark + lines.map((text, line) => text + endOf(line)).join('') + padding;
}
