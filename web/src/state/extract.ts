import { baseName, type ExtractResult, type JobOptions } from 'grafs';
import { count } from '../format.js';
import { client } from './client.js';
import { download, failedTo, runJob, tell, withoutFlags } from './jobs.js';
import { pickWritableFolder } from './pick.js';
import type { Row } from './rows.js';
import { place, workspace } from './session.js';

export type Destination = 'file' | 'folder' | 'zip';

export function outputName(): string {
  return `${baseName(place.value.at(-1) ?? workspace.value?.name ?? '')}_files`;
}

export function extractable(rows: Row[]): Row[] {
  return rows.filter(({ change }) => change?.kind !== 'remove');
}

/** Extracts entries as they are on show, unsaved changes included. */
export async function extract(rows: Row[], convert: boolean, destination: Destination): Promise<void> {
  const parent = destination === 'folder' ? await pickWritableFolder('extract') : undefined;
  if (destination === 'folder' && !parent) return;
  const name = destination === 'file' ? undefined : outputName();
  const request = { place: place.value, convert, name, paths: rows.map(({ path }) => path).join('\n') };
  let folder: FileSystemDirectoryHandle | undefined;
  const work = async (options: JobOptions): Promise<void> => {
    folder = parent && (await newFolder(parent, outputName()));
    options.signal?.addEventListener('abort', () => {
      if (folder) tell({ tone: 'warning', title: 'Cancelled', text: leftOver() });
    });
    const result = await (folder
      ? client.call('extractToFolder', { ...request, folder }, options)
      : client.call('extract', request, options));
    if (result.download) await download(result.download);
    report(result, folder ? `the folder ${folder.name}` : result.download?.name);
  };
  const leftOver = (): string => `The folder ${folder?.name} holds only a part of the entries.`;
  await runJob(`Extracting ${count(rows.length, 'entry', 'entries')}`, work, (problem) => ({
    ...failedTo('extract')(problem),
    details: folder ? [leftOver()] : [],
  }));
}

/** A folder of its own, so that extracting can never replace a file of the user's. */
async function newFolder(parent: FileSystemDirectoryHandle, wanted: string): Promise<FileSystemDirectoryHandle> {
  const taken = new Set<string>();
  for await (const name of parent.keys()) taken.add(name.toLowerCase());
  let name = wanted;
  for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${wanted} (${number})`;
  return parent.getDirectoryHandle(name, { create: true });
}

function report({ count: done, failures, notes }: ExtractResult, where?: string): void {
  const failed = failures.length;
  tell({
    tone: failed > 0 ? 'error' : notes.length > 0 ? 'warning' : 'done',
    title: done <= 0 ? 'Nothing was extracted' : `Extracted ${count(done, 'entry', 'entries')} to ${where}`,
    text: failed > 0 ? `${count(failed, 'entry', 'entries')} could not be extracted as asked.` : undefined,
    details: [...failures.map(({ path, reason }) => `${path}: ${withoutFlags(reason)}`), ...notes],
  });
}
