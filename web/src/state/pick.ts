import type { DroppedFile } from 'grafs';
import { tell } from './jobs.js';
import { gameFolder } from './session.js';

declare global {
  interface Window {
    showDirectoryPicker?(options: { id: string; mode: 'readwrite' }): Promise<FileSystemDirectoryHandle>;
  }
  interface FileSystemHandle {
    requestPermission?(options: { mode: 'readwrite' }): Promise<PermissionState>;
  }
}

export function canWriteFolders(): boolean {
  return window.showDirectoryPicker !== undefined;
}

/** The browser starts each `purpose` in the folder that was chosen for it last. */
export async function pickWritableFolder(purpose: string): Promise<FileSystemDirectoryHandle | undefined> {
  try {
    return await window.showDirectoryPicker?.({ id: purpose, mode: 'readwrite' });
  } catch (error) {
    if ((error as Error).name === 'AbortError') return undefined;
    tell({ tone: 'error', title: 'The browser gave no access to a folder', text: 'Use a download instead.' });
    return undefined;
  }
}

/** Asks for the game's folder the first time. */
export async function writableGameFolder(): Promise<FileSystemDirectoryHandle | undefined> {
  const known = gameFolder.value;
  const permission = await known?.requestPermission?.({ mode: 'readwrite' }).catch(() => 'denied');
  if (!known || permission === 'denied') gameFolder.value = await pickWritableFolder('game');
  return gameFolder.value;
}

/** The files of a folder that was chosen or dropped alone lose its name from their paths. */
export function withoutTopFolder(dropped: DroppedFile[]): { files: DroppedFile[]; folder?: string } {
  const top = dropped[0].path.slice(0, dropped[0].path.indexOf('/') + 1);
  if (top === '' || !dropped.every(({ path }) => path.startsWith(top))) return { files: dropped };
  return { files: dropped.map(({ path, file }) => ({ path: path.slice(top.length), file })), folder: top.slice(0, -1) };
}

/** Shows the browser's file picker. It calls back only if something was chosen. */
export function pick(what: 'file' | 'files' | 'folder', then: (files: DroppedFile[]) => void): void {
  const input = document.createElement('input');
  input.type = 'file';
  input.multiple = what === 'files';
  input.webkitdirectory = what === 'folder';
  input.hidden = true;
  input.oncancel = () => input.remove();
  input.onchange = () => {
    const files = [...(input.files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
    input.remove();
    if (files.length > 0) then(files);
  };
  // Safari forgets an input that is not in the page.
  document.body.append(input);
  input.click();
}

/** The files of a drop, with those inside its folders. It must be called during the event. */
export async function droppedFiles(transfer: DataTransfer): Promise<DroppedFile[]> {
  const found = [...transfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return filesBelow(entry);
    return file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(found)).flat();
}

async function filesBelow(entry: FileSystemEntry): Promise<DroppedFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const children: FileSystemEntry[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return (await Promise.all(children.map(filesBelow))).flat();
    children.push(...batch);
  }
}
