import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { GrafsError } from '../../io/index.js';
import type { OpenOptions } from '../../library/open.js';
import { type NestedPath, Tree } from '../../road/tree.js';
import { readWhole } from '../file-source.js';
import { openLoaded, using } from '../open.js';

/** What each backup of a file has at a path inside it, or with an empty path each backup itself. */
export async function* contentsInBackups(
  file: string,
  path: NestedPath,
  options: OpenOptions,
): AsyncGenerator<Uint8Array> {
  const start = `${basename(file)}.bak`;
  const names = readdirSync(dirname(file)).filter(
    (name) => name.startsWith(start) && /^\d*$/.test(name.slice(start.length)),
  );
  for (const backup of names.map((name) => join(dirname(file), name))) {
    try {
      const content =
        path.length === 0
          ? readWhole(backup).read()
          : await using(await openLoaded(backup, options), async (archive) =>
              (await new Tree(archive, options).content(path))?.read(),
            );
      if (content) yield content;
    } catch (error) {
      // The backup of one part of an archive does not open by itself.
      if (!(error instanceof GrafsError)) throw error;
    }
  }
}
