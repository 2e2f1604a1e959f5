import { GrafsError } from '../io/index.js';
import type { Difference } from '../library/diff.js';
import { type DiffOptions, diffTrees } from '../road/diff.js';
import { displayPath } from '../road/tree.js';
import type { ExtractResult, OutputOptions } from './extract/output.js';
import { openTree } from './game.js';
import { isFolder } from './inputs.js';
import { type FileOptions, loadOptions, requirePath } from './open.js';
import { reporting } from './system-errors.js';

export interface DiffFilesOptions extends FileOptions, DiffOptions, Omit<OutputOptions, 'record'> {
  /** Writes the added and changed entries to this folder, with a record that makes `update` carry out the removals too. */
  output?: string;
}

export interface FileDifference extends Difference {
  /** By path, the size before and after. */
  sizes: Map<string, { old?: number; new?: number }>;
  written?: ExtractResult;
}

/** Compares two archives, or two installs of a game down to their archives' entries. Paths are as `extract` gives them. */
export function diffFiles(oldPath: string, newPath: string, options: DiffFilesOptions = {}): Promise<FileDifference> {
  return reporting(undefined, async () => {
    for (const path of [oldPath, newPath]) requirePath(path);
    const loaded = await loadOptions(options);
    const older = await openTree(oldPath, loaded);
    let newer: typeof older | undefined;
    try {
      newer = await openTree(newPath, loaded);
      if (isFolder(oldPath) !== isFolder(newPath)) {
        const hint = 'To see what a folder would change in an archive, use update --dry-run.';
        throw new GrafsError('usage', 'diff compares two archives or two folders', { hint });
      }
      const { tree } = newer;
      const differences = await diffTrees(older.tree, tree, options);
      const result: FileDifference = { added: [], removed: [], changed: [], sizes: new Map() };
      for (const { kind, path, older: before, newer: after } of differences) {
        result[kind].push(displayPath(path));
        result.sizes.set(displayPath(path), { old: before?.entry.size, new: after?.entry.size });
      }
      if (options.output === undefined) return result;
      const [{ writeOutput }, { noteOptions }, { extractDifference }] = await Promise.all([
        import('./extract/output.js'),
        import('./extract/index.js'),
        import('../road/extract/difference.js'),
      ]);
      result.written = await writeOutput(options.output, { ...options, isOptional: false }, async (destination) => {
        const extracted = await extractDifference(older.tree, tree, differences, destination, options);
        noteOptions(extracted.extraction, options);
        return extracted;
      });
      return result;
    } finally {
      older.close();
      newer?.close();
    }
  });
}
