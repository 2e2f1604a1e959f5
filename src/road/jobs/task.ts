import type {
  ContentReader,
  Entry,
  ExpansionBudget,
  Failure,
  JobOptions,
  OnWrongChecksum,
} from '../../archive/index.js';
import type { ConvertOptions } from '../../assets/index.js';
import type { SharedFiles } from '../asset-files.js';
import type { FileKindAndPart } from '../converted-names.js';
import type { Fingerprint } from '../fingerprint.js';
import type { SavedRun } from '../record/saved-content.js';
import type { Line, Query } from '../search/query.js';
import type { Tree } from '../tree.js';

export type ConvertSettings = Pick<ConvertOptions, 'collision' | 'text' | 'encoding'>;

/** What to do with each entry once it is decoded. With none of these, decoding is the whole job. It can be posted to a thread. */
export interface Task {
  write?: {
    /** Goes before each entry's path. */
    prefix: string;
    /** Takes the fingerprint of what is written, for the record. */
    fingerprints: boolean;
    /** How many bytes of text to keep a copy of, for merging later. */
    textBytes: number;
  };
  /** With `write`, assets are converted. With `onlyAssets`, other entries are passed over. */
  convert?: ConvertSettings & { onlyAssets?: boolean };
  search?: Query;
  /** The id of the container's format. */
  container?: string;
  ignoreChecksums?: boolean;
}

/** Anything out of the ordinary about one entry. */
export interface Remark {
  failure?: Omit<Failure, 'path'>;
  /** Why it was written raw, although it is an asset. */
  unconverted?: string;
  warnings?: string[];
  /** Nothing was written, as it is no asset. */
  isSkipped?: boolean;
  /** It was written as these files, which have yet to get their names. */
  files?: HeldFile[];
  /** Whether those files are converted, and not its own content with an extension to add. */
  isConverted?: boolean;
  /** It may be a file of several assets, which is read as a nested archive. */
  mayHoldAssets?: boolean;
  /** It has what was sought, on these lines if they were asked for. */
  lines?: Line[];
}

export interface HeldFile extends FileKindAndPart, Fingerprint {
  temporaryPath: string;
}

/** What became of one entry. */
export interface Outcome {
  size: number;
  hash?: number;
  remark?: Remark;
}

/** Does a task to one entry. It returns no promise where it need not wait, which for a small entry costs as much as the rest. */
export type Handler = (entry: Entry, onWrongChecksum?: OnWrongChecksum) => Outcome | Promise<Outcome>;

export interface BatchResult {
  /** Of each entry's content. */
  sizes: Float64Array;
  /** Only with `fingerprints`. */
  hashes: Float64Array;
  remarks: Map<number, Remark>;
  /** Runs of saved items. */
  texts: Uint8Array[];
}

export function emptyResult(count: number): BatchResult {
  return { sizes: new Float64Array(count), hashes: new Float64Array(count), remarks: new Map(), texts: [] };
}

/** Where one thread writes files. Paths are those of the extracted folder. */
export interface Sink {
  /** With `entry`, the file is that entry's content, which has matched any checksum by the time it is closed. */
  create(path: string, entry?: Entry): FileWriter;
  /** Writes an entry without having it read, where the sink can refer to its stored bytes. Undefined where it cannot. */
  link?(path: string, entry: Entry): Promise<void> | undefined;
}

export interface FileWriter {
  /** The chunk is valid only during the call. */
  write(chunk: Uint8Array): void;
  /** A promise is awaited. */
  close(): Promise<void> | void;
  /** Leaves no file, whether or not it has been closed. */
  discard(): void;
}

/** What a batch needs from the thread that it runs on. It lasts for all the batches of one job. */
export interface BatchContext {
  reader: ContentReader;
  sink?: Sink;
  files: SharedFiles;
  /** The copies of texts that are being kept. */
  texts: SavedRun;
  /** Told of each chunk. A promise is awaited. */
  advance(bytes: number): Promise<void> | undefined;
}

/** One task on some entries of one container. */
export interface Job extends JobOptions {
  tree: Tree;
  entries: readonly Entry[];
  task: Task;
  budget: ExpansionBudget;
}

/** Runs a job, on this thread or on several. The results are in the order of its entries. */
export type Runner = (job: Job) => Promise<BatchResult>;

/** Files that are written before their names are known lie here, and are moved before the job ends. */
export const HELD_PREFIX = '.grafs-held/';
