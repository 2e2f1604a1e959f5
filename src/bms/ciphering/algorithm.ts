import { type CipherSpec, ciphers } from '../../codecs/index.js';
import { GrafsError, latin1Text, MemorySource, type Source, untilNul } from '../../io/index.js';

/** The arguments of an Encryption command. A number in `key` or `ivec` is its decimal text. */
export interface EncryptionArguments {
  algorithm: string;
  /** Already cut to KEYLEN. */
  key: Uint8Array;
  ivec: Uint8Array;
  /** Other than 0, the script encrypts. Key derivation takes it as the count of iterations. */
  mode: number;
}

export interface EncryptionHost {
  set(
    name: 'QUICKBMS_HASH' | 'QUICKBMS_HEXHASH' | 'QUICKBMS_HEXHASHL' | 'QUICKBMS_CRC',
    value: Uint8Array | bigint,
  ): void;
  /** Compiles the key of `math` ("OP VALUE") or `xmath` (an expression in #INPUT#) to a function of one element. */
  formula(kind: 'math' | 'xmath', text: string): (input: number) => number;
}

/** An algorithm that is switched on. Its state runs on from one use to the next. */
export interface Encryption {
  /**
   * Moves past stored bytes of an unchanging source, and says how to decode them later.
   * Where no CipherSpec can say that, it returns undefined and does not move.
   */
  defer(source: Source, offset: number, length: number): { cipher?: CipherSpec } | undefined;
  /** Decodes now. It may work in place, and the result may be shorter. */
  apply(data: Uint8Array): Uint8Array;
  /** What `defer` would return, without moving. */
  peek(): { cipher?: CipherSpec } | undefined;
}

/** What a name in an Encryption command stands for. */
export interface Algorithm {
  /** What must be loaded before `start`. */
  ciphers?: readonly string[];
  digests?: boolean;
  start(given: EncryptionArguments, host: EncryptionHost): Encryption;
}

/** Runs the cipher that `first` names. */
export function running(first: CipherSpec): Encryption {
  const cipher = ciphers.ready(first.name);
  if (!cipher) throw new GrafsError('unsupported', `the cipher "${first.name}" is not supported`);
  let spec = first;
  // Most scripts start afresh for each entry, so the state after one is worked out only on demand.
  let passed: Source | undefined;
  const current = (): CipherSpec => {
    if (passed) spec = cipher.advance?.(spec, passed) ?? spec;
    passed = undefined;
    return spec;
  };
  return {
    peek: () => ({ cipher: current() }),
    defer(source, offset, length) {
      const now = current();
      if (source.has(offset, length)) passed = source.slice(offset, length);
      return { cipher: now };
    },
    apply(data) {
      const now = current();
      spec = cipher.advance?.(now, new MemorySource(data)) ?? now;
      return cipher.decrypt(now)(data);
    },
  };
}

/** For a change that no CipherSpec describes. */
export function immediate(apply: (data: Uint8Array) => Uint8Array): Encryption {
  return { apply, defer: () => undefined, peek: () => undefined };
}

/** For an algorithm that leaves the data as it is. */
export function watching(see: (chunks: Iterable<Uint8Array>) => void): Encryption {
  return {
    peek: () => ({}),
    defer(source, offset, length) {
      see(source.chunks(offset, length));
      return {};
    },
    apply(data) {
      see([data]);
      return data;
    },
  };
}

export const UNCHANGED: Encryption = watching(() => {});

export function textOf(argument: Uint8Array): string {
  return latin1Text(untilNul(argument));
}

/** The numbers in an argument such as "32 -1 0x10". A word that is no number counts as 0. */
export function integersIn(text: string): bigint[] {
  return (text.match(/[^\s,]+/g) ?? []).map((word) => {
    const [, minus, digits = '0'] = /^(-?)(0x[\da-f]{1,16}|\d{1,20})/i.exec(word) ?? [];
    return minus ? -BigInt(digits) : BigInt(digits);
  });
}

export function numbersIn(argument: Uint8Array): number[] {
  return integersIn(textOf(argument)).map((value) => Number(BigInt.asIntN(32, value)));
}
