import { type ScriptOptions, scriptFormat } from '../../src/bms/index.js';
import { folderOf, MemorySource, type Source } from '../../src/io/index.js';
import { updateArchive } from '../../src/library/edit.js';
import { openArchive } from '../../src/library/open.js';
import type { Member } from './layouts/layout.js';

export type Files = Record<string, Buffer>;

/** Edits the first of `files` through a script, and returns them all as they are afterwards. */
export async function update(
  script: string | Uint8Array,
  files: Files,
  changes,
  { force, ...options }: ScriptOptions & { force?: boolean } = {},
): Promise<Files> {
  const sources = Object.entries(files).map(([name, bytes]): [string, Source] => [name, new MemorySource(bytes, name)]);
  const [name, source] = sources[0];
  const format = scriptFormat(script, { name: 'game.bms', ...options });
  const opened = await openArchive(source, { format, folder: folderOf(sources) });
  const { archive, siblings } = await updateArchive(opened, changes, { force });
  const written = [[name, archive] as const, ...siblings].map(([path, content]) => [path, Buffer.from(content.read())]);
  return { ...files, ...Object.fromEntries(written) };
}

export const put = (members: Member[]) => ({ put: members.map(({ name, content }) => [name, content]) });
