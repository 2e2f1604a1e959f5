import { type Archive, type Entry, requireText } from '../archive/index.js';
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
  listedResolver,
  naming,
  outputExtensions,
  type Warn,
} from '../assets/index.js';
import { converters, findConverter } from '../catalogue/index.js';
import { GrafsError, type Source, splitExtension } from '../io/index.js';
import { requireArchive } from './arguments.js';
import { type Input, inputSource } from './open.js';

/** The first of an asset's converted files. Only a few, such as cube maps, have more. */
export interface ConvertedAsset extends ExportedFile {
  files: ExportedFile[];
  /** What was left out, such as missing textures. */
  warnings: string[];
}

/** The converter for an asset, or undefined if grafs knows none. With its `size`, its start will do. */
export function converterFor(
  asset: Source,
  path: string = asset.name,
  size: number = asset.size,
): Promise<Converter | undefined> {
  return findConverter(asset.head(HEAD_BYTES), { path, size });
}

async function requireConverter(asset: Source, facts: AssetFacts): Promise<Converter> {
  const converter = await findConverter(asset.head(HEAD_BYTES), facts);
  if (converter) return converter;
  const reason = asset.size === 0 ? 'the file is empty' : 'not a picture, text, sound or model that grafs converts';
  throw new GrafsError('unknown-format', reason, { file: asset.name });
}

function factsOf({ name, size }: Source): AssetFacts {
  return { path: name, size };
}

async function convert(asset: Source, facts: AssetFacts, options: ConvertOptions): Promise<ConvertedAsset> {
  const converter = await requireConverter(asset, facts);
  const warnings: string[] = [];
  const context = assetContext(facts, { ...options, warn: (warning) => warnings.push(warning) });
  const files = await naming(asset.name, () => exportAsset(converter, asset.read(), context));
  if (files.length === 0) throw new GrafsError('not-found', 'it holds nothing to convert', { file: asset.name });
  return { ...files[0], files, warnings };
}

/** A picture as PNG, text as PO, a sound as WAV, or a model as GLB. */
export async function convertAsset(
  input: Input,
  options: ConvertOptions & { name?: string } = {},
): Promise<ConvertedAsset> {
  const asset = inputSource(input, options.name);
  return convert(asset, factsOf(asset), options);
}

/** Like `convertAsset`. Textures, clips and palettes are found in the same archive. */
export async function convertEntry(
  archive: Archive,
  target: Entry | string,
  options: ConvertOptions = {},
): Promise<ConvertedAsset> {
  requireArchive(archive);
  const entry = archive.get(target);
  const resolver = listedResolver(entry.path, pathsOf(archive), (path) => archive.read(path));
  const asset = inputSource(await archive.read(entry), archive.nameOf(entry));
  const facts = { path: entry.path, size: asset.size, container: archive.format.id, hint: entry.hint };
  return convert(asset, facts, { resolver, ...options });
}

const knownPaths = new WeakMap<Archive, string[]>();

export function pathsOf(archive: Archive): string[] {
  const paths = knownPaths.get(archive) ?? archive.entries.map((entry) => entry.path);
  knownPaths.set(archive, paths);
  return paths;
}

function editedFile(input: Input): EditedFile {
  const file = inputSource(input, input instanceof File ? input.name : 'the edited file');
  return { name: file.name, part: '', extension: splitExtension(file.name)[1].toLowerCase(), bytes: file.read() };
}

/** An edited file in the format and manner of the asset that it came from. If it changes nothing, the original's bytes. */
export async function convertBack(
  edited: Input,
  original: Input,
  warn?: Warn,
  options: ConvertOptions = {},
): Promise<Uint8Array> {
  const asset = inputSource(original, 'the original');
  const converter = await requireConverter(asset, factsOf(asset));
  const context = assetContext(factsOf(asset), { ...options, warn });
  return naming(asset.name, () => importAsset(converter, asset.read(), [editedFile(edited)], context));
}

/** The converter that writes new files with this name's extension. */
export async function creatorFor(name: string): Promise<Converter> {
  const extension = splitExtension(name)[1].toLowerCase();
  for (const descriptor of converters.descriptors.filter(({ extensions }) => extensions?.includes(extension))) {
    const converter = await converters.load(descriptor);
    if (converter.creates) return converter;
  }
  const creators = (await converters.loadAll()).filter(({ creates }) => creates);
  const written = creators.flatMap(({ kind, extensions }) => [outputExtensions(kind)[0], extensions[0]]);
  const hint = `grafs writes ${[...new Set(written)].join(', ')}. Other formats need an original, given with --like.`;
  throw new GrafsError('usage', `cannot convert to "${extension}"`, { file: name, hint });
}

/** A PNG, WAV or GLB as a new asset of the kind that a file name's extension asks for. */
export async function encodeAsset(input: Input, name: string, warn?: Warn): Promise<Uint8Array> {
  requireText(name, "the new asset's name");
  const file = editedFile(input);
  const context = assetContext({ path: name, size: file.bytes.length }, { warn });
  return importAsset(await creatorFor(name), undefined, [file], context);
}
