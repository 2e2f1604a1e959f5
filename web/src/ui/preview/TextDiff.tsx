// biome-ignore-all lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
import { structuredPatch } from 'diff';
import { Equal, FileDiff } from 'lucide-preact';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { count } from '../../format.js';
import { Placeholder } from '../common/Placeholder.js';

const MOST_ROWS = 2000;
const PATIENCE_MS = 1500;

interface Cell {
  number: number;
  text: string;
  isChanged: boolean;
}

/** A row with no cells stands between hunks. Undefined if the texts have too little in common. */
function rowsOf(before: string, after: string): (Cell | undefined)[][] | undefined {
  const [older, newer] = [before, after].map((text) => text.replace(/\r\n?/g, '\n'));
  const patch = structuredPatch('', '', older, newer, '', '', { context: 3, timeout: PATIENCE_MS });
  return patch?.hunks.flatMap(({ oldStart, newStart, lines }, index) => {
    const sides: (Cell | undefined)[][] = [[], []];
    const numbers = [oldStart, newStart];
    for (const line of lines.filter((each) => !each.startsWith('\\'))) {
      const isChanged = !line.startsWith(' ');
      if (!isChanged) sides[0].length = sides[1].length = Math.max(sides[0].length, sides[1].length);
      for (const side of isChanged ? [line.startsWith('+') ? 1 : 0] : [0, 1]) {
        sides[side].push({ number: numbers[side]++, text: line.slice(1), isChanged });
      }
    }
    const rows = Array.from({ length: Math.max(sides[0].length, sides[1].length) }, (_, at) => [
      sides[0][at],
      sides[1][at],
    ]);
    return index > 0 ? [[], ...rows] : rows;
  });
}

export function TextDiff({ before, after }: { before: string; after: string }): JSX.Element {
  const rows = useMemo(() => rowsOf(before, after), [before, after]);
  if (!rows) return <Placeholder icon={FileDiff} title="These texts differ in too many lines to pair them" />;
  if (rows.length === 0)
    return <Placeholder icon={Equal} title="The lines are the same, apart from line ends or encoding" />;
  return (
    <section class="diff" tabIndex={0} aria-label="Lines that differ">
      {rows.slice(0, MOST_ROWS).map((cells, row) =>
        cells.length === 0 ? (
          <hr key={row} />
        ) : (
          <div key={row} class="pair">
            {cells.map((cell, side) => {
              const Text = !cell?.isChanged ? 'span' : side === 0 ? 'del' : 'ins';
              return (
                <div key={side}>
                  <span class="number">{cell?.number}</span>
                  <Text>{cell?.text}</Text>
                </div>
              );
            })}
          </div>
        ),
      )}
      {rows.length > MOST_ROWS && <p class="banner">and {count(rows.length - MOST_ROWS, 'more line')}</p>}
    </section>
  );
}
