import { readdirSync, rmSync, statSync, utimesSync } from 'node:fs';

// No program can answer the browser's question whether a page may write to a folder. So the picker gives a folder of
// the browser's private file system, whose handles are real ones, and these helpers copy it to and from the disk.

export const PICKED_FOLDER = `window.showDirectoryPicker = async () =>
  (await navigator.storage.getDirectory()).getDirectoryHandle('Game', { create: true })`;

/** Makes a folder of the sandbox what the picked one is, down to the files' times. */
export async function copyFromPicked(page, box, folder) {
  const files = await page.evaluate(async () => {
    const found = [];
    const visit = async (handle, prefix) => {
      for await (const [name, child] of handle) {
        const file = child.kind === 'file' && (await child.getFile());
        if (file) found.push([prefix + name, [...new Uint8Array(await file.arrayBuffer())], file.lastModified]);
        else await visit(child, `${prefix}${name}/`);
      }
    };
    await visit(await showDirectoryPicker(), '');
    return found;
  });
  rmSync(box.path(folder), { recursive: true, force: true });
  for (const [path, bytes, time] of files) {
    box.write({ [`${folder}/${path}`]: Uint8Array.from(bytes) });
    // Half a millisecond more keeps the seconds' rounding from going below it.
    utimesSync(box.path(folder, path), (time + 0.5) / 1000, (time + 0.5) / 1000);
  }
}

/** Makes the picked folder what a folder of the sandbox is. A file of either then passes for the other's. */
export async function copyToPicked(page, box, folder) {
  const files = readdirSync(box.path(folder), { recursive: true })
    .filter((path) => statSync(box.path(folder, path)).isFile())
    .map((path) => [path.replaceAll('\\', '/'), [...box.read(`${folder}/${path}`)]]);
  await page.evaluate(async (files) => {
    const root = await showDirectoryPicker();
    for (const name of await Array.fromAsync(root.keys())) await root.removeEntry(name, { recursive: true });
    for (const [path, bytes] of files) {
      const steps = path.split('/');
      let parent = root;
      for (const step of steps.slice(0, -1)) parent = await parent.getDirectoryHandle(step, { create: true });
      const stream = await (await parent.getFileHandle(steps.at(-1), { create: true })).createWritable();
      await stream.write(Uint8Array.from(bytes));
      await stream.close();
    }
  }, files);
  await copyFromPicked(page, box, folder);
}
