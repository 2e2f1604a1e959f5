import type { Failure } from '../archive/index.js';
import type { ExtractResult } from '../node/extract/index.js';
import type { Visited } from '../node/inputs.js';
import { reportError, reportFailures, reportNotes } from './report.js';
import { byteSize, count, print } from './terminal.js';

const KINDS_SHOWN = 12;
const ALIKE_SHOWN = 3;

/** Prints what each archive of an extraction gave, and adds it up. */
export class ExtractionReport {
  status = 0;
  inputs = 0;
  files = 0;
  converted = 0;
  private readonly raw = new Map<string, number>();

  /** With `isFiltered`, an archive that gave nothing is not mentioned. */
  add(visited: Visited<ExtractResult>, isFiltered: boolean): void {
    this.inputs++;
    if (visited.error) {
      reportError(visited.error);
      this.status = 1;
      return;
    }
    const { path } = visited.input;
    const { notes, failures, damage, files, bytes, folder, conversion } = visited.result;
    reportNotes(path, notes);
    reportFailures(path, withoutRepeats(failures));
    if (damage) reportError(damage);
    if (damage || failures.length > 0) this.status = 1;
    this.files += files;
    this.converted += conversion?.converted ?? 0;
    for (const [kind, number] of Object.entries(conversion?.raw ?? {}))
      this.raw.set(kind, (this.raw.get(kind) ?? 0) + number);
    if (files > 0 || (this.status === 0 && !isFiltered)) {
      print(`${path}: extracted ${count(files, 'file')}, ${byteSize(bytes)}, to ${folder}`);
    }
  }

  printConversion(): void {
    const kinds = [...this.raw].sort(([, a], [, b]) => b - a);
    const shown = kinds.slice(0, KINDS_SHOWN).map(([kind, number]) => `${number} ${kind || 'with no extension'}`);
    const others = kinds.slice(KINDS_SHOWN).reduce((total, [, number]) => total + number, 0);
    if (others > 0) shown.push(`${others} of other kinds`);
    print(`converted ${count(this.converted, 'file')}${shown.length > 0 ? `; left raw: ${shown.join(', ')}` : ''}`);
  }
}

/** One missing palette fails a thousand pictures, and is worth a few lines. */
function withoutRepeats(failures: readonly Failure[]): Failure[] {
  const counts = new Map<string, number>();
  const shown = failures.filter(({ reason }) => {
    if (reason.endsWith('extracted raw')) counts.set(reason, (counts.get(reason) ?? 0) + 1);
    return (counts.get(reason) ?? 0) <= ALIKE_SHOWN;
  });
  const more = [...counts].filter(([, number]) => number > ALIKE_SHOWN);
  return [...shown, ...more.map(([reason, number]) => ({ path: `and ${number - ALIKE_SHOWN} more`, reason }))];
}
