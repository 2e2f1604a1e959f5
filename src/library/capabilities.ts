import { type Operation, operationsOf } from '../archive/index.js';
import { type AssetKind, outputExtensions } from '../assets/index.js';
import { type Clues, converters, formats } from '../catalogue/index.js';
import { ciphers, codecs, type Registration } from '../codecs/index.js';
import { NO_BYTES } from '../io/index.js';

export interface FormatInfo {
  id: string;
  title: string;
  games: readonly string[];
  extensions: readonly string[];
  versions?: string;
  read: true;
  update: boolean;
  operations: readonly Operation[];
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

/** The kind of asset that a file probably is, for a listing's icon. It reads nothing, and loads no converter. */
export function assetKindOf(facts: Pick<Clues, 'path' | 'hint'>): AssetKind | undefined {
  return converters.matching({ ...facts, head: NO_BYTES })[0]?.kind;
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
    formats: (await formats.loadAll()).map((format) => ({
      id: format.id,
      title: format.title,
      games: format.games,
      extensions: format.extensions,
      versions: format.versions,
      read: true,
      update: format.updates,
      operations: operationsOf(format),
      create: format.create !== undefined,
      variants: format.create?.variants ?? [],
    })),
    converters: (await converters.loadAll()).map(({ id, title, kind, games = [], extensions, output, encode }) => ({
      id,
      title,
      extensions,
      kind,
      games,
      output: output ?? outputExtensions(kind)[0] ?? 'plain file',
      back: encode !== undefined,
    })),
    codecs: codecs.registrations.map(describe),
    ciphers: ciphers.registrations.map(describe),
  };
}
