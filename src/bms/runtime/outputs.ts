import { ContentReader } from '../../archive/content.js';
import type { Extent, RawEntry } from '../../archive/entry.js';
import { codecs } from '../../codecs/index.js';
import { baseName, JoinedSource, LIMITS, type Source } from '../../io/index.js';
import { fail } from '../errors.js';
import { textOf } from '../language/values.js';
import { guessExtension } from './extensions.js';
import type { Machine } from './machine.js';
import { cleanName } from './names.js';
import { Pending } from './pending.js';

export const TEMPORARY_FILE = 'TEMPORARY_FILE';

/** Suspends the current statement until a codec's code has loaded. */
export function requireCodec(name: string | undefined): void {
  if (name !== undefined && !codecs.ready(name)) throw new Pending(codecs.load(name));
}

/** The files that a script writes, as recipes. */
export class Outputs {
  readonly entries: RawEntry[] = [];
  /** Numbers the nameless files. */
  count = 0;
  private readonly machine: Machine;
  private temporary?: RawEntry;
  /** Brought up to date only when a name is looked for, which most scripts never do. */
  private readonly byName = new Map<string, RawEntry>();
  private indexed = 0;
  private last?: RawEntry;
  private lastName?: string;
  private parts = 0;

  constructor(machine: Machine) {
    this.machine = machine;
  }

  clean(stored: string): string {
    const name = stored === '' ? textOf(this.machine.cells.get('quickbms_filename')?.value ?? '') : stored;
    return cleanName(name, this.machine.codepage);
  }

  /** Whether the name's ending will be guessed from the content. */
  needsHead(name: string): boolean {
    const last = name[name.length - 1] ?? '.';
    return (last === '.' || last === '/') && !this.continues(name);
  }

  private continues(name: string): boolean {
    return this.machine.append !== undefined && name === this.lastName;
  }

  find(name: string): RawEntry | undefined {
    if (name.toUpperCase() === TEMPORARY_FILE) return this.temporary;
    for (; this.indexed < this.entries.length; this.indexed++) {
      this.byName.set(this.entries[this.indexed].name.toLowerCase(), this.entries[this.indexed]);
    }
    return this.byName.get(name.toLowerCase());
  }

  /** Writes `part` under a cleaned name. It returns the entry, which is `part` itself unless that was appended. */
  add(name: string, part: RawEntry, head: Uint8Array | undefined): RawEntry {
    const { append } = this.machine;
    part.name = head ? this.complete(name, head) : name;
    const earlier = append === undefined ? undefined : this.continues(name) ? this.last : this.find(part.name);
    if (earlier) this.extend(earlier, part, append as number);
    else this.create(part);
    if (append === undefined) this.count++;
    this.lastName = name;
    this.last = earlier ?? part;
    return this.last;
  }

  create(entry: RawEntry): void {
    if (entry.name.length === TEMPORARY_FILE.length && entry.name.toUpperCase() === TEMPORARY_FILE) {
      this.temporary = entry;
      return;
    }
    const limit = this.machine.options.limits?.entries ?? LIMITS.entries;
    if (this.entries.length >= limit) fail(`the script writes more than ${limit} files`, 'limit');
    if (entry.name.length > 100) this.machine.claim(entry.name.length * 2);
    this.entries.push(entry);
  }

  private complete(name: string, head: Uint8Array): string {
    const number = this.machine.switches.has('-N') ? String(this.count) : this.count.toString(16).padStart(8, '0');
    return `${baseName(name) === '' ? `${name}${number}.` : name}${guessExtension(head)}`;
  }

  extend(entry: RawEntry, part: Extent, direction: number): void {
    if (++this.parts > LIMITS.entries) fail(`the script appends more than ${LIMITS.entries} pieces`, 'limit');
    const { source, offset, storedSize, size, codec, cipher, sizeIsHint } = entry;
    let parts = entry.parts ?? [{ source, offset, storedSize, size, codec, cipher, sizeIsHint }];
    if (direction === 0) parts.push(part);
    else {
      this.machine.charge(parts.length * 64);
      if (direction < 0) parts.unshift(part);
      else parts = direction === 1 ? this.overwritten(parts, part) : [part];
    }
    const isEmpty = direction > 0 || entry.size === 0;
    if (isEmpty) Object.assign(entry, { source: part.source, offset: part.offset, storedSize: part.storedSize });
    else if (part.source === source) entry.storedSize += part.storedSize;
    entry.size = direction > 0 ? parts.reduce((sum, each) => sum + each.size, 0) : entry.size + part.size;
    entry.parts = parts;
    entry.codec ??= part.codec;
    entry.damage ??= (part as RawEntry).damage;
  }

  private overwritten(parts: Extent[], part: Extent): Extent[] {
    const [old, fresh] = [this.contentOf(parts), this.contentOf([part])];
    return [fresh, old.slice(Math.min(fresh.size, old.size))].map((source) => extentOf(source));
  }

  /** The content of extents, for a script that reads its own output. */
  contentOf(parts: readonly Extent[], name = 'output'): Source {
    for (const { codec } of parts) requireCodec(codec?.name);
    const reader = new ContentReader();
    const contents = parts.map((part) => {
      if (part.size === 0 || (!part.codec && !part.cipher))
        return part.source.slice(part.size && part.offset, part.size);
      this.machine.charge(part.size);
      return this.machine.context.scratch.keep(reader.decode(part));
    });
    return new JoinedSource(name, contents);
  }
}

export function extentOf(source: Source, name = ''): RawEntry {
  return { name, source, offset: 0, storedSize: source.size, size: source.size };
}
