// biome-ignore-all lint/a11y/useSemanticElements: a rule cannot be moved
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { recall, remember } from '../../state/storage.js';
import { useSize } from './use-virtual.js';

const [LEAST, MOST, STEP] = [12, 85, 4];

interface Props {
  /** What its position is remembered by. */
  name: string;
  label: string;
  /** Which neighbour gets a set size. The other takes the rest. */
  sizes: 'previous' | 'next';
}

/** The line between two panes of a flex row or column, which the pointer and the arrow keys move. */
export function Splitter({ name, label, sizes }: Props): JSX.Element {
  const ref = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(ref);
  const isUpright = height > width;
  const key = `pane-${name}-${isUpright ? 'width' : 'height'}`;
  const [percent, setPercent] = useState(50);
  const pane = (): HTMLElement => ref.current?.[`${sizes}ElementSibling`] as HTMLElement;
  const frame = (): DOMRect => (pane().parentElement as HTMLElement).getBoundingClientRect();
  const measure = (): number =>
    (isUpright ? pane().offsetWidth / frame().width : pane().offsetHeight / frame().height) * 100;
  const apply = (size: string): void => {
    pane().style.flexBasis = size && `${size}%`;
    setPercent(Math.round(measure()) || 0);
  };
  const resize = (wanted?: number): void => {
    const size = wanted === undefined ? '' : Math.max(Math.min(wanted, MOST), LEAST).toFixed(1);
    remember(key, size);
    apply(size);
  };
  useLayoutEffect(() => apply(recall(key) ?? ''), [key]);

  const onPointerMove = ({ pointerId, clientX, clientY }: PointerEvent): void => {
    if (!ref.current?.hasPointerCapture(pointerId)) return;
    const { left, top, ...room } = frame().toJSON();
    const before = isUpright ? (clientX - left) / room.width : (clientY - top) / room.height;
    resize((sizes === 'previous' ? before : 1 - before) * 100);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const direction = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    resize(measure() + direction * (sizes === 'previous' ? STEP : -STEP));
  };
  return (
    <div
      ref={ref}
      class={`splitter ${isUpright ? 'upright' : ''}`}
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={isUpright ? 'vertical' : 'horizontal'}
      aria-valuenow={percent}
      onPointerDown={(event) => {
        event.preventDefault();
        ref.current?.setPointerCapture(event.pointerId);
      }}
      onPointerMove={onPointerMove}
      onKeyDown={onKeyDown}
      onDblClick={() => resize()}
    />
  );
}
