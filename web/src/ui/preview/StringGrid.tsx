// biome-ignore-all lint/a11y/useSemanticElements: a table element cannot be scrolled virtually
// biome-ignore-all lint/a11y/useFocusableInteractive: each row has its own field
import type { EntryTarget, StringRow } from 'grafs';
import type { JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { count, grouped } from '../../format.js';
import { client } from '../../state/client.js';
import { isEditable } from '../../state/edit.js';
import { soughtIn } from '../../state/find.js';
import { inWords } from '../../state/jobs.js';
import { typed } from '../../state/session.js';
import { setTyped, translate, typedKey } from '../../state/typing.js';
import { Queue, useAnswer } from '../common/use-answer.js';
import { useVirtual } from '../common/use-virtual.js';

const ROW_HEIGHT = 58;
const HEADER_HEIGHT = 28;
const queue = new Queue(1);

/** A table of text. `version` changes with its content. */
export function StringGrid({ target, version }: { target: EntryTarget; version: string }): JSX.Element {
  const { value: rows = [], problem } = useAnswer(queue, () => client.call('readStrings', target), [version]);
  const [words, setWords] = useState(() => soughtIn(target)?.words ?? '');
  const shown = useMemo(() => {
    const wanted = words.toLowerCase();
    return rows.filter(({ key, original, text }) =>
      [key, original, text].some((each) => each.toLowerCase().includes(wanted)),
    );
  }, [rows, words]);
  const virtual = useVirtual({ count: shown.length, rowHeight: ROW_HEIGHT, header: HEADER_HEIGHT, resetOn: words });
  const translated = rows.filter(({ original, text }) => text !== original).length;
  return (
    <>
      {problem && <p class="banner error">{inWords(problem, target.path)}</p>}
      <div
        ref={virtual.ref}
        class="scroller strings"
        role="table"
        aria-label="Strings"
        aria-rowcount={shown.length + 1}
      >
        <div class="heading" role="row">
          {['Key', 'Original', 'Translation'].map((title) => (
            <div key={title} role="columnheader">
              {title}
            </div>
          ))}
        </div>
        <div style={virtual.spacer}>
          <div style={virtual.window} role="rowgroup">
            {virtual.indices.map((index) => (
              <Line
                key={`${shown[index].part}\n${shown[index].key}`}
                target={target}
                row={shown[index]}
                index={index}
              />
            ))}
          </div>
        </div>
      </div>
      <div class="view-bar">
        <span class="fill">{`${count(rows.length, 'string')}, ${grouped(translated)} changed`}</span>
        <input
          type="search"
          aria-label="Find a string"
          placeholder="Find a string"
          value={words}
          onInput={({ currentTarget }) => setWords(currentTarget.value)}
        />
      </div>
    </>
  );
}

function Line({ target, row, index }: { target: EntryTarget; row: StringRow; index: number }): JSX.Element {
  const { part, key, original, text, comment } = row;
  const cell = { place: [...target.place, target.path], path: `${part && `${part} `}${key}` };
  const unapplied = typed.value.get(typedKey(cell));
  const [applied, setApplied] = useState<{ over: StringRow; text: string }>();
  const now = applied?.over === row ? applied.text : text === original ? '' : text;
  const apply = async (): Promise<void> => {
    const entered = typed.value.get(typedKey(cell));
    if (entered === undefined || (entered !== now && !(await translate(target, row, entered || original)))) return;
    setApplied({ over: row, text: entered });
    if (typed.value.get(typedKey(cell)) === entered) setTyped(cell, undefined);
  };
  // A row that scrolls out of the page is never told that it lost the focus.
  const field = useRef({ apply, isFocused: false });
  field.current.apply = apply;
  useEffect(() => () => void (field.current.isFocused && field.current.apply()), []);
  const onFocusChange = ({ type }: FocusEvent): void => {
    field.current.isFocused = type === 'focus' || type === 'focusin';
    if (!field.current.isFocused) apply();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') setTyped(cell, undefined);
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    const next = (event.target as Element).closest('[role=row]')?.nextElementSibling?.querySelector('textarea');
    if (next) next.focus();
    else apply();
  };
  return (
    <div role="row" aria-rowindex={index + 2}>
      <div role="cell" class="key" title={[cell.path, comment].filter(Boolean).join('\n')}>
        {cell.path}
      </div>
      <div role="cell" title={original}>
        {original}
      </div>
      <div role="cell">
        <textarea
          aria-label={`Translation of ${key}`}
          class={unapplied === undefined ? undefined : 'unapplied'}
          readOnly={!isEditable.value}
          value={unapplied ?? now}
          onInput={({ currentTarget }) => setTyped(cell, currentTarget.value)}
          onKeyDown={onKeyDown}
          onFocus={onFocusChange}
          onBlur={onFocusChange}
        />
      </div>
    </div>
  );
}
