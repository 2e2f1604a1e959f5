import { concatBytes, latin1Bytes, NO_BYTES, type Source } from '../../io/index.js';
import { addOpcode, copyOpcode, FIRST_NEAR_MODE, NEAR_SLOTS, pushInteger, SIGNATURE, VCD_SOURCE } from './format.js';
import { type Copy, Matcher } from './matcher.js';

/** xdelta3 takes windows of up to twice this. */
const WINDOW_BYTES = 8 * 2 ** 20;
const LONGEST_SHORT_ADD = 17;

/** A delta that makes `target` from `source`, in pieces. It uses nothing beyond the standard. */
export function* encodeDelta(source: Source, target: Source): Generator<Uint8Array> {
  yield latin1Bytes(`${SIGNATURE}\0`);
  const matcher = new Matcher(source, target.size);
  let start = 0;
  for (const window of target.chunks(0, target.size, new Uint8Array(Math.min(target.size, WINDOW_BYTES)))) {
    yield encodeWindow(window, matcher.copiesIn(window, start));
    start += window.length;
  }
  // xdelta3 rejects a delta with no window.
  if (target.size === 0) yield encodeWindow(NO_BYTES, []);
}

function encodeWindow(window: Uint8Array, copies: Copy[]): Uint8Array {
  const first = copies.reduce((lowest, { from }) => Math.min(lowest, from), Number.POSITIVE_INFINITY);
  const last = copies.reduce((highest, { from, length }) => Math.max(highest, from + length), 0);
  const literals: Uint8Array[] = [];
  const instructions: number[] = [];
  const addresses: number[] = [];
  const near = new Array<number>(NEAR_SLOTS).fill(0);
  let done = 0;
  const addUpTo = (end: number): void => {
    if (end === done) return;
    literals.push(window.subarray(done, end));
    instructions.push(addOpcode(end - done <= LONGEST_SHORT_ADD ? end - done : 0));
    if (end - done > LONGEST_SHORT_ADD) pushInteger(instructions, end - done);
  };
  for (const [index, { at, from, length }] of copies.entries()) {
    addUpTo(at);
    const address = from - first;
    const closest = Math.max(...near.filter((other) => other <= address), -1);
    instructions.push(copyOpcode(closest < 0 ? 0 : FIRST_NEAR_MODE + near.indexOf(closest)));
    pushInteger(instructions, length);
    pushInteger(addresses, address - Math.max(closest, 0));
    near[index % NEAR_SLOTS] = address;
    done = at + length;
  }
  addUpTo(window.length);

  const data = concatBytes(literals);
  const sizes: number[] = [];
  for (const value of [window.length, 0, data.length, instructions.length, addresses.length]) pushInteger(sizes, value);
  const header: number[] = [];
  for (const value of copies.length > 0 ? [VCD_SOURCE, last - first, first] : [0]) pushInteger(header, value);
  pushInteger(header, sizes.length + data.length + instructions.length + addresses.length);
  return concatBytes([
    Uint8Array.from([...header, ...sizes]),
    data,
    Uint8Array.from(instructions),
    Uint8Array.from(addresses),
  ]);
}
