import type { ChecksumAlgorithm, ChecksumValue, CodecSpec } from '../codecs/index.js';
import type { Encoding, Folder, GrafsError, Scratch, Source } from '../io/index.js';
import type { Threads } from './chores.js';
import type { RawEntry, Recipe } from './entry.js';

/** How sure a format is that a file is one of its own, and why. Formats are tried from the highest score down. */
export interface Bid {
  /** From 0, which is no bid, to 100. */
  score: number;
  /** What was seen, such as `it starts with "KenSilverman"`. */
  reason: string;
}

/** Shorthand for a bid with a usual score and a general reason. */
export type Confidence = 'certain' | 'likely' | 'possible' | 'no';

export type Operation = 'replace' | 'add' | 'remove' | 'rename';

export const ALL_OPERATIONS: readonly Operation[] = ['replace', 'add', 'remove', 'rename'];

/** Sizes in bytes and a count that an edit may not pass. An archive that is past one already may stay so. */
export interface Bounds {
  /** Of a whole stored name, in the archive's encoding. */
  nameBytes?: number;
  /** Of one entry's content. */
  entryBytes?: number;
  /** Of each file that the archive consists of. */
  archiveBytes?: number;
  entries?: number;
}

/** What an archive can hold. Shared code checks every edit against it. */
export interface Limits extends Bounds {
  /** Names have no folders. */
  flatNames?: boolean;
  /** The game tells `a.txt` from `A.TXT`. Otherwise a new name must differ from the others in more than case. */
  caseSensitive?: boolean;
  /** Lower bounds that the format could pass, but the engine called `name` cannot. `force` passes them. */
  engine?: Bounds & { name: string };
}

/** How an archive lies in a file that has more to it. */
export interface Frame {
  /** The counts of other bytes before and after the archive. */
  before: number;
  after: number;
  /** The usual signature, which the format is shown in place of the file's own. */
  signature?: { offset: number; bytes: Uint8Array };
}

export interface ReadContext {
  /** The archive's own name inside `folder`. */
  fileName: string;
  folder: Folder;
  encoding: Encoding;
  /** Candidate names, for formats that store only hashes. */
  names: readonly string[];
  /** The user's own key, as typed. */
  key?: string;
  /** Content whose stored checksum is wrong is given out all the same, with a warning. */
  ignoreChecksums?: boolean;
  /** The user named this format, so `read` should go on past a wrong or missing signature. */
  isFormatGiven?: boolean;
  /** The variant that the user chose for a new archive, which its bytes may not show. */
  variant?: string;
  scratch: Scratch;
  /** Where the platform has several, an edit is packed and verified on them. */
  threads?: Threads;
  signal?: AbortSignal;
  /** Where names are known beforehand: gives the copy of the next one that is in memory already, or else the same. */
  shareName?(name: string): string;
  /** Releases the files behind the source, the folder and the scratch store. */
  close?(): void;
}

/** A way to read archives: a native format or a compiled script. */
export interface Format<E extends RawEntry = RawEntry> {
  id: string;
  title: string;
  games: readonly string[];
  extensions: readonly string[];
  /** The versions that it reads, in words. */
  versions?: string;
  /** Whether its directories have `write`, for at least some versions. */
  updates: boolean;
  /** The changes that `write` carries out. Without it, a format that `updates` takes replace, add and remove. */
  operations?: readonly Operation[];
  limits?: Limits;
  /** It is one asset file with several pictures, sounds or tables inside, which conversion goes into. */
  holdsAssets?: true;
  /** False where detection is a guess from structure, so that naming the format overrules it. */
  hasSignature?: boolean;
  /** By content. It must be quick and must not throw on short or foreign files. */
  detect(source: Source, context: ReadContext): Bid | Confidence | undefined;
  /** For a format that can tell where its archive lies among other bytes, and that would misread the whole file. */
  findFrame?(source: Source, context: ReadContext): Frame | undefined;
  /** Games often put junk before its header, so it is looked for there whatever the file is called. */
  isOftenBehindJunk?: true;
  /** For a file that nothing reads: what it is to this format, such as one part of an archive, and what to do. */
  explain?(source: Source, context: ReadContext): (Objection & { missingFile?: string }) | undefined;
  read(source: Source, context: ReadContext): Directory<E> | Promise<Directory<E>>;
  /** Creating is adding to an empty archive. `variants` names the kinds on offer, the default first. */
  create?: {
    variants?: readonly string[];
    /** The files of an empty archive by name, the one to open first. `variant` is set only if the user chose one. */
    blank(fileName: string, variant: string | undefined, options?: BlankOptions): Record<string, Uint8Array>;
  };
}

export interface BlankOptions {
  /** The folder below which the game sees the entries, for formats that store one. */
  mountPoint?: string;
}

