import { baseName } from 'grafs';
import { count } from '../format.js';
import type { Extracted } from '../protocol.js';
import { changesAt } from './changes.js';
import { client } from './client.js';
import { download, failedTo, notice, runJob } from './jobs.js';
import type { Row } from './rows.js';
import { level, workspace } from './session.js';

declare global {
  interface Window {
    showDirectoryPicker?(options: { id: string; mode: 'readwrite' }): Promise<FileSystemDirectoryHandle>;
  }
}

export type Destination = 'file' | 'folder' | 'zip';

export function canWriteFolders(): boolean {
  return window.showDirectoryPicker !== undefined;
}

export function outputName(): string {
  return `${baseName(level.value?.place.at(-1)?.path ?? workspace.value?.name ?? '')}_files`;
}

export function extractable(rows: Row[]): Row[] {
  return rows.filter(({ change }) => change?.kind !== 'remove');
}

/** Extracts entries as they are on show, unsaved changes included. */
export async function extract(rows: Row[], convert: boolean, destination: Destination): Promise<void> {
  const place = level.value?.place ?? [];
  const folder = destination === 'folder' ? await chooseFolder() : undefined;
  if (destination === 'folder' && !folder) return;
  const request = {
    place,
    convert,
    folder,
    name: destination === 'file' ? undefined : outputName(),
    paths: rows.map(({ path }) => path).join('\n'),
    changed: new Map(changesAt(place).flatMap(({ path, content }) => (content ? [[path, content]] : []))),
  };
  const title = `Extracting ${count(rows.length, 'entry', 'entries')}`;
  const result = await runJob(title, (options) => client.call('extract', request, options), failedTo('extract'));
  if (result?.download) download(result.download);
  if (result) report(result);
}

async function chooseFolder(): Promise<FileSystemDirectoryHandle | undefined> {
  try {
    return await window.showDirectoryPicker?.({ id: 'extract', mode: 'readwrite' });
  } catch (error) {
    if ((error as Error).name === 'AbortError') return undefined;
    notice.value = {
      tone: 'error',
      title: 'The browser gave no access to a folder',
      text: 'Extract as a ZIP instead.',
    };
    return undefined;
  }
}

function report({ count: done, download, folderName, failures, notes }: Extracted): void {
  const details = [...failures.map(({ path, reason }) => `${path}: ${reason}`), ...notes];
  const where = folderName ? `the folder ${folderName}` : download?.name;
  notice.value = {
    tone: failures.length > 0 ? 'error' : notes.length > 0 ? 'warning' : 'done',
    title: done === 0 ? 'Nothing was extracted' : `Extracted ${count(done, 'entry', 'entries')} to ${where}`,
    text:
      failures.length > 0
        ? `${count(failures.length, 'entry', 'entries')} could not be extracted as asked.`
        : undefined,
    details,
  };
}
