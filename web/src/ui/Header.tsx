import { baseName, type DroppedFile } from 'grafs';
import {
  ChevronRight,
  FileUp,
  FolderOpen,
  GitCompareArrows,
  LayoutList,
  Moon,
  PackagePlus,
  Puzzle,
  Settings2,
  SquareCode,
  Sun,
  TextSearch,
} from 'lucide-preact';
import type { JSX } from 'preact';
import { compareWith, comparison } from '../state/find.js';
import { openGameDialog } from '../state/game.js';
import { goUpTo } from '../state/navigate.js';
import { afterDiscarding, closeWorkspace, openFiles } from '../state/open.js';
import { canWriteFolders, pick } from '../state/pick.js';
import { levels, openDialog, screen, workspace } from '../state/session.js';
import { isDark, toggleTheme } from '../state/theme.js';
import { openWorkbench, subjectAtHand } from '../state/workbench.js';
import { Button, Segments } from './common/Button.js';
import { Menu } from './common/Menu.js';

function changeScreen(next: typeof screen.value): void {
  if (next !== 'workbench') screen.value = next;
  else if (screen.value !== next) openWorkbench(subjectAtHand());
}

export function Header(): JSX.Element {
  const isOpen = levels.value.length > 0;
  const picking = (what: 'files' | 'folder', then: (files: DroppedFile[]) => void) => (): void => pick(what, then);
  return (
    <header class="header">
      <h1>
        <button
          type="button"
          class="brand"
          aria-label="grafs"
          title="Start page"
          onClick={() => afterDiscarding(closeWorkspace)}
        >
          <img src="./icon.svg" alt="" width={24} height={24} />
          <span>grafs</span>
        </button>
      </h1>
      {isOpen ? <Trail /> : <span class="fill" />}
      {isOpen && (
        <>
          <Segments
            label="Screen"
            text="wide"
            value={screen.value}
            onChange={changeScreen}
            choices={[
              { value: 'browse', label: 'Browse', icon: LayoutList },
              { value: 'search', label: 'Search inside', icon: TextSearch },
              ...(comparison.value ? [{ value: 'compare' as const, label: 'Compare', icon: GitCompareArrows }] : []),
              { value: 'workbench', label: 'Workbench', icon: SquareCode },
            ]}
          />
          <div class="shortcuts">
            <span class="divider" />
            <Button
              label="Open files"
              icon={FileUp}
              text="icon"
              tone="quiet"
              shortcut="Ctrl+O"
              onClick={picking('files', openFiles)}
            />
            <Button
              label="Open a folder"
              icon={FolderOpen}
              text="icon"
              tone="quiet"
              onClick={picking('folder', openFiles)}
            />
            <Button
              label="Reading options"
              icon={Settings2}
              text="icon"
              tone="quiet"
              onClick={() => openDialog('settings')}
            />
          </div>
        </>
      )}
      <Menu
        label="More"
        items={[
          isOpen && { label: 'Open files', icon: FileUp, isForPhones: true, run: picking('files', openFiles) },
          isOpen && { label: 'Open a folder', icon: FolderOpen, isForPhones: true, run: picking('folder', openFiles) },
          isOpen && { label: 'Reading options', icon: Settings2, isForPhones: true, run: () => openDialog('settings') },
          isOpen && { label: 'Compare with files…', icon: GitCompareArrows, run: picking('files', compareWith) },
          isOpen && { label: 'Compare with a folder…', icon: GitCompareArrows, run: picking('folder', compareWith) },
          { label: 'Create an archive…', icon: PackagePlus, run: () => openDialog('create') },
          canWriteFolders() && { label: 'Mods and backups…', icon: Puzzle, run: () => openGameDialog() },
          { label: isDark.value ? 'Light theme' : 'Dark theme', icon: isDark.value ? Sun : Moon, run: toggleTheme },
        ]}
      />
    </header>
  );
}

function Trail(): JSX.Element {
  const names = levels.value.map(({ place }) => baseName(place.at(-1) ?? workspace.value?.name ?? ''));
  return (
    <nav class="trail fill" aria-label="Open archives">
      {names.map((name, depth) => (
        <span key={`${depth}${name}`}>
          <ChevronRight size={14} aria-hidden />
          <button
            type="button"
            title={name}
            aria-current={depth === names.length - 1 ? 'location' : undefined}
            onClick={() => goUpTo(depth)}
          >
            {name}
          </button>
        </span>
      ))}
    </nav>
  );
}
