import { baseName, GrafsError } from '../io/index.js';
import type { AssetFacts, ConvertOptions, EditContext, Warn } from './converter.js';
import { listedResolver } from './listed-resolver.js';

export interface ContextOptions extends ConvertOptions {
  warn?: Warn;
  replaceFile?: EditContext['replaceFile'];
}

/** Without a resolver the asset stands alone, and without `replaceFile` an edit that reaches other files is refused. */
export function assetContext(facts: AssetFacts, { warn, replaceFile, ...options }: ContextOptions = {}): EditContext {
  return {
    ...facts,
    files: options.resolver ?? listedResolver(baseName(facts.path), [], missing),
    options,
    warn: warn ?? (() => {}),
    replaceFile: replaceFile ?? refuseOtherFile,
  };
}

async function missing(path: string): Promise<never> {
  throw new GrafsError('not-found', `"${path}" was not found`);
}

function refuseOtherFile(path: string): never {
  const hint = 'Put it back with update, which can change several files.';
  throw new GrafsError('refused', `this edit also changes "${path}"`, { hint });
}
