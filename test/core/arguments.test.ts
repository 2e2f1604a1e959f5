import { expect, test } from 'vitest';
import * as grafs from '../../src/index.js';
import * as node from '../../src/node/index.js';
import { arf } from '../safety/support.js';
import { sandbox } from '../support/cli.js';

const BYTES = arf({ 'a.txt': 'a' });

test.each(
  Object.entries({
    updateArchive: (archive) => grafs.updateArchive(archive, { remove: ['a.txt'] }),
    diffArchives: async (archive) => grafs.diffArchives(await grafs.openArchive(BYTES), archive),
    openNested: (archive) => grafs.openNested(archive, 'a.txt'),
    convertEntry: (archive) => grafs.convertEntry(archive, 'a.txt'),
    verifyArchive: (archive) => grafs.verifyArchive(archive),
    grepArchive: (archive) => node.grepArchive(archive, 'a'),
    extractArchive: (archive) => node.extractArchive(archive, sandbox().path('out')),
  }),
)('%s says how to get an archive from a path, bytes or a promise', async (_, call) => {
  for (const [given, hint] of [
    ['x.arf', 'openArchiveFile'],
    [BYTES, 'openArchive'],
    [grafs.openArchive(BYTES), 'Await'],
  ] as const) {
    await expect(call(given)).rejects.toMatchObject({ code: 'usage', hint: expect.stringContaining(hint) });
  }
});

test.each(
  Object.entries({
    'a folder in place of the options of an update': (box) =>
      node.updateArchiveFile(box.path('x.arf'), box.path('dir')),
    'a folder in place of the options of an extraction': (box) =>
      node.extractFiles([box.path('x.arf')], box.path('dir')).next(),
    'a number as a folder': (box) => node.updateArchiveFile(box.path('x.arf'), { folder: 5 as never }),
    'no folder to pack': (box) => node.createArchiveFile(box.path('y.arf'), undefined, { format: 'snowy-arf' }),
    'no path to restore': () => node.restoreArchiveFile(undefined),
    'no script': () => grafs.loadScript(undefined),
    'no name for a new asset': () => grafs.encodeAsset(BYTES, undefined),
  }),
)('%s is a usage error', async (_, call) => {
  await expect(call(sandbox({ 'x.arf': BYTES, 'dir/a.txt': 'b' }))).rejects.toMatchObject({ code: 'usage' });
});
