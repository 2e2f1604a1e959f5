import { type Archive, type EditOptions, type Format, Meter } from '../archive/index.js';
import type { ScriptFormat } from '../bms/index.js';
import { formats } from '../catalogue/index.js';
import { baseName, GrafsError, keepAll, MemorySource, type Scratch, type Source, UTF8 } from '../io/index.js';
import { createArchive } from '../library/edit.js';
import { recognise } from '../library/open.js';
import { MERGE_LIMIT_BYTES } from '../merge/index.js';
import { encodeDelta } from '../merge/vcdiff/encode.js';
import type { TreeEntry } from '../road/diff.js';
import { pathKey, type Tree } from '../road/tree.js';
import { entryContent, hashed } from './content.js';
import { type Difference, findDifferences, treesAround, withoutCatalogs } from './differences.js';
import { sampleLandmarks } from './landmarks.js';
import {
  type ArchiveReading,
  checkManifest,
  MANIFEST_NAME,
  MANIFEST_VERSION,
  type Manifest,
  type Operation,
} from './manifest.js';
import { factsOf } from './merging.js';
import { SourceFinder } from './source-finder.js';

export interface CreateModOptions extends EditOptions {
  name: string;
  description?: string;
  /** For a mod of one archive: its name in both games, which hold nothing else but its parts. */
  archive?: string;
  /** Globs. Only the differences that match one go in. */
  only?: readonly string[];
}

export interface CreatedMod {
  /** The `.grafsmod`. It can be read while the games are open. */
  file: Source;
  manifest: Manifest;
  notes: string[];
}

/** Makes a mod of the differences between two games. The same games give the same bytes. */
export async function createMod(original: Tree, edited: Tree, options: CreateModOptions): Promise<CreatedMod> {
  const notes: string[] = [];
  const all = await findDifferences(original, edited, { ...options, warn: (note) => void notes.push(note) });
  const differences = (await withoutCatalogs(all, original, edited)).sort(
    (a, b) => Number(!a.older) - Number(!b.older),
  );
  const { scratch } = original.archive.context;
  const packer = new Packer(scratch, new SourceFinder(differences, original));
  const meter = new Meter('comparing', differences.length, options);
  const operations: Operation[] = [];
  for (const difference of differences) {
    operations.push(...(await packer.operation(difference)));
    await meter.add(1);
  }
  if (operations.length === 0) {
    throw new GrafsError('refused', 'nothing differs, so there is no mod to make', {
      file: edited.archive.source.name,
    });
  }
  const containers = new Map(operations.map(({ path }) => [pathKey(path.slice(0, -1)), path.slice(0, -1)]));
  // A removal fits any game that lacks the file, so only a change shows which game it is.
  const showsGame = operations.some(({ before, after }) => before && after);
  const landmarks = showsGame ? undefined : await sampleLandmarks(original, [...containers.values()]);
  const paths = operations.flatMap(({ path, source }) => (source ? [path, source.path] : [path]));
  const sampled = landmarks?.map(({ path }) => [...path, '']) ?? [];
  const readings: ArchiveReading[] = [];
  for (const tree of await treesAround(original, [...paths, ...sampled]))
    readings.push(...(await packer.reading(tree)));
  const manifest: Manifest = {
    version: MANIFEST_VERSION,
    name: options.name,
    description: options.description,
    archive: options.archive,
    operations,
    readings: readings.length > 0 ? readings : undefined,
    landmarks,
  };
  checkManifest(manifest, options.name);
  const files = new Map([[MANIFEST_NAME, jsonFile(manifest)], ...packer.files]);
  const { archive } = await createArchive(files, {
    format: 'zip',
    name: `${options.name}.grafsmod`,
    scratch,
    signal: options.signal,
  });
  return { file: archive, manifest, notes };
}

function jsonFile(value: unknown): Source {
  return new MemorySource(new TextEncoder().encode(JSON.stringify(value)));
}

