import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { commit, listBackups, type Workspace, withWorkspace } from '../../commit/index.js';
import { withFile } from '../../files/helpers.js';
import { type Source, toSource } from '../../io/index.js';
import type { BundleSums } from '../../road/addressables/catalog.js';
import { catalogsAbove, sumsIfSound, updatedCatalog } from '../../road/addressables/index.js';
import { NodeFileSystem } from '../file-system.js';
import { ifPossible } from '../system-errors.js';

const isFile = (path: string): boolean => ifPossible(() => statSync(path).isFile()) === true;

async function catalogsOf(bundle: string): Promise<string[]> {
  const fileNames = (folder: string): string[] =>
    (ifPossible(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((child) =>
      child.isFile() ? child.name : [],
    );
  const paths = await catalogsAbove(dirname(bundle), { parentOf: dirname, join, fileNames });
  return paths.filter((path) => path !== bundle);
}

/**
 * Runs `change`, which replaces one Unity bundle, and keeps the Addressables catalogues above it right. They lie
 * outside the bundle's folder and cannot be swapped with it, so in between their CRC is zero, which the game does not
 * check. `held` is the workspace of the bundle's folder, if the caller has it.
 */
export async function keepingCatalogs<Result>(
  bundle: string,
  change: () => Promise<Result>,
  note: (message: string) => void,
  held?: Workspace,
): Promise<Result> {
  const paths = await catalogsOf(bundle);
  if (paths.length === 0 || !isFile(bundle)) return change();
  const sums = (): Promise<BundleSums[]> =>
    withFile(new NodeFileSystem(dirname(bundle)), basename(bundle), sumsIfSound);
  const save = (path: string, content: Source): Promise<unknown> => {
    const write = (workspace: Workspace): Promise<unknown> =>
      commit(workspace, { writes: new Map([[basename(path), content]]) });
    return held && dirname(path) === dirname(bundle)
      ? write(held)
      : withWorkspace(new NodeFileSystem(dirname(path)), {}, write);
  };
  const before = await sums();
  const checking = new Map<string, Source>();
  for (const path of paths) {
    const catalog = toSource(readFileSync(path), path);
    const unchecked = await updatedCatalog(
      catalog,
      before,
      before.map(({ size }) => ({ size, crc: 0 })),
    );
    if (!unchecked) continue;
    await save(path, unchecked);
    checking.set(path, catalog);
  }
  try {
    return await change();
  } finally {
    const after = checking.size > 0 ? await sums() : [];
    for (const [path, catalog] of checking) {
      const isSame = after[0]?.crc === before[0].crc;
      await save(path, (isSame ? undefined : await updatedCatalog(catalog, before, after)) ?? catalog);
      if (!isSame) note(`the bundle's CRC was updated in ${path}`);
    }
  }
}

/** The same around a restore, which changes nothing where the file has no backup. */
export async function restoringWithCatalogs<Result>(file: string, restore: () => Promise<Result>): Promise<Result> {
  const mayChange =
    isFile(file) &&
    (await catalogsOf(file)).length > 0 &&
    (await listBackups(new NodeFileSystem(dirname(file)), basename(file))).length > 0;
  return mayChange ? keepingCatalogs(file, restore, () => {}) : restore();
}
