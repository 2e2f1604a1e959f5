import { type StreamedPart, streamAsset } from '../../assets/index.js';
import { findConverter, mayHoldAssets } from '../../catalogue/index.js';
import { isBadInput, LIMITS } from '../../io/index.js';
import { missingExtension } from '../converted-names.js';
import { Hashing, hashOf } from '../fingerprint.js';
import { peek, peekedContext } from './peek.js';
import { RawOutput } from './raw-output.js';
import {
  type BatchContext,
  type Handler,
  HELD_PREFIX,
  type HeldFile,
  type Remark,
  type Sink,
  type Task,
} from './task.js';

/** Each thread loads this module for itself, so the mark keeps their temporary files apart. */
const THREAD_MARK = Math.random().toString(36).slice(2);
let heldCount = 0;

function temporaryPath(): string {
  return `${HELD_PREFIX}${THREAD_MARK}-${++heldCount}`;
}

/** Writes an asset as its converted files, and any other entry as it is. One that fails to convert is kept raw. */
export function converting(task: Task, context: BatchContext): Handler {
  const { onlyAssets, ...settings } = task.convert ?? {};
  const fingerprints = task.write?.fingerprints === true;
  return async (entry, onWrongChecksum) => {
    const peeked = await peek(entry, task, context, onWrongChecksum);
    const { head, facts } = peeked;
    const converter = await findConverter(head, facts);
    const remark: Remark = {};
    let bytes = peeked.whole;
    if (converter && entry.size > LIMITS.bufferBytes) remark.unconverted = 'it is too large to convert';
    else if (converter) {
      bytes = await peeked.read();
      const warnings: string[] = [];
      const warn = (warning: string): void => void warnings.push(warning);
      const surroundings = peekedContext(bytes, facts, context, { ...settings, warn });
      const files = await streamAsset(converter, bytes, surroundings).catch((error) => {
        if (!isBadInput(error)) throw error;
        remark.unconverted = error.reason;
        return [];
      });
      if (files.length > 0) {
        const held = await hold(files, context.sink as Sink, fingerprints);
        await context.advance(bytes.length);
        const hash = fingerprints ? hashOf(bytes) : undefined;
        return { size: bytes.length, hash, remark: { files: held, isConverted: true, warnings } };
      }
      if (warnings.length > 0) remark.warnings = warnings;
    }
    if (!converter && mayHoldAssets({ ...facts, head })) remark.mayHoldAssets = true;
    if (onlyAssets) {
      await peeked.close();
      await context.advance(entry.size);
      return { size: 0, remark: { ...remark, isSkipped: true } };
    }
    const extension = remark.mayHoldAssets ? undefined : missingExtension(entry.path, head);
    const path = extension && temporaryPath();
    const output = new RawOutput(entry, task, context, path);
    const outcome = await (bytes ? output.takeWhole(bytes) : output.takeAll(peeked.chunks()));
    if (path) remark.files = [{ temporaryPath: path, part: '', extension, size: outcome.size, hash: outcome.hash }];
    return Object.keys(remark).length > 0 ? { ...outcome, remark } : outcome;
  };
}

async function hold(files: readonly StreamedPart[], sink: Sink, fingerprints: boolean): Promise<HeldFile[]> {
  const held: HeldFile[] = [];
  for (const { chunks, part, extension, sourcePath } of files) {
    const path = temporaryPath();
    const writer = sink.create(path);
    const hashing = fingerprints ? new Hashing() : undefined;
    let size = 0;
    for (const chunk of chunks) {
      writer.write(chunk);
      hashing?.add(chunk);
      size += chunk.length;
    }
    await writer.close();
    held.push({ temporaryPath: path, part, extension, sourcePath, size, hash: hashing?.finish() });
  }
  return held;
}
