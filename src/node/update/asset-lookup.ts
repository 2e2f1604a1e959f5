import { type Archive, type Entry, foldPath } from '../../archive/index.js';
import { outputExtensions } from '../../assets/index.js';
import { GrafsError, splitExtension } from '../../io/index.js';
import { converterFor } from '../../library/convert.js';

/** Finds the entry that an unrecorded PNG or GLB was converted from. */
export class AssetLookup {
  private readonly archive: Archive;
  private readonly files: ReadonlyMap<string, unknown>;
  private byStem?: Map<string, Entry[]>;

  constructor(archive: Archive, files: ReadonlyMap<string, unknown>) {
    this.archive = archive;
    this.files = files;
  }

  /** A converted file stands in place of the raw one. Beside it, it is a file of its own. */
  async sourceOf(path: string): Promise<Entry | undefined> {
    const [stem, extension] = splitExtension(foldPath(path));
    if (extension !== '.png' && extension !== '.glb') return undefined;
    this.byStem ??= this.index();
    const sources: Entry[] = [];
    for (const entry of this.byStem.get(stem) ?? []) {
      if (this.files.has(entry.path) || this.archive.damage(entry)) continue;
      const converter = await converterFor(await this.archive.content(entry), entry.path);
      if (converter && outputExtensions(converter.kind).includes(extension)) sources.push(entry);
    }
    if (sources.length <= 1) return sources[0];
    const reason = `"${path}" could stand for "${sources[0].path}" or "${sources[1].path}"`;
    throw new GrafsError('refused', reason, {
      file: this.archive.source.name,
      hint: `Name it like ${sources[0].path}${extension}.`,
    });
  }

  private index(): Map<string, Entry[]> {
    const byStem = new Map<string, Entry[]>();
    for (const entry of this.archive.entries) {
      const folded = foldPath(entry.path);
      for (const stem of new Set([folded, splitExtension(folded)[0]]))
        byStem.set(stem, [...(byStem.get(stem) ?? []), entry]);
    }
    return byStem;
  }
}
