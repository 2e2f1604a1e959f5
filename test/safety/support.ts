import { cpSync, readdirSync, rmSync } from 'node:fs';
import { vi } from 'vitest';
import { NodeFileSystem } from '../../src/node/file-system.js';
import { openArchiveFile } from '../../src/node/index.js';
import { buildVpk } from '../formats/engines/vpk.js';
import { buildArf, filesFrom } from '../support/builders.js';
import { bytesOf, field, le32, textOf } from '../support/bytes.js';

export const sectors = (text, count) => text.padEnd(count * 2048, '\0');
/** An IMG of version 1 is two files, a directory and its data, which must change together. */
export const IMG = {
  'x.dir': bytesOf(le32(0), le32(1), field('a.txt', 24), le32(1), le32(1), field('b.txt', 24)),
  'x.img': bytesOf(sectors('a', 1), sectors('b', 1)),
};
export const GROWN = sectors('grown', 3);

export const arf = (contents) => buildArf(filesFrom(contents));
/** `test_dir.vpk` and two parts, among which the entries take turns. */
export const vpk = (contents) => buildVpk(filesFrom(contents), { parts: 2 });
export const within = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

export async function contentsOf(path, options) {
  const archive = await openArchiveFile(path, options);
  try {
    const contents = {};
    for (const entry of archive.entries) contents[entry.path] = textOf(await archive.read(entry));
    return contents;
  } finally {
    archive.close();
  }
}

export const leftovers = (root) =>
  readdirSync(root, { recursive: true }).filter((path) => /\.tmp|grafs-commit/.test(path));

/** Gives every file a new inode and new times, as moving the folder to another disk does. */
export function moveToAnotherDisk(folder) {
  for (const [from, to] of [
    [folder, `${folder}-moving`],
    [`${folder}-moving`, folder],
  ]) {
    cpSync(from, to, { recursive: true });
    rmSync(from, { recursive: true });
  }
}

class Killed extends Error {}

/**
 * Runs `work` as if its process died before its nth change to the disk: neither that change nor any later one happens.
 * Returns whether it got that far. From then on this process's workspaces count as abandoned.
 */
export async function killedAt(nth, work) {
  const { prototype } = NodeFileSystem;
  let changes = 0;
  const spies = ['write', 'makeFolder', 'move', 'remove', 'link'].map((method) => {
    const original = prototype[method];
    return vi.spyOn(prototype, method).mockImplementation(function (...args) {
      return ++changes >= nth ? Promise.reject(new Killed()) : original.apply(this, args);
    });
  });
  try {
    await work();
  } catch (error) {
    if (changes < nth) throw error;
  } finally {
    for (const spy of spies) spy.mockRestore();
    vi.spyOn(prototype, 'isRunning').mockResolvedValue(false);
  }
  return changes >= nth;
}
