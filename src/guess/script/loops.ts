import { hex } from '../../io/index.js';
import type { Layout } from '../layout.js';
import { type Column, range, slotsOf, spanOf, valueAt } from '../rows.js';
import { hasFlag, isAllOnes } from '../settle/entries.js';
import { type Lines, numeral } from './lines.js';
import { flagTest, logEntry, packingFlag, readRow } from './row.js';
import type { Values } from './values.js';

/** What the parts of a script's writer share. */
export interface Writer {
  layout: Layout;
  lines: Lines;
  values: Values;
  /** How commands name the table's file, and the data's. */
  tableFile: string;
  dataFile: string;
}

/** The variables that hold where the other rows and the pool of names are. */
export function placeName({ size }: Layout, place: unknown): string {
  return place === size?.rows ? 'SIZES' : 'NAMES';
}

/** Writes a loop over the rows that ends as the layout's table does, or with `isCounted` after FILES of them. */
export function eachRow(
  { layout, lines, values, tableFile }: Writer,
  isCounted: boolean,
  body: (afterName: () => void) => void,
): void {
  const { stop, hasEndRow } = layout;
  const kind = isCounted ? 'count' : stop.kind;
  if (kind === 'first-data') lines.add(`math TABLE_END = ${values.sizeOf(tableFile)}`);
  if (kind === 'count')
    lines.open(`for i = 0 ${hasEndRow ? '<=' : '<'} FILES`, hasEndRow ? 'one more row holds the end' : undefined);
  else lines.open(kind === 'blank' ? 'for' : 'for ROW = TABLE < TABLE_END');
  body(() => {
    if (kind === 'blank' && stop.kind === 'blank' && stop.of === 'name')
      lines.when('NAME == ""', 'break', 'the table ends with a blank row');
  });
  if (kind === 'end' || kind === 'first-data') lines.add(`savepos ROW ${tableFile}`);
  lines.close(kind === 'count' ? 'next i' : 'next');
}

/** Reads the row, and does what the way that the table ends needs. */
export function readMainRow({ layout, lines, tableFile }: Writer, isCounted: boolean, afterName: () => void): void {
  const { rows, lead, stop, offset, size, sizeIsEnd, offsetUnit } = layout;
  readRow(lines, layout, rows, [lead, lead + rows.period], tableFile, afterName);
  const numbers = [offset && 'OFFSET', size?.rows === rows && (sizeIsEnd ? 'END' : 'SIZE')].filter(Boolean);
  if (!isCounted && stop.kind === 'blank' && stop.of === 'numbers')
    lines.when(numbers.map((name) => `${name} == 0`).join(' && '), 'break', 'the table ends with a blank row');
  if (offsetUnit > 1 && offset && layout.kind !== 'pairs') lines.add(`math OFFSET * ${numeral(offsetUnit)}`);
  if (isCounted || stop.kind !== 'first-data') return;
  const first = offsetUnit > 1 && layout.kind === 'pairs' ? 'START' : 'OFFSET';
  if (first === 'START') lines.add(`xmath START "OFFSET * ${numeral(offsetUnit)}"`);
  lines.when(
    `${first} > ROW && ${first} < TABLE_END`,
    `math TABLE_END = ${first}`,
    'the table ends where the data begins',
  );
}

/** Reads what belongs to the row from elsewhere: from rows that run in step with it, or from the pool of names. */
function readElsewhere({ layout, lines, tableFile }: Writer): void {
  const { places, names, size } = layout;
  if (places.size === 0) return;
  lines.add(`savepos ROW ${tableFile}`);
  for (const [place, { lead }] of places) {
    if (place === 'pool') continue;
    const name = placeName(layout, place);
    lines.add(`goto ${name} ${tableFile}`);
    // The last of these rows may end with the file before its period is over.
    const used = place.coding
      ? 0
      : Math.max(
          ...[size, names?.kind === 'fixed' ? names.slot : undefined].map((slot) =>
            slot?.rows === place ? slot.at + slot.bytes : 0,
          ),
        );
    readRow(lines, layout, place, [lead, used], tableFile);
    lines.add(`savepos ${name} ${tableFile}`);
    lines.shift(name, lead + place.period - used);
  }
  if (names?.kind === 'pool') {
    if (names.unit > 1) lines.add(`math NAME_OFFSET * ${names.unit}`);
    lines.add('math NAME_OFFSET + NAMES');
    lines.add(`goto NAME_OFFSET ${tableFile}`);
    lines.add(
      names.length
        ? `getdstring NAME NAME_SIZE ${tableFile}`
        : `get NAME ${names.isWide ? 'unicode' : 'string'} ${tableFile}`,
    );
  }
  lines.add(`goto ROW ${tableFile}`);
}

