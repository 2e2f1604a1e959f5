import { GrafsError, latin1Bytes, NO_BYTES } from '../../io/index.js';
import { Unpickler } from '../python/unpickle.js';
import { Dictionary, isText, type Text, type Value } from '../python/values.js';

export { isText, type Text, type Value };

/** An RPA index nests three deep. */
const MAX_DEPTH = 32;
/** Python puts every object in its memo, but an index seldom refers back to any but the first few. */
const EARLY_MEMO_SLOTS = 256;

/** Reads an index, which is a pickled dictionary. Each item is converted as it is read. */
export function unpickleDictionary<Item>(
  bytes: Uint8Array,
  maxSteps: number,
  convert: (key: Value, value: Value) => Item,
): { items: Item[]; protocol: number } {
  const attempt = (memoSlots: number): Unpickler =>
    new Unpickler(bytes, { subject: 'its index', maxSteps, maxDepth: MAX_DEPTH, memoSlots, construct, convert }).run();
  const frugal = attempt(EARLY_MEMO_SLOTS);
  const { result, protocol } = frugal.lacksMemo ? attempt(Number.POSITIVE_INFINITY) : frugal;
  if (!(result instanceof Dictionary)) throw new GrafsError('damaged', 'its index is not a dictionary');
  return { items: result.items as Item[], protocol };
}

const utf8 = new TextDecoder();
const encoded = new WeakMap<Uint8Array, Text>();

/** Python 3 spells bytes as a call in the older protocols, and some packers use an ordered dictionary. */
function construct(name: string, [first]: Value[]): Value {
  if (/^(__builtin__|builtins)\.bytes$/.test(name) && first === undefined) return { bytes: NO_BYTES, unicode: false };
  if (name === 'collections.OrderedDict' && first === undefined) return new Dictionary();
  if (name === '_codecs.encode' && isText(first)) {
    // One long string may be used many times over.
    if (!encoded.has(first.bytes))
      encoded.set(first.bytes, { bytes: latin1Bytes(utf8.decode(first.bytes)), unicode: false });
    return encoded.get(first.bytes) as Text;
  }
  throw new GrafsError('refused', `its index asks Python to call ${name}, and only plain data is read`, {
    hint: "Ren'Py would run that call. Start this game only if you trust where it came from.",
  });
}
