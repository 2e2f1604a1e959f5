/** What one run of a script may use. docs/scripts.md explains each. */
export const SCRIPT_LIMITS = {
  /** A step is roughly one arithmetic statement; costlier statements count as more. */
  steps: 1_000_000_000,
  stepsPerInputByte: 1000,
  /** All memory files, variables and arrays together. */
  memoryBytes: 2 ** 31,
  /** One variable's text. */
  textBytes: 2 ** 28,
  /** An operand of String or Print. */
  stringBytes: 2 ** 24,
  /** A repack follows every record of an archive with up to this many entries. */
  tracedEntries: 10_000,
  callDepth: 10_000,
  includeDepth: 16,
  statements: 200_000,
  /** How many entries may lie outside the file before the script is stopped. */
  damagedEntries: 10_000,
} as const;
