import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { execute, grafs, type Job, treeDigest } from '../harness.js';
import { compressible } from '../inputs.js';

const [QUICKBMS, SCRIPTS] = [process.env.QUICKBMS, process.env.GRAFS_PUBLIC_SCRIPTS].map(
  (path) => path && resolve(path),
);
/** 205 MB in all. */
const COUNT = 2000;
const ENTRY_BYTES = 102_400;

/** Each format with the public script that people open it with. */
const PUBLIC_SCRIPTS = {
  'arma-pbo': 'pbo.bms',
  'cri-afs': 'afs.bms',
  'fallout-dat': 'fallout1.bms',
  'fallout2-dat': 'fallout2.bms',
  'totalwar-pack': 'total_warhammer_2.bms',
};

export default Object.entries(PUBLIC_SCRIPTS).map(
  ([format, scriptName]): Job => ({
    title: `extract 205 MB of ${format}, beside QuickBMS`,
    target: 2,
    prepare() {
      const paths = SCRIPTS ? readdirSync(SCRIPTS, { recursive: true, encoding: 'utf8' }) : [];
      const script = paths.find((path) => basename(path) === scriptName);
      if (!QUICKBMS || !SCRIPTS || !script) return `needs QUICKBMS, and ${scriptName} in GRAFS_PUBLIC_SCRIPTS`;
      mkdirSync('files');
      for (let index = 0; index < COUNT; index++)
        writeFileSync(`files/F${index}.BIN`, compressible(ENTRY_BYTES, index));
      execute(grafs('create', 'archive', 'files', '--format', format).run as string[]);
      rmSync('files', { recursive: true });
      const run = [QUICKBMS, '-q', '-o', join(SCRIPTS, script), 'archive', 'out'];
      return {
        ours: grafs('extract', 'archive', '-o', 'out'),
        peers: [{ label: 'QuickBMS', run, before: () => mkdirSync('out') }],
        outcome: () => treeDigest('out'),
        entries: COUNT,
      };
    },
  }),
);
