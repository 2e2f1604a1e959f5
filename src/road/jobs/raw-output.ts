import type { Entry } from '../../archive/index.js';
import { concatBytes, copyOf } from '../../io/index.js';
import { Hashing, hashOf } from '../fingerprint.js';
import type { BatchContext, FileWriter, Outcome, Task } from './task.js';

/** Larger texts are rarely edited by hand, and would use up the allowance. */
const LARGEST_TEXT = 4 * 2 ** 20;
const SNIFFED_BYTES = 512;

/** Writes one entry's content as it is, if the task writes, and measures it. */
export class RawOutput {
  private readonly entry: Entry;
  private readonly write: Task['write'];
  private readonly context: BatchContext;
  private readonly path: string;
  private readonly isChecked: boolean;

  constructor(entry: Entry, { write, ignoreChecksums }: Task, context: BatchContext, path?: string) {
    this.entry = entry;
    this.write = write;
    this.context = context;
    this.path = path ?? (write ? write.prefix + entry.path : '');
    this.isChecked = !ignoreChecksums;
  }

  takeWhole(bytes: Uint8Array): Outcome | Promise<Outcome> {
    const outcome: Outcome = { size: bytes.length, hash: undefined, remark: undefined };
    if (this.write?.fingerprints) {
      outcome.hash = hashOf(bytes);
      if (this.keepsText(bytes, bytes.length)) this.context.texts.add(bytes, outcome.hash);
    }
    const file = this.create();
    try {
      file?.write(bytes);
    } catch (error) {
      file?.discard();
      throw error;
    }
    const [closing, pause] = [file?.close(), this.context.advance(bytes.length)];
    return closing || pause ? Promise.all([closing, pause]).then(() => outcome) : outcome;
  }

  async takeAll(chunks: AsyncIterable<Uint8Array>): Promise<Outcome> {
    const hashing = this.write?.fingerprints ? new Hashing() : undefined;
    let file: FileWriter | undefined;
    let text: Uint8Array[] | undefined;
    let size = 0;
    try {
      for await (const chunk of chunks) {
        if (size === 0 && hashing && this.keepsText(chunk, this.entry.size)) text = [];
        file ??= this.create();
        file?.write(chunk);
        hashing?.add(chunk);
        size += chunk.length;
        if (size > LARGEST_TEXT) text = undefined;
        text?.push(copyOf(chunk));
        await this.context.advance(chunk.length);
      }
      file ??= this.create();
      await file?.close();
    } catch (error) {
      file?.discard();
      throw error;
    }
    const hash = hashing?.finish();
    if (text) this.context.texts.add(concatBytes(text), hash as number);
    return { size, hash };
  }

  private create(): FileWriter | undefined {
    return this.write && this.context.sink?.create(this.path, this.isChecked ? this.entry : undefined);
  }

  /** Only text of several lines can be merged with a game patch's changes. */
  private keepsText(start: Uint8Array, size: number): boolean {
    if (size > LARGEST_TEXT || this.context.texts.total + size > (this.write?.textBytes ?? 0)) return false;
    const isUtf16 = start[0] + start[1] === 0xff + 0xfe;
    for (let at = isUtf16 ? SNIFFED_BYTES : 0; at < Math.min(start.length, SNIFFED_BYTES); at++) {
      if (start[at] < 9) return false;
    }
    return start.includes(0x0a);
  }
}
