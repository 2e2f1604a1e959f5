import { hasUnsaved } from '../state/changes.js';
import { downloadDraft, unstored } from '../state/drafts.js';
import { redo, undo } from '../state/edit.js';
import { job, notice, tell } from '../state/jobs.js';
import { openFiles } from '../state/open.js';
import { pick } from '../state/pick.js';
import { review } from '../state/save.js';
import { level, openDialog, screen, typed } from '../state/session.js';

function searchInside(): void {
  screen.value = 'search';
}

function actionFor(event: KeyboardEvent): (() => void) | undefined {
  const key = event.key.toLowerCase();
  const isTyping = (event.target as Element).matches('input, select, textarea, [contenteditable]');
  const isBrowsing = level.value !== undefined && screen.value === 'browse';
  const focusFilter = (): void => document.querySelector<HTMLInputElement>('#filter')?.select();
  if (key === 'escape' && notice.value) return () => tell(undefined);
  if (key === '/' && isBrowsing && !isTyping) return focusFilter;
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return undefined;
  if (key === 'o') return () => pick('files', openFiles);
  if (!level.value) return undefined;
  if (key === 'f' && event.shiftKey) return searchInside;
  if (key === 's') return screen.value === 'workbench' ? downloadDraft : review;
  if (!isBrowsing) return undefined;
  if (key === 'f') return focusFilter;
  if (key === 'e') return () => openDialog('extract');
  if (isTyping) return undefined;
  if (key === 'y' || (key === 'z' && event.shiftKey)) return redo;
  return key === 'z' ? undo : undefined;
}

/** Keys that work anywhere, and the warning before leaving. */
export function listenToWindow(): () => void {
  const controller = new AbortController();
  const onKeyDown = (event: KeyboardEvent): void => {
    const action = document.querySelector('dialog[open]') ? undefined : actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  };
  const onLeave = (event: Event): void => {
    if (hasUnsaved.value || job.value || typed.value.size + unstored.value.size > 0) event.preventDefault();
  };
  addEventListener('keydown', onKeyDown, controller);
  addEventListener('beforeunload', onLeave, controller);
  return () => controller.abort();
}
