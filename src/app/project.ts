import { type Format, parseNameList } from '../archive/index.js';
import type { ScriptOptions } from '../bms/index.js';
import { folderOf, GrafsError, type Source } from '../io/index.js';
import { BLOB_SCRATCH, forgetBuffers, PooledBlob } from '../library/blobs.js';
import { loadScript } from '../library/scripts.js';
import { openGame } from '../road/game.js';
import { type NestedPath, Tree } from '../road/tree.js';
import {
  type DroppedFile,
  type EntryTarget,
  type PendingChange,
  type ProjectEdits,
  type ProjectFiles,
  placeKey,
  type Reader,
  type UserScript,
} from './state.js';

export function sourcesOf(files: readonly DroppedFile[]): (readonly [string, Source])[] {
  return files.map(({ path, file }) => [path, new PooledBlob(file, path)] as const);
}

/** The user's files as their unsaved changes leave them. It holds nothing but caches of what it was told. */
export class Project {
  readonly given: ProjectFiles;
  edits: ProjectEdits = { changes: [], readers: new Map() };
  private byPlace = new Map<string, PendingChange[]>();
  private root?: Promise<Tree>;
  /** The archives on the way to the place that was asked for last. */
  private readonly trail: { tree: Tree; stamp: string }[] = [];

  constructor(given: ProjectFiles) {
    this.given = given;
  }

  setEdits(edits: ProjectEdits): void {
    this.edits = edits;
    this.byPlace = new Map();
    for (const change of edits.changes) {
      const key = placeKey(change.place);
      if (!this.byPlace.get(key)?.push(change)) this.byPlace.set(key, [change]);
    }
  }

  changesAt(place: NestedPath): readonly PendingChange[] {
    return this.byPlace.get(placeKey(place)) ?? [];
  }

  /** The new contents of one archive's entries, by path. */
  contentsAt(place: NestedPath): Map<string, Source> {
    return new Map(
      this.changesAt(place).flatMap(({ path, content }) => (content ? [[path, new PooledBlob(content, path)]] : [])),
    );
  }

  /** What an unsaved change has put in an entry's place. */
  unsaved({ place, path, isStored }: EntryTarget): Source | undefined {
    const content = isStored ? undefined : this.changesAt(place).find((change) => change.path === path)?.content;
    return content && new PooledBlob(content, path);
  }

  async content(target: EntryTarget): Promise<Source> {
    return this.unsaved(target) ?? (await this.open(target.place)).archive.content(target.path);
  }

  /** The files as they are stored, each archive with its reader. Nothing comes from an earlier look at a file. */
  async openStored(): Promise<Tree> {
    const { name, files, settings } = this.given;
    const names = parseNameList(settings.names ?? '');
    forgetBuffers();
    const game = new Tree(await openGame(name, sourcesOf(files), { ...settings, names, scratch: BLOB_SCRATCH }));
    for (const [key, reader] of this.edits.readers) {
      game.setReading(key.split('\n').slice(0, -1), { format: await this.formatOf(reader) });
    }
    return game;
  }

  /** The archive at a place. `readers` are there to try out others than those in use. */
  async open(place: NestedPath, readers: ProjectEdits['readers'] = this.edits.readers): Promise<Tree> {
    this.root ??= this.openStored();
    let tree = await this.root;
    for (const [depth, step] of place.entries()) {
      const [outer, reader] = [tree, readers.get(placeKey(place.slice(0, depth + 1)))];
      const stampOf = ({ parts }: Tree): string => {
        const read = this.changesAt(outer.path).filter(
          ({ path, kind }) => path === step || kind === 'add' || parts.includes(path),
        );
        return [step, typeof reader === 'object' ? reader.id : reader, ...read.map(({ id }) => id)].join('\n');
      };
      const known = this.trail[depth];
      if (known?.tree.parent === outer && known.stamp === stampOf(known.tree)) tree = known.tree;
      else {
        outer.setReading([step], { format: reader && (await this.formatOf(reader)) });
        tree = await outer.child(step, this.contentsAt(outer.path));
        this.trail[depth] = { tree, stamp: stampOf(tree) };
      }
    }
    return tree;
  }

  scriptOptions({ name, beside = [] }: UserScript): ScriptOptions {
    return { name, includes: folderOf(sourcesOf(beside)), bits: this.given.settings.bits };
  }

  /** A file's size and time, as a record has them. */
  versionOf(path: string): string | undefined {
    const file = this.given.files.find((each) => each.path === path)?.file;
    return file instanceof File ? `${file.size}:${file.lastModified}` : undefined;
  }

  /** A browser refuses to read a File that changed on disk. A download of it would just fail, so ask beforehand. */
  async requireUnchanged(paths: Iterable<string>): Promise<void> {
    const { archive } = await this.open([]);
    forgetBuffers();
    for (const path of new Set(paths)) {
      try {
        archive.find(path)?.source.head(1);
      } catch (cause) {
        throw changedOnDisk(path, cause);
      }
    }
  }

  private async formatOf(reader: Reader): Promise<Format | string> {
    return typeof reader === 'string' ? reader : loadScript(reader.bytes, this.scriptOptions(reader));
  }
}

export function changedOnDisk(file: string | undefined, cause?: unknown): GrafsError {
  const hint = 'Nothing was written. Open it again to go on.';
  return new GrafsError('conflict', 'it was changed, moved or deleted after you opened it', { file, hint, cause });
}
