import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Format } from '../../src/archive/index.js';
import { formats } from '../../src/catalogue/index.js';
import { openArchiveFile } from '../../src/node/index.js';
import { type Contest, execute, grafs, type Job } from '../harness.js';
import { compressible } from '../inputs.js';

const FORMATS = await formats.loadAll();

/** 205 MB in all. The size is whole sectors, so that no format pads it. */
const COUNT = 2000;
const ENTRY_BYTES = 102_400;
/** The plainest format for each codec, which the others are held against. */
const BASELINES: Record<string, string> = { stored: 'build-grp', zlib: 'zip', deflate: 'zip' };
/** Variants that store content in another way than their format's default does. */
const DISTINCT_VARIANT = /zlib|lz4/;
const SHORT_NAMES = /^(bioware-|westwood-pak|descent-hog|darkforces-gob|infinity-sav|might-and-magic)/;

function nameIn(format: string, index: number): string {
  if (format === 'crytek-cgf') return `${String(index).padStart(4, '0')}_Helper_0744.bin`;
  if (format === 'microprose-cat') return `${(index + 1).toString(16).toUpperCase().padStart(8, '0')}.bin`;
  if (format === 'maxis-dbpf') return `00000001_00000001_${String(index).padStart(8, '0')}.bin`;
  if (format === 'cri-awb') return `${index}.bin`;
  if (format === 'westwood-mix') return `0x${String(index + 1).padStart(8, '0')}.bin`;
  if (SHORT_NAMES.test(format)) return `F${index}.txt`;
  return ['doom-wad', 'build-grp', 'gta-img'].includes(format) ? `F${index}` : `data/f${index}.bin`;
}

/** Makes an archive in a folder of its own, and returns its path. */
function create(folder: string, { id, extensions }: Format, variant?: string): string {
  for (let index = 0; index < COUNT; index++) {
    const path = join('files', nameIn(id, index));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, compressible(ENTRY_BYTES, index));
  }
  mkdirSync(folder);
  const path = join(folder, `archive${extensions[0]}`);
  execute(grafs('create', path, 'files', '--format', id, ...(variant ? ['--variant', variant] : [])).run as string[]);
  rmSync('files', { recursive: true });
  return path;
}

/** Formats name their entries differently, so only the contents are compared. */
function contentsDigest(): string {
  return readdirSync('out', { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.parentPath.includes('.grafs'))
    .map((entry) =>
      createHash('sha1')
        .update(readFileSync(join(entry.parentPath, entry.name)))
        .digest('hex'),
    )
    .sort()
    .join();
}

async function codecOf(path: string): Promise<string> {
  const archive = await openArchiveFile(path);
  const [entry] = archive.entries;
  entry.locate?.();
  archive.close();
  return (entry.parts?.at(-1) ?? entry).codec?.name ?? 'stored';
}

async function besideBaseline(format: Format, variant: string | undefined): Promise<Contest> {
  const path = create('ours', format, variant);
  const codec = await codecOf(path);
  const baseline = FORMATS.find(({ id }) => id === BASELINES[codec]);
  const peers = baseline
    ? [{ ...grafs('extract', create('peer', baseline), '-o', 'out'), label: `${codec}: ${baseline.id}` }]
    : [];
  return { ours: grafs('extract', path, '-o', 'out'), peers, outcome: contentsDigest, entries: COUNT };
}

export default FORMATS.filter(({ create }) => create).flatMap((format) =>
  [undefined, ...(format.create?.variants ?? []).filter((variant) => DISTINCT_VARIANT.test(variant))].map(
    (variant): Job => ({
      title: `extract 205 MB of ${format.id}${variant ? ` (${variant})` : ''}`,
      target: 1 / 1.5,
      prepare: () => besideBaseline(format, variant),
    }),
  ),
);
