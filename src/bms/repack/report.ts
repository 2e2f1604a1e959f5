import { type Edit, hasNewName } from '../../archive/format.js';
import { GrafsError } from '../../io/index.js';
import { describeLine } from '../errors.js';
import type { Refusal } from './refusal.js';
import type { Trace } from './trace/trace.js';

const VERBS: Record<string, string> = { add: 'add', remove: 'remove', rename: 'rename an entry to' };

/** A refusal as an error for the user, which names the edit, the reason and the script's line. */
export function reported({ message, statement, details }: Refusal, { items, removed }: Edit, trace: Trace): GrafsError {
  const changes = [
    ...items.filter((item) => item.content || hasNewName(item)),
    ...removed.map(({ name }) => ({ operation: 'remove', name })),
  ];
  const concerned = details.name ?? details.destination?.entry?.name;
  const own = changes.find(({ name }) => name === concerned);
  const { operation, name } = own ?? changes[0];
  const more = own ? 0 : changes.length - 1;
  const others = more > 0 ? ` and make ${more} more change${more > 1 ? 's' : ''}` : '';
  const subject = !own && concerned ? `for "${concerned}", ` : '';
  const line = statement === undefined || statement < 0 ? '' : `; ${describeLine(trace.statements[statement])}`;
  const advice = details.yieldsToForce ? ' Add --force to go on; the game may then reject the archive.' : '';
  const reason = `cannot ${VERBS[operation] ?? 'repack'} "${name}"${others}: ${subject}${message}${line}`;
  return new GrafsError('refused', reason, { hint: `Nothing was changed.${advice}` });
}
