import { foldPath, safePath } from '../archive/index.js';
import { GrafsError, LIMITS } from '../io/index.js';
import { type NestedPath, pathKey } from '../road/tree.js';

export const MANIFEST_NAME = 'manifest.json';
export const MANIFEST_VERSION = 1;

export const MOD_LIMITS = {
  /** Also for each script and each patch for merging. */
  manifestBytes: 64 * 2 ** 20,
  operations: 200_000,
  nameLength: 200,
  descriptionLength: 20_000,
} as const;

/** What a mod does to one file or entry. `before` and `after` are SHA-256 in hex; one is absent for an addition or a removal. */
export interface Operation {
  path: NestedPath;
  before?: string;
  after?: string;
  /** Of the new content. */
  size?: number;
  /** The mod's file with the new content: a VCDIFF against `source`, or else against the old content if there is any. */
  data?: string;
  /** Another of the game's files that the new content is made from, as after a rename. */
  source?: { path: NestedPath; sha256: string };
  /** The mod's file with a patch by line or by key, for when the old content is not `before`. */
  merge?: string;
}

/** How an archive is opened, where its content does not say. */
export interface ArchiveReading {
  path: NestedPath;
  format?: string;
  encoding?: string;
  /** `file` and the values of `includes` are the mod's files. */
  script?: { name: string; file: string; bits?: 32 | 64; includes?: Record<string, string> };
}

/** A sample of what one of the original's containers holds, by which another game is told from another version. */
export interface Landmarks {
  path: NestedPath;
  format: string;
  /** A hash of an entry's name and, after a colon for a small entry, of its content. */
  entries: string[];
}

export interface Manifest {
  version: typeof MANIFEST_VERSION;
  name: string;
  description?: string;
  /** For a mod of one archive, its name. It is the first step of the paths. */
  archive?: string;
  operations: Operation[];
  readings?: ArchiveReading[];
  /** Only in a mod whose operations do not show which game it is for. */
  landmarks?: Landmarks[];
}

/** Paths that differ in letter case mean the same entry. */
export function entryKey(path: NestedPath): string {
  return foldPath(pathKey(path));
}

/** Every container on the way to a path, outermost first, without the game's folder. */
export function containersOf(path: NestedPath): NestedPath[] {
  return path.slice(1).map((_, depth) => path.slice(0, depth + 1));
}

const isText = (value: unknown): value is string => typeof value === 'string';
const isHash = (value: unknown): boolean => isText(value) && /^[0-9a-f]{64}$/.test(value);
const isOptional = (value: unknown, test: (value: unknown) => boolean): boolean => value === undefined || test(value);

function isListOf<Item>(value: unknown, test: (item: Item) => boolean): boolean {
  return Array.isArray(value) && value.every((item) => item && test(item));
}

/** Each step is what grafs would extract it as: relative, legal everywhere, and none of grafs's own names. */
function isSafe(path: NestedPath): boolean {
  const isSafeStep = (step: string): boolean => isText(step) && safePath(step) === step;
  return (
    isListOf(path, isSafeStep) &&
    path.length <= LIMITS.nesting + 1 &&
    !/(^|\/)(\.git|git~1|grafs-~\d)(\/|$)/i.test(path[0] ?? '')
  );
}

function isOperation({ path, before, after, size, data, source, merge }: Operation): boolean {
  const hasContent = isHash(after) && isText(data) && Number.isSafeInteger(size) && (size as number) >= 0;
  return (
    path.length > 0 &&
    isOptional(before, isHash) &&
    (after === undefined ? before !== undefined && source === undefined : hasContent) &&
    (source === undefined || (isSafe(source?.path) && source.path.length > 0 && isHash(source.sha256))) &&
    isOptional(merge, isText)
  );
}

function isReading({ path, format, encoding, script }: ArchiveReading): boolean {
  const isScript = (): boolean =>
    [script?.name, script?.file, ...Object.values(script?.includes ?? {})].every(isText) &&
    [undefined, 32, 64].includes(script?.bits);
  return isSafe(path) && isOptional(format, isText) && isOptional(encoding, isText) && isOptional(script, isScript);
}

/** Throws unless the value is a manifest that stays inside a game's folder and within the limits. */
export function checkManifest(value: unknown, file: string): Manifest {
  const manifest = (value ?? {}) as Manifest;
  const { version, name, description, archive, operations, readings, landmarks } = manifest;
  const fail = (reason: string): never => {
    throw new GrafsError('damaged', `its manifest ${reason}`, { file });
  };
  if (version > MANIFEST_VERSION) {
    throw new GrafsError('unsupported', `it is a mod of version ${version}`, { file, hint: 'Upgrade grafs.' });
  }
  if (version !== MANIFEST_VERSION || !Array.isArray(operations)) fail('is not that of a grafs mod');
  if (!isText(name) || name.trim() === '' || name.length > MOD_LIMITS.nameLength) {
    fail(`needs a name of 1 to ${MOD_LIMITS.nameLength} characters`);
  }
  if (!isOptional(description, (text) => isText(text) && text.length <= MOD_LIMITS.descriptionLength)) {
    fail(`has a description of over ${MOD_LIMITS.descriptionLength} characters`);
  }
  if (operations.length > MOD_LIMITS.operations) {
    throw new GrafsError('limit', `it has ${operations.length} operations; the limit is ${MOD_LIMITS.operations}`, {
      file,
    });
  }
  const keys = new Set<string>();
  for (const operation of operations) {
    const shown = JSON.stringify(operation?.path)?.slice(0, 300);
    if (!isSafe(operation?.path)) {
      throw new GrafsError('refused', `the path ${shown} is not one inside the game that a mod may change`, { file });
    }
    if (!isOperation(operation)) fail(`has a faulty operation on ${shown}`);
    if (keys.size === keys.add(entryKey(operation.path)).size) fail(`has two operations on ${shown}`);
  }
  const nested = operations.find(({ path }) => containersOf(path).some((container) => keys.has(entryKey(container))));
  if (nested) fail(`changes both ${JSON.stringify(nested.path)} and the archive around it`);
  const isLandmarks = ({ path, format, entries }: Landmarks): boolean =>
    isSafe(path) && isText(format) && isListOf(entries, isText);
  const isSound =
    isOptional(archive, () => isSafe([archive as string])) &&
    isOptional(readings, (list) => isListOf(list, isReading)) &&
    isOptional(landmarks, (list) => isListOf(list, isLandmarks) && (list as Landmarks[]).length <= 64);
  return isSound ? manifest : fail('has a faulty field');
}
