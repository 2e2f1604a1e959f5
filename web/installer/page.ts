import { BlobAccess, type FolderAccess, HandleAccess } from '../../src/files/browser/index.js';
import { joinPath } from '../../src/files/helpers.js';
import { baseName, folderOfPath, latin1Bytes } from '../../src/io/index.js';
import type { ModResult } from '../../src/mods/install.js';
import { connect } from './calls.js';
import type { Job, PageCalls, WorkerCalls } from './worker.js';

declare const showDirectoryPicker: ((options: { mode: 'readwrite' }) => Promise<FileSystemDirectoryHandle>) | undefined;

function element<Kind extends HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/** Strings become text nodes, so nothing from the mod can become markup. */
function listOf(items: (string | Node)[]): HTMLElement {
  const list = document.createElement('ul');
  for (const item of items) list.appendChild(document.createElement('li')).append(item);
  return list;
}

function show(state: 'working' | 'done' | 'failed', text: string, ...more: Node[]): void {
  const status = element('status');
  status.className = state;
  status.replaceChildren(Object.assign(document.createElement('p'), { textContent: text }), ...more);
}

function askConsent(programs: string[]): Promise<boolean> {
  const dialog = element<HTMLDialogElement>('consent');
  element('programs').replaceChildren(listOf(programs));
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === 'yes');
  });
}

function remarks({ merged, notes }: ModResult): string[] {
  return [...merged.map((path) => `${path} was merged with the other changes to it.`), ...notes];
}

/** Gives each file the path that the mod knows it by. The others, an archive's parts, go beside the first. */
function placeFiles(files: File[], needed: string[]): [string, File][] {
  if (files.length === 1 && needed.length === 1) return [[needed[0], files[0]]];
  const free = new Set(needed);
  const placed = files.map((file): [string, File] => {
    const path = [...free].find((each) => baseName(each).toLowerCase() === file.name.toLowerCase());
    free.delete(path as string);
    return [path ?? joinPath(folderOfPath(needed[0] ?? ''), file.name), file];
  });
  if (free.size > 0) throw new Error(`Choose all of the files at once. Missing: ${[...free].join(', ')}`);
  return placed;
}

async function downloadOf(access: FolderAccess, path: string): Promise<Node | string> {
  const file = await access.get(path);
  if (!(file instanceof Blob)) return `Delete ${path}`;
  const href = URL.createObjectURL(file.slice(0, file.size, 'application/octet-stream'));
  return Object.assign(document.createElement('a'), { href, download: baseName(path), textContent: `Save ${path}` });
}

/** `code` is the address of this same program, which the worker runs too. */
export function startPage(code: string): void {
  let access: FolderAccess;
  const calls: PageCalls = {
    access: (method, args) => Reflect.apply(access[method], access, args),
    async showProgress({ phase, done, total }) {
      if (element('status').className !== 'working') return;
      show('working', `Working: ${phase}${total > 0 ? ` ${Math.floor((done / total) * 100)}%` : ''}`);
    },
    askConsent,
  };
  const worker = connect<WorkerCalls>(new Worker(code), calls);
  const loading = worker.load(new Blob([latin1Bytes(atob(element('mod').textContent)) as BlobPart]));
  const controls = element<HTMLFieldSetElement>('controls');
  const job = (folderName: string): Job => ({
    folderName,
    key: element<HTMLInputElement>('key').value.trim() || undefined,
  });

  const run = async (work: () => Promise<void>): Promise<void> => {
    controls.disabled = true;
    window.onbeforeunload = (event) => event.preventDefault();
    show('working', 'Working…');
    try {
      await work();
    } catch (error) {
      const { name, message, hint = '' } = error as Error & { hint?: string };
      // The command line's flags mean nothing here.
      const advice = hint.split(/(?<=\.) /).filter((sentence) => !sentence.includes('--'));
      show(
        'failed',
        name === 'AbortError' ? 'No folder was chosen.' : `That did not work: ${message}. ${advice.join(' ')}`,
      );
    } finally {
      controls.disabled = false;
      window.onbeforeunload = null;
    }
  };
  const chooseFolder = async (): Promise<Job> => {
    const handle = await (showDirectoryPicker as NonNullable<typeof showDirectoryPicker>)({ mode: 'readwrite' });
    access = new HandleAccess(handle);
    await loading;
    return job(handle.name);
  };
  const patchFiles = async (files: File[]): Promise<void> => {
    access = new BlobAccess(placeFiles(files, await loading));
    const result = await worker.install({ ...job(''), isExcerpt: true });
    const links = await Promise.all(result.files.map((path) => downloadOf(access, path)));
    const text = "Done. Keep a copy of your own files, then put these in their place in the game's folder:";
    show('done', links.length > 0 ? text : 'These files have the mod already.', listOf([...links, ...remarks(result)]));
  };

  element('install').onclick = () =>
    run(async () => {
      const result = await worker.install(await chooseFolder());
      show(
        'done',
        result.wasInstalled && result.files.length === 0 ? 'It is installed already.' : 'Installed.',
        listOf(remarks(result)),
      );
    });
  element('uninstall').onclick = () =>
    run(async () => {
      const { wiped } = await worker.uninstall(await chooseFolder());
      show('done', 'Uninstalled.', listOf(wiped.map((path) => `${path} stays as a patch left it.`)));
    });
  const picker = element<HTMLInputElement>('files');
  picker.onchange = async () => {
    await run(() => patchFiles([...(picker.files ?? [])]));
    picker.value = '';
  };
  element('new-files').onclick = () => run(() => patchFiles([]));

  element('folder').hidden = typeof showDirectoryPicker !== 'function';
  void run(async () => {
    const needed = await loading;
    element('needed').replaceChildren(listOf(needed));
    element('hand-over').hidden = needed.length === 0;
    element('new-files').hidden = needed.length > 0;
    element('status').className = '';
    element('status').replaceChildren();
  });
  // Files may have been chosen while the program was being unpacked.
  if (picker.files?.length) picker.onchange(new Event('change'));
}
