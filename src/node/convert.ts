import { basename, dirname, extname, join } from 'node:path';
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
import { GrafsError, MemorySource, type Source } from '../io/index.js';
import { converterFor, creatorFor } from '../library/convert.js';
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
  /** An asset of several parts gives `OUTPUT.PART.EXT` for each. */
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
  const folder = new NodeFileSystem(dirname(target));
  const nameOf = (part: string, path: string): string =>
    part ? convertedPath(basename(path), { part, extension: extname(path) }) : basename(path);
  const writes = new Map(
    files.map(({ part, bytes }): [string, Source] => [nameOf(part, target), new MemorySource(bytes)]),
  );
  const { backups } = await reporting(output, () =>
    withWorkspace(folder, {}, (workspace) =>
      commit(workspace, { writes, backups: options.overwrite ? 'never' : 'always' }),
    ),
  );
  return {
    written: files.map(({ part }) => (part ? join(dirname(output), nameOf(part, output)) : output)),
    warnings: conversion.warnings,
    backups: [...backups.values()].map((backup) => folder.nameOf(backup)),
  };
}

type Output = Pick<ExportedFile, 'part' | 'bytes'>;

class Conversion {
  readonly warnings: string[] = [];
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
      const context = assetContext(
        { path: output, size: 0 },
        { ...settings, warn: (warning) => warnings.push(warning) },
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
    const imported = await importEntry(tree, entryOf(original), original.read(), named, settings);
    if (imported.reached.length > 0) {
      const hint = "Extract the game's folder with --convert, and put the edit back with update.";
      throw new GrafsError('refused', `this edit also changes "${imported.reached[0].path.at(-1)}"`, {
        file: files[0].name,
        hint,
      });
    }
    warnings.push(...imported.warnings);
    return { part: '', bytes: imported.bytes };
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
