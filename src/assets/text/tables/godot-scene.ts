import { GrafsError } from '../../../io/index.js';
import { dictionaryOf, int32sOf, type Variant } from '../../godot/variant.js';

/** One property of one node. Nodes with equal values share a member of the scene's `variants`. */
export interface NodeProperty {
  nodePath: string;
  name: string;
  value: Variant;
  /** Where the index of the value is stored. */
  indexAt: number;
  isShared: boolean;
}

const NAME_MASK = 2 ** 18 - 1;
/** The bits above mark a property that holds a node. */
const PROPERTY_MASK = 2 ** 30 - 1;
const MAX_PATH_LENGTH = 1024;

/**
 * Reads a PackedScene's `_bundled`. In `nodes`, each node is its parent, owner, class, name and instance, then a
 * counted list of property names and values, then a counted list of groups. All are indices.
 */
export function nodeProperties(bundle: Variant): NodeProperty[] {
  const parts = dictionaryOf(bundle);
  const names = parts.get('names')?.items ?? [];
  const values = parts.get('variants')?.items ?? [];
  const nodes = int32sOf(parts.get('nodes'));
  const nodesStart = (parts.get('nodes')?.start ?? 0) + 4;
  // A connection may pass a value to its method. Taking every number there for an index errs on the safe side.
  const uses = new Map<Variant, number>(Array.from(int32sOf(parts.get('conns')), (index) => [values[index], 1]));
  const paths: string[] = [];
  const properties: Omit<NodeProperty, 'isShared'>[] = [];
  for (let at = 0; at < nodes.length && paths.length !== parts.get('node_count')?.number; ) {
    const [parent, , , name, , count] = nodes.subarray(at, at + 6);
    const ownName = names[name & NAME_MASK]?.text ?? '';
    const nodePath = (parent in paths ? `${paths[parent]}/${ownName}` : ownName).slice(-MAX_PATH_LENGTH);
    paths.push(nodePath);
    const end = at + 6 + 2 * count;
    if (!(count >= 0 && nodes[end] >= 0)) throw new GrafsError('damaged', 'its list of nodes is cut off');
    for (at += 6; at < end; at += 2) {
      const value = values[nodes[at + 1]];
      if (!value) throw new GrafsError('damaged', `a property of the node ${nodePath} has no value`);
      uses.set(value, (uses.get(value) ?? 0) + 1);
      const propertyName = names[nodes[at] & PROPERTY_MASK]?.text ?? '';
      properties.push({ nodePath, name: propertyName, value, indexAt: nodesStart + 4 * (at + 1) });
    }
    at += 1 + nodes[end];
  }
  return properties.map((property) => ({ ...property, isShared: uses.get(property.value) !== 1 }));
}
