import type { Failure } from '../archive/index.js';
import type { GrafsError } from '../io/index.js';
import { count, tell } from './terminal.js';

const FAILURES_SHOWN = 100;

export function reportError({ message, hint }: GrafsError): void {
  tell(`grafs: ${message}`);
  if (hint) tell(`  ${hint}`);
}

export function reportFailures(file: string, failures: readonly Failure[]): void {
  for (const { path, reason } of failures.slice(0, FAILURES_SHOWN)) tell(`grafs: ${file}: ${path}: ${reason}`);
  if (failures.length > FAILURES_SHOWN)
    tell(`grafs: ${file}: and ${count(failures.length - FAILURES_SHOWN, 'more entry', 'more entries')}`);
  for (const hint of new Set(failures.map((failure) => failure.hint))) if (hint) tell(`  ${hint}`);
}

export function reportNotes(file: string, notes: readonly string[]): void {
  for (const note of notes) tell(`note: ${file}: ${note}`);
}
