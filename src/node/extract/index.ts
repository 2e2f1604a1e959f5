import { relative, resolve } from 'node:path';
import type { Archive } from '../../archive/index.js';
import { requireArchive } from '../../library/arguments.js';
import type { OpenOptions } from '../../library/open.js';
import { extractTree, type TreeExtractOptions } from '../../road/extract/extract.js';
import type { Extraction } from '../../road/record/record.js';
import { Tree } from '../../road/tree.js';
import { FileSource, versionOf } from '../file-source.js';
import { type FileOptions, requirePath } from '../open.js';
import { type ExtractResult, type OutputOptions, writeOutput } from './output.js';

export type { ExtractResult };

export interface ExtractOptions
  extends TreeExtractOptions,
    OutputOptions,
    Pick<OpenOptions, 'findFormat'>,
    Pick<FileOptions, 'script' | 'scripts' | 'bits' | 'names'> {}

/** Writes entries below `folder`. Nothing is written outside it, and no file appears there before it is whole. */
export async function extractArchive(
  archive: Archive,
  folder: string,
  options: ExtractOptions = {},
): Promise<ExtractResult> {
  requireArchive(archive);
  requirePath(folder, 'the output folder');
  if (!options.convert) return extractToFolder(new Tree(archive, options), folder, options);
  const { source, context } = archive;
  const { findFormat, signal } = options;
  const surroundings = new (await import('../game.js')).Surroundings({ findFormat, signal, key: context.key });
  try {
    return await extractToFolder(
      surroundings.treeOf(archive, source instanceof FileSource ? source.path : undefined),
      folder,
      options,
    );
  } finally {
    surroundings.close();
  }
}

export function extractToFolder(tree: Tree, folder: string, options: ExtractOptions): Promise<ExtractResult> {
  const isOptional = Boolean(options.only?.length || options.onlyAssets);
  return writeOutput(folder, { ...options, isOptional }, async (destination) => {
    const extracted = await extractTree(tree, destination, options);
    const { source } = tree.archive;
    noteOptions(extracted.extraction, options);
    if (source instanceof FileSource) {
      const absolute = resolve(source.path);
      extracted.extraction.versions = [versionOf(absolute)];
      extracted.extraction.location = { absolute, relative: relative(folder, absolute) };
    }
    return extracted;
  });
}

/** Files are recorded by their full paths, since `update` may run in another folder. */
export function noteOptions({ options }: Extraction, { script, scripts, bits, names }: FileOptions): void {
  Object.assign(options, { script: script && resolve(script), scripts: scripts && resolve(scripts), bits });
  if (typeof names === 'string') options.names = resolve(names);
}
