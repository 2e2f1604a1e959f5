import type { RawEntry } from '../../archive/entry.js';
import { type Codec, ciphers, codecs } from '../../codecs/index.js';
import { alignUp, allocate, CHUNK_BYTES, copyOf, GrafsError, LIMITS, NO_BYTES, type Source } from '../../io/index.js';
import { sizeOf, textOf, type Value } from '../language/values.js';
import { SCRIPT_LIMITS } from '../limits.js';
import { GUESS_BYTES } from './extensions.js';
import type { ScriptFile } from './file.js';
import type { Machine } from './machine.js';
import { extentOf, requireCodec } from './outputs.js';
import { isSteady, scramble, specAt } from './scrambling.js';
import type { LogArguments, Transfer } from './tracer.js';
import { placeInMemory } from './writing.js';

/** Where a Log's bytes lie and which codec they need. */
function locate(machine: Machine, { file, offset, storedSize, size, blockSize }: LogArguments): RawEntry {
  const { bits } = machine;
  const packed = sizeOf(storedSize, bits);
  const unpacked = size === undefined ? packed : sizeOf(size, bits);
  const codec = size !== undefined && packed > 0 && unpacked > 0 ? machine.codec : undefined;
  const entry: RawEntry = {
    name: '',
    path: '',
    source: file.content,
    offset: sizeOf(offset, bits),
    storedSize: packed === 0 || unpacked === 0 ? unpacked : packed,
    size: codec || packed === 0 ? unpacked : Math.min(packed, unpacked),
  };
  if (codec) {
    entry.codec = codec;
    entry.sizeIsHint = true;
  }
  const block = blockSize !== undefined && machine.encryption && entry.storedSize > 0 ? sizeOf(blockSize, bits) : 0;
  if (block > 0) entry.storedSize = alignUp(entry.storedSize, block);
  return entry;
}

function overrun(file: ScriptFile, { offset, storedSize }: RawEntry): GrafsError | undefined {
  if (storedSize === 0 || (offset >= 0 && storedSize > 0 && offset + storedSize <= file.size)) return undefined;
  const reason = `the script takes ${storedSize} bytes, but ${file.label} ends at ${file.size}`;
  const hint = 'The file may be cut off, or the script may be for another version of the format.';
  return new GrafsError('damaged', reason, { file: file.source?.name, offset, hint });
}

/** The stored bytes with FileXor and FileRot undone, in a buffer of their own. */
function storedBytes(machine: Machine, file: ScriptFile, { source, offset, storedSize }: RawEntry): Uint8Array {
  machine.charge(storedSize + 4096);
  const bytes = allocate(storedSize, 'the data');
  if (storedSize > 0) source.readInto(bytes, offset);
  return file.scrambling ? scramble(file.scrambling, 'decrypt', bytes, offset) : bytes;
}

function unpack(machine: Machine, bytes: Uint8Array, { codec, size }: RawEntry): Uint8Array {
  if (!codec) return bytes.subarray(0, size);
  const content = (codecs.ready(codec.name) as Codec).decode(bytes, size, codec);
  machine.charge(content.length);
  return content;
}

function transferOf(machine: Machine, given: LogArguments, { offset, storedSize, size }: RawEntry): Transfer {
  const state = machine.encryption ? machine.encryption.peek() : {};
  const cipher = state ? state.cipher : 'opaque';
  return {
    given,
    offset,
    storedSize,
    cipher,
    target: undefined,
    appended: false,
    replaced: undefined,
    at: 0,
    length: size,
  };
}

export function logToMemory(machine: Machine, target: ScriptFile, written: LogArguments): void {
  const given = machine.tracer?.redirectLog?.(written) ?? written;
  const extent = locate(machine, given);
  const error = overrun(given.file, extent);
  if (error) throw error;
  requireCodec(extent.codec?.name);
  const transfer = machine.tracer?.log && transferOf(machine, given, extent);
  const stored = storedBytes(machine, given.file, extent);
  const content = unpack(machine, (stored.length > 0 && machine.encryption?.apply(stored)) || stored, extent);
  const appended = machine.append !== undefined;
  const replaced = transfer && !appended ? target.content : undefined;
  if (appended) placeInMemory(machine, target, content, machine.append === 2 ? 1 : machine.append);
  else {
    target.adopt(content.buffer === stored.buffer || !content.byteOffset ? content : copyOf(content), machine.claim);
    target.position = 0;
  }
  const { length } = content;
  const at = appended ? target.position - length : 0;
  if (transfer) machine.tracer?.log?.(Object.assign(transfer, { target, appended, replaced, at, length }));
}

