import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, parse, resolve, sep } from 'node:path';
import { outputExtensions, type Resolver } from '../assets/index.js';
import { GrafsError, MemorySource, type Source, splitExtension } from '../io/index.js';
import { convertAsset, convertBack, converterFor, encodeAsset } from '../library/convert.js';
import { FileSource } from './file-source.js';
import { ifPossible, reporting } from './system-errors.js';
import { BACKUP_SUFFIX, setAside } from './update/backups.js';
import { outputLocation } from './update/commit.js';
import { clearAbandoned, replaceFile } from './workspace.js';

export interface ConvertFileOptions {
  /** Keeps a mesh's invisible collision faces. */
  collision?: boolean;
  /** Paths of animations to add to a model. */
  clips?: readonly string[];
  /** The path of an original whose size, palette or compression the new picture takes. */
  like?: string;
  /** Replaces a different file at the output path without keeping it as a backup. */
  overwrite?: boolean;
}

const PNG_SIGNATURE = '\x89PNG';

/** Converts one image or model. The output's extension says to what. */
export async function convertFile(
  input: string,
  output: string,
  options: ConvertFileOptions = {},
): Promise<{ warnings: string[]; backups: string[] }> {
  const { bytes, warnings } = await converted(load(input), output, options);
  const target = await outputLocation(output);
  return reporting(output, () => {
    const present = existsSync(target) ? load(target) : undefined;
    const isAtRisk = present && !options.overwrite && Buffer.compare(present.read(), bytes) !== 0;
    clearAbandoned(dirname(target));
    const backups = isAtRisk ? [setAside(target, BACKUP_SUFFIX, dirname(target))] : [];
    replaceFile(target, [bytes]);
    return { warnings, backups };
  });
}

async function converted(
  asset: Source,
  output: string,
  options: ConvertFileOptions,
): Promise<{ bytes: Uint8Array; warnings: string[] }> {
  const extension = splitExtension(output)[1].toLowerCase();
  const isCommon = extension === '.png' || extension === '.glb';
  if (isCommon || !asset.startsWith(PNG_SIGNATURE)) {
    const converter = await converterFor(asset);
    const offered = converter && outputExtensions(converter.kind)[0];
    if (offered && offered !== (isCommon ? extension : '.png')) {
      throw new GrafsError('usage', `it converts to ${offered}, not to "${extension}"`, { file: asset.name });
    }
    const { collision, clips } = options;
    const result = await convertAsset(asset, {
      collision,
      clips: clips?.map(load),
      resolver: diskResolver(asset.name),
    });
    return isCommon ? result : converted(new MemorySource(result.bytes, asset.name), output, options);
  }
  const warnings: string[] = [];
  const warn = (message: string): void => void warnings.push(message);
  if (options.like === undefined) return { bytes: await encodeAsset(asset, output, warn), warnings };
  const original = load(options.like);
  if ((await converterFor(original))?.extensions.includes(extension) === false) {
    throw new GrafsError('usage', `it is not a ${extension} file`, { file: options.like });
  }
  return { bytes: await convertBack(asset, original, warn), warnings };
}

function load(path: string): Source {
  const file = new FileSource(path);
  try {
    return new MemorySource(file.read(0, file.size, 'the file'), path);
  } finally {
    file.close();
  }
}

/** A model looks for its textures in its own folder and those above it. */
function diskResolver(path: string): Resolver {
  const absolute = resolve(path);
  const { root } = parse(absolute);
  return {
    path: absolute.slice(root.length).replaceAll(sep, '/'),
    list: (folder) => ifPossible(() => readdirSync(join(root, folder))) ?? [],
    read: async (file) => load(join(root, file)).read(),
  };
}
