import { foldPath } from '../../archive/index.js';
import { sameFingerprint } from '../fingerprint.js';
import type { Extraction, RecordedFile } from './record.js';

/**
 * The record of a folder that has been extracted into again. A file that was left alone keeps its old line, since that
 * is still what it came from.
 */
export function mergeRecords(
  recorded: Extraction[],
  fresh: Extraction,
  isLeftAlone: (path: string) => boolean,
): Extraction[] {
  const earlier = recorded.find(
    ({ archive, isGame }) => foldPath(archive) === foldPath(fresh.archive) && isGame === fresh.isGame,
  );
  const files = new Map(earlier?.files.map((file) => [file.path, file]));
  const written = new Map<string, RecordedFile>();
  for (const file of fresh.files) {
    if (isLeftAlone(file.path) || isPackedEdit(files.get(file.path), file)) continue;
    files.set(file.path, file);
    written.set(file.path, file);
  }
  const isIntact = (file: RecordedFile): boolean =>
    !written.has(file.path) || sameFingerprint(written.get(file.path), file);
  const others = recorded
    .filter((other) => other !== earlier)
    .map((other) => ({ ...other, files: other.files.filter(isIntact) }));
  if (!earlier) return [...others, { ...fresh, files: [...files.values()] }];

  const given = Object.entries(fresh.options).filter(([, value]) => value !== undefined);
  const { format, script, ...remembered } = earlier.options;
  const isSameVersion = fresh.versions.some((version) => earlier.versions.includes(version));
  const merged: Extraction = {
    ...fresh,
    options: { ...remembered, ...Object.fromEntries(given) },
    // A file with no line in the record may have been written against either version.
    versions: isSameVersion ? earlier.versions : [],
    // The older time stays, as the files that were left alone may have been edited since.
    time: earlier.time,
    nested: [...new Map([...earlier.nested, ...fresh.nested].map((each) => [each.folder, each])).values()],
    files: [...files.values()],
  };
  return [...others, merged];
}

/** An edit that an update packed, and that has come back out, is still to be applied again after a restore or a patch. */
function isPackedEdit(old: RecordedFile | undefined, fresh: RecordedFile): boolean {
  return (old?.packed ?? []).some((packed) => {
    const file = packed.file ?? packed;
    return file.hash === undefined ? file.size === fresh.size : sameFingerprint(file, fresh);
  });
}
