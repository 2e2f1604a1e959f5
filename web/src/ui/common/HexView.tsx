// biome-ignore-all lint/a11y/useFocusableInteractive: the list holds the focus, and names its item with aria-activedescendant
import type { EntryTarget } from 'grafs';
import type { JSX } from 'preact';
import { useId, useRef } from 'preact/hooks';
import { hex } from '../../format.js';
import { client } from '../../state/client.js';
import { inWords } from '../../state/jobs.js';
import { Queue, useAnswer } from './use-answer.js';
import { indexAfterKey, useSize, useVirtual } from './use-virtual.js';

const ROW_HEIGHT = 22;
const PAGE_BYTES = 4096;
/** The width that 16 bytes a row need. */
const WIDE = 590;
const queue = new Queue(1);

interface Props {
  target: EntryTarget;
  size: number;
  /** The byte that the keyboard is on, or -1. */
  cursor: number;
  onCursor(offset: number): void;
  /** A class for each byte of a range. */
  paint?(start: number, end: number): (string | undefined)[];
}

export function HexView({ target, size, cursor, onCursor, paint }: Props): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  const id = useId();
  const columns = useSize(frame).width >= WIDE ? 16 : 8;
  const count = Math.ceil(size / columns);
  const virtual = useVirtual({ count, rowHeight: ROW_HEIGHT, reveal: Math.floor(cursor / columns) });
  const start = (virtual.indices[0] ?? 0) * columns;
  const end = Math.min(start + virtual.indices.length * columns, size);
  const offset = Math.max(Math.floor(start / PAGE_BYTES) - 1, 0) * PAGE_BYTES;
  const { value: page, problem } = useAnswer(
    queue,
    async () => ({ offset, bytes: await client.call('bytes', { ...target, offset, length: 4 * PAGE_BYTES }) }),
    [offset],
  );
  const classes = paint?.(start, end) ?? [];

  const cells = (row: number, show: (byte: number) => string): JSX.Element[] =>
    Array.from({ length: Math.min(columns, size - row * columns) }, (_, column) => {
      const at = row * columns + column;
      const byte = page?.bytes[at - page.offset];
      const name = `${classes[at - start] ?? (byte === 0 ? 'zero' : '')}${at === cursor ? ' cursor' : ''}`;
      return (
        <span key={column} class={name} data-offset={at}>
          {byte === undefined ? '' : show(byte)}
        </span>
      );
    });
  const onKeyDown = (event: KeyboardEvent): void => {
    const next = indexAfterKey(event.key, cursor, size, virtual.rowsPerPage, columns);
    if (next === undefined) return;
    event.preventDefault();
    onCursor(next);
  };
  const onClick = (event: MouseEvent): void => {
    const at = (event.target as HTMLElement).dataset.offset;
    if (at !== undefined) onCursor(Number(at));
  };
  const cursorRow = Math.floor(cursor / columns);

  return (
    <div ref={frame} class="hex" style={{ '--columns': columns }}>
      {problem && <p class="banner error">{inWords(problem)}</p>}
      <div
        ref={virtual.ref}
        class="scroller"
        role="listbox"
        aria-label="Bytes"
        aria-activedescendant={virtual.indices.includes(cursorRow) ? `${id}-${cursorRow}` : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onClick={onClick}
      >
        <div style={virtual.spacer}>
          <div style={virtual.window}>
            {virtual.indices.map((row) => (
              <div key={row} id={`${id}-${row}`} class="hex-row" role="option" aria-selected={row === cursorRow}>
                <span class="hex-offset">{hex(row * columns, Math.max(hex(size).length, 6))}</span>
                <span class="hex-bytes">{cells(row, (byte) => hex(byte, 2))}</span>
                <span class="hex-text" aria-hidden>
                  {cells(row, (byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : '·'))}
                </span>
              </div>
            ))}
          </div>
        </div>
      </div>
    </div>
  );
}

/** A field that takes an offset in decimal or, after `0x`, in hexadecimal. */
export function GoTo({ size, onGo }: { size: number; onGo(offset: number): void }): JSX.Element {
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter') return;
    const input = event.target as HTMLInputElement;
    const offset = Number(input.value);
    const isValid = Number.isInteger(offset) && offset >= 0 && offset < size;
    input.setCustomValidity(isValid ? '' : `Enter an offset from 0 to 0x${hex(size - 1)}.`);
    if (input.reportValidity()) onGo(offset);
  };
  return <input class="go-to" aria-label="Go to offset" placeholder="Go to 0x…" onKeyDown={onKeyDown} />;
}