/** Gives an entry what it needs to be decoded later: a cipher, or a copy of bytes that will not be there then. */
function secure(machine: Machine, file: ScriptFile, entry: RawEntry): void {
  const { encryption, context } = machine;
  const { offset, storedSize } = entry;
  const keys = file.scrambling;
  if (storedSize === 0) {
    if (!file.source) entry.source = machine.files.get(0)?.source ?? context.scratch.keep(NO_BYTES);
    return;
  }
  if (file.source && !keys) {
    const deferred = encryption?.defer(file.source, offset, storedSize);
    if (deferred?.cipher) entry.cipher = deferred.cipher;
    if (deferred || !encryption) return;
  } else if (file.source && !encryption && keys?.length === 1 && isSteady(keys[0], offset, storedSize)) {
    entry.cipher = specAt(keys[0], offset);
    return;
  }
  const plain =
    !keys && !encryption ? file.bytes.subarray(offset, offset + storedSize) : storedBytes(machine, file, entry);
  const kept = keep(machine, encryption ? encryption.apply(plain) : plain);
  Object.assign(entry, { source: kept, offset: 0, storedSize: kept.size });
  if (!entry.codec) entry.size = Math.min(entry.size, kept.size);
}

const totals = (): { kept: number; damaged: number } => ({ kept: 0, damaged: 0 });

/** Stores content that exists only while the script runs. */
export function keep(machine: Machine, bytes: Uint8Array): Source {
  const state = machine.memo(totals);
  state.kept += bytes.length;
  if (state.kept > LIMITS.expansionAllowance) {
    const input = [...machine.inputs.keys()].reduce((sum, { size }) => sum + size, 0);
    const limit = LIMITS.expansionAllowance + input * LIMITS.expansionRatio;
    if (state.kept > limit) throw new GrafsError('limit', `the script makes more than ${limit} bytes of output`);
  }
  machine.charge(Math.min(bytes.length, CHUNK_BYTES - 1));
  return machine.context.scratch.keep(bytes);
}

/** The start of an entry's content, or nothing where it cannot be decoded: extracting it will say why. */
function headOf(machine: Machine, entry: RawEntry): Uint8Array {
  const { source, offset, storedSize, size, cipher, codec, damage } = entry;
  if (damage || size === 0) return NO_BYTES;
  try {
    const algorithm = cipher && ciphers.ready(cipher.name);
    let bytes = source.read(offset, codec || algorithm?.whole ? storedSize : Math.min(storedSize, GUESS_BYTES * 4));
    if (cipher && algorithm) bytes = algorithm.decrypt(cipher)(copyOf(bytes));
    return unpack(machine, bytes, entry);
  } catch (error) {
    if (error instanceof GrafsError && error.code !== 'system') return NO_BYTES;
    throw error;
  }
}

export function logToFile(machine: Machine, nameValue: Value, written: LogArguments): void {
  const given = machine.tracer?.redirectLog?.(written) ?? written;
  const { outputs, tracer } = machine;
  const { file } = given;
  const entry = locate(machine, given);
  const name = outputs.clean(textOf(nameValue));
  const needsHead = outputs.needsHead(name);
  if (needsHead || machine.append === 1) requireCodec(entry.codec?.name);
  const transfer = tracer?.log && transferOf(machine, given, entry);
  if (needsHead && entry.size === 0 && name.endsWith('/')) {
    outputs.count++;
    if (transfer) tracer.log?.(transfer);
    return;
  }
  const error = overrun(file, entry);
  if (error) {
    const isHopeless = outputs.entries.length === 0 || ++machine.memo(totals).damaged > SCRIPT_LIMITS.damagedEntries;
    if (machine.options.stopAtDamage || isHopeless || !file.source) throw error;
  } else secure(machine, file, entry);
  const target = outputs.add(
    name,
    entry,
    needsHead ? headOf(machine, error ? extentOf(file.content.slice(0, 0)) : entry) : undefined,
  );
  const at = machine.append ? 0 : target.size - entry.size;
  if (transfer) tracer.log?.(Object.assign(transfer, { target, appended: target !== entry, at, length: entry.size }));
}
