import type { ContentHint } from '../archive/index.js';
import type { Source } from '../io/index.js';
import type { PictureEdit } from './images/edit.js';
import type { Picture, Warn } from './images/picture.js';
import type { Model } from './model/model.js';
import type { PlainFile, StreamedFile } from './plain-file.js';
import type { Sound } from './sound/sound.js';
import type { Text } from './text/text.js';

/** For each kind of asset: the neutral form that converters decode to, and the form in which an edit comes back. */
export interface Kinds {
  picture: { asset: Picture; edit: PictureEdit };
  sound: { asset: Sound; edit: Sound };
  text: { asset: Text; edit: Text };
  model: { asset: Model; edit: Model };
  /** Content that is in a common format once it is unwrapped, such as a font, a script or JSON. */
  file: { asset: PlainFile; edit: Uint8Array };
}

export type { Warn };

type Awaitable<Value> = Value | Promise<Value>;

export type AssetKind = keyof Kinds;

/** The files around an asset, as one tree: its archive, the archives around that, and the game's folder. */
export interface Resolver {
  /** The asset's own path from the root, with `/` between folders. */
  path: string;
  /** The names of the files and folders directly inside a folder, or none if it cannot be read. The root is `''`. */
  list(folder: string): Awaitable<readonly string[]>;
  read(path: string): Promise<Uint8Array>;
}

export interface ConvertOptions {
  resolver?: Resolver;
  /** Keeps a mesh's invisible collision faces. */
  collision?: boolean;
  /** Animations to add to a model, beside those found through the resolver. Each is named after its source. */
  clips?: readonly Source[];
  /** How tables of text are written. The default is `po`. */
  text?: 'po' | 'csv';
  /** The encoding of text in formats that do not name theirs, such as `shift_jis`. */
  encoding?: string;
  /** Writes what the original engine would reject, for a target that allows it. */
  force?: boolean;
}

/** What is known of a file without reading it. */
export interface AssetFacts {
  /** Its path in its container, or a loose file's name. */
  path: string;
  size: number;
  /** The id of the format that holds it. */
  container?: string;
  hint?: ContentHint;
}

export interface AssetContext extends AssetFacts {
  files: Resolver;
  options: ConvertOptions;
  warn: Warn;
}

export interface EditContext extends AssetContext {
  /** Changes or adds another file that the edit reaches, by its path in `files`, in the same all-or-nothing update. */
  replaceFile(path: string, bytes: Uint8Array): void;
}

/** One of the things that a file holds, such as a frame or a cube map's face. Each becomes one converted file. */
export interface Part<Asset> {
  asset: Asset;
  /** Tells the parts of one file apart, and goes into the converted file's name. A file's only part has none. */
  name?: string;
  /** Where the game's makers had the file, as a path in the container. The converted file goes there. */
  sourcePath?: string;
}

/** Describes one format of game asset. Reading and writing PNG, PO, WAV and GLB is the business of its kind's medium. */
export interface Converter<Kind extends AssetKind = AssetKind> {
  id: string;
  title: string;
  kind: Kind;
  /** The games or engines that use it. */
  games?: readonly string[];
  /** The asset's usual extensions, such as `.dds`. */
  extensions: readonly string[];
  /** What it usually converts to, such as `.mid`, where that is not the usual file of its kind. */
  output?: string;
  /** Decides from the first HEAD_BYTES and, only where content cannot tell, the facts. It never throws. */
  detect(head: Uint8Array, facts: AssetFacts): boolean;
  /** No parts means that there is nothing to convert, and the file stays as it is. */
  decode(bytes: Uint8Array, context: AssetContext): Awaitable<Part<Kinds[Kind]['asset']>[]>;
  /**
   * The way back, in the manner of `original`. `edits` has only the parts that changed, by name, with `''` for a
   * file's only part. `original` is missing only if the converter `creates`.
   */
  encode?(
    edits: ReadonlyMap<string, Kinds[Kind]['edit']>,
    original: Uint8Array | undefined,
    context: EditContext,
  ): Awaitable<Uint8Array>;
  /** Whether `encode` can write a new file with no original. */
  creates?: boolean;
}

/** Writes one kind of asset in a format that ordinary programs open, and reads what they save. */
export interface Medium<Kind extends AssetKind> {
  export(asset: Kinds[Kind]['asset'], context: AssetContext): Awaitable<PlainFile>;
  /** The same file as `export` gives, for an asset that need not be whole in memory. */
  stream?(asset: Kinds[Kind]['asset']): StreamedFile | undefined;
  /** Gives nothing where the file says the same as `original`, so that the asset keeps its bytes. */
  import(
    file: PlainFile,
    original: Kinds[Kind]['asset'] | undefined,
    context: AssetContext,
  ): Awaitable<Kinds[Kind]['edit'] | undefined>;
}

export const HEAD_BYTES = 256;

/** Infers the converter's kind inside the definition. */
export function defineConverter<Kind extends AssetKind>(converter: Converter<Kind>): Converter<Kind> {
  return converter;
}
