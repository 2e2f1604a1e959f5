import { GrafsError } from '../io/index.js';
import type { FileOptions } from '../node/open.js';

export const JSON_OPTION = { json: { help: 'print JSON' } } as const;

export const PLUGIN_OPTION = {
  plugin: { value: 'MODULE', repeatable: true, help: 'load more formats, converters or codecs; repeatable' },
} as const;

/** Taken wherever an archive is opened. */
export const OPEN_OPTIONS = {
  only: { value: 'GLOB', repeatable: true, help: 'only the entries that match; repeatable, in any letter case' },
  format: { value: 'ID', help: 'read it as this format (see grafs formats)' },
  script: { value: 'FILE', help: 'read it with this BMS script' },
  scripts: { value: 'DIR', help: 'find a script for an unknown file here (default: $GRAFS_SCRIPTS)' },
  bits: { value: '32|64', help: "the width of a script's variables" },
  names: { value: 'FILE', help: 'a list of names, for formats that store only hashes' },
  encoding: { value: 'NAME', help: 'the encoding of stored names, such as shift_jis' },
  key: { value: 'KEY', help: 'your key for an encrypted archive' },
  scan: { help: 'read it as the known files and compressed streams that lie inside it' },
  'ignore-checksums': { help: 'take an entry whose stored checksum is wrong, and say so' },
  ...PLUGIN_OPTION,
} as const;

export const FORCE_OPTION = { force: { help: 'go on although the game may not take the result' } } as const;

export const TEXT_OPTION = { text: { value: 'po|csv', help: 'how tables of text are written (default: po)' } } as const;

export function textFormat(given: string | undefined): 'po' | 'csv' | undefined {
  const format = given?.toLowerCase();
  if (format === undefined || format === 'po' || format === 'csv') return format;
  throw new GrafsError('usage', `--text takes po or csv, not "${given}"`);
}

export const THREADS_OPTION = {
  threads: { value: 'N', help: 'work on at most N threads (default: one a core, up to 4)' },
} as const;

type TextOption = 'format' | 'script' | 'scripts' | 'bits' | 'names' | 'encoding' | 'key' | 'threads';
type OpenValues = Partial<
  Record<TextOption, string> & Record<'only' | 'plugin', string[]> & Record<'scan' | 'ignore-checksums', boolean>
>;

export function openOptions(values: OpenValues): FileOptions & { only?: string[]; threads?: number } {
  const { only, format, script, names, encoding, key, bits, threads, scan } = values;
  if (scan && (format || script)) throw new GrafsError('usage', '--scan goes with neither --format nor --script');
  if (bits !== undefined && bits !== '32' && bits !== '64')
    throw new GrafsError('usage', `--bits takes 32 or 64, not "${bits}"`);
  if (threads !== undefined && !/^[1-9]\d?$/.test(threads)) {
    throw new GrafsError('usage', `--threads takes a number from 1 to 99, not "${threads}"`);
  }
  return {
    only,
    format: scan ? 'scan' : format,
    plugins: values.plugin,
    ignoreChecksums: values['ignore-checksums'],
    script,
    scripts: values.scripts ?? (process.env.GRAFS_SCRIPTS || undefined),
    bits: bits && (Number(bits) as 32 | 64),
    names,
    encoding,
    key,
    threads: threads === undefined ? undefined : Number(threads),
  };
}