export interface Directory<E extends RawEntry = RawEntry> {
  entries: E[];
  /** What the user should know, such as that a lost table was rebuilt. */
  notes?: string[];
  /** The reader stopped part-way. The entries so far can be read, but the archive cannot be edited or compared. */
  failure?: GrafsError;
  /** The format's own facts about an entry, for listings. */
  details?(entry: E): Record<string, string | number | boolean>;
  /** Which version or kind this archive is: one of the format's `create.variants`, where it can be created. */
  variant?: string;
  /** Replaces the format's, where this archive takes fewer. */
  operations?: readonly Operation[];
  /** Laid over the format's, where they depend on the variant. */
  limits?: Limits;
  /** Why there is no `write`, to follow "it cannot be edited: ". */
  readOnlyReason?: string;
  /** Why the game would ignore or reject a change, and what to do instead. `force` passes it. It reads no content. */
  objection?(change: Proposal<E>, alsoChanges: (name: string) => boolean): Objection | undefined;
  /** The name that an entry of this name hides from the game. A change to that name removes the entry. */
  hides?(name: string): string | undefined;
  /** The folder below which the game sees the entries, for formats that store one. */
  mountPoint?: string;
  /** The variant of an archive that the game lays over this one, where that is another. */
  overlayVariant?: string;
  /** These entries with all that the game needs beside them in an archive of their own, in the archive's order. */
  withCompanions?(entries: readonly E[]): E[];
  /** A second path that says more, such as `E1M2/THINGS`. Patterns match it too, and `match` must find it. */
  aliasOf?(entry: E): string | undefined;
  /** What errors call an entry, where that is not the archive's name and the entry's path. */
  nameOf?(entry: E): string;
  /** Another file opens as this same archive and stands for it, so a walk through their folder passes this one over. */
  isSecondary?: boolean;
  /** For formats whose names are derived: what a name stands for, such as its hash. Verification compares these. */
  identity?(name: string): string | number | undefined;
  /** For the same formats: the entry that a path means, although it is not listed under that path. */
  match?(path: string): E | undefined;
  /** Checks sums that cover the archive as a whole, and throws if one is wrong. */
  check?(): void | Promise<void>;
  /** Plans the edited archive. Shared code skips it when nothing changed, and verifies what it returns. */
  write?(edit: Edit<E>): Rewrite<E> | Promise<Rewrite<E>>;
}

/** One change, as far as it is known without its content. */
export interface Proposal<E extends RawEntry = RawEntry> {
  operation: Operation;
  /** The entry that changes. An addition has none. */
  entry?: E;
  /** The name afterwards, or that of a removed entry. */
  name: string;
  /** The size of the new content, if there is any. */
  size?: number;
  /** It is added under the name that another archive had for it, so the game is known to take that name. */
  isCopy?: boolean;
}

export interface Objection {
  reason: string;
  hint?: string;
}

/**
 * An entry of the edited archive. `name` is the stored name, or for `add` and `rename` a new one with `/` between
 * folders. A renamed entry keeps every other field of its row, and has `content` if that is replaced as well.
 * `storedName` is how another archive spelled an added name, which a writer keeps, slashes and capitals included.
 */
export type Item<E extends RawEntry = RawEntry> =
  | { operation: 'keep' | 'replace' | 'rename'; name: string; entry: E; content?: Source; storedName?: undefined }
  | { operation: 'add'; name: string; entry?: undefined; content: Source; storedName?: string };

/** Whether a writer has to encode the item's name, instead of copying the stored one. */
export function hasNewName({ operation }: Pick<Item, 'operation'>): boolean {
  return operation === 'add' || operation === 'rename';
}

/** A new name as it is to be stored in an archive whose names have this separator. */
export function spelling({ name, storedName }: Pick<Item, 'name' | 'storedName'>, separator: '/' | '\\'): string {
  return storedName ?? name.replaceAll('/', separator);
}

export interface Edit<E extends RawEntry = RawEntry> {
  /** The remaining entries in their order, then the added ones. */
  items: Item<E>[];
  removed: E[];
  /** The user says to go on, although the game may not take the result. */
  force?: boolean;
  /** Compresses, then encrypts. `original` is the stored form being replaced, whose settings the codec keeps. */
  store(content: Source, recipe: Recipe, original?: Source): Promise<Source>;
  /** Compresses the blocks of one stream, each by itself. It uses all threads, which a loop over `store` cannot. */
  storeBlocks(blocks: readonly Source[], codec: CodecSpec, original?: Source): Promise<Source[]>;
  checksum(content: Source, algorithm: 'crc32' | 'adler32'): Promise<number>;
  checksum(content: Source, algorithm: 'md5' | 'sha1' | 'sha256'): Promise<Uint8Array>;
  checksum(content: Source, algorithm: ChecksumAlgorithm): Promise<ChecksumValue>;
}

export interface Rewrite<E extends RawEntry = RawEntry> {
  /** The new content of the file that was opened. Leave it out if that file does not change. */
  archive?: Source;
  /** Other files to replace or add, by their path in the archive's folder. */
  siblings?: Map<string, Source>;
  /**
   * The edit's items in the order that the new archive lists them, if that differs. Verification follows it.
   * Where a format does not store all of new content (a texture's header), the item here has what will read back.
   */
  order?: Item<E>[];
}

/** A writer that a format's definition hands to its reader, so that it loads late and the two need not import each other. */
export type Writer<File, E extends RawEntry> = (file: File, edit: Edit<E>) => Promise<Rewrite<E>>;

/** `updates` may be left out where `operations` is given. */
export type FormatDefinition<E extends RawEntry> = Omit<Format<E>, 'updates'> & { updates?: boolean };

/** Infers the format's own entry type inside the definition, and hides it from the registry. */
export function defineFormat<E extends RawEntry>(format: FormatDefinition<E>): Format {
  const defined: Format<E> = { ...format, updates: format.updates ?? (format.operations ?? []).length > 0 };
  return defined;
}

/** The changes that a format takes, for at least some versions. */
export function operationsOf({ operations, updates }: Format): readonly Operation[] {
  return operations ?? (updates ? ['replace', 'add', 'remove'] : []);
}
