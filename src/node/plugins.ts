import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { GrafsError, inFile, messageOf } from '../io/index.js';

const KIT = 'grafs.plugin';
const loaded = new Set<string>();

/** The modules that were loaded, for a worker thread to load as well. */
export function loadedPlugins(): string[] {
  return [...loaded];
}

/** Runs the user's own modules, by path, and adds what they export to the catalogue of this thread and its workers. */
export async function loadPlugins(paths: string | readonly string[]): Promise<void> {
  for (const path of [paths].flat()) {
    const location = resolve(path);
    if (loaded.has(location)) continue;
    if (!existsSync(location)) throw new GrafsError('not-found', 'no such plug-in', { file: path });
    const { usePlugin } = await import('../catalogue/plugins.js');
    await shareKit();
    try {
      usePlugin((await import(pathToFileURL(location).href)).default);
    } catch (cause) {
      if (cause instanceof GrafsError) throw inFile(cause, path);
      throw new GrafsError('usage', `the plug-in cannot be loaded: ${messageOf(cause)}`, { file: path, cause });
    }
    loaded.add(location);
  }
}

/**
 * Makes `grafs/plugin` mean the running copy of grafs. The command line is a bundle, so a second copy would have other
 * classes, and a plug-in outside any project would find none.
 */
async function shareKit(): Promise<void> {
  if (Symbol.for(KIT) in globalThis) return;
  const kit = await import('../plugin.js');
  Object.assign(globalThis, { [Symbol.for(KIT)]: kit });
  const asUrl = (code: string): string => `data:text/javascript,${encodeURIComponent(code)}`;
  const url = asUrl(`export const { ${Object.keys(kit).join()} } = globalThis[Symbol.for('${KIT}')];`);
  const hooks = `export const resolve = (name, context, next) =>
    name === 'grafs/plugin' ? { url: ${JSON.stringify(url)}, shortCircuit: true } : next(name, context);`;
  process.getBuiltinModule('node:module').register(asUrl(hooks));
}
