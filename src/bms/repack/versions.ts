import { ContentReader } from '../../archive/content.js';
import type { RawEntry } from '../../archive/entry.js';
import type { ReadContext } from '../../archive/format.js';
import { folderOf, keepAll, type Scratch, type Source } from '../../io/index.js';
import type { Run } from '../runtime/run.js';
import type { Tracer } from '../runtime/tracer.js';
import type { Script } from '../script.js';

/** The files that differ from the original ones, by path. */
export type Version = ReadonlyMap<string, Source>;

export function runOver(
  script: Script,
  source: Source,
  context: ReadContext,
  files: Version,
  settings: { tracer?: Tracer; mostEntries?: number },
): Promise<Run> {
  const main = files.get(context.fileName) ?? source;
  const folder = folderOf([...files, [context.fileName, main]], context.folder);
  return script.run(main, { ...context, folder }, { ...settings, isSilent: true });
}

export async function contentOf(entry: RawEntry, scratch: Scratch): Promise<Source> {
  const isPlain = !entry.parts && !entry.codec && !entry.cipher && entry.source.has(entry.offset, entry.size);
  return isPlain
    ? entry.source.slice(entry.offset, entry.size)
    : keepAll(scratch, new ContentReader().chunks(entry), entry.name);
}
