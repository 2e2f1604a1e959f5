import { batch, effect } from '@preact/signals';
import {
  baseName,
  type DroppedFile,
  type JobOptions,
  type NestedPath,
  type ProjectFiles,
  type ReadingSettings,
  type Recognised,
  type UserScript,
} from 'grafs';
import { count } from '../format.js';
import { hasUnsaved, pending, resetChanges } from './changes.js';
import { client, type View } from './client.js';
import { draftFrom } from './drafts.js';
import { offerToInstall } from './game.js';
import { failedTo, inTurn, notice, runJob, tell } from './jobs.js';
import { leaveKept, offerKept } from './kept.js';
import { isAsset } from './kinds.js';
import { enter, isSound, show, unopened } from './navigate.js';
import { withoutTopFolder } from './pick.js';
import { stored, typeOf } from './rows.js';
import { givenScript, isScript, loadScripts, mainScript } from './scripts.js';
import { activeRow, select } from './selection.js';
import { gameFolder, level, place, question, readers, recognised, screen, typed, workspace } from './session.js';
import { subject } from './workbench.js';

/** Up to so many files are looked through for archives before they are shown. */
const SURVEYED_FIRST = 200;

/** Runs `action`, unless the user would rather keep their unsaved changes. Those that are still being made count too. */
export async function afterDiscarding(action: () => void): Promise<void> {
  await inTurn(() => {});
  const unsaved = (hasUnsaved.value ? pending.value.length : 0) + typed.value.size;
  if (unsaved === 0) action();
  else {
    const [title, text] = [
      `Discard ${count(unsaved, 'unsaved change')}?`,
      'Your edits are not in any saved archive yet.',
    ];
    question.value = { title, text, yes: 'Discard', no: 'Keep editing', run: action };
  }
}

function discardEdits(): void {
  resetChanges();
  typed.value = new Map();
}

function clear(): void {
  leaveKept();
  discardEdits();
  readers.value = new Map();
  subject.value = undefined;
  gameFolder.value = undefined;
}

export function closeWorkspace(): void {
  batch(() => {
    clear();
    show([]);
    workspace.value = undefined;
    tell(undefined);
  });
}

/** Makes `files` the open ones, once they have been read. `adopt` makes the rest of the state fit them. */
async function load(files: ProjectFiles, options: JobOptions, adopt: () => void): Promise<true> {
  const view = { files, edits: { changes: [], readers: new Map() } };
  const isQuick = files.files.length <= SURVEYED_FIRST;
  const found = isQuick ? await client.call('survey', undefined, options, view) : [];
  const listing = await client.call('list', { place: [] }, options, view);
  batch(() => {
    adopt();
    workspace.value = files;
    recognised.value = byPath(found);
    show([{ place: [], listing, ground: '' }]);
  });
  if (!isQuick) surveyMeanwhile(view);
  return true;
}

function byPath(found: Recognised[]): Map<string, Recognised> {
  return new Map(found.map((file) => [file.path, file]));
}

/** A browser takes a millisecond or more to open each file, so a large game is on show before its archives are known. */
function surveyMeanwhile(view: View): void {
  const controller = new AbortController();
  const stop = effect(() => {
    if (workspace.value !== view.files) controller.abort();
  });
  client
    .call('survey', undefined, { signal: controller.signal }, view)
    .then((found) => {
      recognised.value = byPath(found);
    })
    // Each file still says what it is when it is selected.
    .catch(() => {})
    .finally(stop);
}

/** Reads everything again, and returns to the archive that was open or that had failed to open. */
export async function reload(files: ProjectFiles, edits: 'keep' | 'discard'): Promise<void> {
  const [failed, here, active, shown] = [unopened.value, place.value, activeRow.value?.path, screen.value];
  const adopt = edits === 'keep' ? () => {} : discardEdits;
  if (!(await runJob('Reading the files again', (options) => load(files, options, adopt), failedTo('read the files'))))
    return;
  // A numbered part is no archive itself. The index that has just joined it is.
  const index = failed?.missingParts.find((name) => recognised.value.get(name)?.isMinor === false);
  if (here.length === 0 || (await enter(here))) select(active);
  if (failed) await enter(index ? [index] : failed.place, failed.reader);
  if (shown === 'workbench') screen.value = shown;
}

export function applySettings(settings: ReadingSettings): Promise<void> {
  const now = workspace.value as ProjectFiles;
  return reload({ ...now, settings }, changesPaths(settings) ? 'discard' : 'keep');
}

/** Whether entries may be called otherwise, so that unsaved changes would no longer fit. */
export function changesPaths({ encoding = 'utf-8', names }: ReadingSettings): boolean {
  const now = workspace.value?.settings ?? {};
  return encoding !== (now.encoding ?? 'utf-8') || names !== now.names;
}

/** Adds the files to those that are open, if one is a part that an archive is waiting for. */
export function joinMissingParts(dropped: DroppedFile[]): boolean {
  const now = workspace.value;
  const wanting =
    unopened.value ?? (level.value && { place: place.value, missingParts: level.value.listing.missingParts });
  if (!now || wanting?.place.length !== 1) return false;
  const folder = wanting.place[0].slice(0, -baseName(wanting.place[0]).length);
  const wanted = new Map(wanting.missingParts.map((name) => [baseName(name).toLowerCase(), name]));
  const nameOf = ({ path }: DroppedFile): string | undefined => wanted.get(baseName(path).toLowerCase());
  if (!dropped.some(nameOf)) return false;
  const known = new Set(now.files.map(({ path }) => path.toLowerCase()));
  const parts = withoutTopFolder(dropped)
    .files.map((each) => ({ path: folder + (nameOf(each) ?? each.path), file: each.file }))
    .filter(({ path }) => !known.has(path.toLowerCase()));
  reload({ ...now, files: [...now.files, ...parts] }, 'keep');
  return true;
}

