import { Ellipsis, type LucideIcon } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { indexAfterKey } from './use-virtual.js';

interface Item {
  label: string;
  icon: LucideIcon;
  /** Wider windows have a button for it. */
  isForPhones?: boolean;
  run(): void;
}

export function Menu({ label, items }: { label: string; items: (Item | false)[] }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const shown = (): HTMLElement[] =>
    [...(list.current?.querySelectorAll('button') ?? [])].filter((each) => each.offsetParent);
  useLayoutEffect(() => shown()[0]?.focus(), [isOpen]);
  const close = (): void => {
    setOpen(false);
    opener.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const all = shown();
    const next = indexAfterKey(event.key, all.indexOf(event.target as HTMLElement), all.length, all.length);
    if (event.key === 'Escape') close();
    else if (next !== undefined) all[next].focus();
    else return;
    event.preventDefault();
  };
  const onFocusOut = ({ relatedTarget }: FocusEvent): void => {
    if (!opener.current?.parentElement?.contains(relatedTarget as Node)) setOpen(false);
  };
  return (
    <div class="menu">
      <button
        ref={opener}
        type="button"
        class="button text-icon quiet"
        aria-label={label}
        title={label}
        aria-haspopup="menu"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <Ellipsis size={16} aria-hidden />
      </button>
      {isOpen && (
        // Safari gives no focus to a button that is clicked, so the menu would close before the click.
        <div
          ref={list}
          role="menu"
          onKeyDown={onKeyDown}
          onFocusOut={onFocusOut}
          onMouseDown={(event) => event.preventDefault()}
        >
          {items.map(
            (item) =>
              item && (
                <button
                  key={item.label}
                  type="button"
                  role="menuitem"
                  class={item.isForPhones ? 'line for-phones' : 'line'}
                  onClick={() => {
                    close();
                    item.run();
                  }}
                >
                  <item.icon size={16} aria-hidden /> {item.label}
                </button>
              ),
          )}
        </div>
      )}
    </div>
  );
}
