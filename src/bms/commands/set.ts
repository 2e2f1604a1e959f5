import { type Codec, codecs } from '../../codecs/index.js';
import { allocate, latin1Bytes, latin1Text, loadEncoding } from '../../io/index.js';
import type { Code, Command, Generator } from '../compile/generator.js';
import { fail } from '../errors.js';
import { findIntegerLayout } from '../language/integers.js';
import { calculate, operator } from '../language/operators.js';
import { PATH_PARTS } from '../language/paths.js';
import { checkLength, fromBase64 } from '../language/text-operators.js';
import { Bytes, binaryOf, isText, operandOf, Real, realOf, sizeOf, textOf, type Value } from '../language/values.js';
import type { Machine } from '../runtime/machine.js';
import { requireCodec } from '../runtime/outputs.js';
import { Pending } from '../runtime/pending.js';
import { fromUnicode, toUnicode, unicodeWidth } from '../runtime/types.js';
import { byteString, type Token } from '../syntax/tokens.js';
import { typeOf } from './get.js';

type Conversion = (machine: Machine, value: Value) => Value;

const copy: Conversion = (_, value) => (isText(value) ? textOf(value) : value);

function strlen(machine: Machine, value: Value, whole: Value = 0): number {
  return (machine.int(whole) ? binaryOf(value) : textOf(value)).length;
}

function inflate(machine: Machine, value: Value): Value {
  const spec = { name: 'unzip_dynamic' };
  requireCodec(spec.name);
  const packed = latin1Bytes(fromBase64(textOf(value)));
  const content = (codecs.ready(spec.name) as Codec).decode(packed, packed.length, spec);
  checkLength(content.length);
  machine.charge(content.length);
  return new Bytes(new Uint8Array(content));
}

function zeros(machine: Machine, value: Value): Value {
  const length = sizeOf(value, machine.bits);
  machine.charge(length);
  return new Bytes(allocate(length, 'the variable'));
}

/** Scripts ask the user for little else than a key, and grafs never waits for input. */
function answer({ context }: Machine): Value {
  return byteString(context.key ?? fail('the script asks the user for a value', 'script', 'Give it with --key.'));
}

function conversionFor(generator: Generator, type: Token): Conversion {
  const name = type.text.toLowerCase();
  const [part, width, toWidth] = [PATH_PARTS.get(name), unicodeWidth(name), unicodeWidth(name.replace(/^to_?/, ''))];
  if (part) return (_, value) => part(textOf(value));
  if (width) return (machine, value) => fromUnicode(machine, binaryOf(value), width);
  if (toWidth) return (machine, value) => latin1Text(toUnicode(machine, textOf(value), toWidth));
  if (name === 'strlen') return strlen;
  if (name === 'alloc') return zeros;
  if (name === 'compressed') return inflate;
  if (name === 'string') return (_, value) => textOf(value);
  if (name === 'float' || name === 'double')
    return (_, value) => new Real(isText(value) ? Number.parseFloat(textOf(value)) || 0 : realOf(value));
  const layout = name === '=' ? undefined : typeOf(type).layout;
  if (!layout) return copy;
  const { bits } = generator;
  const spare = bits - layout.width * 8;
  if (!layout.signed || !layout.width || spare <= 0) return (_, value) => operandOf(value, bits);
  const [left, right] = [operator('<<', bits), operator('>>', bits)];
  return (_, value) => calculate(right, calculate(left, value, spare), spare);
}

function set(generator: Generator, [target, ...args]: Token[]): void {
  const [type, given] = args.length > 1 ? args : [{ text: '=' }, args[0]];
  const name = type.text.toLowerCase();
  const isContent = !given.quote && name === 'binary' && generator.memoryFile(given);
  const value = (): Code => (isContent ? generator.cString(given) : generator.value(given));
  if (/^(\?+|unknown)$/.test(name)) {
    generator.store(target, generator.call(answer));
    return;
  }
  const layout = findIntegerLayout(name);
  if (layout && !layout.signed) {
    generator.store(target, generator.arithmetic(operator('=', generator.bits), '0', value()));
    return;
  }
  if (name === 'compressed') generator.resumable();
  if (name === 'binary' && (generator.isLiteral(given) || given.text.includes('\\')))
    generator.store(target, generator.cString(given, 'strict'));
  else if (generator.memoryFile(target) && name === 'binary') generator.store(target, value());
  else {
    const isRaw = name === 'compressed' || (/^(float|double)$/.test(name) && generator.number(given) !== undefined);
    generator.store(
      target,
      generator.call(
        conversionFor(generator, type),
        isRaw && !generator.isAssigned(given) ? generator.constant(given.text) : value(),
      ),
    );
  }
}

const loadedCodepages = (): Map<string, Machine['codepage']> => new Map();

function codepage(machine: Machine, value: Value): void {
  const name = textOf(value)
    .replace(/^(cp_?)?(65001|utf-?8)$/i, 'utf-8')
    .replace(/^(cp_acp|0)$/i, '1252');
  const loaded = machine.memo(loadedCodepages);
  const encoding = loaded.get(name);
  if (!encoding) throw new Pending(loadEncoding(name).then((found) => loaded.set(name, found)));
  machine.codepage = encoding;
}

export const SET_COMMANDS: Record<string, Command> = {
  set: [2, set],
  strlen: [
    2,
    (generator, [target, value, whole]) =>
      generator.assign(target, generator.call(strlen, generator.value(value), generator.optional(whole))),
  ],
  codepage: [
    1,
    (generator, [name]) => {
      generator.resumable();
      generator.emit(generator.call(codepage, generator.value(name)));
    },
  ],
};
