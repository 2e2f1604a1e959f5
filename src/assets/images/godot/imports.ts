import { UTF8 } from '../../../io/index.js';
import type { AssetContext, Resolver } from '../../converter.js';

// Godot imports `art/coin.png` as `.godot/imported/coin.png-HASH.ctex`, with one copy for each kind of graphics card
// where it is compressed, and leaves `art/coin.png.import` to say so.

const IMPORTED =
  /^(?<root>(?:.*\/)?)(?<folder>\.import|\.?godot\/imported)\/(?<stem>(?<name>[^/]+)-[0-9a-f]{32})(?:\.\w+)?\.[sc]tex$/;
/** Copies by how much of the picture they keep, best first. */
const FIDELITY = ['', 'bptc', 's3tc', 'etc2', 'astc', 'etc', 'pvrtc'];
/** The files around a pack may be a whole disk's, so the search for `.import` files stops after this many listings. */
const MAX_LISTINGS = 20_000;

export interface Import {
  /** What the project called the picture, as a path in the asset's container. */
  sourcePath: string;
  /** Paths in `files`, the best copy first. */
  copies: string[];
}

/** By the listing of a project's imported files. */
const indexes = new WeakMap<readonly string[], Promise<Map<string, string[]>>>();

/** The paths of the `.import` files under `root`, by name. Names that look like files' are tried as folders last. */
async function indexImports(files: Resolver, root: string, skipped: string): Promise<Map<string, string[]>> {
  const index = new Map<string, string[]>();
  const [likely, unlikely] = [[''], [] as string[]];
  for (let listings = 0, next = 0; listings < MAX_LISTINGS; listings++) {
    const folder = next < likely.length ? likely[next++] : unlikely.pop();
    if (folder === undefined) break;
    for (const name of await files.list(`${root}${folder}`.slice(0, -1))) {
      const path = folder + name;
      if (path === skipped) continue;
      if (!name.endsWith('.import')) (name.lastIndexOf('.') > 0 ? unlikely : likely).push(`${path}/`);
      else if (!index.get(name)?.push(path)) index.set(name, [path]);
    }
  }
  return index;
}

function rank(copy: string): number {
  const place = FIDELITY.indexOf(/(?:\.(\w+))?\.[sc]tex$/.exec(copy)?.[1] ?? '');
  return place < 0 ? FIDELITY.length : place;
}

/** Where an imported texture came from. One that is converted on its own has no project around it. */
export async function findImport({ files, path, container }: AssetContext): Promise<Import | undefined> {
  const [place, inContainer] = [files.path, path].map((candidate) => IMPORTED.exec(candidate)?.groups);
  if (!container || !place || !inContainer) return undefined;
  const { root, folder, stem, name } = place;
  const imported = await files.list(root + folder);
  const index = indexes.get(imported) ?? indexImports(files, root, folder);
  indexes.set(imported, index);
  for (const candidate of (await index).get(`${name}.import`) ?? []) {
    if (!UTF8.decode(await files.read(root + candidate)).includes(stem)) continue;
    const copies = imported.filter((other) => other.startsWith(`${stem}.`) && /\.[sc]tex$/.test(other));
    return {
      sourcePath: inContainer.root + candidate.slice(0, -'.import'.length),
      copies: copies.sort((one, other) => rank(one) - rank(other)).map((copy) => `${root}${folder}/${copy}`),
    };
  }
  return undefined;
}
