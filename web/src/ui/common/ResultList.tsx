// biome-ignore-all lint/a11y/useFocusableInteractive: the list holds the focus, and names its item with aria-activedescendant
import type { ComponentChildren, JSX } from 'preact';
import { useId } from 'preact/hooks';
import { indexAfterKey, useVirtual } from './use-virtual.js';

const ROW_HEIGHT = 26;

interface Props<Item> {
  title: string;
  /** After the title, such as a count. */
  summary?: string;
  /** In place of an empty list. */
  empty: string;
  items: readonly Item[];
  current: number;
  onChoose(item: NoInfer<Item>): void;
  /** On Enter or a double click. */
  onOpen?(item: NoInfer<Item>): void;
  children(item: Item): ComponentChildren;
}

/** A titled list of any length, in which one item is the current one. */
export function ResultList<Item>(props: Props<Item>): JSX.Element {
  return (
    <section class="results" aria-label={props.title}>
      <div class="pane-head">
        <h2>{props.title}</h2>
        <span>{props.summary}</span>
      </div>
      {props.items.length > 0 ? <Items {...props} /> : <p class="empty">{props.empty}</p>}
    </section>
  );
}

function Items<Item>({ title, items, current, onChoose, onOpen, children }: Props<Item>): JSX.Element {
  const id = useId();
  const virtual = useVirtual({ count: items.length, rowHeight: ROW_HEIGHT, reveal: current });
  const onKeyDown = (event: KeyboardEvent): void => {
    const next = indexAfterKey(event.key, current, items.length, virtual.rowsPerPage);
    if (event.key === 'Enter' && current >= 0) onOpen?.(items[current]);
    if (next === undefined) return;
    event.preventDefault();
    onChoose(items[next]);
  };
  const onClick = (event: MouseEvent): void => {
    const index = (event.target as Element).closest<HTMLElement>('[data-index]')?.dataset.index;
    if (index !== undefined) onChoose(items[Number(index)]);
  };
  return (
    <div
      ref={virtual.ref}
      class="scroller"
      role="listbox"
      aria-label={title}
      aria-activedescendant={virtual.indices.includes(current) ? `${id}-${current}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onClick={onClick}
      onDblClick={() => current >= 0 && onOpen?.(items[current])}
    >
      <div style={virtual.spacer}>
        <div style={virtual.window}>
          {virtual.indices.map((index) => (
            <div
              key={index}
              id={`${id}-${index}`}
              class="result"
              role="option"
              aria-selected={index === current}
              data-index={index}
            >
              {children(items[index])}
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}
