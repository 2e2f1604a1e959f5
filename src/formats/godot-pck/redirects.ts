import type { Directory, RawEntry } from '../../archive/index.js';
import { baseName } from '../../io/index.js';

// An exported game rarely loads a file by its own path: a small file beside it sends the engine to a compiled form.

const REMAP = '.remap';
const IMPORTED_FOLDER = /^\.(import|godot\/imported)\//;
/** Godot 2 lists its redirections in the project's settings instead. */
/** An export holds these beside their imported forms, since the engine reads them before it can load resources. */
const READ_AS_IT_IS = /icon|splash|boot|logo/i;
const GODOT_2_SETTINGS = 'engine.cfb';
const COMPILED_SUFFIXES = ['c', 'e', '.converted.scn', '.converted.res'];

export function redirects<E extends RawEntry>(entries: readonly E[]): Pick<Directory<E>, 'hides' | 'objection'> {
  let names: Set<string> | undefined;
  return {
    hides: (name) => (name.endsWith(REMAP) ? name.slice(0, -REMAP.length) : undefined),
    objection({ operation, name }, alsoChanges) {
      if (operation === 'remove' || (operation === 'replace' && READ_AS_IT_IS.test(name))) return undefined;
      names ??= new Set(entries.map((entry) => entry.name));
      const stays = (other: string): boolean => names?.has(other) === true && !alsoChanges(other);
      if (stays(`${name}.import`)) {
        const imported = entries.find(
          (entry) => IMPORTED_FOLDER.test(entry.name) && baseName(entry.name).startsWith(`${baseName(name)}-`),
        );
        return {
          reason: `the game would ignore "${name}": "${name}.import" makes it load ${imported ? `"${imported.name}"` : 'an imported file'} instead`,
          hint: 'Edit that file: extract --convert gives it as a PNG or a sound, and update takes the edit back.',
        };
      }
      const suffixes = /\.(gd|t?scn|t?res|xml)$/.test(name) ? COMPILED_SUFFIXES : [];
      const compiled = suffixes.map((suffix) => name + suffix).find(stays);
      if (!compiled || !names.has(GODOT_2_SETTINGS)) return undefined;
      return {
        reason: `the game would ignore "${name}": its settings make it load "${compiled}" instead`,
        hint: 'Replace that file with one that the same version of Godot exported.',
      };
    },
  };
}
