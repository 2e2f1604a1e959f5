import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { GrafsError } from '../io/index.js';
import { ifPossible } from './system-errors.js';

const WILDCARD = /[*?]/;

/** cmd and PowerShell pass `*.pak` on as it is. A path that exists, or that matches nothing, stays. */
export function expandWildcards(paths: string | readonly string[]): string[] {
  return [paths].flat().flatMap((path) => {
    if (typeof path !== 'string') throw new GrafsError('usage', 'a path must be a string');
    const found = WILDCARD.test(path) && !existsSync(path) ? matchesOf(path) : [];
    return found.length > 0 ? found : [path];
  });
}

function matchesOf(pattern: string): string[] {
  if (!WILDCARD.test(pattern) || pattern === dirname(pattern)) return existsSync(pattern) ? [pattern] : [];
  const name = basename(pattern);
  const source = name
    .replace(/[\\^$.+()[\]{}|]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.');
  const matcher = new RegExp(`^${name.startsWith('.') ? '' : '(?!\\.)'}${source}$`, 'is');
  return matchesOf(dirname(pattern)).flatMap((folder) =>
    (ifPossible(() => readdirSync(folder)) ?? [])
      .filter((child) => matcher.test(child))
      .sort()
      .map((child) => join(folder, child)),
  );
}
