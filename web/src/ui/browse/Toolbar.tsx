import {
  Download,
  FilePlus,
  LayoutGrid,
  List,
  PanelLeft,
  PencilLine,
  Redo2,
  Save,
  Search,
  Trash2,
  Undo2,
} from 'lucide-preact';
import type { JSX } from 'preact';
import { count } from '../../format.js';
import { canRedo, canUndo, hasUnsaved, pending } from '../../state/changes.js';
import { add, can, isEditable, redo, remove, undo } from '../../state/edit.js';
import { pick } from '../../state/pick.js';
import { filter, folder, layout, visible } from '../../state/rows.js';
import { review } from '../../state/save.js';
import { activeIndex, select, selected } from '../../state/selection.js';
import { openDialog, typed } from '../../state/session.js';
import { Button, Segments } from '../common/Button.js';
import { hasSidebar } from './Sidebar.js';

interface Props {
  isSidebarOpen: boolean;
  onSidebar(isOpen: boolean): void;
}

function goToList(event: KeyboardEvent): void {
  if (event.key !== 'ArrowDown' && event.key !== 'Enter') return;
  event.preventDefault();
  if (activeIndex.value < 0) select(visible.value[0]?.path);
  document.querySelector<HTMLElement>('.entries .scroller')?.focus();
}

export function Toolbar({ isSidebarOpen, onSidebar }: Props): JSX.Element {
  const changes = pending.value.length;
  return (
    <div class="toolbar">
      {hasSidebar.value && (
        <Button
          label="Folders"
          icon={PanelLeft}
          text="icon"
          tone="quiet"
          pressed={isSidebarOpen}
          onClick={() => onSidebar(!isSidebarOpen)}
        />
      )}
      <label class="search">
        <Search size={15} aria-hidden />
        <input
          id="filter"
          type="search"
          aria-label="Filter"
          placeholder="Filter, such as *.dds"
          autocomplete="off"
          spellcheck={false}
          value={filter.value}
          onKeyDown={goToList}
          onInput={(event) => {
            filter.value = event.currentTarget.value;
          }}
        />
      </label>
      <Segments
        label="Layout"
        text="icon"
        value={layout.value}
        choices={[
          { value: 'table', label: 'Table', icon: List },
          { value: 'gallery', label: 'Gallery', icon: LayoutGrid },
        ]}
        onChange={(next) => {
          layout.value = next;
        }}
      />
      <span class="fill" />
      {can('add') && (
        <Button label="Add files" icon={FilePlus} text="roomy" tone="quiet" onClick={() => pick('files', add)} />
      )}
      {can('rename') && (
        <Button
          label="Rename…"
          icon={PencilLine}
          text="icon"
          tone="quiet"
          shortcut="F2"
          disabled={selected.value.length > 1 || (selected.value.length === 0 && !folder.value)}
          onClick={() => openDialog('rename')}
        />
      )}
      {can('remove') && (
        <Button
          label="Remove"
          icon={Trash2}
          text="icon"
          tone="quiet"
          shortcut="Delete"
          disabled={selected.value.length === 0}
          onClick={() => remove(selected.value)}
        />
      )}
      {(isEditable.value || canUndo.value || canRedo.value) && (
        <>
          <Button
            label="Undo"
            icon={Undo2}
            text="icon"
            tone="quiet"
            shortcut="Ctrl+Z"
            disabled={!canUndo.value}
            onClick={undo}
          />
          <Button
            label="Redo"
            icon={Redo2}
            text="icon"
            tone="quiet"
            shortcut="Ctrl+Y"
            disabled={!canRedo.value}
            onClick={redo}
          />
          <span class="divider" />
        </>
      )}
      <Button label="Extract…" icon={Download} text="wide" shortcut="Ctrl+E" onClick={() => openDialog('extract')} />
      {(isEditable.value || changes > 0) && (
        <Button
          label={changes > 0 ? `Save ${count(changes, 'change')}…` : 'Save…'}
          icon={Save}
          tone={hasUnsaved.value ? 'primary' : undefined}
          shortcut="Ctrl+S"
          disabled={changes + typed.value.size === 0}
          onClick={review}
        />
      )}
    </div>
  );
}
