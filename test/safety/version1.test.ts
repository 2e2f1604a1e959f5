import { readFileSync, utimesSync } from 'node:fs';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { removedEntries } from '../../src/commit/index.js';
import { NodeFileSystem } from '../../src/node/file-system.js';
import { restoreArchiveFile, updateArchiveFile } from '../../src/node/index.js';
import { bytesOf } from '../support/bytes.js';
import { sandbox } from '../support/cli.js';
import { arf, contentsOf, leftovers } from './support.js';

// Two folders as grafs 0.1.0 left them. In `updated` it has changed d/a.txt in an ARF and a VPK, and removed d/c.txt
// from the ARF. In `killed` it died between the two renames of the VPK's update.
const FOLDERS = JSON.parse(readFileSync(new URL('fixtures/version1.json', import.meta.url), 'utf8'));
const ORIGINAL = { 'd/a.txt': 'a0', 'd/b.txt': 'b0', 'd/c.txt': 'c0' };

/** Version 1 went by times. `shift` makes the folder a copy from that many seconds later. */
function unpack(name, shift) {
  const box = sandbox();
  const files = Object.entries(FOLDERS[name]);
  const copied = Math.max(...files.map(([, { modified }]) => modified)) / 1000 + shift;
  for (const [path, { base64, modified }] of files) {
    box.write({ [path]: Buffer.from(base64, 'base64') });
    utimesSync(box.path(path), copied, shift ? copied : modified / 1000);
  }
  return { ...box, copied };
}

// Another process may have the id of the one that was killed.
beforeEach(() => void vi.spyOn(NodeFileSystem.prototype, 'isRunning').mockResolvedValue(false));

describe.each([
  ['with its times', 0],
  ['copied since', 86_400],
])('a folder of version 1, %s', (_, shift) => {
  test.each(['x.arf', 'test_dir.vpk'])('%s is restored, also after further edits', async (name) => {
    for (const edits of [0, 2]) {
      const box = unpack('updated', shift);
      for (const other of ['x.arf', 'test_dir.vpk'].slice(0, edits))
        await updateArchiveFile(box.path(other), { put: { 'd/b.txt': bytesOf('b2') } });
      await restoreArchiveFile(box.path(name));
      expect([await contentsOf(box.path(name)), box.list().filter((path) => /bak2/.test(path))]).toEqual([
        ORIGINAL,
        [],
      ]);
      expect(await removedEntries(new NodeFileSystem(box.root), 'x.arf')).toEqual(new Set(['d/c.txt']));
    }
  });

  test('a patch of the same size is not undone', async () => {
    const box = unpack('updated', shift);
    const patch = box.read('x.arf');
    patch[patch.length - 1] ^= 1;
    box.write({ 'x.arf': patch });
    utimesSync(box.path('x.arf'), box.copied, box.copied + 3600);
    await expect(restoreArchiveFile(box.path('x.arf'))).rejects.toMatchObject({ code: 'refused' });
    box.write({ 'x.arf': arf({ other: 'size' }) });
    await expect(restoreArchiveFile(box.path('x.arf'))).rejects.toMatchObject({ code: 'refused' });
  });

  test('an update that was killed is finished, and can be restored', async () => {
    const box = unpack('killed', shift);
    expect(await contentsOf(box.path('test_dir.vpk'))).toEqual({ ...ORIGINAL, 'd/a.txt': 'a1' });
    await restoreArchiveFile(box.root);
    expect([await contentsOf(box.path('test_dir.vpk')), leftovers(box.root)]).toEqual([ORIGINAL, []]);
  });
});
