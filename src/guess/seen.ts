import { type FileType, looksLikeText } from '../io/file-types.js';
import { hex } from '../io/index.js';
import { describeLayout } from './describe.js';
import { type Layout, rankOf } from './layout.js';
import type { Region } from './region.js';
import { range } from './rows.js';
import { knownFilesIn } from './scanned.js';
import { BELIEVED_BITS } from './thresholds.js';

const SCANNED_BYTES = 2 ** 24;
const FILE_NAME = /[\w/\\-]{3,}\.[a-z][a-z\d]{1,3}\0/gi;

/** What can be said of a file in which no layout was found, to help the user on. */
export async function whatWasSeen(file: Region, closest?: Layout, type?: FileType): Promise<string[]> {
  if (file.size === 0) return ['it is empty'];
  if (type && type.kind !== 'archive')
    return [`it starts as ${/^[aeio]/i.test(type.title) ? 'an' : 'a'} ${type.title} does`];
  if (looksLikeText(file.read(0, 4096))) return ['it looks like text'];
  const isPromising = closest && rankOf(closest) > BELIEVED_BITS * 0.8 && closest.entries.rows.length > 4;
  const seen = [
    await knownFiles(file),
    fileNames(file),
    randomness(file),
    isPromising &&
      (closest.objection
        ? `a layout was set aside, as ${closest.objection} (${describeLayout(closest)})`
        : `too little evidence for ${describeLayout(closest)}`),
  ];
  const found = seen.filter((line) => typeof line === 'string');
  return found.length > 0 ? found : ['no file names, known files or rows of offsets'];
}

async function knownFiles(file: Region): Promise<string | undefined> {
  const files = await knownFilesIn(file, [0, SCANNED_BYTES]);
  const kinds = [...new Set(files.map(({ codec, extension }) => codec ?? extension))].slice(0, 6).join(', ');
  const place = file.size > SCANNED_BYTES ? 'its first 16 MB' : 'it';
  return files.length > 0 ? `known files or streams in ${place}: ${files.length} (${kinds})` : undefined;
}

export function fileNames(file: Region): string | undefined {
  for (const start of [0, Math.max(file.size - 2 ** 15, 0)]) {
    const names = [...String.fromCharCode(...file.read(start, 2 ** 15)).matchAll(FILE_NAME)];
    if (names.length >= 3)
      return `file names from ${hex(start + names[0].index)} on, such as ${names[0][0].slice(0, -1)}`;
  }
  return undefined;
}

/** In random bytes nearly every value turns up within 2 kB, and zero no more often than another. */
function randomness(file: Region): string | undefined {
  const isRandom = (at: number): boolean => {
    const bytes = file.read(at, 2048);
    return new Set(bytes).size > 250 && bytes.filter((byte) => byte === 0).length < 24;
  };
  const places = range(0, 8).map((step) => 64 + Math.floor(((file.size - 2112) * step) / 7));
  return places.every(isRandom)
    ? 'its bytes look random from end to end, so it may be encrypted or compressed as a whole'
    : undefined;
}
