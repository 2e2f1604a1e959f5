import { GrafsError, LIMITS, type Source } from '../../io/index.js';

const ALLOWANCE_BYTES = 64 * 2 ** 20;
const BYTES_PER_INPUT_BYTE = 64;

/** What one conversion has left out, and how much data it may still make. */
export class Job {
  readonly warnings = new Set<string>();
  private limit = ALLOWANCE_BYTES;
  private spent = 0;

  warn(text: string): void {
    this.warnings.add(text);
  }

  /** Raises the limit in step with a file that is read. */
  admit(input: Source): void {
    this.limit = Math.min(this.limit + input.size * BYTES_PER_INPUT_BYTE, LIMITS.bufferBytes);
  }

  /** Chunks refer to each other, so a small file can ask for the same data any number of times. */
  spend(bytes: number): void {
    this.spent += bytes;
    if (this.spent <= this.limit) return;
    throw new GrafsError('limit', `the model expands to more than ${this.limit} bytes`);
  }

  /** Runs a step that the model can do without, such as reading a texture. Bad input becomes a warning. */
  async optional<Result>(what: string, step: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await step();
    } catch (error) {
      if (!(error instanceof GrafsError) || this.spent > this.limit) throw error;
      this.warn(`${what} was left out: ${error.reason}`);
      return undefined;
    }
  }
}
