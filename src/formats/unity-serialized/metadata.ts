import { alignUp, Cursor, GrafsError, latin1Text, type Source, UTF8 } from '../../io/index.js';
import { ClassId } from './classes.js';
import { type FileHeader, readHeader, WIDE_VERSION } from './header.js';
import { readTypeTree, type TypeNode } from './type-tree.js';

const [OLDEST, NEWEST] = [14, 22];

const HASH_BYTES = 16;

export interface ObjectType {
  classId: number;
  /** Most players are built without these, and most bundles with them. */
  tree?: TypeNode;
}

export interface ObjectRow {
  pathId: bigint;
  type: ObjectType;
  /** In the file. */
  offset: number;
  size: number;
  /** Where the metadata has that offset, and the size after it. */
  fieldsAt: number;
}

export interface SerializedFile extends FileHeader {
  source: Source;
  /** Such as `2019.4.1f1`. A build may leave it out, as `0.0.0`. */
  engine: string;
  platform: number;
  objects: ObjectRow[];
  /** The trees of classes that scripts hold by reference, by `referenceKey`. */
  references: Map<string, TypeNode>;
}

export function referenceKey(className: unknown, namespace: unknown, assembly: unknown): string {
  return `${assembly}:${namespace}.${className}`;
}

export function readMetadata(source: Source): SerializedFile {
  const header = readHeader(source);
  if (!header) throw new GrafsError('damaged', "it does not start with a serialized file's header");
  const { version, littleEndian } = header;
  if (version < OLDEST || version > NEWEST) {
    throw new GrafsError(
      'unsupported',
      `version ${version} of Unity's serialized files is not supported, only ${OLDEST} to ${NEWEST}`,
    );
  }
  const cursor = new Cursor(source.slice(0, header.metadataEnd), header.size, littleEndian);
  const engine = latin1Text(cursor.untilNul('the engine version'));
  const [platform, hasTrees] = [cursor.i32('the metadata'), cursor.u8('the metadata') !== 0];
  const types = list(cursor, 'the list of types', () => {
    const type = readType(cursor, version, hasTrees, false);
    if (hasTrees && version >= 21) cursor.skip(cursor.u32('a type') * 4);
    return type;
  });
  const byClass = new Map(types.map((type) => [type.classId, type]));
  const objects = list(cursor, 'the list of objects', () => readObject(cursor, header, types, byClass));
  const references = new Map<string, TypeNode>();
  if (hasTrees && version >= 21) {
    skipScriptsAndExternals(cursor);
    list(cursor, 'the list of referenced types', () => {
      const { tree } = readType(cursor, version, true, true);
      const [className, namespace, assembly] = [0, 1, 2].map(() => UTF8.decode(cursor.untilNul()));
      if (tree) references.set(referenceKey(className, namespace, assembly), tree);
    });
  }
  return { ...header, source, engine, platform, objects, references };
}

function list<Item>(cursor: Cursor, what: string, read: () => Item): Item[] {
  const count = cursor.u32(what);
  cursor.expect(count, 12, what);
  return Array.from({ length: count }, read);
}

function readType(cursor: Cursor, version: number, hasTrees: boolean, isReference: boolean): ObjectType {
  const classId = cursor.i32('a type');
  if (version >= 16) cursor.skip(1);
  const scriptIndex = version >= 17 ? cursor.i16('a type') : -1;
  const hasScript =
    (isReference && scriptIndex >= 0) || (version < 16 ? classId < 0 : classId === ClassId.monoBehaviour);
  cursor.skip(hasScript ? HASH_BYTES * 2 : HASH_BYTES);
  return { classId, tree: hasTrees ? readTypeTree(cursor, version) : undefined };
}

export function readPathId(cursor: Cursor): bigint {
  const [first, second] = [BigInt(cursor.u32('an object')), BigInt(cursor.u32('an object'))];
  return BigInt.asIntN(64, cursor.littleEndian ? first | (second << 32n) : (first << 32n) | second);
}

/** Before version 16 a row names its type by class, with a negative number for each script. */
function readObject(
  cursor: Cursor,
  { version, dataOffset }: FileHeader,
  types: ObjectType[],
  byClass: Map<number, ObjectType>,
): ObjectRow {
  cursor.position = alignUp(cursor.position, 4);
  const pathId = readPathId(cursor);
  const fieldsAt = cursor.position;
  const offset = dataOffset + (version >= WIDE_VERSION ? cursor.u64('an object') : cursor.u32('an object'));
  const [size, typeId] = [cursor.u32('an object'), cursor.i32('an object')];
  const type = version < 16 ? { tree: byClass.get(typeId)?.tree, classId: cursor.u16('an object') } : types[typeId];
  if (!type) throw new GrafsError('damaged', `object ${pathId} has no type`, { offset: fieldsAt });
  if (version < 17) cursor.skip(version < 15 ? 2 : 3);
  return { pathId, type, offset, size, fieldsAt };
}

function skipScriptsAndExternals(cursor: Cursor): void {
  list(cursor, 'the list of scripts', () => {
    cursor.position = alignUp(cursor.position + 4, 4) + 8;
  });
  list(cursor, 'the list of other files', () => {
    cursor.untilNul();
    cursor.skip(HASH_BYTES + 4).untilNul();
  });
}
