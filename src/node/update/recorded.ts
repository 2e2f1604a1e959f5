import { existsSync } from 'node:fs';
import { GrafsError } from '../../io/index.js';
import type { RecordedOptions } from '../../road/record/record.js';
import type { FileOptions } from '../open.js';

/** What is given now wins over what was recorded. */
export function withRecorded<Options extends FileOptions>(options: Options, recorded: RecordedOptions = {}): Options {
  const { format, script, scripts, bits, names, encoding } = recorded;
  const isScriptWanted = !options.format && !options.script;
  const needed = {
    script: isScriptWanted && script,
    scripts: !options.scripts && script === undefined && !format && scripts,
    names: !options.names && names,
  };
  for (const [option, path] of Object.entries(needed)) {
    if (typeof path !== 'string' || existsSync(path)) continue;
    throw new GrafsError('not-found', 'the extraction used it, and it is no longer there', {
      file: path,
      hint: `Say where it is now with --${option}.`,
    });
  }
  return {
    ...options,
    ...(isScriptWanted && { format: script ? undefined : format, script }),
    scripts: options.scripts ?? (scripts && existsSync(scripts) ? scripts : undefined),
    bits: options.bits ?? bits,
    names: options.names ?? names,
    encoding: options.encoding ?? encoding,
  };
}
