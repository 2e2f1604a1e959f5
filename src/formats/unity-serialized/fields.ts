import { alignUp, type Content, Cursor, GrafsError, JoinedSource, type Source, UTF8, viewOf } from '../../io/index.js';
import { arrayOf, type TypeNode } from './type-tree.js';

export interface Range {
  start: number;
  end: number;
}

/** New content for a field: a number, or the bytes of a string or array. */
export type FieldValues = Record<string, number | Content>;

/** Where an object's fields lie, found without reading its large arrays. A struct's fields go by `outer.inner`. */
export class Fields {
  readonly object: Source;
  /** Each range takes in the padding after an array, but not that after a number. */
  private readonly ranges = new Map<string, Range>();
  private readonly cursor: Cursor;
  private steps = 0;
  readonly end: number;

  /** Stops after the field called `last`. */
  constructor(object: Source, tree: TypeNode, littleEndian: boolean, last?: string) {
    this.object = object;
    this.cursor = new Cursor(object, 0, littleEndian);
    for (const field of tree.children) {
      this.skip(field, field.name);
      if (field.name === last) break;
    }
    this.end = this.cursor.position;
    object.require(0, this.end, 'the object');
  }

  /** The fields, or nothing where the object does not fit the tree. */
  static fitting(object: Source, tree: TypeNode, littleEndian: boolean, last?: string): Fields | undefined {
    try {
      return new Fields(object, tree, littleEndian, last);
    } catch (error) {
      if (error instanceof GrafsError && error.code === 'damaged') return undefined;
      throw error;
    }
  }

  has(name: string): boolean {
    return this.ranges.has(name);
  }

  range(name: string): Range {
    const range = this.ranges.get(name);
    if (!range) throw new GrafsError('unsupported', `the object has no field ${name}`);
    return range;
  }

  /** An unsigned integer. */
  number(name: string): number {
    const { start, end } = this.range(name);
    this.cursor.position = start;
    return end - start === 8 ? this.cursor.u64() : end - start === 1 ? this.cursor.u8() : this.cursor.u32();
  }

  /** The bytes of a string or an array of bytes. */
  content(name: string): Range {
    const { start } = this.range(name);
    this.cursor.position = start;
    const end = start + 4 + this.cursor.u32();
    this.object.require(start, end - start, name);
    return { start: start + 4, end };
  }

  bytes(name: string): Uint8Array {
    const { start, end } = this.content(name);
    return this.object.read(start, end - start);
  }

  text(name: string): string {
    return UTF8.decode(this.bytes(name));
  }

  /** The object with new values in some fields. Those that it does not have are passed over. */
  with(values: FieldValues): Source {
    const names = Object.keys(values)
      .filter((name) => this.has(name))
      .sort((a, b) => this.range(a).start - this.range(b).start);
    const pieces: Content[] = [];
    let copied = 0;
    for (const name of names) {
      const { start, end } = this.range(name);
      const value = values[name];
      pieces.push(this.object.slice(copied, Math.max(0, start - copied)));
      if (typeof value === 'number') pieces.push(this.integer(value, end - start));
      else {
        const size = value instanceof Uint8Array ? value.length : value.size;
        pieces.push(this.integer(size, 4), value, new Uint8Array(alignUp(size, 4) - size));
      }
      copied = end;
    }
    return new JoinedSource(this.object.name, [...pieces, this.object.slice(copied)]);
  }

  private integer(value: number, size: number): Uint8Array {
    if (value >= 2 ** (size * 8)) throw new GrafsError('limit', `a field of ${size} bytes cannot hold ${value}`);
    const bytes = new Uint8Array(Math.max(size, 8));
    viewOf(bytes).setBigUint64(0, BigInt(value), true);
    return this.cursor.littleEndian ? bytes.subarray(0, size) : bytes.subarray(0, size).reverse();
  }

  private skip(node: TypeNode, path?: string): void {
    const { cursor } = this;
    if (++this.steps > stepLimit(this.object.size)) throw new GrafsError('damaged', 'the object does not fit its type');
    const start = cursor.position;
    const array = arrayOf(node);
    if (array) {
      const [, element] = array.children;
      const count = cursor.u32(node.name);
      if (element.children.length === 0 && !element.isAligned) cursor.skip(count * element.size);
      else for (let index = 0; index < count; index++) this.skip(element);
    } else if (node.children.length === 0) cursor.skip(node.size);
    else for (const child of node.children) this.skip(child, path && `${path}.${child.name}`);
    const end = cursor.position;
    if (node.isAligned || array?.isAligned) cursor.position = alignUp(end, 4);
    if (path) this.ranges.set(path, { start, end: array ? cursor.position : end });
  }
}

/** Fields can be empty, so a tree could ask for any amount of work on few bytes. */
export function stepLimit(objectBytes: number): number {
  return objectBytes * 8 + 10_000;
}
