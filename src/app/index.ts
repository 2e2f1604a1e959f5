import { list, sort, survey } from './listing.js';
import { bytes, preview } from './preview.js';

export type { Creation, KnownFormat } from './creating.js';
export type { ExtractRequest, ExtractResult } from './extracting.js';
export type { Compared, Found, Match } from './finding.js';
export type { GameState, SavedIntoGame } from './game.js';
export type { Listing, Recognised } from './listing.js';
export type { Preview, ShownMedia } from './preview.js';
export { changedOnDisk, Project } from './project.js';
export type { Saved } from './saving.js';
export type { Trace, TracedEntry, TracedRead } from './scripts.js';
export type { Drop, Staged } from './staging.js';
export * from './state.js';
export type { StringRow } from './typing.js';

type Job = (...args: never[]) => unknown;

/** Some of a module's functions, which load it when they are first called. */
function lazily<Name extends string, Module extends Record<Name, Job>>(
  load: () => Promise<Module>,
  ...names: Name[]
): Pick<Module, Name> {
  const jobs = names.map((name) => [name, async (...args: never[]) => (await load())[name](...args)]);
  return Object.fromEntries(jobs);
}

/** All that the browser app does with a Project. Each takes it, one input and JobOptions, and can answer a page. */
export function projectJobs() {
  return {
    ...{ bytes, list, preview, sort, survey },
    ...lazily(() => import('./creating.js'), 'create', 'knownFormats'),
    ...lazily(() => import('./extracting.js'), 'extract'),
    ...lazily(() => import('./finding.js'), 'compare', 'search'),
    ...lazily(
      () => import('./game.js'),
      'gameState',
      'install',
      'makeMod',
      'restoreArchive',
      'saveIntoGame',
      'uninstall',
    ),
    ...lazily(() => import('./saving.js'), 'save'),
    ...lazily(() => import('./scripts.js'), 'findScript', 'guess', 'trace'),
    ...lazily(() => import('./staging.js'), 'check', 'stage'),
    ...lazily(() => import('./typing.js'), 'readStrings', 'readText', 'writeString', 'writeText'),
  };
}
