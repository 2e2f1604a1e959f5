import { baseName, latin1Bytes, splitExtension } from '../../io/index.js';
import type { Formula, Layout } from '../layout.js';
import { BARE_CODECS } from '../priors.js';
import type { Region } from '../region.js';
import type { Column } from '../rows.js';
import { isOnlyThisFile, ofField } from '../settle/explain.js';
import { MOST_TABLE_RATIO } from '../streams.js';
import { Lines, numeral, quoted } from './lines.js';
import { eachRow, placeName, readMainRow, type Writer, writeRecords, writeTable } from './loops.js';
import { Values } from './values.js';

export interface ScriptSettings {
  /** The file that the script is run on: the layout's index or its data. */
  opened: Region;
  /** What that file and its like start with. */
  signature: Uint8Array;
  /** The lines of the comment at the top. */
  heading: string[];
}

const ONLY_THIS_FILE = 'no field was found for this, so it may fit only this file';

/** A BMS script that reads a layout. */
export function writeScript(layout: Layout, { opened, signature, heading }: ScriptSettings): string {
  const { subject, packing, stop, stream } = layout;
  const { index, data, table, scrambling } = subject;
  const lines = new Lines(((layout.offset ?? layout.size) as Column).type.big);
  const values = new Values(lines);
  const [indexFile, dataFile] = [index, data].map((region) => (region === opened ? '' : '1'));
  const writer = { layout, lines, values, tableFile: stream ? 'MEMORY_FILE' : indexFile, dataFile };
  for (const line of heading) lines.add(`# ${line}`);
  lines.section();
  if (index !== data) openOther(lines, opened, opened === index ? data : index);
  if (signature.length > 0) lines.add(`idstring ${quoted(signature)}`);
  if (lines.big) lines.add('endian big');

  values.want('PACKED_SIZE', stream?.storedSize && ofField(stream.storedSize));
  values.want('UNPACKED_SIZE', stream?.size && ofField(stream.size));
  values.want('PACKED_TABLE', stream?.start, 'PACKED_POINTER');
  if (stop.kind === 'count') values.want('FILES', stop.count, 'COUNT');
  values.want('TABLE', layout.start, layout.start.terms[0]?.of === 'fileSize' ? 'TABLE_SIZE' : 'TABLE_POINTER');
  if (stop.kind === 'end') values.want('TABLE_END', stop.end, 'ROWS_SIZE');
  values.want('BASE', layout.baseFormula);
  values.want('DATA_END', layout.dataEnd, 'DATA_POINTER');
  for (const [place, { start }] of layout.places) values.want(placeName(layout, place), start);
  values.readEnds(index, indexFile, index === opened ? signature.length : 0);

  if (stream) unpackTable(writer, indexFile);
  const isKeyedFromTable = scrambling?.kind === 'xor' && !values.has(table, 'start') && !values.has(table, 'end');
  if (scrambling?.kind === 'xor' && !isKeyedFromTable) setKey(writer, 0, '0');
  if (table !== index) values.readEnds(table, writer.tableFile, stream ? 0 : Number.NaN);
  if (packing) lines.add(`comtype ${packing.codec}`);
  goToTable(writer, isKeyedFromTable);
  if (layout.kind === 'records') writeRecords(writer);
  else {
    const isCounted = findPlaces(writer);
    const switchKey = (): void => (layout.isDataScrambled ? undefined : lines.add('filexor ""'));
    writeTable(writer, isCounted, scrambling?.kind === 'xor' && !layout.isDataScrambled ? switchKey : undefined);
  }
  return lines.toString();
}

function openOther(lines: Lines, opened: Region, other: Region): void {
  const [[stem], [otherStem, extension]] = [opened, other].map(({ source }) => splitExtension(baseName(source.name)));
  // A script takes the text between quotes as it is, so only a quote or a line break could end it early.
  const plain = (text: string): string => `"${text.replace(/["\r\n]/g, '_')}"`;
  const isNamesake = stem.toLowerCase() === otherStem.toLowerCase() && extension !== '';
  lines.add(isNamesake ? `open FDDE ${plain(extension.slice(1))} 1` : `open FDSE ${plain(otherStem + extension)} 1`);
}

function assign({ values }: Writer, name: string, formula: Formula, file: string): void {
  values.assign(name, formula, file, isOnlyThisFile(formula) ? ONLY_THIS_FILE : undefined);
}

function unpackTable(writer: Writer, indexFile: string): void {
  const { layout, lines, values } = writer;
  const { index, scrambling } = layout.subject;
  if (!layout.stream || scrambling?.kind !== 'packed') return;
  const { start, storedSize, size } = layout.stream;
  const reach = values.reachBefore(index, scrambling.stored[0]);
  lines.section('The table is compressed.');
  assign(writer, 'PACKED_TABLE', { ...start, add: start.add - reach }, indexFile);
  if (reach > 0) {
    lines.add(`goto PACKED_TABLE ${indexFile}`);
    values.readAlong(index, 'table', indexFile, scrambling.stored[0] - reach, scrambling.stored[0]);
    lines.add(`savepos PACKED_TABLE ${indexFile}`);
  }
  if (!storedSize) lines.add(`xmath PACKED_SIZE "${values.sizeOf(indexFile)} - PACKED_TABLE"`);
  const codec = size
    ? scrambling.codec
    : ({ zlib: 'zlib_noerror', lzma: 'lzma_dynamic' }[scrambling.codec] ?? scrambling.codec);
  const needsRoom = !size && BARE_CODECS.includes(codec);
  if (needsRoom)
    lines.add(`xmath UNPACKED_SIZE "PACKED_SIZE * ${MOST_TABLE_RATIO}"`, 'it is not stored, and this is enough');
  lines.add(`comtype ${codec}`);
  lines.add(
    `clog MEMORY_FILE PACKED_TABLE PACKED_SIZE ${size || needsRoom ? 'UNPACKED_SIZE' : 'PACKED_SIZE'} ${indexFile}`,
  );
}