/** The tests that a row must pass to be an entry. */
function entryTests({ layout, lines }: Writer): string[] {
  const { kind, skip, first, count, entries, offset, sizeIsEnd, names } = layout;
  const listed = new Set(entries.rows);
  const left = range(first, first + count).filter((row) => !listed.has(row) && !(skip && hasFlag(skip, row)));
  const values = offset ? left.map((row) => valueAt(offset, row)) : [];
  const tests: string[] = [];
  if (values.includes(0) && kind === 'offsets')
    tests.push(
      valueAt(offset as Column, first) === 0 && !layout.isZeroFree ? 'OFFSET != 0 || FOUND == 0' : 'OFFSET != 0',
    );
  else if (values.includes(0))
    tests.push(
      `OFFSET != 0 || ${sizeIsEnd ? 'END' : 'SIZE'} != 0${names && names.kind !== 'pool' ? ' || NAME != ""' : ''}`,
    );
  const ones = values.find((value) => isAllOnes(offset as Column, value));
  if (ones !== undefined) tests.push(`OFFSET != ${hex(ones * (kind === 'offsets' ? layout.offsetUnit : 1))}`);
  if (skip) tests.push(flagTest(lines, 'KIND', skip, false));
  return tests;
}

/** Writes the loop that reads a table and emits its entries. `between` runs after the reading, if that is a loop of its own. */
export function writeTable(writer: Writer, isCounted: boolean, between?: () => void): void {
  const { layout, lines, dataFile } = writer;
  const { kind, offsetUnit, sizeUnit, sizeIsEnd, alignment, names, packing } = layout;
  const hasBase = layout.baseFormula.terms.length > 0 || layout.base !== 0;
  // An entry's size may need the next row, and its bytes may not be under the table's key.
  const isDeferred = kind === 'offsets' || between !== undefined;
  const isInTable = packing?.size !== undefined && 'rows' in packing.size;
  const kept = [
    'OFFSET',
    kind !== 'offsets' && 'SIZE',
    names && 'NAME',
    isInTable && 'UNPACKED_SIZE',
    packingFlag(layout) && 'FLAGS',
  ]
    .filter(Boolean)
    .join(' ');
  if (isDeferred) lines.add('math FOUND = 0');
  eachRow(writer, isCounted, (afterName) => {
    readMainRow(writer, isCounted, afterName);
    readElsewhere(writer);
    const tests = entryTests(writer);
    const comment = layout.skip ? 'other rows are folders, or not in use' : 'other rows are not in use';
    if (tests.length > 0) lines.open(`if ${tests.join(' && ')}`, comment);
    if (kind === 'pairs') {
      if (layout.plainSize)
        lines.when('SIZE == 0 || SIZE == 0xffffffff', 'math SIZE = PLAIN_SIZE', 'only packed entries have both sizes');
      if (sizeIsEnd) lines.add(`xmath SIZE "END - OFFSET${layout.isEndInclusive ? ' + 1' : ''}"`);
      if (offsetUnit > 1) lines.add(`math OFFSET * ${numeral(offsetUnit)}`);
      if ((sizeIsEnd ? offsetUnit : sizeUnit) > 1)
        lines.add(`math SIZE * ${numeral(sizeIsEnd ? offsetUnit : sizeUnit)}`);
    }
    if (kind === 'sizes') {
      lines.add('math OFFSET = BASE');
      lines.add(
        alignment > 1 ? `xmath BASE "BASE + (SIZE && ${numeral(alignment)})"` : 'math BASE + SIZE',
        'each entry follows the one before',
      );
    } else if (hasBase) lines.add('math OFFSET + BASE');
    if (isDeferred) {
      lines.add(`putarray 0 FOUND ${kept}`);
      lines.add('math FOUND + 1');
    } else logEntry(lines, layout, dataFile);
    if (tests.length > 0) lines.close('endif');
  });
  if (!isDeferred) return;
  lines.section(kind === 'offsets' ? 'Each entry ends where the next begins.' : undefined);
  between?.();
  if (kind === 'offsets') writeLastEnd(writer, isCounted);
  lines.open('for i = 0 < FOUND');
  lines.add(`getarray ${kept} 0 i`);
  if (kind === 'offsets') {
    if (layout.roundsTo) lines.add(`math OFFSET x ${numeral(layout.roundsTo)}`, 'rounded up');
    lines.add('xmath NEXT "i + 1"');
    lines.add('getarray SIZE 0 NEXT');
    lines.add('math SIZE - OFFSET');
  }
  logEntry(lines, layout, dataFile);
  lines.close('next i');
}

