import { FILE_TYPE_HEAD_BYTES, fileTypeOf } from '../../io/file-types.js';
import type { Measure, Peek } from '../peek.js';
import { ENGINE_ASSETS } from './engine-assets.js';
import { OTHERS } from './others.js';
import { PICTURES } from './pictures.js';
import { SOUNDS } from './sounds.js';

export const MEASURES: readonly Measure[] = [...PICTURES, ...SOUNDS, ...OTHERS, ...ENGINE_ASSETS];

/** No file of these types is shorter. */
const LEAST_BYTES = 20;

/** The length and extension of a file of this type, if there is a whole one. */
export function measureAs(measure: Measure, file: Peek): { length: number; extension: string } | undefined {
  const length = measure.lengthOf(file);
  if (!(length >= LEAST_BYTES && length <= file.room)) return undefined;
  const type = measure.isHint ? undefined : fileTypeOf(file.bytes(0, FILE_TYPE_HEAD_BYTES));
  const extension = type?.extension ?? measure.extension;
  return extension ? { length, extension } : undefined;
}

/** How long the known file is that starts here. NaN if it is broken, and undefined if it is of no type that can be measured. */
export function lengthOfKnownFile(file: Peek): number | undefined {
  const head = file.text(0, FILE_TYPE_HEAD_BYTES);
  const measure = MEASURES.find(
    ({ magic, at, isHint }) => !isHint && magic.some((start) => head.startsWith(start, at)),
  );
  return measure && (measureAs(measure, file)?.length ?? Number.NaN);
}