/** Switches the XOR key on, turned so that it starts at `origin`, which the script calls `name`. */
function setKey({ layout, lines, tableFile }: Writer, origin: number, name: string): void {
  const { scrambling } = layout.subject;
  if (scrambling?.kind !== 'xor') return;
  const { key } = scrambling;
  const bytes = [...key].map((_, at) => `0x${key[(origin + at) % key.length].toString(16).padStart(2, '0')}`);
  lines.add(
    `filexor "${bytes.join(' ')}" ${name} ${tableFile}`,
    `the table is under this key${layout.isDataScrambled ? ', and so are the entries' : ''}`,
  );
}

/** Leaves the table's file at the first row, with TABLE and what ends the table known. */
function goToTable(writer: Writer, isKeyedFromTable: boolean): void {
  const { layout, lines, values, tableFile } = writer;
  const { start, stop, tableRange, subject } = layout;
  const reach = values.reachBefore(subject.table, tableRange[0]);
  lines.section();
  assign(writer, 'TABLE', { ...start, add: start.add - reach }, tableFile);
  if (isKeyedFromTable)
    layout.isDataScrambled ? setKey(writer, 0, '0') : setKey(writer, tableRange[0] - reach, 'TABLE');
  lines.add(`goto TABLE ${tableFile}`);
  if (reach > 0) {
    values.readAlong(subject.table, 'table', tableFile, tableRange[0] - reach, tableRange[0]);
    lines.add(`savepos TABLE ${tableFile}`);
  }
  if (stop.kind === 'count')
    values.assign('FILES', stop.count, tableFile, stop.count.terms.length === 0 ? ONLY_THIS_FILE : undefined);
  if (stop.kind === 'end') values.assign('TABLE_END', stop.end, tableFile);
}

/** Works out the base and the other places. Returns whether the rows were counted on the way. */
function findPlaces(writer: Writer): boolean {
  const { layout, lines, values, tableFile, dataFile } = writer;
  const { baseFormula, places, stop, rows, subject, tableRange, kind } = layout;
  const terms = [baseFormula, ...[...places.values()].map(({ start }) => start)].flatMap((formula) => formula.terms);
  const readsAfter = values.has(subject.table, 'tableEnd');
  const needsEnd = readsAfter || terms.some(({ of }) => of === 'tableEnd' || of === 'count');
  const needsCount = terms.some(({ of }) => of === 'count');
  const isKnown = stop.kind === 'end' ? !needsCount : stop.kind === 'count' && !rows.coding;
  if (needsEnd && isKnown && stop.kind === 'count')
    lines.add(`xmath TABLE_END "TABLE + (FILES * ${numeral(rows.period)})"`);
  if (needsEnd && !isKnown) measureTable(writer);
  if (readsAfter) {
    lines.add(`goto TABLE_END ${tableFile}`);
    values.readAlong(subject.table, 'tableEnd', tableFile, tableRange[1]);
  }
  if (kind === 'sizes' || layout.base !== 0) assign(writer, 'BASE', baseFormula, dataFile);
  for (const [place, { start }] of places) assign(writer, placeName(layout, place), start, tableFile);
  if (readsAfter || (needsEnd && !isKnown)) lines.add(`goto TABLE ${tableFile}`);
  return needsEnd && !isKnown;
}

function measureTable(writer: Writer): void {
  const { layout, lines, tableFile } = writer;
  const { stop, hasEndRow, rows } = layout;
  lines.section('A first pass finds where the table ends.');
  if (stop.kind !== 'count') lines.add('math FILES = 0');
  eachRow({ ...writer, layout: { ...layout, hasEndRow: false } }, false, (afterName) => {
    readMainRow(writer, false, afterName);
    if (stop.kind !== 'count') lines.add('math FILES + 1');
    if (stop.kind === 'blank') lines.add(`savepos TABLE_END ${tableFile}`);
  });
  if (stop.kind === 'count') lines.add(`savepos TABLE_END ${tableFile}`);
  else if (hasEndRow) {
    lines.add('math FILES - 1');
    lines.shift('TABLE_END', -rows.period);
  }
  lines.section();
}

/** The leading letters that all of the files share, if they are enough to be a signature and lie before `limit`. */
export function commonSignature(files: readonly Region[], limit: number): Uint8Array {
  const heads = files.map((file) => String.fromCharCode(...file.read(0, Math.min(limit, 4))));
  const [letters = ''] = /^[A-Za-z][A-Za-z\d_ .]{2,3}/.exec(heads[0]) ?? [];
  const shared = [letters, letters.slice(0, 3)].find((start) => heads.every((head) => head.startsWith(start)));
  return latin1Bytes(shared ?? '');
}
