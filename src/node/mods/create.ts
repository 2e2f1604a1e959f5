import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import type { EditOptions } from '../../archive/index.js';
import { commit, withWorkspace } from '../../commit/index.js';
import { GrafsError, keepAll, type Source, splitExtension } from '../../io/index.js';
import { createMod } from '../../mods/create.js';
import type { Manifest } from '../../mods/manifest.js';
import { NodeFileSystem, outputLocation, realLocation } from '../file-system.js';
import { isFolder } from '../inputs.js';
import { type FileOptions, requirePath } from '../open.js';
import { ifPossible, reporting } from '../system-errors.js';
import { type Games, openGames } from './games.js';

export interface CreateModFileOptions extends FileOptions, EditOptions {
  /** Where the `.grafsmod` goes. */
  output?: string;
  /** Where the installer page goes. */
  installer?: string;
  /** Where the overlay goes. In a folder, it gets the name that its engine needs. */
  overlay?: string;
  /** By default, that of the first file written. */
  name?: string;
  description?: string;
  /** Globs. Only the differences that match one go in. */
  only?: readonly string[];
  /** Globs of entries that the mod removes. A file that is missing from an extracted folder is no removal. */
  remove?: readonly string[];
}

export interface CreateModFileResult {
  /** Absent if only an overlay was made. */
  manifest?: Manifest;
  written: { path: string; size: number }[];
  backups: string[];
  notes: string[];
}

export function createModFile(
  original: string,
  edited: string,
  options: CreateModFileOptions,
): Promise<CreateModFileResult> {
  return reporting(undefined, async () => {
    const { output, installer, overlay } = options ?? {};
    const paths = [output, installer, overlay].filter((path) => path !== undefined);
    if (paths.length === 0) throw new GrafsError('usage', 'say where the mod is to go, with -o FILE');
    for (const path of [original, edited, ...paths]) requirePath(path);
    const name = options.name ?? splitExtension(basename(isFolder(paths[0]) ? realLocation(edited) : paths[0]))[0];
    const outputs = paths
      .flatMap((path) => ifPossible(() => realLocation(path)) ?? [])
      .filter((path) => !isFolder(path));
    const input = [original, edited].find((path) => outputs.includes(ifPossible(() => realLocation(path)) ?? ''));
    if (input) throw new GrafsError('usage', 'it cannot be both read and written', { file: input });

    const closers: (() => void)[] = [];
    try {
      const games = await openGames(original, edited, options, outputs, closers);
      const result: CreateModFileResult = { written: [], backups: [], notes: games.notes };
      // An extracted folder's edits have been chosen already.
      const chosen = { ...options, ...games, name, only: games.isExtracted ? undefined : options.only };
      const files = new Map<string, Source>();
      if (overlay !== undefined) files.set(...(await overlayFile(games, original, overlay, chosen, result.notes)));
      if (output !== undefined || installer !== undefined) {
        const { file, manifest, notes } = await createMod(games.original, games.edited, chosen);
        result.manifest = manifest;
        result.notes.push(...notes);
        if (output !== undefined) files.set(output, file);
        if (installer !== undefined) files.set(installer, await installerFile(games, file, manifest));
      }
      for (const [path, content] of files) {
        result.backups.push(...(await reporting(path, () => write(path, content, options))));
        result.written.push({ path, size: content.size });
      }
      return result;
    } finally {
      for (const close of closers) close();
    }
  });
}

async function overlayFile(
  games: Games,
  original: string,
  path: string,
  options: CreateModFileOptions & { name: string },
  notes: string[],
): Promise<[string, Source]> {
  const { createOverlay } = await import('../../mods/overlay.js');
  const fileName = isFolder(path) ? undefined : basename(path);
  const beside = games.archive === undefined ? undefined : readdirSync(dirname(original));
  const overlay = await createOverlay(games.original, games.edited, { ...options, fileName, beside });
  notes.push(`${overlay.variant ? `The overlay is of variant ${overlay.variant}. ` : ''}${overlay.usage}`);
  return [fileName ? path : join(path, overlay.fileName), overlay.file];
}

async function installerFile({ original }: Games, mod: Source, manifest: Manifest): Promise<Source> {
  const { installerPage } = await import('../../mods/installer-page.js');
  const template = readFileSync(createRequire(import.meta.url).resolve('#installer'), 'utf8');
  return keepAll(original.archive.context.scratch, installerPage(template, mod, manifest), 'the installer');
}

async function write(path: string, content: Source, job: EditOptions): Promise<string[]> {
  const location = await outputLocation(path);
  const files = new NodeFileSystem(dirname(location));
  const change = { writes: new Map([[basename(location), content]]), backups: 'always' as const };
  const { backups } = await withWorkspace(files, job, (workspace) => commit(workspace, change, job));
  return [...backups.values()].map((backup) => files.nameOf(backup));
}