/** Whether the files are scripts, with at most the lists and notes that come with those. */
export function areScripts(files: DroppedFile[]): boolean {
  const others = files.filter(
    (file) => !isScript(file) && !/\.(txt|md|inc|lst)$|(^|\/)(\.git|LICENSE|README)/i.test(file.path),
  );
  return files.some(isScript) && (others.length === 0 || others.length * 10 < files.filter(isScript).length);
}

/** Opens what was dropped or chosen: archives, a game's folder, scripts, or a mix of those. */
export function openFiles(dropped: DroppedFile[]): void {
  if (dropped.length === 0 || joinMissingParts(dropped)) return;
  if (areScripts(dropped)) openScripts(dropped);
  else if (dropped.length === 1 && typeOf(dropped[0].path) === 'grafsmod') offerToInstall(dropped[0]);
  else afterDiscarding(() => openWorkspace(dropped));
}

/** What `update` and `restore` keep in a game's folder is no part of the game. */
export function withoutBackups(files: DroppedFile[]): DroppedFile[] {
  const paths = new Set(files.map(({ path }) => path));
  const isKept = (path: string): boolean => /\.(bak|edited)\d*$/.test(path) && paths.has(path.replace(/\.\w+$/, ''));
  return files.filter(({ path }) => !/(^|\/)\.grafs/.test(path) && !isKept(path));
}

export async function openWorkspace(dropped: DroppedFile[]): Promise<void> {
  const { files: all, folder } = withoutTopFolder(dropped);
  const files = folder ? withoutBackups(all) : all.filter((file) => !isScript(file));
  const next: ProjectFiles = { name: folder ?? 'Files', files, isFolder: folder !== undefined, settings: {} };
  let script: UserScript | undefined;
  const work = async (options: JobOptions): Promise<true> => {
    script = mainScript(await loadScripts(all));
    if (script) give(script);
    return load(next, options, clear);
  };
  if (!(await runJob(`Opening ${files.length === 1 ? files[0].path : next.name}`, work, failedTo('open the files'))))
    return;
  const resume = await offerKept(next, afterDiscarding);
  if (!resume?.place) await enterTheObvious(next, folder ? undefined : script);
  else if (resume.place.length > 0) await enter(resume.place);
  if (resume) tell(resume.notice);
}

function give(script: UserScript): void {
  givenScript.value = script;
  draftFrom(script);
}

/** A lone archive opens by itself. A lone picture, sound or model is shown. */
async function enterTheObvious({ isFolder }: ProjectFiles, script?: UserScript): Promise<void> {
  const files = stored.value;
  const archives = [...recognised.value.values()].filter(({ isMinor }) => !isMinor);
  const [file] = files;
  if (files.length === 1) select(file.path);
  if (files.length === 1 && script) return void (await enter([file.path], script));
  const isShown = files.length === 1 && archives.length === 0 && (recognised.value.has(file.path) || isAsset(file));
  const path = files.length === 1 ? file.path : !isFolder && archives.length === 1 ? archives[0].path : undefined;
  if (path === undefined || isShown) return;
  const earlier = archives.length === 1 ? givenScript.value : undefined;
  const isTried = earlier !== undefined && !triedScripts.has(earlier);
  if (earlier && (await fits([path], earlier))) return void (await enter([path], earlier));
  if ((await enter([path])) && isTried && !notice.value) {
    tell({
      tone: 'done',
      title: `Opened as ${level.value?.listing.format}`,
      text: `${earlier.name} does not fit this file.`,
    });
  }
}

/** The scripts that have read a file, or been said not to. */
const triedScripts = new WeakSet<UserScript>();

async function fits(place: NestedPath, reader: UserScript): Promise<boolean> {
  const work = (options: JobOptions): Promise<boolean> =>
    client.call('list', { place, reader }, options).then(isSound, () => false);
  triedScripts.add(reader);
  return (await runJob(`Trying ${reader.name}`, work, failedTo('try the script'))) ?? false;
}

/** Loads scripts. One that comes alone is for the file that has just failed to open, or that is selected or open. */
export async function openScripts(files: DroppedFile[]): Promise<void> {
  const loaded = await runJob('Reading the scripts', () => loadScripts(files), failedTo('read the scripts'));
  if (!loaded?.length) return;
  const script = mainScript(loaded);
  if (script) give(script);
  if (script && screen.value === 'workbench') return;
  const [failed, row] = [unopened.value?.place, activeRow.value];
  const selected = row && !isAsset(row) ? [[...place.value, row.path]] : [];
  if (failed && !script) return void (await enter(failed));
  for (const target of script ? [...(failed ? [failed] : []), ...selected, place.value] : []) {
    if (script && target.length > 0 && (await fits(target, script))) return void (await enter(target, script));
  }
  if (script) triedScripts.delete(script);
  const unread = failed ?? (place.value.length > 0 ? place.value : undefined);
  const misfit = script && unread ? `It does not fit ${baseName(unread[unread.length - 1])}. ` : '';
  tell({
    tone: 'done',
    title: `Loaded ${script?.name ?? count(loaded.length, 'script')}`,
    text: script
      ? `${misfit}Now drop the archive that it reads.`
      : 'They are searched for each file that no format reads.',
    actions: script && unread ? [{ label: 'Try it all the same', run: () => enter(unread, script) }] : [],
  });
}

export async function openExample(name: string): Promise<void> {
  const work = (options: JobOptions): Promise<DroppedFile[]> => client.call('example', name, options);
  const files = await runJob('Making the example', work, failedTo('make the example'));
  if (files) await openWorkspace(files);
}
