import type { RawEntry } from '../../../archive/entry.js';
import { type Edit, hasNewName, type Item } from '../../../archive/format.js';
import { codecs } from '../../../codecs/index.js';
import { folderOfPath, latin1Text, splitExtension } from '../../../io/index.js';
import type { Analysis } from '../fields/analysis.js';
import { type CurrentEntry, currentEntry } from '../fields/state.js';
import { extentOf } from '../fields/survey/parts.js';
import type { SecondTable } from '../fields/survey/second-tables.js';
import { bytesAt } from '../fields/survey/slots.js';
import type { Patch } from '../layout/assemble.js';
import { Refusal } from '../refusal.js';
import type { EntryRecord } from '../trace/records.js';
import { endOf, type LoopRun, listIn, type Range } from '../trace/trace.js';
import { NameWriter } from './names.js';
import { compareKeys, type Neighbour, SortedTable, type SortKey, sortKeys } from './ordering.js';

/** An entry of the new archive. */
export interface PlannedEntry extends CurrentEntry {
  item: Item;
  /** They give its record the new name. */
  patches: Patch[];
  /** Set if its record is a copy of `origin`'s: for a new entry, or for a renamed one that sorts elsewhere. */
  neighbour?: Neighbour;
  /** Its place in each table that the script does not read. */
  neighbourIn?: Map<SecondTable, Neighbour>;
}

export interface RecordPlan {
  /** In the order in which the script will list them. */
  entries: PlannedEntry[];
  dropped: Set<EntryRecord>;
}

const LONGEST_SEARCHED = 2 ** 20;
const MOST_MODELS = 2000;

/** Decides which records are dropped, which are copied, and where the copies go. */
export class RecordPlanner {
  private readonly analysis: Analysis;
  private readonly names: NameWriter;
  private readonly isForced: boolean;
  /** The records of each run of the main loop, such as the files of one folder. */
  private readonly groups = new Map<LoopRun | undefined, EntryRecord[]>();
  private readonly sorted = new Map<unknown, SortedTable>();
  private readonly byFolder = new Map<string, EntryRecord[]>();
  private readonly numbers = new Map<CurrentEntry, number>();
  private readonly keys: SortKey[];

  constructor(analysis: Analysis, isForced: boolean) {
    const { listed } = analysis.usage.records;
    if (listed.length === 0) throw new Refusal('the archive has no record to copy');
    this.analysis = analysis;
    this.names = new NameWriter(analysis);
    this.isForced = isForced;
    for (const record of listed) {
      listIn(this.groups, record.turns[0]?.run).push(record);
      listIn(this.byFolder, folderOfPath(record.name)).push(record);
    }
    const byNumber: SortKey = (entry) => this.numbers.get(entry) ?? this.names.numberOf(entry.origin) ?? 0;
    this.keys = listed[0].nameReads.length > 0 || this.names.scrambled ? sortKeys(analysis) : [byNumber];
  }

  /** `original` are the entries that `edit` refers to, in the order of the analysed trace's. */
  plan({ items, removed }: Pick<Edit, 'items' | 'removed'>, original: readonly RawEntry[]): RecordPlan {
    const { listed } = this.analysis.usage.records;
    const recordOf = new Map(original.map((entry, index) => [entry, listed[index]]));
    const dropped = new Set(removed.map((entry) => this.checked(recordOf.get(entry) as EntryRecord, entry.name)));
    const kept = new Map<EntryRecord, PlannedEntry>();
    const copies = new Map<EntryRecord, PlannedEntry[]>();
    for (const item of items) {
      const origin = (item.entry && recordOf.get(item.entry)) ?? this.modelFor(item.name);
      const entry = hasNewName(item)
        ? this.named(item, this.checked(origin, item.name))
        : { ...currentEntry(origin), item, patches: [] };
      if (entry.neighbour) listIn(copies, entry.neighbour.record).push(entry);
      else kept.set(origin, entry);
      if (entry.neighbour && item.entry) dropped.add(origin);
    }
    const entries = listed.flatMap((record) => {
      const near = (copies.get(record) ?? []).sort((a, b) =>
        compareKeys(a.neighbour as Neighbour, b.neighbour as Neighbour),
      );
      const on = (side: Neighbour['side']): PlannedEntry[] => near.filter(({ neighbour }) => neighbour?.side === side);
      return [...on('before'), ...(kept.has(record) ? [kept.get(record) as PlannedEntry] : []), ...on('after')];
    });
    this.requireNoHiddenNames();
    return { entries, dropped };
  }

