import { foldPath } from '../archive/index.js';
import { joinPath } from '../files/index.js';
import { baseName, folderOfPath, GrafsError } from '../io/index.js';
import type { NestedPath, Tree } from '../road/tree.js';
import { entryKey, type Operation } from './manifest.js';
import type { Mod } from './mod-file.js';
import type { InstalledRecord } from './store.js';

/** A mod with its paths as they are in one game. */
export class PlacedMod {
  readonly mod: Mod;
  readonly record: InstalledRecord;
  /** By `entryKey`. */
  readonly operations: Map<string, Operation>;
  readonly wiped: Set<string>;

  constructor(mod: Mod, record: InstalledRecord) {
    this.mod = mod;
    this.record = record;
    this.wiped = new Set(record.wiped);
    this.operations = new Map(
      mod.manifest.operations.map((operation) => {
        const path = this.place(operation.path);
        const source = operation.source && { ...operation.source, path: this.place(operation.source.path) };
        return [entryKey(path), { ...operation, path, source }];
      }),
    );
  }

  get name(): string {
    return this.record.name;
  }

  /** The operation that is in effect at a path. */
  at(key: string): Operation | undefined {
    return this.wiped.has(key) ? undefined : this.operations.get(key);
  }

  place(path: NestedPath): NestedPath {
    const { archive } = this.record;
    if (!archive || path.length === 0) return path;
    const [file, ...rest] = path;
    return [file === archive.from ? archive.to : joinPath(folderOfPath(archive.to), file), ...rest];
  }

  async teach(game: Tree): Promise<void> {
    for (const reading of this.mod.manifest.readings ?? [])
      game.setReading(this.place(reading.path), await this.mod.load(reading));
  }
}

/** Where in this game a mod of one archive goes. `given` is the archive that the player named, if any. */
export function locateArchive({ manifest }: Mod, game: Tree, given: string | undefined): InstalledRecord['archive'] {
  const { name, operations } = manifest;
  const file = game.archive.source.name;
  if (given !== undefined) {
    const from = manifest.archive ?? operations[0]?.path[0];
    const isInside = ({ path, source }: Operation): boolean =>
      path.length > 1 && [path, source?.path ?? path].every(([root]) => root === from);
    if (manifest.archive || operations.every(isInside)) return { from, to: game.archive.get(given).path };
    throw new GrafsError('refused', `the mod "${name}" is for a game's folder, not for one archive`, { file: given });
  }
  const from = manifest.archive;
  if (from === undefined) return undefined;
  const own = game.archive.find(from);
  const named = own ? [own] : game.archive.entries.filter(({ path }) => foldPath(baseName(path)) === foldPath(from));
  if (named.length === 1) return { from, to: named[0].path };
  const reason = `the mod "${name}" is for ${from}, of which this folder has ${named.length || 'none'}`;
  throw new GrafsError('refused', reason, {
    file,
    hint: 'Nothing was changed. Name the archive itself, if it is here.',
  });
}
