import { Cursor, concatBytes, GrafsError, latin1Text, untilNul, viewOf } from '../../io/index.js';
import { Splicer, uint32Bytes } from '../splice.js';
import { compressLike, decompress } from './compressed.js';
import { type Dialect, readName, readString, readVariant, stringBytes, type Variant } from './variant.js';

/*
 * Godot's binary resource: a header, a table of property names, the other files that it uses, and the offsets of its
 * objects. An object is a class and properties, of which those at their default are left out. The main one is last.
 */
const RESOURCE_SIGNATURES: readonly string[] = ['RSRC', 'RSCC'];
const FLAGS = { uids: 2, doubles: 4, scriptClass: 8 };
const RESERVED_BYTES = 44;
const CLASS_AT = 24;

export interface GodotObject {
  className: string;
  /** Its name within the file, which an editor keeps from one save to the next. */
  id: string;
  properties: Map<string, Variant>;
  /** Where its count of properties is, and where they end. */
  countAt: number;
  end: number;
}

export function isResource(head: Uint8Array): boolean {
  return RESOURCE_SIGNATURES.includes(latin1Text(head.subarray(0, 4)));
}

/** The class of the main object. A compressed file does not show it. */
export function mainClassOf(head: Uint8Array): string | undefined {
  return latin1Text(head.subarray(0, 4)) === 'RSRC' ? latin1Text(untilNul(head.subarray(CLASS_AT + 4))) : undefined;
}

export async function readResource(file: Uint8Array): Promise<Resource> {
  const isCompressed = latin1Text(file.subarray(0, 4)) === 'RSCC';
  return new Resource(file, isCompressed ? await decompress(file) : file);
}

/** A resource, and the edits made to it so far. */
export class Resource {
  readonly objects: GodotObject[] = [];
  readonly main: GodotObject;
  readonly splicer: Splicer;
  private readonly file: Uint8Array;
  private readonly content: Uint8Array;
  private readonly names: string[];
  private readonly namesAt: number;
  private readonly namesEnd: number;
  /** Where the file holds offsets into itself. */
  private readonly pointers: number[] = [];
  private readonly addedCounts = new Map<GodotObject, number>();

  constructor(file: Uint8Array, content: Uint8Array) {
    this.file = file;
    this.content = content;
    this.splicer = new Splicer(content);
    // Compressed content starts after the signature, and counts its offsets from there.
    const cursor = new Cursor(content, content === file ? 4 : 0);
    if (cursor.u32('the header') !== 0) throw new GrafsError('unsupported', 'it is big-endian');
    const formatVersion = cursor.skip(12).u32('the header');
    readString(cursor);
    // Godot 2 may keep the settings of an import at the end.
    const metadataAt = cursor.position;
    if (cursor.u64('the header') !== 0) this.pointers.push(metadataAt);
    const flags = cursor.u32('the header');
    cursor.skip(8);
    if (flags & FLAGS.scriptClass) readString(cursor);
    this.namesAt = cursor.skip(RESERVED_BYTES).position;
    this.names = list(cursor, () => readString(cursor));
    this.namesEnd = cursor.position;
    list(cursor, () => [readString(cursor), readString(cursor), cursor.skip(flags & FLAGS.uids ? 8 : 0)]);
    const places = list(cursor, () => ({ path: readString(cursor), at: cursor.position, offset: cursor.u64() }));
    for (const { path, at, offset } of places) {
      if (offset < cursor.position) throw new GrafsError('damaged', 'its objects overlap', { offset: at });
      this.pointers.push(at);
      cursor.position = offset;
      this.objects.push(this.readObject(cursor, path, { formatVersion, realBytes: flags & FLAGS.doubles ? 8 : 4 }));
    }
    if (this.objects.length === 0) throw new GrafsError('damaged', 'it holds no object');
    this.main = this.objects[this.objects.length - 1];
  }

  /** Gives a property a new value, with its tag. The property is added if the object left it out. */
  set(object: GodotObject, name: string, value: Uint8Array): void {
    const old = object.properties.get(name);
    if (old) {
      this.splicer.replace(old.start - 4, old.end, value);
      return;
    }
    if (!this.names.includes(name)) {
      this.names.push(name);
      this.splicer.insert(this.namesEnd, stringBytes(name));
    }
    this.splicer.insert(object.end, concatBytes([uint32Bytes(this.names.indexOf(name)), value]));
    this.addedCounts.set(object, (this.addedCounts.get(object) ?? 0) + 1);
  }

  async write(): Promise<Uint8Array> {
    const { splicer } = this;
    const view = viewOf(this.content);
    splicer.setUint32(this.namesAt, this.names.length);
    for (const [{ countAt }, added] of this.addedCounts)
      splicer.setUint32(countAt, view.getUint32(countAt, true) + added);
    const moved = splicer.mover();
    for (const at of this.pointers) splicer.setUint32(at, moved(view.getUint32(at, true)));
    return this.content === this.file ? splicer.finish() : compressLike(this.file, splicer.finish());
  }

  private readObject(cursor: Cursor, path: string, dialect: Dialect): GodotObject {
    const className = readString(cursor);
    const countAt = cursor.position;
    const properties = new Map(
      list(cursor, () => [readName(cursor, this.names), readVariant(cursor, dialect)] as const),
    );
    return { className, id: path.replace(/^local:\/\/|^.*::/, ''), properties, countAt, end: cursor.position };
  }
}

function list<Item>(cursor: Cursor, read: () => Item): Item[] {
  const count = cursor.u32('a count');
  cursor.expect(count, 4, 'a list');
  return Array.from({ length: count }, read);
}
