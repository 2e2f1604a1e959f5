import type { Format, Objection, ReadContext } from '../archive/index.js';
import { formats } from '../catalogue/index.js';
import { FILE_TYPE_HEAD_BYTES, fileTypeOf } from '../io/file-types.js';
import { GrafsError, type Source, splitExtension } from '../io/index.js';

const WAYS_ON =
  'grafs guess to work out its layout, --scan to find the known files inside it, or a BMS script with --script FILE or --scripts DIR.';

/** The error for a file that no format reads, with the likeliest way on. */
export async function explainUnknown(source: Source, context: ReadContext): Promise<GrafsError> {
  const refusal = (reason: string, hint?: string): GrafsError =>
    new GrafsError('unknown-format', reason, { file: source.name, hint });
  if (source.size === 0) return refusal('the file is empty');
  const all = await formats.loadAll();
  for (const format of all) {
    const explanation = format.explain?.(source, context);
    if (explanation) return explained(source, explanation);
  }
  const unknown = 'not an archive of any known format';
  const type = fileTypeOf(source.head(FILE_TYPE_HEAD_BYTES));
  if (type && type.kind !== 'program') {
    const hint = type.kind === 'archive' ? 'Unpack it with an archiver such as 7-Zip.' : `Try ${WAYS_ON}`;
    return refusal(`${unknown}; its type is ${type.title}`, hint);
  }
  const extension = splitExtension(context.fileName)[1].toLowerCase();
  const named = all.filter((format) => format.extensions.includes(extension));
  if (named.length === 0) return refusal(unknown, `Try ${WAYS_ON}`);
  const [titles, ids] = [named.map(({ title }) => title).join(' or '), named.map(({ id }) => id).join(' or ')];
  return refusal(
    unknown,
    `If it is a damaged or disguised ${titles}, --format ${ids} reads it or says what is wrong. Otherwise try ${WAYS_ON}`,
  );
}

/** The error for a file that is not of the format that the user named. `actual` is the one that reads it, if any. */
export function notOfFormat(source: Source, context: ReadContext, format: Format, actual?: Format): GrafsError {
  const explanation = actual ? undefined : format.explain?.(source, context);
  const file = source.name;
  if (explanation) return explained(source, explanation);
  const reason = source.size === 0 ? 'the file is empty' : `not a ${format.title} archive`;
  const hint = actual && `Its format is ${actual.title}: leave --format out, or give --format ${actual.id}.`;
  return new GrafsError('unknown-format', reason, { file, hint });
}

function explained(source: Source, { reason, hint, missingFile }: Objection & { missingFile?: string }): GrafsError {
  return new GrafsError('unknown-format', reason, { file: source.name, hint, missingFile });
}
