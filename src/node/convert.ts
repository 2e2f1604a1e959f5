import { existsSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import {
  assetContext,
  type ConvertOptions,
  convertedPath,
  type EditedFile,
  type ExportedFile,
  importAsset,
  outputExtensions,
} from '../assets/index.js';
import { commit, withWorkspace } from '../commit/index.js';
import { baseName, GrafsError, MemorySource, NO_BYTES, type Source } from '../io/index.js';
import { converterFor, creatorFor } from '../library/convert.js';
import { AssetFiles } from '../road/asset-files.js';
import { exportEntry, importEntry } from '../road/entry-assets.js';
import { openGame } from '../road/game.js';
import type { Tree } from '../road/tree.js';
import { readWhole } from './file-source.js';
import { NodeFileSystem, outputLocation } from './file-system.js';
import { Surroundings } from './game.js';
import { type FileOptions, loadOptions, requirePath } from './open.js';
import { reporting } from './system-errors.js';

export interface ConvertFileOptions
  extends Pick<ConvertOptions, 'collision' | 'text' | 'encoding' | 'force'>,
    Pick<FileOptions, 'plugins' | 'key'> {
  /** Paths of animations to add to a model. */
  clips?: readonly string[];
  /** The path of an original, in whose format and manner the edited file is written. */
  like?: string;
  /** Replaces a different file at the output path without keeping it as a backup. */
  overwrite?: boolean;
}

export interface ConvertFileResult {
  /** An asset of several parts gives `OUTPUT.PART.EXT` for each. A model's textures follow. */
  written: string[];
  warnings: string[];
  backups: string[];
}

/** Converts one asset to the common format that the output's extension names, or such a file to a game's format. */
export async function convertFile(
  input: string,
  output: string,
  options: ConvertFileOptions = {},
): Promise<ConvertFileResult> {
  for (const path of [input, output]) requirePath(path);
  const surroundings = new Surroundings(await loadOptions(options));
  const conversion = new Conversion(surroundings, output, options);
  const files = await conversion.of(readWhole(input)).finally(() => surroundings.close());
  const target = await outputLocation(output);
  const nameOf = (part: string, path: string): string =>
    part ? convertedPath(basename(path), { part, extension: extname(path) }) : basename(path);
  const writes = new Map(
    files.map(({ part, bytes }): [string, Source] => [nameOf(part, target), new MemorySource(bytes)]),
  );
  const byFolder = new Map([[dirname(target), writes]]);
  for (const [path, content] of conversion.reached) {
    const location = await outputLocation(path);
    byFolder.set(dirname(location), (byFolder.get(dirname(location)) ?? new Map()).set(basename(location), content));
  }
  const backups: string[] = [];
  for (const [path, writes] of byFolder) {
    const folder = new NodeFileSystem(path);
    // Only the output itself was named by the user, so only it may go without a backup.
    const keeping = options.overwrite && conversion.reached.size === 0 ? 'never' : 'always';
    const done = await reporting(output, () =>
      withWorkspace(folder, {}, (workspace) => commit(workspace, { writes, backups: keeping })),
    );
    backups.push(...[...done.backups.values()].map((backup) => folder.nameOf(backup)));
  }
  const written = files.map(({ part }) => (part ? join(dirname(output), nameOf(part, output)) : output));
  return { written: [...written, ...conversion.reached.keys()], warnings: conversion.warnings, backups };
}

type Output = Pick<ExportedFile, 'part' | 'bytes'>;

class Conversion {
  readonly warnings: string[] = [];
  /** The other files that the edit changes or adds, by path. */
  readonly reached = new Map<string, Source>();
  private readonly surroundings: Surroundings;
  private readonly output: string;
  private readonly extension: string;
  private readonly options: ConvertFileOptions;
  private readonly settings: ConvertOptions;

  constructor(surroundings: Surroundings, output: string, options: ConvertFileOptions) {
    const { collision, encoding, force, clips } = options;
    this.surroundings = surroundings;
    this.output = output;
    this.extension = extname(output).toLowerCase();
    this.options = options;
    const text = this.extension === '.csv' ? 'csv' : this.extension === '.po' ? 'po' : options.text;
    this.settings = { collision, encoding, force, text, clips: clips?.map(readWhole) };
  }

  /** A game's asset is first converted to a common format, unless that is what the output is to be. */
  async of(input: Source): Promise<Output[]> {
    const { extension, options } = this;
    const converter = await converterFor(input);
    const isCommon = ['picture', 'sound', 'text', 'model'].some((kind) =>
      outputExtensions(kind as 'text').includes(extension),
    );
    const own = { name: input.name, part: '', extension: extname(input.name).toLowerCase(), bytes: input.read() };
    if (!converter && (options.like !== undefined || !isCommon)) return [await this.back([own])];
    const exported = await exportEntry(await this.treeOf(input), entryOf(input), input.read(), this.settings);
    const { files } = exported;
    this.warnings.push(...exported.warnings);
    if (files.length === 0) throw new GrafsError('not-found', 'it holds nothing to convert', { file: input.name });
    if (options.like === undefined && files.every((file) => file.extension === extension)) {
      return files.length === 1 ? [{ ...files[0], part: '' }] : files;
    }
    if (options.like === undefined && (isCommon || converter?.kind === 'file')) {
      throw new GrafsError('usage', `it converts to ${files[0].extension}, not to "${extension}"`, {
        file: input.name,
      });
    }
    return [await this.back(files.map((file) => ({ ...file, name: input.name })))];
  }

  private async back(files: EditedFile[]): Promise<Output> {
    const { output, extension, options, settings, warnings } = this;
    if (options.like === undefined) {
      const { list, read } = AssetFiles.of(await this.treeOf(new MemorySource(NO_BYTES, output)));
      const context = assetContext(
        { path: output, size: 0 },
        {
          ...settings,
          resolver: { path: basename(output), list, read },
          warn: (warning) => warnings.push(warning),
          replaceFile: (path, bytes) => this.reached.set(join(dirname(output), path), new MemorySource(bytes)),
        },
      );
      return { part: '', bytes: await importAsset(await creatorFor(output), undefined, files, context) };
    }
    const original = readWhole(options.like);
    const converter = await converterFor(original);
    if (converter && extension !== extname(options.like).toLowerCase() && !converter.extensions.includes(extension)) {
      throw new GrafsError('usage', `it is not a ${extension} file`, { file: options.like });
    }
    const tree = await this.treeOf(original);
    const named = files.length === 1 ? [await this.withPart(files[0], tree, original)] : files;
    const imported = await importEntry(tree, entryOf(original), original.read(), named, {
      ...settings,
      takeOutside: (name, content) => this.takeOutside(name, content, original.name),
    });
    for (const { path, content } of imported.reached) this.reached.set(join(dirname(output), ...path), content);
    warnings.push(...imported.warnings);
    return { part: '', bytes: imported.bytes };
  }

  /** An output beside its original is an edit of the game. One elsewhere is a copy, which leaves the game alone. */
  private takeOutside(path: string, content: Source, original: string): boolean {
    const isInPlace = resolve(dirname(this.output)) === resolve(dirname(original));
    if (isInPlace && !existsSync(path)) return false;
    const copy = join(dirname(this.output), baseName(content.name));
    if (!isInPlace) this.warnings.push(`the edit also changes ${path}; the new version was written to ${copy}`);
    this.reached.set(isInPlace ? path : copy, content);
    return true;
  }

  /** `sky.up.png` is the part `up`, if the original has one of that name. */
  private async withPart(file: EditedFile, tree: Tree, original: Source): Promise<EditedFile> {
    const name = basename(file.name).toLowerCase();
    if (file.part || name.split('.').length < 3) return file;
    const { files } = await exportEntry(tree, entryOf(original), original.read(), this.settings);
    const match = files.find(
      ({ part }) =>
        part && name.endsWith(convertedPath('a', { part, extension: file.extension }).slice(1).toLowerCase()),
    );
    return { ...file, part: match?.part ?? '' };
  }

  private async treeOf(asset: Source): Promise<Tree> {
    return this.surroundings.treeOf(await openGame('', [[basename(asset.name), asset]]), asset.name);
  }
}

function entryOf({ name, size }: Source): { path: string; size: number } {
  return { path: basename(name), size };
}
