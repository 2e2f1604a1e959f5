import type { Destination } from './trace/trace.js';

export interface RefusalDetails {
  /** The entry or memory file that it concerns, if one does. */
  destination?: Destination | undefined;
  /** The name of the entry that it concerns, where that is not in the archive yet. */
  name?: string;
  /** Other ways to lay the file out fail because of this, so it is the one to report. */
  isRootCause?: boolean;
  /** The edit can be made, but the game may not take the result. The user decides with `force`. */
  yieldsToForce?: boolean;
}

/** Why an edit cannot be made in the way that was tried. */
export class Refusal extends Error {
  /** The index of the statement that stands in the way. */
  readonly statement: number | undefined;
  readonly details: RefusalDetails;

  constructor(reason: string, statement?: number, details: RefusalDetails = {}) {
    super(reason);
    this.statement = statement;
    this.details = details;
  }
}

/** Of the reasons why each way to make an edit failed, the one that helps the user most. */
export function mostHelpful(refusals: readonly Refusal[]): Refusal {
  const first = (flag: 'isRootCause' | 'yieldsToForce'): Refusal | undefined =>
    refusals.find(({ details }) => details[flag]);
  return first('isRootCause') ?? first('yieldsToForce') ?? refusals[0];
}

/** Tries each way in turn. If all are refused, `choose` picks the reason to give. */
export async function firstThatWorks<Way, Outcome>(
  ways: readonly Way[],
  attempt: (way: Way, refusals: readonly Refusal[]) => Promise<Outcome>,
  choose: (refusals: Refusal[]) => Refusal = mostHelpful,
): Promise<Outcome> {
  const refusals: Refusal[] = [];
  for (const way of ways) {
    try {
      return await attempt(way, refusals);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusals.push(error);
    }
  }
  throw choose(refusals);
}
