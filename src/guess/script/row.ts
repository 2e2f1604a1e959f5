import { hex } from '../../io/index.js';
import type { EntryHeader, Flag, Layout, Packing } from '../layout.js';
import { numberType } from '../region.js';
import { type Column, column, type Rows, range, type Slot, sampleOf, valueAt } from '../rows.js';
import type { Lines } from './lines.js';

interface Part {
  name: string;
  slot: Slot | Column;
}

const isColumn = (slot: Slot): slot is Column => 'type' in slot;

export function packingFlag({ packing }: Layout): Flag | undefined {
  return typeof packing?.when === 'object' ? packing.when : undefined;
}

/** The fields that a script reads from these rows, in order. */
function partsOf(layout: Layout, rows: Rows): Part[] {
  const { offset, size, sizeIsEnd, skip, names, packing } = layout;
  const length = rows.coding?.length;
  const slots: Record<string, Slot | undefined> = {
    OFFSET: offset,
    [sizeIsEnd ? 'END' : 'SIZE']: size,
    PLAIN_SIZE: layout.plainSize,
    KIND: skip?.column,
    UNPACKED_SIZE: packing?.size && 'rows' in packing.size ? packing.size : undefined,
    FLAGS: packingFlag(layout)?.column,
    NAME: names?.kind === 'fixed' && layout.header?.kind !== 'name' ? names.slot : undefined,
    NAME_OFFSET: names?.kind === 'pool' ? names.pointer : undefined,
    NAME_SIZE: names?.kind === 'pool' ? names.length : length && column(rows, length.at, length.type),
  };
  const parts = Object.entries(slots).flatMap(([name, slot]) => (slot?.rows === rows ? { name, slot } : []));
  return widened(
    layout,
    parts.sort((a, b) => a.slot.at - b.slot.at),
  );
}

/** Offsets and sizes that lie eight bytes apart, with zeros in their other halves, are 64 bits wide. */
function widened({ offset, size, entries, lead, rows }: Layout, parts: Part[]): Part[] {
  if (!offset || size?.rows !== offset.rows || Math.abs(offset.at - size.at) % 8 !== 0) return parts;
  const wide = (slot: Slot): Column | undefined => {
    if (!isColumn(slot) || slot.bytes !== 4 || slot.type.mask || slot.isSelfRelative || slot.rows !== rows)
      return undefined;
    const whole = column(rows, slot.type.big ? slot.at - 4 : slot.at, numberType(8, slot.type.big));
    const crossesName = rows.coding && whole.at < 0 && whole.at + 8 > 0;
    const isFree = !parts.some(
      (part) => part.slot !== slot && part.slot.at < whole.at + 8 && whole.at < part.slot.at + part.slot.bytes,
    );
    const fits = isFree && !crossesName && whole.at >= lead && whole.at + 8 <= lead + rows.period;
    return fits && entries.rows.every((row) => valueAt(whole, row) === valueAt(slot, row)) ? whole : undefined;
  };
  if (!wide(offset) || !wide(size)) return parts;
  return parts.map(({ name, slot }) => ({
    name,
    slot: (/^(OFFSET|SIZE|END|UNPACKED_SIZE)$/.test(name) && wide(slot)) || slot,
  }));
}

/**
 * Writes the lines that read one row, from the address `from` up to `to`. `afterName` may add lines where the name has
 * just been read.
 */
export function readRow(
  lines: Lines,
  layout: Layout,
  rows: Rows,
  [from, to]: [number, number],
  file: string,
  afterName?: () => void,
): void {
  const parts = partsOf(layout, rows);
  let here = from;
  let hasName = rows.coding === undefined;
  const reach = (at: number, isPastName: boolean): void => {
    if (!hasName && isPastName) {
      lines.skip(-here, file);
      readVaryingName(lines, rows, layout.first, file);
      afterName?.();
      [here, hasName] = [0, true];
    }
    lines.skip(at - here, file);
    here = at;
  };
  for (const [index, { name, slot }] of parts.entries()) {
    if (slot.at < here) continue;
    reach(slot.at, slot.at >= 0);
    if (isColumn(slot)) {
      if (slot.isSelfRelative) lines.add(`savepos FIELD ${file}`);
      // A twin may need the flags, so they are dropped last.
      lines.get(name, { ...slot.type, mask: 0 }, file);
      for (const twin of parts)
        if (twin.slot.at === slot.at && twin.name !== name) lines.add(`math ${twin.name} = ${name}`);
      lines.dropFlags(name, slot.type);
      if (slot.isSelfRelative) lines.add(`math ${name} + FIELD`, 'it counts from its own place');
      here += slot.bytes;
      continue;
    }
    const bytes = Math.min(slot.bytes, (parts[index + 1]?.slot.at ?? to) - slot.at);
    lines.add(`getdstring NAME ${bytes} ${file}`);
    if (layout.names?.kind === 'fixed' && layout.names.isWide) lines.add('set NAME unicode NAME');
    if (layout.names?.kind === 'fixed' && layout.names.isSpacePadded)
      lines.add('string NAME _ NAME', 'without the spaces');
    afterName?.();
    here += bytes;
  }
  reach(Math.max(to, here), true);
}

