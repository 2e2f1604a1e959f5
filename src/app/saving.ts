import { type EditOptions, type JobOptions, Meter } from '../archive/index.js';
import { baseName, GrafsError, type Source, splitExtension } from '../io/index.js';
import { toBlob } from '../library/edit.js';
import { ZipWriter } from '../library/zip-writer.js';
import { type StagedGame, stageGame } from '../road/stage-game.js';
import type { Project } from './project.js';
import { nestedChanges } from './staging.js';
import type { Download } from './state.js';

export interface Saved {
  /** Undefined if the changes turn out to change nothing. */
  download?: Download;
  paths: string[];
  notes: string[];
}

export function editOptions({ edits }: Project, job: JobOptions): EditOptions {
  return { ...job, force: edits.changes.some(({ isForced }) => isForced) };
}

/** The unsaved changes as new contents of the user's files. They are still to be verified. */
export async function stageAll(project: Project, job: JobOptions): Promise<StagedGame> {
  const { changes } = project.edits;
  await project.requireUnchanged(changes.map(({ place, path }) => place[0] ?? path));
  return stageGame(await project.openStored(), nestedChanges(changes), editOptions(project, job));
}

export function hasBundle({ writes }: StagedGame): boolean {
  return [...writes.values()].some((content) => content.startsWith('UnityFS'));
}

/** A browser sees only the files that it was given, so it cannot tell whether a catalogue lies above a lone bundle. */
export function catalogNotes({ given }: Project, staged: StagedGame): string[] {
  if (given.isFolder || !hasBundle(staged)) return [];
  return [
    'If this bundle lies below StreamingAssets/aa, the game checks it against a catalogue there. Open the game’s whole folder to have that updated too.',
  ];
}

/** Builds and verifies the new archives. The user's files are only read. */
export async function save(project: Project, _: undefined, job: JobOptions): Promise<Saved> {
  const staged = await stageAll(project, job);
  const { writes, deletions, verify, summary } = staged;
  if (deletions.length > 0) {
    const hint = 'Save into the game, make a mod, or take that change back.';
    throw new GrafsError('refused', 'a download cannot remove or rename a file of the folder', {
      file: deletions[0],
      hint,
    });
  }
  await verify(writes);
  const paths = [...writes.keys()];
  await project.requireUnchanged(paths);
  const download = paths.length > 0 ? await bundle(writes, '-edited', job) : undefined;
  return { paths, download, notes: [...summary.notes, ...catalogNotes(project, staged)] };
}

/** One file by itself, or several as a ZIP that is named after the first. */
export async function bundle(files: ReadonlyMap<string, Source>, suffix: string, job: JobOptions): Promise<Download> {
  const [[first, content]] = files;
  if (files.size === 1) return { name: baseName(first), blob: toBlob(content) };
  const zip = new ZipWriter();
  const meter = new Meter('writing', files.size, job);
  for (const [path, source] of files) {
    await zip.add(path, toBlob(source), job.signal);
    await meter.add(1);
  }
  return { name: `${splitExtension(baseName(first))[0]}${suffix}.zip`, blob: zip.finish() };
}
