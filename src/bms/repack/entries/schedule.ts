import { lastAtOrBelow } from '../../../io/index.js';
import { RangeSet } from '../trace/range-set.js';
import type { LoopRun, Turn } from '../trace/trace.js';
import type { PlannedEntry, RecordPlan } from './plan.js';

/** Something that the old run did, and that the run over the new files will do: for a copied record, once more. */
export interface Scheduled<Event> {
  event: Event;
  copy?: PlannedEntry;
}

/** The course that the script must take over the new files: its old one, with turns of loops repeated or left out. */
export class Schedule {
  /** How many turns each run gains or loses. */
  readonly growth = new Map<LoopRun, number>();
  private readonly dropped: RangeSet;
  private readonly insertions: { at: number; turn: Turn; copy: PlannedEntry }[] = [];

  constructor({ entries, dropped }: RecordPlan) {
    const turns = [...dropped].flatMap((record) => record.turns);
    this.dropped = new RangeSet(turns.map(({ from, to }) => ({ start: from, length: to - from + 1 })));
    const grow = ({ run }: Turn, change: number): unknown => this.growth.set(run, (this.growth.get(run) ?? 0) + change);
    for (const turn of turns) grow(turn, -1);
    for (const copy of entries) {
      const { neighbour, origin } = copy;
      for (const [index, turn] of neighbour ? origin.turns.entries() : []) {
        const alike = neighbour?.record.turns.filter(({ run }) => run.statement === turn.run.statement) ?? [];
        const beside =
          alike[origin.turns.slice(0, index).filter(({ run }) => run.statement === turn.run.statement).length] ?? turn;
        this.insertions.push({ at: neighbour?.side === 'before' ? beside.from - 0.25 : beside.to + 0.25, turn, copy });
        grow(beside, 1);
      }
    }
  }

  /** `events` must be in the order of the old run. */
  of<Event extends { order: number }>(events: readonly Event[]): Scheduled<Event>[] {
    const orders = events.map(({ order }) => order);
    const kept = events
      .filter(({ order }) => !this.dropped.overlaps(order, 1))
      .map((event) => ({ event, at: event.order }));
    const repeated = this.insertions.flatMap(({ at, turn, copy }) =>
      events
        .slice(lastAtOrBelow(orders, turn.from - 1) + 1, lastAtOrBelow(orders, turn.to) + 1)
        .map((event) => ({ event, at, copy })),
    );
    return [...kept, ...repeated].sort((a, b) => a.at - b.at);
  }
}
