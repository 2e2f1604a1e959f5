import { folderOfPath, splitExtension } from '../io/index.js';
import { areSurelyDistinct } from './repeats.js';

/** Below the usual 255, to leave room for `~2`, `.png` and `_files`. */
const STEP_BYTES = 230;
/** Below macOS's 1,024, to leave room for the output folder. */
const PATH_BYTES = 800;

/** Illegal on Windows, or able to disguise text in a terminal or a file manager. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: naming them by category would load Unicode's tables at each start
const UNSAFE_CHARACTER = /[<>:"|?*\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069]/gu;
/** Windows devices, and the names under which grafs keeps its own state. */
const RESERVED_STEP = /^(?:(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *(?:\.|$)|\.grafs)/i;
/** Anything that rules out the quick path. */
const NEEDS_CARE = /[^\w ./+()=,'!#&@~-]|(?:^|\/)(?:[./]|(?:con|prn|aux|nul|com\d|lpt\d)\b)|[. ]\/|[./ ]$/i;

/** A stored name as a relative path that is legal everywhere and cannot leave its folder. */
export function safePath(name: string): string {
  const slashed = name.includes('\\') ? name.replaceAll('\\', '/') : name;
  if (slashed.length > 0 && slashed.length <= STEP_BYTES && !NEEDS_CARE.test(slashed)) return slashed;
  const steps = slashed.split('/').filter((step) => step !== '' && step !== '.');
  const path = steps.map(safeStep).join('/');
  if (path === '') return 'unnamed';
  return utf8Length(path) > PATH_BYTES ? safeStep(steps[steps.length - 1]) : path;
}

function safeStep(step: string): string {
  let safe = step.replace(UNSAFE_CHARACTER, '_');
  if (utf8Length(safe) > STEP_BYTES) {
    const [stem, extension] = splitExtension(safe);
    const kept = extension.length <= 10 ? extension : '';
    const { read } = encoder.encodeInto(stem, new Uint8Array(STEP_BYTES - utf8Length(kept)));
    safe = stem.slice(0, read) + kept;
  }
  safe = safe.replace(/[. ]+$/, (tail) => '_'.repeat(tail.length));
  return RESERVED_STEP.test(safe) ? `_${safe}` : safe;
}

const encoder = new TextEncoder();

function utf8Length(text: string): number {
  return encoder.encode(text).length;
}

/** Two paths with the same fold name one file on Windows or macOS. */
export function foldPath(path: string): string {
  return (/[^ -~]/.test(path) ? path.normalize('NFC').toUpperCase() : path).toLowerCase();
}

/** Hands out paths that differ from all earlier ones, and from their folders, in any letter case. */
export class PathSet {
  private readonly taken = new Set<string>();
  private readonly lastNumber = new Map<string, number>();

  /** Reserves the folders of `paths`, so that a file never takes a folder's name. */
  constructor(paths: Iterable<string>) {
    let previous = '';
    for (const path of paths) {
      if (path.lastIndexOf('/') === previous.length && path.startsWith(previous)) continue;
      previous = folderOfPath(path);
      for (let folder = previous; folder !== '' && this.claim(folder); ) folder = folderOfPath(folder);
    }
  }

  /** Takes `path` if it is free. */
  claim(path: string): boolean {
    const before = this.taken.size;
    return this.taken.add(foldPath(path)).size > before;
  }

  /** Takes `path`, or else the first free one of `a~2.txt`, `a~3.txt` and so on. */
  claimVariant(path: string): string {
    const [stem, extension] = splitExtension(path);
    const key = foldPath(path);
    let number = this.lastNumber.get(key) ?? 1;
    let variant = path;
    while (!this.claim(variant)) variant = `${stem}~${++number}${extension}`;
    this.lastNumber.set(key, number);
    return variant;
  }
}

/** A safe path of its own for each name. A repeat never takes a path that another name has by right. */
export function uniquePaths(names: readonly string[]): string[] {
  return makeUnique(names.map(safePath));
}

/** Changes the repeats among safe paths in place. */
export function makeUnique(paths: string[]): string[] {
  if (areSurelyDistinct(paths, foldPath)) return paths;
  const set = new PathSet(paths);
  const repeats: number[] = [];
  for (let index = 0; index < paths.length; index++) if (!set.claim(paths[index])) repeats.push(index);
  for (const index of repeats) paths[index] = set.claimVariant(paths[index]);
  return paths;
}
