import { can, remove } from '../../state/edit.js';
import { isAsset } from '../../state/kinds.js';
import { enter, goUpTo } from '../../state/navigate.js';
import { type Row, visible } from '../../state/rows.js';
import {
  activeIndex,
  activeRow,
  type SelectMode,
  select,
  selectAll,
  selected,
  selectedPaths,
} from '../../state/selection.js';
import { levels, openDialog, place } from '../../state/session.js';
import { indexAfterKey, type Virtual } from '../common/use-virtual.js';
import { dropZone } from '../DropLayer.js';

// The table and the gallery answer the mouse and the keyboard alike.

function pathUnder(event: MouseEvent): string | undefined {
  return (event.target as Element).closest<HTMLElement>('[data-entry]')?.dataset.entry;
}

function modeOf(event: MouseEvent | KeyboardEvent, withControl: SelectMode): SelectMode {
  return event.shiftKey ? 'extend' : event.ctrlKey || event.metaKey ? withControl : 'only';
}

function openActive(): void {
  const row = activeRow.value;
  if (row && !isAsset(row) && row.change?.kind !== 'remove') enter([...place.value, row.path]);
}

function onKey(event: KeyboardEvent, page: number, columns: number): void {
  if (event.target !== event.currentTarget || event.altKey) return;
  const next = indexAfterKey(event.key, activeIndex.value, visible.value.length, page, columns);
  if (next !== undefined) select(visible.value[next].path, modeOf(event, 'move'));
  else if (event.key === ' ') select(activeRow.value?.path ?? visible.value[0].path, 'toggle');
  else if (event.key === 'Enter') openActive();
  else if (event.key === 'Backspace') goUpTo(levels.value.length - 2);
  else if (event.key === 'Delete' && can('remove')) remove(selected.value);
  else if (event.key === 'F2' && can('rename')) openDialog('rename');
  else if (event.key === 'a' && (event.ctrlKey || event.metaKey)) selectAll();
  else return;
  event.preventDefault();
}

/** For the element that holds the entries. `drawn` are the indices of those in the page. */
export function listProps(virtual: Virtual, drawn: number[], columns = 1) {
  return {
    ref: virtual.ref,
    tabIndex: 0,
    'aria-label': 'Entries',
    'aria-multiselectable': true,
    'aria-activedescendant': drawn.includes(activeIndex.value) ? `entry-${activeIndex.value}` : undefined,
    onKeyDown: (event: KeyboardEvent): void => onKey(event, virtual.rowsPerPage, columns),
    onClick(event: MouseEvent): void {
      const path = pathUnder(event);
      if (path !== undefined) select(path, modeOf(event, 'toggle'));
    },
    onDblClick(event: MouseEvent): void {
      if (pathUnder(event) !== undefined) openActive();
    },
  };
}

export function entryProps(row: Row, index: number, className: string) {
  const zone = dropZone.value;
  const states = [
    className,
    index === activeIndex.value && 'active',
    row.change?.kind === 'remove' && 'removed',
    zone?.kind === 'replace' && zone.path === row.path && 'drop-target',
  ];
  return {
    id: `entry-${index}`,
    class: states.filter(Boolean).join(' '),
    'aria-selected': selectedPaths.value.has(row.path),
    'data-entry': row.path,
  };
}
