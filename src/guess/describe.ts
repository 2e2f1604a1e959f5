import { baseName, hex } from '../io/index.js';
import type { Layout } from './layout.js';
import type { Column } from './rows.js';

const WHAT_ROWS_HOLD = { pairs: 'offsets and sizes', offsets: 'offsets', sizes: 'sizes' };

/** A layout in one sentence. */
export function describeLayout(layout: Layout): string {
  const { kind, rows, tableRange, entries, subject, names, packing } = layout;
  const order = ((layout.offset ?? layout.size) as Column).type.big ? 'big-endian' : 'little-endian';
  const { scrambling, index, data } = subject;
  const place =
    scrambling?.kind === 'packed'
      ? `packed with ${scrambling.codec} at ${hex(scrambling.stored[0])}`
      : `at ${hex(tableRange[0])}`;
  const file = index === data ? '' : ` in ${baseName(index.source.name)}`;
  const shape = rows.coding ? 'rows that vary in length' : `${rows.period}-byte rows`;
  const where =
    kind === 'records'
      ? `${order} records that follow each other from ${hex(tableRange[0])}`
      : `a ${order} table of ${WHAT_ROWS_HOLD[kind]} ${place}${file}, in ${shape}`;
  const extras = [
    scrambling?.kind === 'xor' && 'under an XOR key',
    !names && 'with no names',
    packing && `compressed with ${packing.codec.replace('_noerror', '')}`,
  ];
  return [`${entries.rows.length} entries: ${where}`, ...extras].filter(Boolean).join('; ');
}

/** The evidence for a layout, the weightiest first. */
export function evidenceFor({ clues, coverage }: Layout): string[] {
  const texts = [...clues].sort((a, b) => b.bits - a.bits).flatMap(({ text }) => text ?? []);
  return [...texts, `the layout accounts for ${Math.floor(coverage * 100)}% of the file`];
}
