import { type AssetKind, outputExtensions } from '../assets/index.js';
import { converters, formats } from '../catalogue/index.js';
import { ciphers, codecs, type Registration } from '../codecs/index.js';

export interface FormatInfo {
  id: string;
  title: string;
  games: readonly string[];
  extensions: readonly string[];
  versions?: string;
  read: true;
  update: boolean;
  create: boolean;
  variants: readonly string[];
}

export interface AlgorithmInfo {
  name: string;
  aliases: readonly string[];
  decode: true;
  encode: boolean;
}

export interface ConverterInfo {
  id: string;
  title: string;
  extensions: readonly string[];
  kind: AssetKind;
  games: readonly string[];
  output: string;
  back: boolean;
}

export interface Capabilities {
  formats: FormatInfo[];
  converters: ConverterInfo[];
  codecs: AlgorithmInfo[];
  ciphers: AlgorithmInfo[];
}

/** What this version reads and writes. */
export async function capabilities(): Promise<Capabilities> {
  const describe = ({ names, writes }: Registration<unknown>): AlgorithmInfo => ({
    name: names[0],
    aliases: names.slice(1),
    decode: true,
    encode: writes,
  });
  return {
    formats: (await formats.loadAll()).map(({ id, title, games, extensions, versions, updates, create }) => ({
      id,
      title,
      games,
      extensions,
      versions,
      read: true,
      update: updates,
      create: create !== undefined,
      variants: create?.variants ?? [],
    })),
    converters: (await converters.loadAll()).map(({ id, title, kind, games = [], extensions, encode }) => ({
      id,
      title,
      extensions,
      kind,
      games,
      output: outputExtensions(kind)[0] ?? 'plain file',
      back: encode !== undefined,
    })),
    codecs: codecs.registrations.map(describe),
    ciphers: ciphers.registrations.map(describe),
  };
}
