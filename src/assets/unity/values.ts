import type { ObjectHint } from '../../formats/unity-serialized/entries.js';
import { referenceKey } from '../../formats/unity-serialized/metadata.js';
import type { TypeNode } from '../../formats/unity-serialized/type-tree.js';
import { GrafsError } from '../../io/index.js';

// What reading an object as JSON and writing it back have to agree on.

export type Value = number | string | boolean | null | Value[] | Struct;
export interface Struct {
  [field: string]: Value;
}

export type NumberKind = 'bool' | 'float' | 'signed' | 'unsigned';

const UNSIGNED = /^(unsigned |UInt|char$|FileSize$|Type\*$)/;

/** A field without children is a number of its size, and signed unless its type says otherwise. */
export function numberKind({ type, size }: TypeNode): NumberKind {
  if (![1, 2, 4, 8].includes(size)) throw new GrafsError('unsupported', `a field of type ${type} is not supported`);
  if (type === 'bool') return 'bool';
  return size >= 4 && (type === 'float' || type === 'double') ? 'float' : UNSIGNED.test(type) ? 'unsigned' : 'signed';
}

export const isByte = ({ children, size, isAligned }: TypeNode): boolean =>
  children.length === 0 && size === 1 && !isAligned;

/** An object lists the instances that its script holds by reference in a field of this type. Those have none of their own. */
const REGISTRY = 'ManagedReferencesRegistry';

const keysByNode = new WeakMap<TypeNode, string[]>();

/** A class and its base may each have a field of one name. The later ones are numbered. */
export function keysOf(node: TypeNode): string[] {
  const counts = new Map<string, number>();
  const keys =
    keysByNode.get(node) ??
    node.children.map(({ name }) => {
      counts.set(name, (counts.get(name) ?? 0) + 1);
      return counts.get(name) === 1 ? name : `${name}#${counts.get(name)}`;
    });
  keysByNode.set(node, keys);
  return keys;
}

/** The first version of the registry has no count: its one field repeats, up to an instance of this class. */
export const isOpenList = (field: TypeNode, parent: TypeNode): boolean =>
  parent.type === REGISTRY && field.type === 'ReferencedObject';
export const isTerminus = (instance: Value): boolean =>
  ((instance as Struct | null)?.type as Struct | undefined)?.ns === 'UnityEngine.DMAT';

/** The tree of a field. A referenced instance's data is of the class that the field before it names. */
export function treeOf(field: TypeNode, siblings: Struct, { references }: ObjectHint): TypeNode {
  if (field.type !== 'ReferencedObjectData') return field;
  const type = (siblings.type ?? {}) as Struct;
  if (!type.class || isTerminus(siblings)) return { ...field, size: 0, children: [] };
  const tree = references.get(referenceKey(type.class, type.ns, type.asm));
  if (!tree) throw new GrafsError('unsupported', `the file does not describe the class ${type.class}`);
  return { ...tree, children: tree.children.filter((child) => child.type !== REGISTRY) };
}
