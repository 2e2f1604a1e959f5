import {
  type Directory,
  defineFormat,
  type Format,
  type FormatDefinition,
  hasNewName,
  type Limits,
  type RawEntry,
  type ReadContext,
} from '../../archive/index.js';
import { type Source, toSource } from '../../io/index.js';
import { SCRIPT_TEXTS } from './texts.js';

/** What a script cannot say of one version of its format. */
export interface ScriptVariant {
  signature: string;
  limits?: Limits;
  /** Gives a new name the game's letter case. Its separators follow those of the other names. */
  spell?(name: string): string;
  empty: Uint8Array;
  /** An archive of one entry. A script adds an entry by copying a record, which an empty archive lacks. */
  example: Uint8Array;
}

export interface ScriptFormatDefinition extends Omit<FormatDefinition<RawEntry>, 'read' | 'create'> {
  /** By name, the default first. */
  variants: Record<string, ScriptVariant>;
}

/** Makes `scripts/ID.bms` a format like any other. The script engine is loaded only once a file is to be read. */
export function defineScriptFormat({ variants, ...facts }: ScriptFormatDefinition): Format {
  const names = Object.keys(variants);
  let compiled: Format | undefined;
  const run = async (source: Source, context: ReadContext): Promise<Directory> => {
    compiled ??= (await import('../../bms/index.js')).scriptFormat(SCRIPT_TEXTS[facts.id], { name: `${facts.id}.bms` });
    return compiled.read(source, context);
  };

  return defineFormat({
    ...facts,
    async read(source, context) {
      const variant = names.find((name) => source.startsWith(variants[name].signature)) ?? names[0];
      const { limits, spell = (name) => name, empty, example } = variants[variant];
      const directory = await run(source, context);
      return {
        entries: directory.entries,
        failure: directory.failure,
        variant,
        limits,
        async write(edit) {
          if (edit.items.length === 0) return { archive: toSource(empty, source.name) };
          const items = edit.items.map((item) => (hasNewName(item) ? { ...item, name: spell(item.name) } : item));
          const start = directory.entries.length > 0 ? directory : await run(toSource(example, source.name), context);
          return (
            (await start.write?.({ ...edit, items, removed: start === directory ? edit.removed : start.entries })) ?? {}
          );
        },
      };
    },
    create: { variants: names, blank: (fileName, variant = names[0]) => ({ [fileName]: variants[variant].empty }) },
  });
}