function writeLastEnd({ layout, lines, values, dataFile }: Writer, isCounted: boolean): void {
  const { rows, first, count, lead, stop, dataEnd, entries, base } = layout;
  const offset = layout.offset as Column;
  if (!dataEnd) {
    lines.add('math FOUND - 1', 'the last row only holds the end');
    return;
  }
  const inBlankRow = rows.region.number(rows.end(first + count - 1, lead) - lead + offset.at, offset.type);
  const end = (entries.offsets.at(-1) ?? 0) + (entries.sizes.at(-1) ?? 0);
  const isStated = !isCounted && stop.kind === 'blank' && offset.at < 0 && base === 0 && inBlankRow === end;
  if (!isStated) values.assign('DATA_END', dataEnd, dataFile);
  lines.add(
    `putarray 0 FOUND ${isStated ? 'OFFSET' : 'DATA_END'}`,
    isStated ? 'the blank row holds the end' : undefined,
  );
}

/** Writes the loop over records that follow each other. */
export function writeRecords(writer: Writer): void {
  const { layout, lines } = writer;
  const { rows, lead, size, alignment, pads, names } = layout;
  const [dataStart, dataEnd] = layout.dataAt ?? [0, 0];
  const nameEnd =
    names?.kind === 'fixed' && layout.header?.kind !== 'name'
      ? names.slot.at + names.slot.bytes
      : Number.NEGATIVE_INFINITY;
  const headerEnd = Math.max(dataStart, spanOf(rows, slotsOf(rows, [size]))[1], nameEnd);
  const beyond = lead + rows.period - dataStart;
  const hasDirectory = layout.entries.rows[0] > 0;
  if (hasDirectory) lines.add('math RECORDS = 0');
  eachRow(writer, false, (afterName) => {
    readRow(lines, layout, rows, [lead, headerEnd], '', afterName);
    lines.add('savepos OFFSET');
    lines.shift('OFFSET', dataStart - headerEnd, 'the header is a part of the file');
    const padded = alignment > 1 && pads === 'data' ? `(SIZE && ${numeral(alignment)})` : 'SIZE';
    lines.add(`xmath NEXT "OFFSET + ${padded}${beyond === 0 ? '' : ` ${beyond < 0 ? '-' : '+'} ${Math.abs(beyond)}`}"`);
    lines.shift('SIZE', dataEnd - dataStart, 'the size includes the header');
    if (hasDirectory) lines.open('if RECORDS > 0', 'the first record lists the others');
    logEntry(lines, layout, '');
    if (hasDirectory) lines.close('endif');
    if (hasDirectory) lines.add('math RECORDS + 1');
    lines.add('goto NEXT');
    if (alignment > 1 && pads === 'record')
      lines.add(`padding ${numeral(alignment)} ${rows.start(1, lead) % alignment === 0 ? '' : '0 TABLE'}`);
  });
}