/** Gathers the mod's files. */
class Packer {
  readonly files = new Map<string, Source>();
  private readonly scratch: Scratch;
  private readonly sources: SourceFinder;
  private readonly scripts = new Map<Format, ArchiveReading['script']>();

  constructor(scratch: Scratch, sources: SourceFinder) {
    this.scratch = scratch;
    this.sources = sources;
  }

  /** None for an archive's part that has not changed. */
  async operation(difference: Difference): Promise<Operation[]> {
    const { path, older, newer } = difference;
    const [before, after] = [older && (await contentOf(older)), newer && (await contentOf(newer))];
    if (before?.sha256 === after?.sha256) return [];
    if (!after) return [{ path, before: before?.sha256 }];
    const operation: Operation = { path, before: before?.sha256, after: after.sha256, size: after.source.size };
    const deltaFrom = (base: Source): Promise<Source> =>
      keepAll(this.scratch, encodeDelta(base, after.source), 'delta');
    let data = before ? await deltaFrom(before.source) : after.source;
    // Content that is mostly new here may be a copy of another of the game's files, which must not be passed on either.
    for await (const other of data.size > after.source.size / 2 ? this.sources.candidates(difference) : []) {
      const base = await entryContent(other.tree, other.entry);
      const delta = await deltaFrom(base);
      if (delta.size >= data.size / 2) continue;
      data = delta;
      operation.source = { path: other.path, sha256: (await hashed(base)).sha256 };
      if (data.size < after.source.size / 8) break;
    }
    operation.data = this.add(data, before || operation.source ? '.vcdiff' : '.bin');
    if (older && before && !operation.source && Math.max(before.source.size, after.source.size) <= MERGE_LIMIT_BYTES) {
      const [old, edited] = [before.source.read(), after.source.read()];
      const { makeKeyPatch } = await import('../merge/key-patch.js');
      const { makeLinePatch } = await import('../merge/line-patch.js');
      const patch =
        (await makeKeyPatch(old, edited, factsOf(older.tree, older.entry.path))) ?? (await makeLinePatch(old, edited));
      if (patch) operation.merge = this.add(jsonFile(patch), '.json');
    }
    return [operation];
  }

  /** None for an archive that opens by itself. */
  async reading({ path, archive }: Tree): Promise<ArchiveReading[]> {
    const { name } = archive.context.encoding;
    const encoding = name === UTF8.name ? undefined : name;
    const script = this.script(archive.format);
    const format = script || (await opensUnaided(archive)) ? undefined : archive.format.id;
    return script || format || encoding ? [{ path, format, encoding, script }] : [];
  }

  private script(format: Format): ArchiveReading['script'] {
    const { script } = format as Partial<ScriptFormat>;
    if (format.id !== 'script' || !script) return undefined;
    if (!this.scripts.has(format)) {
      const text = typeof script.text === 'string' ? new TextEncoder().encode(script.text) : script.text;
      const includes = [...script.included].map(([path, bytes]) => [path, this.add(new MemorySource(bytes), '.bms')]);
      this.scripts.set(format, {
        name: baseName(script.name ?? 'script'),
        file: this.add(new MemorySource(text), '.bms'),
        bits: script.bits,
        includes: includes.length > 0 ? Object.fromEntries(includes) : undefined,
      });
    }
    return this.scripts.get(format);
  }

  private add(content: Source, extension: string): string {
    const name = `${this.files.size + 1}${extension}`;
    this.files.set(name, content);
    return name;
  }
}

async function contentOf({ tree, entry }: TreeEntry): ReturnType<typeof hashed> {
  return hashed(await entryContent(tree, entry));
}

async function opensUnaided({ source, context, format }: Archive): Promise<boolean> {
  // A player who lacks the plug-in is then told which format is missing.
  if (formats.find(format.id)?.isPlugin) return false;
  if (!context.isFormatGiven) return true;
  return (await recognise(source, { ...context, isFormatGiven: undefined })).archive?.format.id === format.id;
}
