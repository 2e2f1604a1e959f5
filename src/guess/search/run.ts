import type { Column } from '../rows.js';

/** The rows `from` up to `to`, in which a column's numbers behave as offsets or as sizes do. */
export interface Run {
  column: Column;
  from: number;
  to: number;
  /** How many of the rows have a number of their own. */
  filled: number;
  role: 'rising' | 'sizes' | 'scattered';
}
