import type { Codec } from '../../types.js';
import { LsbReader } from '../core/bit-readers.js';
import { decoder } from '../core/define.js';
import { damaged } from '../failures.js';
import { WEIGHTS } from './huffman-weights.js';

/**
 * Storm's adaptive Huffman coding, used on sounds. The first byte picks the starting weights. The nodes stand in one
 * list from the heaviest to the lightest, where a branch's two children are neighbours.
 */
interface Node {
  weight: number;
  place: number;
  symbol: number;
  parent?: Node;
  /** The child for a 0 bit. The other stands just before it. */
  lighter?: Node;
}

const END = 0x100;
const NEW_SYMBOL = 0x101;
const MAX_NODES = 0x203;

class Tree {
  readonly nodes: Node[] = [];

  constructor(weights: string) {
    const { nodes } = this;
    // Of equal weights the earlier comes first, unless it is the greatest so far.
    let greatest = 0;
    const insert = (node: Node): number => {
      const place = node.weight >= greatest ? 0 : nodes.findLastIndex(({ weight }) => weight >= node.weight) + 1;
      greatest = Math.max(greatest, node.weight);
      nodes.splice(place, 0, node);
      return place;
    };
    for (let symbol = 0; 2 * symbol < weights.length; symbol++) {
      const weight = Number.parseInt(weights.slice(2 * symbol, 2 * symbol + 2), 16);
      if (weight > 0) insert({ weight, symbol, place: 0 });
    }
    nodes.push({ weight: 1, symbol: END, place: 0 }, { weight: 1, symbol: NEW_SYMBOL, place: 0 });
    for (let last = nodes.length - 1; last > 0; last--) {
      const [heavier, lighter] = [nodes[last - 1], nodes[last]];
      const parent: Node = { weight: heavier.weight + lighter.weight, symbol: 0, place: 0, lighter };
      heavier.parent = lighter.parent = parent;
      insert(parent);
    }
    for (const [place, node] of nodes.entries()) node.place = place;
  }

  /** Counts a use of a leaf. A node that outgrows those before it changes places with the first of them. */
  count(leaf: Node): void {
    const { nodes } = this;
    for (let node: Node | undefined = leaf; node; node = node.parent) {
      node.weight++;
      let place: number = node.place;
      while (place > 0 && nodes[place - 1].weight < node.weight) place--;
      const other: Node = nodes[place];
      if (other === node) continue;
      const [parent, otherParent]: (Node | undefined)[] = [node.parent, other.parent];
      if (!parent || !otherParent) throw damaged('its Huffman tree is invalid');
      const wasLighter = otherParent.lighter === other;
      if (parent.lighter === node) parent.lighter = other;
      if (wasLighter) otherParent.lighter = node;
      [nodes[place], nodes[node.place]] = [node, other];
      [other.place, other.parent] = [node.place, parent];
      [node.place, node.parent] = [place, otherParent];
    }
  }

  /** Splits the lightest leaf to make room for a symbol. */
  add(symbol: number): Node {
    const { nodes } = this;
    if (nodes.length + 2 > MAX_NODES) throw damaged('its Huffman tree is invalid');
    const parent = nodes[nodes.length - 1];
    parent.lighter = { weight: 0, symbol, place: nodes.length + 1, parent };
    const added = parent.lighter;
    nodes.push({ weight: parent.weight, symbol: parent.symbol, place: nodes.length, parent }, added);
    this.count(added);
    return added;
  }
}

export const adaptiveHuffman: Pick<Codec, 'decode'> = decoder('clipped', (input, output) => {
  const kind = input.byte();
  if (kind >= WEIGHTS.length) throw damaged('its kind of Huffman tree is unknown');
  const tree = new Tree(WEIGHTS[kind]);
  const bits = new LsbReader(input);
  while (output.room > 0) {
    let node = tree.nodes[0];
    while (node.lighter) node = tree.nodes[node.lighter.place - bits.bit()];
    if (node.symbol === END) return;
    const isNew = node.symbol === NEW_SYMBOL;
    if (isNew) node = tree.add(bits.read(8));
    output.byte(node.symbol);
    // Only the first kind of tree goes on learning from symbols that it has.
    if (isNew || kind === 0) tree.count(node);
  }
});
