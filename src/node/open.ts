import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type Archive, type JobOptions, parseNameList, type ReadContext, type Threads } from '../archive/index.js';
import { GrafsError, loadEncoding, UTF8 } from '../io/index.js';
import { type OpenOptions, openInContext, type Recognition, readContext, recognise } from '../library/open.js';
import { DiskFolder } from './disk-folder.js';
import { FileSource } from './file-source.js';
import { DiskScratch } from './scratch.js';
import { reporting } from './system-errors.js';

/** The commit's journal, named here so that reading an archive need not load that code. */
const JOURNAL_NAME = '.grafs-commit.json';

export interface FileOptions extends Pick<OpenOptions, 'format' | 'encoding' | 'key' | 'ignoreChecksums' | 'signal'> {
  /** The paths of the user's own modules, which add formats, converters or codecs. */
  plugins?: readonly string[];
  /** The path of a BMS script that reads the archive. */
  script?: string;
  /** A folder of BMS scripts to search when no native format reads the archive. */
  scripts?: string;
  /** The width of a script's variables. By default it follows from the script and the input's size. */
  bits?: 32 | 64;
  /** Candidate names for formats that store only hashes, or the path of a list of them. */
  names?: string | readonly string[];
  /** The most threads to work on, the calling one included. The default is one a core, up to 4. */
  threads?: number;
}

/** The options with their files read, so that many archives can be opened with them. */
export async function loadOptions(options: FileOptions): Promise<OpenOptions> {
  const { script, scripts, bits, names, encoding, key, ignoreChecksums, plugins, signal } = options;
  if (plugins?.length) await (await import('./plugins.js')).loadPlugins(plugins);
  if (script && options.format) throw new GrafsError('usage', 'give either a format or a script, not both');
  const format = script ? await (await import('./script-file.js')).loadScriptFile(script, { bits }) : options.format;
  // With a format given, the folder still serves the archives nested in it.
  const findFormat = scripts
    ? await (await import('./script-folder.js')).openScriptFolder(scripts, { bits })
    : undefined;
  return {
    format,
    findFormat,
    names: typeof names === 'string' ? await readNameList(names) : names,
    encoding,
    key,
    ignoreChecksums,
    pool: threadPool(options.threads),
    signal,
  };
}

/** Its code is loaded by the first edit. */
export function threadPool(most?: number): Threads {
  return {
    count: async () => (await import('./jobs/threads.js')).threadCount(most),
    run: async (chores) => (await import('./jobs/chores.js')).runChores(chores, most),
  };
}

async function readNameList(path: string): Promise<string[]> {
  const bytes = await reporting(path, () => readFileSync(path));
  // Windows PowerShell and Notepad's "Unicode" write UTF-16 with a byte order mark.
  const isUtf16 = bytes.length >= 2 && [0xfffe, 0xfeff].includes(bytes.readUInt16BE());
  const encoding = isUtf16 ? await loadEncoding('utf-16') : UTF8;
  return parseNameList(encoding.decode(bytes));
}

/** An archive's file with what its reader may use beside it. */
export interface OpenedFile {
  source: FileSource;
  folder: DiskFolder;
  context: ReadContext & { close(): void };
}

/** Called before reading, so that no archive is seen half old and half new. Without a `fileName` it is for all of the folder. */
export async function finishInterruptedUpdate(
  folder: string,
  fileName: string | undefined,
  job: JobOptions,
): Promise<void> {
  // The journal of an update of a whole game lies in the game's folder, which may be any above.
  for (let root = resolve(folder), below = ''; ; root = dirname(root)) {
    if (existsSync(join(root, JOURNAL_NAME))) {
      const [{ finishInterrupted }, { NodeFileSystem }] = await Promise.all([
        import('../commit/index.js'),
        import('./file-system.js'),
      ]);
      return finishInterrupted(new NodeFileSystem(root), fileName && below + fileName, job);
    }
    if (root === dirname(root)) return;
    below = `${basename(root)}/${below}`;
  }
}

export function requirePath(path: unknown, what = 'the path'): void {
  if (typeof path !== 'string' || path === '')
    throw new GrafsError('usage', `${what} must be a string that is not empty`);
}

async function openFile(path: string, options: OpenOptions, name: string = path): Promise<OpenedFile> {
  const root = dirname(path);
  await finishInterruptedUpdate(root, basename(path), options);
  const folder = new DiskFolder(root);
  const scratch = new DiskScratch();
  const context = await readContext(path, { ...options, folder, scratch });
  const source = new FileSource(path, name);
  folder.opened.set(basename(path), source);
  const close = (): void => {
    folder.close();
    scratch.close();
  };
  return { source, folder, context: { ...context, fileName: basename(path), close } };
}

export async function openLoaded(
  path: string,
  options: OpenOptions,
  name?: string,
  shareName?: ReadContext['shareName'],
): Promise<Archive> {
  const { source, context } = await openFile(path, options, name);
  try {
    return await openInContext(source, { ...context, shareName }, options);
  } catch (error) {
    context.close();
    throw error;
  }
}

/** Opens an archive on disk. Close it when done. */
export async function openArchiveFile(path: string, options: FileOptions = {}): Promise<Archive> {
  requirePath(path);
  return openLoaded(path, await loadOptions(options));
}

/** Tries a file that may be anything. If there is an archive in the result, the caller closes it. */
export async function recogniseFile(path: string, options: OpenOptions): Promise<Recognition> {
  const { source, context } = await openFile(path, options);
  let found: Recognition | undefined;
  try {
    found = await recognise(source, context, options);
    return found;
  } finally {
    if (!found?.archive) context.close();
  }
}

/** Runs `work` on an archive, and closes it afterwards. */
export async function using<Result>(archive: Archive, work: (archive: Archive) => Promise<Result>): Promise<Result> {
  try {
    return await work(archive);
  } finally {
    archive.close();
  }
}
