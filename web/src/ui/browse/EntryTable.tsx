// biome-ignore-all lint/a11y/useSemanticElements: a table element cannot be scrolled virtually
// biome-ignore-all lint/a11y/useFocusableInteractive: the list holds the focus, and names its item with aria-activedescendant
import { baseName } from 'grafs';
import { ArrowDown, ArrowUp } from 'lucide-preact';
import type { JSX } from 'preact';
import { byteSize, count, hex } from '../../format.js';
import { type Column, filter, folder, sortBy, sorting, typeOf, visible } from '../../state/rows.js';
import { activeIndex, activeRow } from '../../state/selection.js';
import { levels, recognised } from '../../state/session.js';
import { ChangeBadge } from '../common/ChangeBadge.js';
import { KindIcon } from '../common/KindIcon.js';
import { useVirtual } from '../common/use-virtual.js';
import { entryProps, listProps } from './list-events.js';

const ROW_HEIGHT = 30;
const HEADER_HEIGHT = 32;
const COLUMNS: [Column, string][] = [
  ['path', 'Name'],
  ['type', 'Type'],
  ['size', 'Size'],
  ['storedSize', 'Stored'],
  ['offset', 'Offset'],
];

export function EntryTable(): JSX.Element {
  const shown = visible.value;
  const isArchive = levels.value.length > 1;
  const virtual = useVirtual({
    count: shown.length,
    rowHeight: ROW_HEIGHT,
    header: HEADER_HEIGHT,
    reveal: activeIndex.value,
    revealKey: `${activeRow.value?.path}\n${filter.value}`,
    resetOn: JSON.stringify([folder.value, filter.value, sorting.value]),
  });
  return (
    <div
      class={`scroller table ${isArchive ? '' : 'files'}`}
      role="grid"
      aria-rowcount={shown.length + 1}
      {...listProps(virtual, virtual.indices)}
    >
      <div class="row heading" role="row" aria-rowindex={1}>
        {COLUMNS.slice(0, isArchive ? undefined : 3).map(([column, title]) => (
          <Heading key={column} column={column} title={title} />
        ))}
      </div>
      <div style={virtual.spacer}>
        <div style={virtual.window} role="rowgroup">
          {virtual.indices.map((index) => {
            const row = shown[index];
            const name = baseName(row.shownPath);
            return (
              <div key={row.path} role="row" aria-rowindex={index + 2} {...entryProps(row, index, 'row')}>
                <div
                  role="gridcell"
                  class="path"
                  title={row.shownPath === row.path ? row.path : `${row.path} → ${row.shownPath}`}
                >
                  <KindIcon row={row} />
                  <span class="folder">{row.shownPath.slice(folder.value.length, -name.length)}</span>
                  <span class="name">{name}</span>
                  <ChangeBadge {...row} />
                </div>
                <div role="gridcell" class="type">
                  {(!isArchive && recognised.value.get(row.path)?.format) || typeOf(row.shownPath).toUpperCase()}
                </div>
                <div role="gridcell" class="size" title={count(row.size, 'byte')}>
                  {byteSize(row.size)}
                </div>
                {isArchive && (
                  <>
                    <div role="gridcell" class="storedSize">
                      {row.storedSize !== undefined && byteSize(row.storedSize)}
                    </div>
                    <div role="gridcell" class="offset">
                      {row.offset !== undefined && `0x${hex(row.offset)}`}
                    </div>
                  </>
                )}
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}

function Heading({ column, title }: { column: Column; title: string }): JSX.Element {
  const sort = sorting.value?.column === column ? sorting.value : undefined;
  const Arrow = sort?.isDescending ? ArrowDown : ArrowUp;
  return (
    <div role="columnheader" class={column} aria-sort={sort && (sort.isDescending ? 'descending' : 'ascending')}>
      <button type="button" onClick={() => sortBy(column)}>
        {title}
        {sort && <Arrow size={13} aria-hidden />}
      </button>
    </div>
  );
}
