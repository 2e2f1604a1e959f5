import { crc32 } from '#platform/crc32';
import type { Archive } from '../../archive/index.js';
import type { BundleEntry } from '../../formats/unityfs/read.js';
import { folderOfPath, GrafsError, type Source, toSource } from '../../io/index.js';
import { updateArchive } from '../../library/edit.js';
import { openNested } from '../../library/nested.js';
import { openArchive } from '../../library/open.js';
import { type BundleSums, withNewSums } from './catalog.js';

// Unity's Addressables keep each bundle's CRC in a catalogue, in the bundle's folder or one above, and refuse to load
// a bundle that does not match it.

export const CATALOG_NAME: RegExp = /(^|\/)catalog[^/]*\.(json|bin|bundle)$/i;
const BUNDLE_SIGNATURE = 'UnityFS\0';

const isBundle = (source: Source): boolean => source.startsWith(BUNDLE_SIGNATURE);

/** A bundle lies in `aa/PLATFORM`, or a few folders below that. */
const FOLDERS_SEARCHED = 6;

/** The folders around a lone bundle, in the platform's own kind of path. */
export interface Folders {
  /** The topmost folder is its own parent. */
  parentOf(folder: string): string;
  join(folder: string, name: string): string;
  fileNames(folder: string): string[] | Promise<string[]>;
}

/** The paths of the catalogues that may check a bundle in `start`. */
export async function catalogsAbove(start: string, { parentOf, join, fileNames }: Folders): Promise<string[]> {
  const folders = new Set([start]);
  for (const folder of folders) if (folders.size < FOLDERS_SEARCHED) folders.add(parentOf(folder));
  const found: string[] = [];
  for (const folder of folders) {
    for (const name of await fileNames(folder)) if (CATALOG_NAME.test(name)) found.push(join(folder, name));
  }
  return found;
}

/** The CRC covers the unpacked files. Some bundles have padding between those, so it is given without and with that. */
async function sumsOf(bundle: Source): Promise<BundleSums[]> {
  const archive = await openArchive(bundle, { format: 'unityfs' });
  let [tight, padded, position] = [0, 0, 0];
  for (const entry of archive.entries) {
    const { node } = entry as unknown as BundleEntry;
    padded = crc32(new Uint8Array(Math.max(0, Math.min(node.offset - position, 4096))), padded);
    for await (const chunk of archive.chunks(entry)) [tight, padded] = [crc32(chunk, tight), crc32(chunk, padded)];
    position = node.offset + node.size;
  }
  return [tight, padded].map((crc) => ({ crc, size: bundle.size }));
}

/** A damaged bundle that is being replaced has no sums, and no catalogue can be shown to mean it. */
export async function sumsIfSound(bundle: Source): Promise<BundleSums[]> {
  if (!isBundle(bundle)) return [];
  return sumsOf(bundle).catch((error) =>
    error instanceof GrafsError && error.code !== 'system' ? [] : Promise.reject(error),
  );
}

/** The catalogue with a bundle's new sums, or nothing if it does not check that bundle. */
export async function updatedCatalog(
  catalog: Source,
  before: BundleSums[],
  after: BundleSums[],
): Promise<Source | undefined> {
  if (isBundle(catalog)) return updatedPackedCatalog(catalog, before, after);
  for (const [index, sums] of before.slice(0, after.length).entries()) {
    const patched = withNewSums(catalog.read(), sums, after[index]);
    if (patched) return toSource(patched, catalog.name);
  }
  return undefined;
}

/** A build may pack its catalogue as the one TextAsset of a bundle. */
async function updatedPackedCatalog(
  catalog: Source,
  before: BundleSums[],
  after: BundleSums[],
): Promise<Source | undefined> {
  const bundle = await openArchive(catalog, { format: 'unityfs' });
  if (bundle.entries.length !== 1) return undefined;
  const objects = await openNested(bundle, bundle.entries[0]);
  const text = objects.entries.find(({ path }) => path.startsWith('TextAsset/'));
  const updated = text && (await updatedCatalog(await objects.content(text), before, after));
  if (!updated) return undefined;
  const inner = await updateArchive(objects, { put: [[text.path, updated]] });
  return (await updateArchive(bundle, { put: [[bundle.entries[0].path, inner.archive]] })).archive;
}

/** Adds to `put`, the new contents of a game's or an archive's entries, each catalogue there that checks one of them. */
export async function updateCatalogs(container: Archive, put: Map<string, Source>): Promise<void> {
  const catalogs = container.entries.filter(({ path }) => CATALOG_NAME.test(path));
  for (const [path, content] of [...put]) {
    const entry = container.find(path);
    const above = catalogs.filter(
      (catalog) => catalog !== entry && `/${path}`.startsWith(`/${folderOfPath(catalog.path)}/`.replace('//', '/')),
    );
    if (!entry || above.length === 0 || !isBundle(content)) continue;
    const [before, after] = [await sumsIfSound(await container.content(entry)), await sumsIfSound(content)];
    for (const catalog of above) {
      const updated = await updatedCatalog(put.get(catalog.path) ?? (await container.content(catalog)), before, after);
      if (updated) put.set(catalog.path, updated);
    }
  }
}
