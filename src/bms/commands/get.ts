import type { Code, Command, Generator } from '../compile/generator.js';
import { fail, printable } from '../errors.js';
import { calculate, operator } from '../language/operators.js';
import { Boxed, type Int, intOf, isText, sizeOf, type Value } from '../language/values.js';
import type { ScriptFile } from '../runtime/file.js';
import type { Machine } from '../runtime/machine.js';
import { bitsUsed, readBits, readString, readUnits, readUntil } from '../runtime/reading.js';
import { type DataType, findType, fromUnicode, unicodeWidth } from '../runtime/types.js';
import type { Token } from '../syntax/tokens.js';

export function typeOf(token: Token): DataType {
  const name = token.text.toLowerCase();
  if (/^(\?+|unknown)$/.test(name)) fail('the script asks the user for a value, which grafs never does', 'unsupported');
  if (/^(asm|tcc$)/.test(name))
    fail(`the type "${printable(name)}" is machine code, which is not supported`, 'unsupported');
  return findType(name) ?? fail(`"${printable(token.text)}" is not a type`);
}

function seek(machine: Machine, file: ScriptFile, target: Value): void {
  const position = machine.tracer?.redirectSeek?.(file, target) ?? sizeOf(target, machine.bits);
  if (position < 0 || (!file.source && position > file.size)) {
    fail(`the script goes to offset ${position}, but ${file.label} ends at ${file.size}`, 'damaged');
  }
  file.position = position;
  file.partial.position = -1;
  machine.tracer?.seek?.(file, target);
}

/** Reads somewhere else in a file, and comes back. */
export function readAt(machine: Machine, file: ScriptFile, offset: Value, read: () => Value): Value {
  const position = machine.positionOf(file);
  seek(machine, file, offset);
  const value = read();
  seek(machine, file, position);
  return value;
}

export function getDString(machine: Machine, file: ScriptFile, length: Value): Value {
  const { tracer } = machine;
  const start = file.position;
  const from = tracer && machine.positionOf(file);
  const count = sizeOf(length, machine.bits);
  const text = count < 0 ? fail(`the length ${count} is negative`, 'damaged') : readString(machine, file, count);
  if (!tracer) return text;
  const value = tracer.read(file, start, text, undefined, length);
  // Reading a length that came from the file is one way to skip an entry's data.
  if (length instanceof Boxed) tracer.seek?.(file, calculate(operator('+', machine.bits), from as Value, length));
  return value;
}

/** A length may be written as a product, such as `COUNT*4`. */
export function lengthOf(generator: Generator, token: Token): Code {
  const factors = token.text.split('*');
  if (factors.length !== 2 || factors.includes('')) return generator.value(token);
  return generator.arithmetic(
    operator('*', generator.bits),
    generator.value({ text: factors[0] }),
    generator.value({ text: factors[1] }),
  );
}

function getCT(machine: Machine, file: ScriptFile, width: number, delimiterValue: Value): Value {
  const start = file.position;
  const delimiter = machine.int(delimiterValue);
  let text: string;
  if (delimiter >= 0)
    text =
      width === 1
        ? readUntil(machine, file, delimiter & 0xff)
        : readUnits(machine, file, width, (unit) => unit === delimiter);
  else {
    text = readUnits(machine, file, width, (unit) => unit !== -delimiter, true);
    file.position = start + text.length;
  }
  text = width === 1 ? text.split('\0', 1)[0] : fromUnicode(machine, text, width);
  return machine.tracer ? machine.tracer.read(file, start, text) : text;
}

function getBits(machine: Machine, file: ScriptFile, countValue: Value): Value {
  const skipped = bitsUsed(file);
  const start = file.position - Math.sign(skipped);
  const count = sizeOf(countValue, machine.bits);
  const value = readBits(machine, file, count);
  const { tracer } = machine;
  if (!tracer) return value;
  return tracer.readBits && !isText(value)
    ? tracer.readBits(file, start, skipped, count, value as Int)
    : tracer.read(file, start, value);
}

function goTo(generator: Generator, [offset, fileNumber, origin]: Token[]): void {
  const { bits } = generator;
  const [add, subtract] = [operator('+', bits), operator('-', bits)];
  const named = [origin, fileNumber, offset].find((token) => /^seek_(set|cur|end)$/i.test(token?.text ?? ''));
  const constant = generator.number(offset);
  const isFromEnd = offset.text.startsWith('-') && constant !== undefined && constant < 0;
  const whence = named?.text.toLowerCase().slice(5) ?? ['set', 'cur', 'end'][Number(origin?.text)] ?? 'set';
  const fromEnd = (machine: Machine, file: ScriptFile, amount: Value): void =>
    seek(machine, file, calculate(intOf(amount, bits) > 0 ? subtract : add, machine.sizeOfFile(file), amount));
  const fromHere = (machine: Machine, file: ScriptFile, amount: Value): void =>
    seek(machine, file, calculate(add, machine.positionOf(file), amount));
  const move = whence === 'cur' ? fromHere : whence === 'end' || isFromEnd ? fromEnd : seek;
  const file = generator.file(named === fileNumber ? undefined : fileNumber);
  generator.emit(generator.call(move, file, named === offset ? '0' : generator.value(offset)));
}

function padding(generator: Generator, [alignment, fileNumber, base]: Token[]): void {
  const [add, subtract, align] = ['+', '-', 'x'].map((name) => operator(name, generator.bits));
  const pad = (machine: Machine, file: ScriptFile, unit: Value, from: Value): void => {
    const target = calculate(add, calculate(align, calculate(subtract, machine.positionOf(file), from), unit), from);
    seek(machine, file, !file.source && sizeOf(target, machine.bits) > file.size ? machine.sizeOfFile(file) : target);
  };
  generator.emit(
    generator.call(pad, generator.file(fileNumber), generator.value(alignment), generator.optional(base) ?? '0'),
  );
}

function get(generator: Generator, [target, typeName, fileNumber, offset]: Token[]): void {
  const { read } = typeOf(typeName);
  const file = generator.file(fileNumber);
  const elsewhere = (machine: Machine, from: ScriptFile, at: Value): Value =>
    readAt(machine, from, at, () => read(machine, from));
  generator.assign(
    target,
    offset ? generator.call(elsewhere, file, generator.value(offset)) : generator.call(read, file),
  );
}

export const GET_COMMANDS: Record<string, Command> = {
  get: [2, get],
  getdstring: [
    2,
    (generator, [target, length, file]) =>
      generator.store(target, generator.call(getDString, generator.file(file), lengthOf(generator, length))),
  ],
  getct: [
    3,
    (generator, [target, type, delimiter, file]) => {
      const width = String(unicodeWidth(type.text.toLowerCase()) ?? 1);
      generator.assign(target, generator.call(getCT, generator.file(file), width, generator.value(delimiter)));
    },
  ],
  getbits: [
    2,
    (generator, [target, count, file]) =>
      generator.assign(target, generator.call(getBits, generator.file(file), generator.value(count))),
  ],
  savepos: [1, (generator, [target, file]) => generator.assign(target, `m.positionOf(${generator.file(file)})`)],
  goto: [1, goTo],
  padding: [1, padding],
};