function readVaryingName(lines: Lines, rows: Rows, first: number, file: string): void {
  const { length, terminator, isWide, alignment, alignsInFile } = rows.coding as NonNullable<Rows['coding']>;
  const isAligned =
    alignsInFile || sampleOf(range(first, first + 2), 2).every((row) => rows.head(row) % alignment === 0);
  if (!isAligned) lines.add(`savepos NAME_START ${file}`);
  if (length) {
    if (isWide && !length.countsBytes) lines.add('math NAME_SIZE * 2');
    lines.add(`getdstring NAME NAME_SIZE ${file}`);
    if (isWide) lines.add('set NAME unicode NAME');
  } else if (terminator !== 0) lines.add(`getct NAME string ${hex(terminator)} ${file}`);
  else lines.add(`get NAME ${isWide ? 'unicode' : 'string'} ${file}`);
  if (alignment > 1) lines.add(`padding ${alignment} ${isAligned ? file : `${file || 0} NAME_START`}`);
}

/** The test of an `If` that holds for the rows with a flag, or with `holds` false for the others. */
export function flagTest(lines: Lines, name: string, { mask, isSet }: Flag, holds: boolean): string {
  if (mask !== 0xff) lines.add(`math ${name} & ${hex(mask)}`);
  return `${name} ${isSet === holds ? '!=' : '=='} 0`;
}

/** Writes lines that read something at a distance from OFFSET, and come back. */
function readInEntry(lines: Lines, at: number, file: string, read: () => void): void {
  lines.add(`savepos HERE ${file}`);
  lines.add(`goto OFFSET ${file}`);
  if (at < 0) lines.add(`goto ${at} ${file || 0} SEEK_CUR`);
  lines.skip(at, file);
  read();
  lines.add(`goto HERE ${file}`);
}

/** Moves OFFSET and SIZE from an entry with its header to the content. */
function skipHeader(lines: Lines, header: EntryHeader, file: string): void {
  lines.open('if SIZE > 0', 'each entry has a header of its own');
  if (header.kind !== 'fixed') lines.add('xmath END "OFFSET + SIZE"');
  if (header.kind === 'name') {
    readInEntry(lines, 0, file, () => {
      lines.add(`get NAME string ${file}`);
      lines.add(`savepos OFFSET ${file}`);
    });
    lines.add('xmath SIZE "END - OFFSET"');
  } else {
    readInEntry(lines, header.size.at, file, () => lines.get('SIZE', header.size.type, file));
    if (header.kind === 'fixed') lines.shift('OFFSET', header.bytes);
    else lines.add('xmath OFFSET "END - SIZE"');
  }
  lines.close('endif');
}

/** Writes the lines that emit the entry at OFFSET. */
export function logEntry(lines: Lines, layout: Layout, file: string): void {
  const { packing, names, header } = layout;
  if (header) skipHeader(lines, header, file);
  const name = names ? 'NAME' : '""';
  if (!packing) {
    lines.add(`log ${name} OFFSET SIZE ${file}`, names ? undefined : 'no names were found, so entries are numbered');
    return;
  }
  const hasEmpty = layout.entries.sizes.includes(0) && packing.when === 'always';
  if (hasEmpty) lines.open('if SIZE > 0');
  logPacked(lines, layout, packing, [name, file]);
  if (hasEmpty) lines.close('endif');
}

function logPacked(lines: Lines, layout: Layout, { size, skip, when }: Packing, [name, file]: string[]): void {
  const sizeInEntry = size && 'inEntry' in size ? size : undefined;
  const readSize = (): void => {
    if (sizeInEntry)
      readInEntry(lines, sizeInEntry.inEntry, file, () =>
        lines.get('UNPACKED_SIZE', numberType(4, sizeInEntry.big), file),
      );
  };
  const flag = packingFlag(layout);
  const testsSize = when === 'size-given' || when === 'sizes-differ';
  if (testsSize) readSize();
  const test = flag
    ? flagTest(lines, 'FLAGS', flag, true)
    : { 'sizes-differ': 'UNPACKED_SIZE != SIZE', 'size-given': 'UNPACKED_SIZE != 0' }[when as string];
  if (test) lines.open(`if ${test}`);
  if (!testsSize) readSize();
  lines.shift('OFFSET', skip, "past the entry's own header");
  lines.shift('SIZE', -skip);
  lines.add(
    `clog ${name} OFFSET SIZE ${size ? 'UNPACKED_SIZE' : 'SIZE'} ${file}`,
    size ? undefined : 'the unpacked size is not stored',
  );
  if (!test) return;
  lines.otherwise();
  lines.add(`log ${name} OFFSET SIZE ${file}`);
  lines.close('endif');
}
