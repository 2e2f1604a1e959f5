import type { ObjectHint } from '../../formats/unity-serialized/entries.js';
import { stepLimit } from '../../formats/unity-serialized/fields.js';
import { arrayOf, type TypeNode } from '../../formats/unity-serialized/type-tree.js';
import { alignUp, GrafsError, latin1Text, viewOf } from '../../io/index.js';
import { isByte, isOpenList, isTerminus, keysOf, numberKind, type Struct, treeOf, type Value } from './values.js';

/** Up to this many bytes show as a list of numbers, since scripts keep their flags in such arrays. */
const LISTED_BYTES = 256;
const MAX_DEPTH = 300;
/** JSON takes many times the bytes, and has to fit in one string. */
const MAX_VALUES = 10_000_000;
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** The shortest decimal that is the same 32-bit float. */
function shortest(value: number): number {
  for (let digits = 6; digits < 9 && !Number.isInteger(value); digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
  return Number.isInteger(value) ? value : Number(value.toPrecision(9));
}

/** An object as JSON's values. What JSON's numbers cannot hold exactly, such as most ids, is a string. */
export function readObject(bytes: Uint8Array, hint: ObjectHint): Value {
  const view = viewOf(bytes);
  const little = hint.littleEndian;
  const misfit = (): GrafsError => new GrafsError('damaged', 'the object does not fit its type tree');
  let position = 0;
  let steps = 0;

  const take = (length: number): number => {
    if (position + length > bytes.length) throw misfit();
    position += length;
    return position - length;
  };

  const readNumber = (node: TypeNode): Value => {
    const kind = numberKind(node);
    const at = take(node.size);
    if (kind === 'bool') return bytes[at] !== 0;
    if (kind === 'float') {
      const value = node.size === 4 ? view.getFloat32(at, little) : view.getFloat64(at, little);
      return !Number.isFinite(value) ? `${value}` : node.size === 4 ? shortest(value) : value;
    }
    const isSigned = kind === 'signed';
    if (node.size === 4) return isSigned ? view.getInt32(at, little) : view.getUint32(at, little);
    if (node.size === 2) return isSigned ? view.getInt16(at, little) : view.getUint16(at, little);
    if (node.size === 1) return isSigned ? view.getInt8(at) : bytes[at];
    const wide = isSigned ? view.getBigInt64(at, little) : view.getBigUint64(at, little);
    return Number.isSafeInteger(Number(wide)) ? Number(wide) : `${wide}`;
  };

  const readArray = (node: TypeNode, element: TypeNode, depth: number): Value => {
    const count = view.getUint32(take(4), little);
    if (isByte(element) && (node.type === 'string' || count > LISTED_BYTES)) {
      const content = bytes.subarray(take(count), position);
      try {
        if (node.type === 'string') return utf8.decode(content);
      } catch {
        // A string may hold any bytes.
      }
      return { base64: btoa(latin1Text(content)) };
    }
    const values: Value[] = [];
    while (values.length < count) values.push(read(element, depth + 1));
    return values;
  };

  const readStruct = (node: TypeNode, depth: number): Struct => {
    const struct: Struct = Object.create(null);
    for (const [index, key] of keysOf(node).entries()) {
      const field = treeOf(node.children[index], struct, hint);
      const values = [read(field, depth + 1)];
      while (isOpenList(field, node) && !isTerminus(values[values.length - 1])) values.push(read(field, depth + 1));
      struct[key] = isOpenList(field, node) ? values : values[0];
    }
    return struct;
  };

  const read = (node: TypeNode, depth: number): Value => {
    if (++steps > stepLimit(bytes.length) || depth > MAX_DEPTH) throw misfit();
    if (steps > MAX_VALUES) throw new GrafsError('limit', `the object has more than ${MAX_VALUES} values`);
    const array = arrayOf(node);
    const isNumber = node.children.length === 0 && node.size > 0;
    const value = array
      ? readArray(node, array.children[1], depth)
      : isNumber
        ? readNumber(node)
        : readStruct(node, depth);
    if (node.isAligned || array?.isAligned) position = alignUp(position, 4);
    return value;
  };

  const value = read(hint.tree, 0);
  // Bytes that the tree does not account for would be lost on the way back.
  if (position < bytes.length) throw misfit();
  return value;
}