  private named(item: Item, origin: EntryRecord): PlannedEntry {
    const { name } = item;
    const isAdded = item.entry === undefined;
    const { text, patches, number } = this.names.write(origin, name, this.isForced);
    if (!isAdded && patches.length === 0)
      throw new Refusal(
        'the script makes the names up, or decodes them in a way that cannot be undone',
        origin.segments[0]?.statement,
        { name },
      );
    const entry: PlannedEntry = {
      ...currentEntry(origin),
      name,
      storedName: text,
      isAdded,
      isRenamed: !isAdded,
      item,
      patches,
    };
    if (number !== undefined) this.numbers.set(entry, number);
    const group = this.groups.get(origin.turns[0].run) as EntryRecord[];
    const place = this.tableOf(group, () => group).placeFor(entry);
    const others = new Map<SecondTable, Neighbour>();
    for (const table of this.analysis.tables) {
      const start = (record: EntryRecord): number => table.place(record)?.start ?? -1;
      const rows = (): EntryRecord[] =>
        this.analysis.usage.records.listed.filter((record) => start(record) >= 0).sort((a, b) => start(a) - start(b));
      const own = this.tableOf(table, rows).placeFor(entry);
      if (own) others.set(table, own);
    }
    const stays = [place, ...others.values()].every((each) => !each || each.record === origin);
    if (!isAdded && stays) return entry;
    const last = isAdded ? group[group.length - 1] : origin;
    return Object.assign(entry, { neighbour: place ?? { record: last, side: 'after' }, neighbourIn: others });
  }

  private tableOf(identity: unknown, rows: () => EntryRecord[]): SortedTable {
    const table = this.sorted.get(identity) ?? new SortedTable(rows(), this.keys);
    this.sorted.set(identity, table);
    return table;
  }

  /** The record to copy for a new entry: the last that is like it, in the nearest folder. */
  private modelFor(name: string): EntryRecord {
    const { listed } = this.analysis.usage.records;
    const [, extension] = splitExtension(name);
    const merit = (record: EntryRecord): number => {
      const isWritable = record.destination?.parts.every(({ codec }) => !codec || codecs.find(codec.name)?.writes);
      const hasData = record.segments.some(({ length }) => length > 0);
      return [record.turns.length > 0, hasData, isWritable, splitExtension(record.name)[1] === extension].reduce(
        (sum, fact) => sum * 2 + Number(fact),
        0,
      );
    };
    const nearby = this.byFolder.get(folderOfPath(name)) ?? [];
    const ranked = [...new Set([...listed.slice(-MOST_MODELS), ...nearby.slice(-MOST_MODELS)])]
      .map((record) => ({
        record,
        merit: merit(record) * 2 + Number(folderOfPath(record.name) === folderOfPath(name)),
      }))
      .reverse()
      .sort((a, b) => b.merit - a.merit);
    return (ranked.find(({ record }) => this.names.split(record, name)) ?? ranked[0]).record;
  }

  /** Refuses a record that cannot be told apart from the others, or that holds more than is understood. */
  private checked(record: EntryRecord, name: string): EntryRecord {
    const { usage, partKinds, tables } = this.analysis;
    const statement = record.destination?.parts[0]?.statement;
    if (record.turns.length === 0)
      throw new Refusal('the script does not read its record in a loop', statement, { name });
    if (usage.records.sharesTurn(record))
      throw new Refusal('its record describes other entries too', statement, { name });
    const doubt = (reason: string, line: number): void => {
      if (!this.isForced) throw new Refusal(reason, line, { name, yieldsToForce: true });
    };
    for (const { isRegular, section } of tables)
      if (!isRegular)
        doubt(
          `the table at offset ${section.start}, which the script does not read, has rows of no fixed length`,
          section.statement,
        );
    for (const { hasMore, parts, statement } of partKinds)
      if (hasMore && usage.spaces.get(parts[0].space)?.unit === 1)
        doubt('each record has bytes of no fixed length that the script skips', statement);
    return record;
  }

  /** Names in bytes that the script skips are a second list of the entries, which would go stale. */
  private requireNoHiddenNames(): void {
    const { usage, sections, partKinds } = this.analysis;
    const samples = usage.records.listed.slice(0, 16).filter(({ nameReads }) => (nameReads[0]?.text?.length ?? 0) > 3);
    const skipped: (Range & { statement: number })[] = [...sections.keys()]
      .filter(({ area }) => area !== 'data')
      .slice(0, 16);
    for (const { parts, statement } of partKinds) {
      for (const extent of parts.filter(({ record }) => samples.includes(record)).map(extentOf)) {
        const { touched } = usage.spaces.get(extent.space) as NonNullable<ReturnType<typeof usage.spaces.get>>;
        const head = touched.freeAfter(extent.start, endOf(extent));
        const tail = Math.min(touched.freeBefore(endOf(extent)), extent.length - head);
        skipped.push(
          { ...extent, length: head, statement },
          { ...extent, start: endOf(extent) - tail, length: tail, statement },
        );
      }
    }
    const texts = skipped.map((range) =>
      latin1Text(bytesAt({ ...range, length: Math.min(range.length, LONGEST_SEARCHED) }) ?? new Uint8Array()),
    );
    const hits = samples.map(({ nameReads }) => texts.findIndex((text) => text.includes(nameReads[0].text as string)));
    if (this.isForced || hits.length === 0 || hits.includes(-1)) return;
    const { start, statement } = skipped[hits[0]];
    throw new Refusal(`the names also occur near offset ${start}, which the script does not read`, statement, {
      yieldsToForce: true,
    });
  }
}
