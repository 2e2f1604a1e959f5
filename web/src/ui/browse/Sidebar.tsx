// biome-ignore-all lint/a11y/useFocusableInteractive: the list holds the focus, and names its item with aria-activedescendant
import { computed } from '@preact/signals';
import { baseName } from 'grafs';
import { ChevronRight, Folder, FolderOpen, Package } from 'lucide-preact';
import type { JSX } from 'preact';
import { grouped } from '../../format.js';
import { changesBelow } from '../../state/changes.js';
import { can } from '../../state/edit.js';
import { expanded, folderLines, rootFolder, setExpanded } from '../../state/folders.js';
import { kindOf } from '../../state/kinds.js';
import { enter } from '../../state/navigate.js';
import { folder } from '../../state/rows.js';
import { select } from '../../state/selection.js';
import { levels, openDialog, recognised, workspace } from '../../state/session.js';
import { ChangeBadge } from '../common/ChangeBadge.js';
import { indexAfterKey, useVirtual } from '../common/use-virtual.js';

const LINE_HEIGHT = 28;

/** The archives to switch between, where the user opened more than one file. */
const archives = computed(() => {
  const found = [...recognised.value.values()].filter((file) => !file.isMinor && kindOf(file) !== 'model');
  return workspace.value?.files.length === 1 ? [] : found.sort((a, b) => a.path.localeCompare(b.path));
});

export const hasSidebar = computed(() => archives.value.length > 0 || rootFolder.value.children.length > 0);

export function Sidebar(): JSX.Element {
  return (
    <div class="sidebar">
      {archives.value.length > 0 && <ArchiveList />}
      <h2>Folders</h2>
      <FolderTree />
    </div>
  );
}

function ArchiveList(): JSX.Element {
  const open = levels.value[1]?.place[0];
  return (
    <>
      <h2>Archives</h2>
      <nav class="archive-list" aria-label="Archives">
        {archives.value.map(({ path, format }) => (
          <button
            key={path}
            type="button"
            class="line"
            title={`${path} (${format})`}
            aria-current={path === open}
            onClick={() => enter([path])}
          >
            <Package class="kind archive" size={16} aria-hidden />
            <span class="name">{baseName(path)}</span>
            {changesBelow([path]).length > 0 && <ChangeBadge holdsEdits />}
          </button>
        ))}
      </nav>
    </>
  );
}

function renameFolder(): void {
  select(undefined);
  openDialog('rename');
}

function FolderTree(): JSX.Element {
  const lines = folderLines.value;
  const current = lines.findIndex(({ path }) => path === folder.value);
  const virtual = useVirtual({ count: lines.length, rowHeight: LINE_HEIGHT, reveal: current });

  const onKeyDown = (event: KeyboardEvent): void => {
    const node = lines[Math.max(current, 0)];
    const isOpen = node.children.length > 0 && expanded.value.has(node.path);
    const next = indexAfterKey(event.key, current, lines.length, virtual.rowsPerPage);
    if (next !== undefined) folder.value = lines[next].path;
    else if (event.key === 'F2' && can('rename') && folder.value) renameFolder();
    else if (event.key === 'ArrowRight' && isOpen) folder.value = node.children[0].path;
    else if (event.key === 'ArrowLeft' && !isOpen) folder.value = node.parent?.path ?? '';
    else if (event.key === 'ArrowRight' || event.key === 'ArrowLeft') setExpanded(node.path, !isOpen);
    else return;
    event.preventDefault();
  };
  const onClick = (event: MouseEvent): void => {
    const target = event.target as Element;
    const path = target.closest<HTMLElement>('[data-folder]')?.dataset.folder;
    if (path === undefined) return;
    const isTwisty = target.closest('.twisty') !== null;
    if (!isTwisty || folder.value.startsWith(path)) folder.value = path;
    setExpanded(path, !isTwisty || !expanded.value.has(path));
  };

  return (
    <div
      ref={virtual.ref}
      class="scroller tree"
      role="tree"
      aria-label="Folders"
      aria-activedescendant={virtual.indices.includes(current) ? `folder-${current}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onClick={onClick}
    >
      <div style={virtual.spacer}>
        <div style={virtual.window}>
          {virtual.indices.map((index) => {
            const { path, name, depth, count, children } = lines[index];
            const Icon = index === current ? FolderOpen : Folder;
            return (
              <div
                key={path}
                id={`folder-${index}`}
                class="line"
                style={{ paddingLeft: `${depth * 12}px` }}
                role="treeitem"
                aria-level={depth + 1}
                aria-selected={index === current}
                aria-expanded={children.length > 0 ? expanded.value.has(path) : undefined}
                data-folder={path}
                title={path}
              >
                <span class="twisty">{children.length > 0 && <ChevronRight size={14} aria-hidden />}</span>
                <Icon size={16} aria-hidden />
                <span class="name">{name || 'Everything'}</span>
                <span class="number">{grouped(count)}</span>
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}
