import { equalBytes } from '../../../io/index.js';
import type { Analysis } from '../fields/analysis.js';
import { groupColumns } from '../fields/numbers/group-numbers.js';
import { extentOf } from '../fields/survey/parts.js';
import { bytesAt } from '../fields/survey/slots.js';
import type { Patch } from '../layout/assemble.js';
import { Refusal } from '../refusal.js';
import { RangeSet } from '../trace/range-set.js';
import { type AddressSpace, type Destination, listIn, type Range } from '../trace/trace.js';

/**
 * The records in an abridged trace that are not edited. They stand for all those that it leaves out, which cannot be
 * changed, so a layout is usable only if it changes none of theirs.
 */
export class Witnesses {
  private readonly records = new Map<AddressSpace, RangeSet>();

  /** It refuses an archive with fields that only a whole trace can explain: those of folders and second tables. */
  constructor({ usage, sections, partKinds }: Analysis, edited: ReadonlyMap<Destination, unknown>) {
    const count = usage.trace.abridgement?.others.length ?? 0;
    const mayHaveSecondTable = [...sections.keys()].some(({ length }) => length >= count);
    if (mayHaveSecondTable || groupColumns(usage).length > 0 || usage.records.unlisted.length > 0)
      throw new Refusal('the archive describes its entries in more places than their records');
    const extents = new Map<AddressSpace, Range[]>();
    for (const part of partKinds.flatMap(({ parts }) => parts))
      if (!edited.has(part.record.destination as Destination)) listIn(extents, part.space).push(extentOf(part));
    for (const [space, list] of extents) this.records.set(space, new RangeSet(list));
  }

  requireUnchanged(patches: readonly Patch[]): void {
    const changes = (patch: Patch): boolean =>
      this.records.get(patch.space)?.overlaps(patch.start, patch.length) === true &&
      !equalBytes(patch.bytes, bytesAt(patch) ?? new Uint8Array());
    if (patches.some(changes)) throw new Refusal('the records of other entries would change too');
  }
}
