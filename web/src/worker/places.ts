import {
  BLOB_SCRATCH,
  forgetBuffers,
  GrafsError,
  loadScript,
  openGame,
  PooledBlob,
  parseNameList,
  type Source,
  Tree,
} from 'grafs';
import type { Item, Place, Step, Workspace } from '../protocol.js';

let workspace: Workspace = { name: '', files: [], settings: {} };
let root: Promise<Tree> | undefined;
/** The archives on the way to the place that was asked for last. */
let trail: { id: number; tree: Tree }[] = [];

export function setWorkspace(next: Workspace): void {
  workspace = next;
  root = undefined;
  trail = [];
}

/** The dropped files as a game's folder. Nothing that is read from it comes from an earlier look at a file. */
export async function openWorkspace(): Promise<Tree> {
  const { name, files, settings } = workspace;
  const sources = files.map(({ path, file }) => [path, new PooledBlob(file, path)] as const);
  forgetBuffers();
  return new Tree(
    await openGame(name, sources, { ...settings, names: parseNameList(settings.names ?? ''), scratch: BLOB_SCRATCH }),
  );
}

/** What an unsaved change has put in an entry's place. */
export function unsavedContent({ path, content }: Item): Source | undefined {
  return content && new PooledBlob(content, path);
}

export function inputOf(tree: Tree, item: Item): ReturnType<Tree['input']> {
  return tree.input(item.path, unsavedContent(item));
}

export async function scriptOf({ script }: Step): Promise<Awaited<ReturnType<typeof loadScript>> | undefined> {
  return script && loadScript(script.bytes, { name: script.name });
}

export async function openPlace(place: Place): Promise<Tree> {
  root ??= openWorkspace();
  const known = trail;
  let tree = await root;
  for (const [depth, step] of place.entries()) {
    const remembered = known.find(({ id }) => id === step.id)?.tree;
    const content = unsavedContent(step);
    if (!remembered) tree.setReading([step.path], { format: await scriptOf(step) });
    tree = remembered ?? (await tree.child(step.path, content && new Map([[step.path, content]])));
    if (!remembered) known.splice(depth, known.length, { id: step.id, tree });
  }
  return tree;
}

/** A dropped file's size and time, as a record has them. */
export function versionOf(path: string): string | undefined {
  const file = workspace.files.find((each) => each.path === path)?.file;
  return file instanceof File ? `${file.size}:${file.lastModified}` : undefined;
}

/** A browser refuses to read a File that changed on disk. A download of it would just fail, so ask beforehand. */
export function requireUnchanged({ archive }: Tree, path: string): void {
  forgetBuffers();
  try {
    archive.find(path)?.source.head(1);
  } catch (cause) {
    const hint = 'Nothing was written. Open the file again, then repeat what you did.';
    throw new GrafsError('conflict', 'it was changed, moved or deleted after you opened it', {
      file: path,
      hint,
      cause,
    });
  }
}
