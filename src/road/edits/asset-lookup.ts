import { type Entry, foldPath } from '../../archive/index.js';
import { HEAD_BYTES, outputExtensions } from '../../assets/index.js';
import { baseName, folderOfPath, GrafsError, type Source, splitExtension } from '../../io/index.js';
import { convertedNames, missingExtension } from '../converted-names.js';
import { converterOf, exportEntry } from '../entry-assets.js';
import { type Fingerprint, fingerprintOf } from '../fingerprint.js';
import type { Tree } from '../tree.js';

const ASSET_KINDS = ['picture', 'sound', 'text', 'model'] as const;

/** The entry that a file stands for, and what converting that would give. */
export interface Origin {
  entry: Entry;
  /** Missing where the file is the entry's own content, and has only been given an extension. */
  converted?: { asset: Fingerprint & { part?: string }; file: Fingerprint };
}

/** Finds the entry that a file was converted from, where no record says so. */
export class AssetLookup {
  private readonly tree: Tree;
  private readonly mayStandFor: (entry: Entry) => boolean;
  private readonly origins = new Map<string, Map<string, Origin[]>>();
  private byFirstWord?: Map<string, Entry[]>;

  constructor(tree: Tree, mayStandFor: (entry: Entry) => boolean) {
    this.tree = tree;
    this.mayStandFor = mayStandFor;
  }

  async originOf(path: string): Promise<Origin | undefined> {
    const folded = foldPath(path);
    const extension = splitExtension(folded)[1];
    const key = `${folderOfPath(folded)}/${firstWord(folded)}${extension}`;
    const byName = this.origins.get(key) ?? (await this.convertAlike(folded, extension));
    this.origins.set(key, byName);
    const [first, second] = byName.get(folded) ?? [];
    if (!second) return first;
    const reason = `"${path}" could stand for "${first.entry.path}" or "${second.entry.path}"`;
    const hint = `Name it like ${first.entry.path}${extension}.`;
    throw new GrafsError('refused', reason, { file: this.tree.archive.source.name, hint });
  }

  /** The same for a file that has its entry's own path, as a PCM WAV that was made from an ADPCM one has. */
  async inPlaceOrigin(entry: Entry, file: Source): Promise<Origin | undefined> {
    const extension = splitExtension(entry.path)[1].toLowerCase();
    if (!ASSET_KINDS.some((kind) => outputExtensions(kind).includes(extension))) return undefined;
    // A file that could be converted itself is in the game's own format already.
    if (await converterOf(this.tree, { path: entry.path, size: file.size }, file.head(HEAD_BYTES))) return undefined;
    const named = await this.convert(entry, extension);
    return named.find(([name]) => foldPath(name) === foldPath(entry.path))?.[1];
  }

  /** The files that the entries with a name like this one convert to, by their folded paths. */
  private async convertAlike(folded: string, extension: string): Promise<Map<string, Origin[]>> {
    this.byFirstWord ??= this.index();
    const byName = new Map<string, Origin[]>();
    for (const entry of this.byFirstWord.get(firstWord(folded)) ?? []) {
      const own = foldPath(entry.path);
      // An engine may keep what it made of `coin.png` in a folder of its own, as `coin.png-HASH.stex`.
      const isNear = folderOfPath(own) === folderOfPath(folded) || baseName(own).includes(`${extension}-`);
      if (!isNear || !this.mayStandFor(entry)) continue;
      for (const [name, origin] of await this.convert(entry, extension)) {
        if (!byName.get(foldPath(name))?.push(origin)) byName.set(foldPath(name), [origin]);
      }
    }
    return byName;
  }

  private async convert(entry: Entry, extension: string): Promise<[name: string, origin: Origin][]> {
    const { tree } = this;
    try {
      const head = await tree.archive.head(entry, HEAD_BYTES);
      const converter = await converterOf(tree, entry, head);
      if (!converter)
        return missingExtension(entry.path, head) === extension ? [[entry.path + extension, { entry }]] : [];
      if (converter.kind !== 'file' && !outputExtensions(converter.kind).includes(extension)) return [];
      const bytes = await tree.archive.read(entry);
      const asset = await fingerprintOf([bytes]);
      const named: [string, Origin][] = [];
      for (const file of (await exportEntry(tree, entry, bytes, { text: extension === '.csv' ? 'csv' : 'po' })).files) {
        const converted = {
          asset: { ...asset, part: file.part || undefined },
          file: await fingerprintOf([file.bytes]),
        };
        for (const name of new Set(convertedNames(entry.path, file))) named.push([name, { entry, converted }]);
      }
      return named;
    } catch (error) {
      // An entry that cannot be converted was extracted raw.
      if (error instanceof GrafsError && error.code !== 'system') return [];
      throw error;
    }
  }

  private index(): Map<string, Entry[]> {
    const byFirstWord = new Map<string, Entry[]>();
    for (const entry of this.tree.archive.entries) {
      const word = firstWord(foldPath(entry.path));
      if (!byFirstWord.get(word)?.push(entry)) byFirstWord.set(word, [entry]);
    }
    return byFirstWord;
  }
}

/** A file's name up to its first dot, which all its converted files share. */
function firstWord(path: string): string {
  return baseName(path).split('.', 1)[0];
}
