import type { JSX } from 'preact';
import { withoutFlags } from '../../state/jobs.js';
import type { Row } from '../../state/rows.js';

const CHANGES = { replace: 'Replaced', add: 'Added', remove: 'Removed', rename: 'Renamed' };
const PROBLEMS = { damaged: 'Damaged', locked: 'Locked', unsupported: 'Unsupported' };

/** What is to become of an entry, or else why it cannot be read. */
export function ChangeBadge({
  change,
  holdsEdits,
  problem,
}: Pick<Row, 'change' | 'holdsEdits' | 'problem'>): JSX.Element | null {
  if (change) return <span class={`badge ${change.kind}`}>{CHANGES[change.kind]}</span>;
  if (holdsEdits) return <span class="badge replace">Edited inside</span>;
  if (!problem) return null;
  const isAbsent = problem.missingFile !== undefined;
  return (
    <span
      class={`badge ${problem.kind === 'damaged' && !isAbsent ? 'remove' : 'plain'}`}
      title={withoutFlags(problem.reason)}
    >
      {isAbsent ? 'Part missing' : PROBLEMS[problem.kind]}
    </span>
  );
}
