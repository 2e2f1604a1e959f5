import type { CSSProperties, RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** Browsers cap an element's height. Past this, a pixel of the scroll bar stands for several of the content. */
const TALLEST = 8_000_000;
const SPARE_ROWS = 2;

export interface Virtual {
  /** For the element that scrolls. */
  ref: RefObject<HTMLDivElement | null>;
  /** The rows to draw. */
  indices: number[];
  rowsPerPage: number;
  /** For a child of the scrolling element, and for its child that holds the rows. */
  spacer: CSSProperties;
  window: CSSProperties;
}

interface Options {
  count: number;
  rowHeight: number;
  /** The height of a sticky header inside the scrolling element. */
  header?: number;
  /** A row to keep in view, or -1. */
  reveal?: number;
  /** When this changes, the list starts from the top. */
  resetOn?: unknown;
  /** Names the row at `reveal`. If given, the list follows that row only when another is chosen, not when it moves. */
  revealKey?: string;
}

export function useSize(ref: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current as HTMLElement;
    const measure = (): void => setSize({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, [ref]);
  return size;
}

/** Draws only the rows in view, for any number of rows of one height. */
export function useVirtual({ count, rowHeight, header = 0, reveal = -1, resetOn, revealKey }: Options): Virtual {
  const ref = useRef<HTMLDivElement>(null);
  const height = Math.max(useSize(ref).height - header, 0);
  const [position, setPosition] = useState({ top: 0, scrollTop: 0 });
  const spacerHeight = Math.min(count * rowHeight, TALLEST);
  const lastTop = Math.max(count * rowHeight - height, 0);
  const scale = spacerHeight < TALLEST ? 1 : lastTop / (TALLEST - height);
  const top = Math.min(position.top, lastTop);

  const scrollTo = (wanted: number): void => {
    const element = ref.current as HTMLElement;
    const next = Math.max(Math.min(wanted, lastTop), 0);
    element.scrollTop = next / scale;
    setPosition({ top: next, scrollTop: element.scrollTop });
  };

  useLayoutEffect(() => {
    const element = ref.current as HTMLElement;
    const onScroll = (): void => {
      const { scrollTop } = element;
      if (scrollTop !== position.scrollTop) setPosition({ top: scrollTop * scale, scrollTop });
    };
    const onWheel = (event: WheelEvent): void => {
      event.preventDefault();
      scrollTo(top + event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : rowHeight));
    };
    element.addEventListener('scroll', onScroll);
    if (scale > 1) element.addEventListener('wheel', onWheel, { passive: false });
    return () => {
      element.removeEventListener('scroll', onScroll);
      element.removeEventListener('wheel', onWheel);
    };
  });

  useLayoutEffect(() => scrollTo(0), [resetOn]);

  useLayoutEffect(
    () => {
      if (reveal < 0 || height === 0) return;
      const [start, now] = [reveal * rowHeight, ref.current?.scrollTop === position.scrollTop ? top : 0];
      const isFar = start < now - height || start > now + 2 * height;
      if (isFar) scrollTo(start - Math.floor(height / 3 / rowHeight) * rowHeight);
      else if (start < now) scrollTo(start);
      else if (start + rowHeight > now + height) scrollTo(start + rowHeight - height);
    },
    revealKey === undefined ? [reveal, resetOn, height > 0] : [revealKey, reveal < 0, height > 0],
  );

  const first = Math.max(Math.floor(top / rowHeight) - SPARE_ROWS, 0);
  const end = Math.min(Math.ceil((top + height) / rowHeight) + SPARE_ROWS, count);
  const scrollTop = Math.min(position.scrollTop, Math.max(spacerHeight - height, 0));
  return {
    ref,
    indices: Array.from({ length: Math.max(end - first, 0) }, (_, at) => first + at),
    rowsPerPage: Math.max(Math.floor(height / rowHeight), 1),
    spacer: { height: `${spacerHeight}px`, overflow: 'clip' },
    window: { transform: `translateY(${scrollTop - top + first * rowHeight}px)` },
  };
}

/** Where a navigation key leads in a list or, with `columns`, in a grid. */
export function indexAfterKey(
  key: string,
  index: number,
  count: number,
  page: number,
  columns = 1,
): number | undefined {
  const steps: Record<string, number> = {
    ArrowDown: columns,
    ArrowUp: -columns,
    PageDown: page * columns,
    PageUp: -page * columns,
    Home: -count,
    End: count,
    ...(columns > 1 && { ArrowRight: 1, ArrowLeft: -1 }),
  };
  if (!(key in steps) || count === 0) return undefined;
  return index < 0 && key !== 'End' ? 0 : Math.max(Math.min(index + steps[key], count - 1), 0);
}
