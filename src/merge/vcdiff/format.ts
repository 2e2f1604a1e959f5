// VCDIFF, RFC 3284. A delta is a header and then windows, each of which makes the next run of the target from three
// sections: literal data, instructions, and the addresses of copies.

export const SIGNATURE = '\xd6\xc3\xc4\0';

/** Flags of the header. The last is xdelta3's. */
export const VCD_DECOMPRESS = 1;
export const VCD_CODETABLE = 2;
export const VCD_APPHEADER = 4;

/** Flags of a window. The last is xdelta3's. */
export const VCD_SOURCE = 1;
export const VCD_TARGET = 2;
export const VCD_ADLER32 = 4;

export const NEAR_SLOTS = 4;
export const SAME_MODES = 3;
/** Mode 0 is an address as it is, and 1 a distance back. Then come the near cache and the same cache. */
export const FIRST_NEAR_MODE = 2;
export const FIRST_SAME_MODE: number = FIRST_NEAR_MODE + NEAR_SLOTS;

/** A size of 0 means that it follows the opcode. */
export interface Instruction {
  kind: 'add' | 'run' | 'copy';
  size: number;
  mode: number;
}

/** The opcodes of the single instructions, as `defaultCodeTable` lays them out. */
export function addOpcode(size: number): number {
  return 1 + size;
}

export function copyOpcode(mode: number): number {
  return 19 + mode * 16;
}

/** What each opcode stands for, from section 5.6. */
export function defaultCodeTable(): Instruction[][] {
  const range = (first: number, last: number): number[] =>
    Array.from({ length: last - first + 1 }, (_, at) => first + at);
  const add = (size: number): Instruction => ({ kind: 'add', size, mode: 0 });
  const copy = (size: number, mode: number): Instruction => ({ kind: 'copy', size, mode });
  return [
    [{ kind: 'run', size: 0, mode: 0 }],
    ...range(0, 17).map((size) => [add(size)]),
    ...range(0, 8).flatMap((mode) => [0, ...range(4, 18)].map((size) => [copy(size, mode)])),
    ...range(0, 8).flatMap((mode) =>
      range(1, 4).flatMap((added) =>
        range(4, mode < FIRST_SAME_MODE ? 6 : 4).map((size) => [add(added), copy(size, mode)]),
      ),
    ),
    ...range(0, 8).map((mode) => [copy(4, mode), add(1)]),
  ];
}

/** Appends an integer in base 128, most significant digit first. */
export function pushInteger(bytes: number[], value: number): void {
  let unit = 1;
  while (unit * 128 <= value) unit *= 128;
  for (; unit > 1; unit /= 128) bytes.push(128 + (Math.floor(value / unit) % 128));
  bytes.push(value % 128);
}
