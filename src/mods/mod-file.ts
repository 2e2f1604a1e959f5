import type { Archive } from '../archive/index.js';
import { folderOf, GrafsError, keepAll, MEMORY_SCRATCH, MemorySource, type Scratch, type Source } from '../io/index.js';
import { type Input, inputSource, openArchive } from '../library/open.js';
import { loadScript } from '../library/scripts.js';
import type { Reading } from '../road/tree.js';
import { type ArchiveReading, checkManifest, MANIFEST_NAME, type Manifest, MOD_LIMITS } from './manifest.js';

const SCRIPT_BYTES = 16 * 2 ** 20;
const MOST_INCLUDES = 16;

/** A `.grafsmod` file whose manifest has been checked. */
export class Mod {
  readonly manifest: Manifest;
  readonly source: Source;
  private readonly zip: Archive;

  static async open(
    input: Input,
    { name, scratch = MEMORY_SCRATCH }: { name?: string; scratch?: Scratch } = {},
  ): Promise<Mod> {
    const source = inputSource(input, name);
    const notAMod = (): GrafsError => new GrafsError('unknown-format', 'not a grafs mod', { file: source.name });
    if (!source.startsWith('PK')) throw notAMod();
    const zip = await openArchive(source, { format: 'zip', scratch });
    if (!zip.find(MANIFEST_NAME)) throw notAMod();
    return new Mod(zip, checkManifest(await readJson(zip, MANIFEST_NAME), source.name));
  }

  private constructor(zip: Archive, manifest: Manifest) {
    this.zip = zip;
    this.source = zip.source;
    this.manifest = manifest;
  }

  /** One of its files, unpacked and checked. It is refused unread if it is larger than `limit`. */
  async file(name: string, limit: number): Promise<Source> {
    const entry = requireWithin(this.zip, name, limit);
    return keepAll(this.zip.context.scratch, this.zip.chunks(entry), this.zip.nameOf(entry));
  }

  json(name: string): Promise<unknown> {
    return readJson(this.zip, name);
  }

  /** A script runs in grafs's interpreter, which reaches nothing but the files beside the archive. */
  async load({ format, encoding, script }: ArchiveReading): Promise<Reading> {
    if (!script) return { format, encoding };
    const read = (name: string): Promise<Uint8Array> => this.zip.read(requireWithin(this.zip, name, SCRIPT_BYTES));
    const includes: [string, Source][] = [];
    for (const [path, name] of Object.entries(script.includes ?? {}).slice(0, MOST_INCLUDES)) {
      includes.push([path, new MemorySource(await read(name), path)]);
    }
    const options = { name: script.name, bits: script.bits, includes: folderOf(includes) };
    return { format: await loadScript(await read(script.file), options), encoding };
  }
}

function requireWithin(zip: Archive, name: string, limit: number): ReturnType<Archive['get']> {
  const entry = zip.get(name);
  if (entry.size <= limit) return entry;
  throw new GrafsError('limit', `it has ${entry.size} bytes; the limit is ${limit}`, { file: zip.nameOf(entry) });
}

async function readJson(zip: Archive, name: string): Promise<unknown> {
  const entry = requireWithin(zip, name, MOD_LIMITS.manifestBytes);
  try {
    return JSON.parse(new TextDecoder().decode(await zip.read(entry)));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new GrafsError('damaged', 'it is not JSON', { file: zip.nameOf(entry), cause: error });
  }
}
