import { fitted } from '../../codecs/ciphers/keys.js';
import { codecs } from '../../codecs/index.js';
import { alignUp, copyOf, latin1Text, NO_BYTES } from '../../io/index.js';
import type { Command, Generator } from '../compile/generator.js';
import { type Encryption, inSequence, loadEncryption, startEncryption, supportsEncryption } from '../encryption.js';
import { fail, printable } from '../errors.js';
import { elementFunction } from '../language/formula.js';
import { bytesOf, narrow, sizeOf, textOf, type Value } from '../language/values.js';
import type { ScriptFile } from '../runtime/file.js';
import type { Machine } from '../runtime/machine.js';
import { Pending } from '../runtime/pending.js';
import { keyBytes, type RunningKey } from '../runtime/scrambling.js';
import type { Token } from '../syntax/tokens.js';

const MOST_FILLED_BYTES = 256;

const codecName = (text: string): string => text.toLowerCase().replace(/^comp_/, '');
const isCodec = (name: string): boolean => name === 'copy' || codecs.find(name) !== undefined;

function whyNot(kind: string, name: string): string {
  const runsCode = /^(calldll|execute)\b/i.test(name);
  return runsCode
    ? `"${printable(name)}" runs native code, which grafs refuses`
    : `the ${kind} "${printable(name)}" is not supported`;
}

function cut(machine: Machine, value: Value, length?: Value): Uint8Array {
  const count = length === undefined || length === '' ? -1 : machine.int(length);
  const bytes = bytesOf(value);
  // A length past the end reads the zeros that QuickBMS keeps behind a text.
  return count > 0 ? fitted(bytes, Math.min(count, bytes.length + MOST_FILLED_BYTES)) : bytes;
}

function comType(machine: Machine, nameValue: Value, dictionary?: Value, length?: Value): void {
  const name = codecName(textOf(nameValue));
  if (!isCodec(name)) fail(whyNot('codec', name), 'unsupported');
  const parameter = dictionary === undefined ? NO_BYTES : cut(machine, dictionary, length);
  if (name === 'copy') machine.codec = undefined;
  else if (parameter.length > 0) machine.codec = { name, parameter: copyOf(parameter) };
  else if (machine.codec?.name !== name || machine.codec.parameter) machine.codec = { name };
}

const loadedCiphers = (): Set<string> => new Set();

function start(
  machine: Machine,
  nameValue: Value,
  key: Value = '',
  ivec: Value = '',
  mode: Value = 0,
  keyLength?: Value,
): Encryption | undefined {
  const algorithm = textOf(nameValue);
  if (algorithm === '') return undefined;
  const loaded = machine.memo(loadedCiphers);
  if (!loaded.has(algorithm)) {
    if (!supportsEncryption(algorithm)) fail(whyNot('cipher', algorithm), 'unsupported');
    throw new Pending(loadEncryption(algorithm).then(() => loaded.add(algorithm)));
  }
  const given = {
    algorithm,
    key: cut(machine, key, keyLength),
    ivec: bytesOf(ivec),
    mode: machine.int(mode),
  };
  machine.charge(given.key.length + 2000);
  return startEncryption(given, {
    set: (name, value) =>
      machine.assign(name, typeof value === 'bigint' ? narrow(value, machine.bits) : latin1Text(value)),
    formula: (kind, text) => elementFunction(kind, text, machine.bits, (name) => machine.lookUp(name)),
  });
}

/** An algorithm's name, which may be in a variable. Undefined where it is known now to be unsupported. */
function algorithmName(
  generator: Generator,
  token: Token,
  kind: string,
  supports: (name: string) => boolean,
): string | undefined {
  if (supports(token.text)) return generator.constant(token.text);
  if (generator.isAssigned(token)) return generator.value(token);
  generator.defer(whyNot(kind, token.text), 'unsupported');
  return undefined;
}

const switchedOn = (): { cipher?: Encryption; hash?: Encryption } => ({});

/** Encryption, and CRCHash, which runs after it. */
function switchOn(slot: 'cipher' | 'hash'): Command {
  const run = (machine: Machine, name: Value, key?: Value, ivec?: Value, mode?: Value, keyLength?: Value): void => {
    const active = machine.memo(switchedOn);
    active[slot] = start(machine, name, key, ivec, mode, keyLength);
    machine.encryption = inSequence(active.cipher, active.hash);
  };
  return [
    1,
    (generator, [token, key, ivec, mode, keyLength]) => {
      const name = algorithmName(generator, token, 'cipher', supportsEncryption);
      const texts = [key, ivec].map((each) => each && generator.cString(each));
      generator.resumable();
      if (name)
        generator.emit(generator.call(run, name, ...texts, generator.optional(mode), generator.optional(keyLength)));
    },
  ];
}

/** FileXor and FileRot. With no offset the key starts at each file's position; with one, it acts on a single file. */
function fileKey(name: RunningKey['name']): Command {
  const run = (machine: Machine, value: Value, little: boolean, anchor?: Value, only?: ScriptFile): void => {
    const bytes = keyBytes(value, machine.bits, little);
    const key = bytes.some(Boolean) ? bytes : undefined;
    machine.keys[name] = key && !only ? { name, key, anchor: 0 } : undefined;
    for (const file of machine.files.values()) {
      const keys = file.scrambling?.filter((each) => each.name !== name) ?? [];
      if (key && (only ?? file) === file) {
        const start = anchor === undefined || anchor === '' ? machine.positionOf(file) : anchor;
        const at = sizeOf(start, machine.bits);
        const running = { name, key, anchor: at, lead: alignUp(Math.max(at - file.position, 0), key.length) };
        machine.tracer?.anchor?.(running, start);
        keys.splice(name === 'xor' ? 0 : 1, 0, running);
      }
      file.scrambling = keys.length > 0 ? keys : undefined;
    }
    machine.fuel -= machine.files.size * 20 + bytes.length;
  };
  return [
    0,
    (generator, [key = { text: '', quote: '"' }, anchor, file]) => {
      const content = generator.memoryFile(key) && generator.cString(key);
      const value = content ? generator.pure(asEscapes, content) : generator.value(key);
      // A number in a variable follows the byte order, and one written out does not.
      const little = generator.number(key) === undefined ? 'm.little' : 'true';
      generator.emit(
        generator.call(
          run,
          value,
          little,
          generator.optional(anchor),
          anchor && (anchor.text !== '' || file) ? generator.file(file) : undefined,
        ),
      );
    },
  ];
}

/** A memory file as a key counts whole, NULs included. */
function asEscapes(content: Value): string {
  return Array.from(bytesOf(content), (byte) => `\\x${byte.toString(16)}`).join('');
}

export const ALGORITHM_COMMANDS: Record<string, Command> = {
  comtype: [
    1,
    (generator, [token, dictionary, length]) => {
      const name = algorithmName(generator, token, 'codec', (text) => isCodec(codecName(text)));
      if (name)
        generator.emit(
          generator.call(comType, name, dictionary && generator.cString(dictionary), generator.optional(length)),
        );
    },
  ],
  encryption: switchOn('cipher'),
  crchash: switchOn('hash'),
  filexor: fileKey('xor'),
  filerot: fileKey('rot'),
  filecrypt: [1, (generator, [on]) => generator.emit(`m.fileCrypt=${on.text !== ''}`)],
};
