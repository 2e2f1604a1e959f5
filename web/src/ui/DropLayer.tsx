import { signal } from '@preact/signals';
import type { DroppedFile } from 'grafs';
import { FilePlus, PackageOpen } from 'lucide-preact';
import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Problem } from '../protocol.js';
import { add, can, isEditable, replace } from '../state/edit.js';
import { inWords, job, tell } from '../state/jobs.js';
import { isAsset } from '../state/kinds.js';
import { areScripts, joinMissingParts, openFiles } from '../state/open.js';
import { droppedFiles } from '../state/pick.js';
import { folder, rows } from '../state/rows.js';
import { isScript } from '../state/scripts.js';
import { place, screen } from '../state/session.js';

type Zone = { kind: 'open' | 'add' } | { kind: 'replace'; path: string };

/** Where the files that are being dragged would land. */
export const dropZone = signal<Zone | undefined>();

/**
 * One file on an entry replaces it. Anything else on an archive's list is added, and anything elsewhere is opened.
 * Among the user's own files only an asset is replaced so, as a drop there is most often the next file to open.
 */
function zoneOf({ target, dataTransfer }: DragEvent): Zone {
  if (!isEditable.value || !(target instanceof Element)) return { kind: 'open' };
  const isInArchive = place.value.length > 0;
  const path = target.closest<HTMLElement>('[data-entry]')?.dataset.entry;
  const row = dataTransfer?.items.length === 1 && path !== undefined && rows.value.find((each) => each.path === path);
  if (row && (isInArchive || isAsset(row))) return { kind: 'replace', path: row.path };
  return { kind: target.closest(isInArchive ? '[data-adds]' : '.drop-layer [data-adds]') ? 'add' : 'open' };
}

function receive(zone: Zone, files: DroppedFile[]): void {
  if (files.length === 0 || joinMissingParts(files)) return;
  const row = zone.kind === 'replace' && rows.value.find(({ path }) => path === zone.path);
  const isExtracted = files.some(({ path }) => path.includes('/.grafs/'));
  if (zone.kind === 'open' || (areScripts(files) && !isExtracted && !(row && isScript(row)))) openFiles(files);
  else if (row && files.length === 1 && !files[0].path.includes('/')) replace(row, files[0]);
  else add(files);
}

function listen(): () => void {
  const controller = new AbortController();
  const onFiles = (type: 'dragover' | 'dragleave' | 'drop', handle: (event: DragEvent) => void): void => {
    const listener = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      // The script editor would paste the file's text.
      event.stopPropagation();
      if (!document.querySelector('dialog[open]')) handle(event);
      else if (type === 'drop') {
        const text = job.value ? 'Drop it again when this job is done.' : 'Close the dialog, and drop it again.';
        dropZone.value = undefined;
        tell({ tone: 'warning', title: 'The drop was not taken', text });
      }
    };
    addEventListener(type, listener, { signal: controller.signal, capture: true });
  };
  onFiles('dragover', (event) => {
    const zone = zoneOf(event);
    if (JSON.stringify(zone) !== JSON.stringify(dropZone.value)) dropZone.value = zone;
  });
  onFiles('dragleave', (event) => {
    if (!event.relatedTarget) dropZone.value = undefined;
  });
  onFiles('drop', (event) => {
    const zone = zoneOf(event);
    dropZone.value = undefined;
    droppedFiles(event.dataTransfer as DataTransfer).then(
      (files) => receive(zone, files),
      (problem: Problem) => {
        tell({ tone: 'error', title: 'Could not read what was dropped', text: inWords(problem) });
      },
    );
  });
  return () => controller.abort();
}

export function DropLayer(): JSX.Element | null {
  useEffect(listen, []);
  const zone = dropZone.value;
  if (!zone) return null;
  const canEdit = isEditable.value && screen.value === 'browse';
  return (
    <div class={`drop-layer ${canEdit ? '' : 'whole'}`}>
      {canEdit && <p>{zone.kind === 'replace' ? `Drop to replace ${zone.path}` : 'Drop on an entry to replace it'}</p>}
      {canEdit && can('add') && (
        <div class={zone.kind === 'add' ? 'over' : ''} data-adds>
          <FilePlus size={20} aria-hidden /> Add to{' '}
          {folder.value || (place.value.length > 0 ? 'this archive' : 'this folder')}
        </div>
      )}
      <div class={zone.kind === 'open' ? 'over' : ''}>
        <PackageOpen size={20} aria-hidden /> {canEdit ? 'Open instead' : 'Drop to open'}
      </div>
    </div>
  );
}
