/**
 * Assembles one function from a short form of WebAssembly's folded text. `$name` reads a variable and a number is a
 * constant. Variables are 32-bit integers that start at zero, and `i32.` and `local.` are left out. A comment runs
 * from `;;` to the end of its line. Branches name their `block` or `loop`, and `(if CONDITION …)` has no else.
 */

type Form = string | Form[];

const SIMD = 0xfd;
/** An access to memory states its alignment and an offset, and here both are always zero. */
const PLAIN = [0, 0];

// biome-ignore format: instructions by kind
const OPCODES: Record<string, number[]> = {
  return: [0x0f], select: [0x1b], 'memory.fill': [0xfc, 0x0b, 0],
  load8_u: [0x2d, ...PLAIN], load16_u: [0x2f, ...PLAIN],
  eqz: [0x45], eq: [0x46], lt_u: [0x49], gt_u: [0x4b], le_u: [0x4d], ge_u: [0x4f],
  ctz: [0x68], add: [0x6a], sub: [0x6b], mul: [0x6c], div_u: [0x6e],
  and: [0x71], or: [0x72], xor: [0x73], shl: [0x74], shr_u: [0x76],
  'v128.load': [SIMD, 0x00, ...PLAIN], 'v128.store': [SIMD, 0x0b, ...PLAIN], 'i8x16.swizzle': [SIMD, 0x0e],
};
const CONTROL = { block: 0x02, loop: 0x03, if: 0x04, end: 0x0b, br: 0x0c, br_if: 0x0d };
const LOCAL = { get: 0x20, set: 0x21 };
const CONSTANT = 0x41;
const TYPE = { i32: 0x7f, none: 0x40, function: 0x60 };
const SECTION = { types: 1, functions: 3, memories: 5, exports: 7, code: 10 };
const HEADER = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

/** A module that exports `memory`, and `run`, which takes the parameters and returns what `text` leaves. */
export function assemble(parameters: readonly string[], text: string): Uint8Array<ArrayBuffer> {
  const variables = [...parameters];
  const variable = (name: Form): number[] => {
    if (!variables.includes(name as string)) variables.push(name as string);
    return leb128(variables.indexOf(name as string));
  };
  const emitAll = (forms: Form[], labels: Form[]): number[] => forms.flatMap((form) => emit(form, labels));
  const emit = (form: Form, labels: Form[]): number[] => {
    if (typeof form === 'string')
      return form.startsWith('$') ? [LOCAL.get, ...variable(form)] : [CONSTANT, ...leb128(Number(form))];
    const [name, first, ...rest] = form;
    if (name === 'set') return [...emitAll(rest, labels), LOCAL.set, ...variable(first)];
    if (name === 'br' || name === 'br_if') return [...emitAll(rest, labels), CONTROL[name], labels.indexOf(first)];
    if (name !== 'block' && name !== 'loop' && name !== 'if')
      return [...emitAll(form.slice(1), labels), ...OPCODES[name as string]];
    const condition = name === 'if' ? emit(first, labels) : [];
    return [
      ...condition,
      CONTROL[name],
      TYPE.none,
      ...emitAll(rest, [name === 'if' ? '' : first, ...labels]),
      CONTROL.end,
    ];
  };
  const code = emitAll(parse(text), []);
  const body = [1, ...leb128(variables.length - parameters.length), TYPE.i32, ...code, CONTROL.end];
  const name = (word: string): number[] => sized(Array.from(word, (letter) => letter.charCodeAt(0)));
  return Uint8Array.from([
    ...HEADER,
    ...section('types', [TYPE.function, ...sized(parameters.map(() => TYPE.i32)), 1, TYPE.i32]),
    ...section('functions', [0]),
    ...section('memories', [0, 1]),
    ...section('exports', [...name('run'), 0, 0], [...name('memory'), 2, 0]),
    ...section('code', sized(body)),
  ]);
}

function parse(text: string): Form[] {
  const open: Form[][] = [[]];
  for (const token of text.replace(/;;.*/g, '').match(/[()]|[^\s()]+/g) ?? []) {
    if (token === '(') open.unshift([]);
    else {
      const form = token === ')' ? (open.shift() as Form) : token;
      open[0].push(form);
    }
  }
  return open[0];
}

function section(kind: keyof typeof SECTION, ...items: number[][]): number[] {
  return [SECTION[kind], ...sized([items.length, ...items.flat()])];
}

function sized(bytes: number[]): number[] {
  return [...leb128(bytes.length), ...bytes];
}

/** The signed form, which is also a valid unsigned one for what is not negative. */
function leb128(value: number): number[] {
  return value >= -64 && value < 64 ? [value & 0x7f] : [(value & 0x7f) | 0x80, ...leb128(value >> 7)];
}
