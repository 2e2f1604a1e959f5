import { latin1Bytes, MemorySource, viewOf } from '../../io/index.js';
import type { Code, Command, Generator } from '../compile/generator.js';
import { fail, printable } from '../errors.js';
import { fixedLayout, type IntegerLayout } from '../language/integers.js';
import { Bytes, binaryOf, bytesOf, intOf, type Value } from '../language/values.js';
import { ScriptFile } from '../runtime/file.js';
import type { Machine } from '../runtime/machine.js';
import { integerAt } from '../runtime/reading.js';
import type { DataType } from '../runtime/types.js';
import { growBytes } from '../runtime/writing.js';
import type { Token } from '../syntax/tokens.js';
import { typeOf } from './get.js';

type Write = NonNullable<DataType['write']>;

const BYTE = fixedLayout(1);

function indexIn(machine: Machine, offset: Value, length: number): number {
  const index = machine.int(offset);
  return index >= 0
    ? index
    : length + index >= 0
      ? length + index
      : fail(`the offset ${index} lies before the start`, 'damaged');
}

function pick(
  machine: Machine,
  holder: ScriptFile | Bytes,
  view: DataView,
  at: number,
  index: number,
  layout: IntegerLayout,
): Value {
  const value = integerAt(machine, view, at, layout);
  return machine.tracer ? machine.tracer.pick(holder, index, intOf(value, machine.bits), layout) : value;
}

function getFromFile(machine: Machine, file: ScriptFile, offset: Value, layout: IntegerLayout): Value {
  const index = indexIn(machine, offset, file.size);
  if (index + layout.width > file.size)
    fail(`the script reads at offset ${index}, but ${file.path} ends at ${file.size}`, 'damaged');
  return pick(machine, file, file.view, index, index, layout);
}

const padded = new Uint8Array(8);
const paddedView = viewOf(padded);

/** A variable reads as zeros past its end. */
function getFromValue(machine: Machine, value: Value, offset: Value, layout: IntegerLayout): Value {
  const holder = value instanceof Bytes ? value : binaryOf(value);
  const index = indexIn(machine, offset, holder.length);
  for (let at = 0; at < layout.width; at++) {
    padded[at] =
      index + at >= holder.length
        ? 0
        : typeof holder === 'string'
          ? holder.charCodeAt(index + at)
          : holder.data[index + at];
  }
  return typeof holder === 'string'
    ? integerAt(machine, paddedView, 0, layout)
    : pick(machine, holder, paddedView, 0, index, layout);
}

function getTyped(machine: Machine, value: Value, offset: Value, type: DataType): Value {
  const file = new ScriptFile(
    'the variable',
    new MemorySource(latin1Bytes(`${binaryOf(value)}\0\0\0\0`), 'the variable'),
  );
  machine.charge(file.size);
  file.position = indexIn(machine, offset, file.size - 4);
  return type.read(machine, file);
}

function putInFile(machine: Machine, file: ScriptFile, offset: Value, value: Value, write: Write): void {
  const index = indexIn(machine, offset, file.size);
  const bytes = write(machine, value);
  const { length } = bytes;
  machine.tracer?.write?.(file, index, length, value);
  if (index + length > file.size) {
    machine.charge(index + length - file.size);
    file.resize(index + length, machine.claim);
  }
  file.bytes.set(bytes, index);
}

function putInValue(machine: Machine, old: Value, offset: Value, value: Value, write: Write): Bytes {
  const index = indexIn(machine, offset, old instanceof Bytes ? old.length : bytesOf(old).length);
  const bytes = write(machine, value);
  const { length } = bytes;
  const holder = growBytes(machine, old, index + length);
  machine.tracer?.write?.(holder, index, length, value);
  holder.data.set(bytes, index);
  return holder;
}

/** Code that reads or writes an integer of 1, 2 or 4 bytes through an array, or through a DataView if it is wider. */
function access(through: Code, offset: Code, { width, signed }: IntegerLayout, value?: Code): Code {
  if (width === 1) return value ? `${through}[${offset}]=${value}` : `${through}[${offset}]${signed ? '<<24>>24' : ''}`;
  const method = value ? `setInt${width * 8}` : width === 2 && !signed ? 'getUint16' : `getInt${width * 8}`;
  return `${through}.${method}(${[offset, value, 'm.little'].filter(Boolean)})`;
}

/** An access in its quickest form, which falls back on `general` where it needs more than the bytes that are there. */
function quickest(
  generator: Generator,
  holder: Token,
  offset: Code,
  layout: IntegerLayout | undefined,
  general: Code,
  value?: Code,
): Code {
  const { integerLoop, bits } = generator;
  const file = generator.memoryFile(holder);
  if (!layout || !(bits === 32 ? [1, 2, 4] : [1, 2]).includes(layout.width) || !(file || integerLoop)) return general;
  const quick = (): Code => {
    if (integerLoop)
      return access(
        integerLoop.element(file ?? generator.value(holder), offset, layout.width, value !== undefined),
        offset,
        layout,
        value,
      );
    const direct = access(`${file}.${layout.width === 1 ? 'bytes' : 'view'}`, offset, layout, value);
    return `(${offset}>=0&&${offset}+${layout.width}<=${file}.size&&m.tracer===void 0?${direct}:${general})`;
  };
  return generator.onNumbers(offset, value ?? '0', quick, () => general);
}

function getVarChr(generator: Generator, [target, holder, offsetToken, typeName]: Token[]): void {
  const type = typeName && typeOf(typeName);
  const layout = type ? type.layout : BYTE;
  const offset = generator.value(offsetToken);
  const file = generator.memoryFile(holder);
  if (!layout?.width) {
    const from = file ? generator.cString(holder) : generator.value(holder);
    generator.assign(target, generator.call(getTyped, from, offset, generator.constant(type)));
    return;
  }
  const general = generator.pure(
    file ? getFromFile : getFromValue,
    'm',
    file ?? generator.value(holder),
    offset,
    generator.constant(layout),
  );
  generator.cost += 2;
  generator.assign(target, quickest(generator, holder, offset, layout, general));
}

function putVarChr(generator: Generator, [holder, offsetToken, valueToken, typeName]: Token[]): void {
  const type = typeOf(typeName ?? { text: 'byte' });
  if (!type.write) {
    generator.defer(`the type "${printable(typeName.text)}" cannot be written`);
    return;
  }
  const [offset, value] = [generator.value(offsetToken), generator.value(valueToken)];
  const file = generator.memoryFile(holder);
  const call = generator.pure(
    file ? putInFile : putInValue,
    'm',
    file ?? generator.value(holder),
    offset,
    value,
    generator.constant(type.write),
  );
  generator.cost += 2;
  generator.emit(
    quickest(generator, holder, offset, type.layout, file ? call : `${generator.target(holder)}=${call}`, value),
  );
}

export const ELEMENT_COMMANDS: Record<string, Command> = { getvarchr: [3, getVarChr], putvarchr: [3, putVarChr] };
