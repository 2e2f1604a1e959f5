import type { ObjectHint } from '../../formats/unity-serialized/entries.js';
import { arrayOf, type TypeNode } from '../../formats/unity-serialized/type-tree.js';
import { alignUp, allocate, GrafsError, latin1Bytes, viewOf } from '../../io/index.js';
import { isByte, isOpenList, isTerminus, keysOf, numberKind, type Struct, treeOf, type Value } from './values.js';

const utf8 = new TextEncoder();
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const NOT_FINITE = ['NaN', 'Infinity', '-Infinity'];

const isStruct = (value: Value): value is Struct =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function wrong(path: string, problem: string): GrafsError {
  return new GrafsError('refused', `${path.slice(1) || 'the JSON'} ${problem}`);
}

/** The reverse of `readObject`. Every field must be there and of its type, since the game reads them by position. */
export function writeObject(object: Value, hint: ObjectHint): Uint8Array {
  const little = hint.littleEndian;
  let bytes: Uint8Array = new Uint8Array(1024);
  let view = viewOf(bytes);
  let position = 0;

  /** It may replace `bytes` and `view`, so call it before naming either. */
  const reserve = (length: number): number => {
    if (position + length > bytes.length) {
      const old = bytes;
      bytes = allocate(Math.max(position + length, old.length * 2), 'the object');
      bytes.set(old);
      view = viewOf(bytes);
    }
    position += length;
    return position - length;
  };

  const putInteger = (value: bigint, size: number): void => {
    const at = reserve(size);
    for (let byte = 0; byte < size; byte++)
      bytes[at + (little ? byte : size - 1 - byte)] = Number((value >> BigInt(byte * 8)) & 0xffn);
  };

  const writeNumber = (value: Value, node: TypeNode, path: string): void => {
    const kind = numberKind(node);
    if (kind === 'float') {
      if (typeof value !== 'number' && !NOT_FINITE.includes(value as string)) throw wrong(path, 'must be a number');
      const at = reserve(node.size);
      view[node.size === 4 ? 'setFloat32' : 'setFloat64'](at, Number(value), little);
      return;
    }
    if (kind === 'bool' && ![true, false, 0, 1].includes(value as boolean)) throw wrong(path, 'must be true or false');
    const isWhole = Number.isSafeInteger(value) || (typeof value === 'string' && /^-?\d{1,20}$/.test(value));
    if (!isWhole && !(typeof value === 'boolean' && node.size === 1)) {
      throw wrong(
        path,
        Number.isInteger(value) ? 'is too large to be exact, so it must be in quotes' : 'must be a whole number',
      );
    }
    const whole = BigInt(value as number);
    if (BigInt[kind === 'signed' ? 'asIntN' : 'asUintN'](node.size * 8, whole) !== whole)
      throw wrong(path, `cannot hold ${value}: its type is ${node.type}`);
    putInteger(whole, node.size);
  };

  const writeArray = (value: Value, node: TypeNode, element: TypeNode, path: string): void => {
    const isText = node.type === 'string' && isByte(element);
    if (Array.isArray(value) && !isText) {
      putInteger(BigInt(value.length), 4);
      for (const [index, item] of value.entries()) write(item, element, `${path}[${index}]`);
      return;
    }
    const base64 = isByte(element) && isStruct(value) ? value.base64 : undefined;
    const content =
      isText && typeof value === 'string'
        ? utf8.encode(value)
        : typeof base64 === 'string' && BASE64.test(base64) && base64.length % 4 === 0
          ? latin1Bytes(atob(base64))
          : undefined;
    if (!content) throw wrong(path, isText ? 'must be a string' : 'must be a list');
    putInteger(BigInt(content.length), 4);
    const at = reserve(content.length);
    bytes.set(content, at);
  };

  const writeStruct = (value: Value, node: TypeNode, path: string): void => {
    if (!isStruct(value)) throw wrong(path, 'must be an object');
    const keys = keysOf(node);
    const unknown = Object.keys(value).find((key) => !keys.includes(key));
    if (unknown !== undefined) throw wrong(`${path}.${unknown}`, 'is not a field of this type');
    for (const [index, key] of keys.entries()) {
      if (!Object.hasOwn(value, key)) throw wrong(`${path}.${key}`, 'is missing');
      const field = treeOf(node.children[index], value, hint);
      const items = isOpenList(field, node) ? [value[key]].flat() : [value[key]];
      if (isOpenList(field, node) && (items.length === 0 || items.findIndex(isTerminus) !== items.length - 1)) {
        throw wrong(`${path}.${key}`, 'must end with its Terminus');
      }
      for (const item of items) write(item, field, `${path}.${key}`);
    }
  };

  const write = (value: Value, node: TypeNode, path: string): void => {
    const array = arrayOf(node);
    if (array) writeArray(value, node, array.children[1], path);
    else if (node.children.length === 0 && node.size > 0) writeNumber(value, node, path);
    else writeStruct(value, node, path);
    if (node.isAligned || array?.isAligned) reserve(alignUp(position, 4) - position);
  };

  write(object, hint.tree, '');
  return bytes.subarray(0, position);
}
