import type { Entry } from '../archive/index.js';
import {
  type AssetFacts,
  assetContext,
  type Converter,
  type ConvertOptions,
  type EditedFile,
  type ExportedFile,
  exportAsset,
  HEAD_BYTES,
  importAsset,
  naming,
} from '../assets/index.js';
import { findConverter, mayHoldAssets } from '../catalogue/index.js';
import { GrafsError, MemorySource, type Source } from '../io/index.js';
import { AssetFiles } from './asset-files.js';
import { containerId } from './game.js';
import type { NestedPath, Tree } from './tree.js';

/** An entry, or a file that is about to become one. */
export type AssetEntry = Pick<Entry, 'path' | 'size' | 'hint'>;

function factsOf({ archive }: Tree, { path, size, hint }: AssetEntry): AssetFacts {
  return { path, size, hint, container: containerId(archive) };
}

/** The converter for an entry whose content starts with `start`, if there is one. */
export function converterOf(tree: Tree, entry: AssetEntry, start: Uint8Array): Promise<Converter | undefined> {
  return findConverter(start.subarray(0, HEAD_BYTES), factsOf(tree, entry));
}

function nameOf({ archive }: Tree, { path }: AssetEntry): string {
  const entry = archive.find(path);
  return entry ? archive.nameOf(entry) : path;
}

async function requireConverter(tree: Tree, entry: AssetEntry, bytes: Uint8Array): Promise<Converter> {
  const converter = await converterOf(tree, entry, bytes);
  if (converter) return converter;
  const reason = bytes.length === 0 ? 'the file is empty' : 'not a picture, text, sound or model that grafs converts';
  const isBank = mayHoldAssets({ path: entry.path, head: bytes.subarray(0, HEAD_BYTES) });
  const hint = isBank ? 'A file of several assets converts into a folder, with -o DIR.' : undefined;
  throw new GrafsError('unknown-format', reason, { file: nameOf(tree, entry), hint });
}

export interface Exported {
  converter: Converter;
  files: ExportedFile[];
  warnings: string[];
}

/** Converts an entry whose content is `bytes`. It finds its palette, key or textures anywhere in the game. */
export async function exportEntry(
  tree: Tree,
  given: AssetEntry,
  bytes: Uint8Array,
  options: ConvertOptions = {},
): Promise<Exported> {
  const entry = { path: given.path, hint: given.hint, size: bytes.length };
  const converter = await requireConverter(tree, entry, bytes);
  const { list, read } = AssetFiles.of(tree);
  const warnings: string[] = [];
  const warn = (warning: string): void => void warnings.push(warning);
  const context = assetContext(factsOf(tree, entry), { ...options, resolver: { path: entry.path, list, read }, warn });
  return {
    converter,
    files: await naming(nameOf(tree, entry), () => exportAsset(converter, bytes, context)),
    warnings,
  };
}

export interface Imported {
  bytes: Uint8Array;
  /** The other files that the edit changes, such as a model's texture. */
  reached: { path: NestedPath; content: Source; sizeBefore?: number }[];
  warnings: string[];
}

export interface ImportOptions extends ConvertOptions {
  /** The content that earlier edits of the same update have given a file. */
  pending?(path: NestedPath): Source | undefined;
  /** Offered each reached file that lies outside the tree, by what errors call it. It says whether it takes the file. */
  takeOutside?(name: string, content: Source): boolean;
}

/** Takes edited files back into an entry's format, in the manner of `original`. */
export async function importEntry(
  tree: Tree,
  given: AssetEntry,
  original: Uint8Array,
  files: readonly EditedFile[],
  { pending, takeOutside, ...options }: ImportOptions = {},
): Promise<Imported> {
  const entry = { path: given.path, hint: given.hint, size: original.length };
  const converter = await requireConverter(tree, entry, original);
  const around = AssetFiles.of(tree);
  const replaced = new Map<string, Uint8Array>();
  const warnings: string[] = [];
  const read = async (path: string): Promise<Uint8Array> => {
    const nested = pending && (await around.find(path))?.path;
    return replaced.get(path) ?? (nested && pending(nested)?.read()) ?? around.read(path);
  };
  const context = assetContext(factsOf(tree, entry), {
    ...options,
    resolver: { path: entry.path, list: around.list, read },
    warn: (warning) => warnings.push(warning),
    replaceFile: (path, bytes) => replaced.set(path, bytes),
  });
  const bytes = await naming(nameOf(tree, entry), () => importAsset(converter, original, files, context));
  const reached: Imported['reached'] = [];
  for (const [path, content] of replaced) {
    const file = await around.find(path);
    if (file && !file.path) {
      if (takeOutside?.(file.name, new MemorySource(content, path))) continue;
      const hint = "Extract and update the game's folder, so that both files change together.";
      throw new GrafsError('refused', `this edit also changes ${file.name}`, { file: files[0]?.name, hint });
    }
    reached.push({
      path: file?.path ?? [...tree.path, path],
      content: new MemorySource(content, path),
      sizeBefore: file?.size,
    });
  }
  return { bytes, reached, warnings };
}
