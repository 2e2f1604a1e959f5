import { GrafsError, keepAll, MemorySource, type Scratch, type Source, UTF8 } from '../io/index.js';
import { MERGE_LIMIT_BYTES, mergeLines } from '../merge/index.js';
import type { TableFacts } from '../merge/key-patch.js';
import { decodeDelta } from '../merge/vcdiff/decode.js';
import { containerId } from '../road/game.js';
import { displayPath, type Tree } from '../road/tree.js';
import { type Hashed, hashed } from './content.js';
import type { Operation } from './manifest.js';
import type { Mod } from './mod-file.js';

export function factsOf({ archive }: Tree, path: string): TableFacts {
  const { name } = archive.context.encoding;
  return {
    path,
    hint: archive.find(path)?.hint,
    container: containerId(archive),
    encoding: name === UTF8.name ? undefined : name,
  };
}

/** What applying an operation needs besides the content that it applies to. */
export interface Surroundings {
  facts: TableFacts;
  scratch: Scratch;
  /** Content by its SHA-256, if grafs has it at hand. */
  known(sha256: string): Source | undefined;
}

/** The new content, or why the operation does not fit. `key` names the clashing message of a string table. */
export type Outcome = { fits: true; content: Hashed | undefined } | { fits: false; key?: string };

export async function applyOperation(
  mod: Mod,
  operation: Operation,
  current: Hashed | undefined,
  around: Surroundings,
): Promise<Outcome> {
  const { before, after, source, merge } = operation;
  if (current?.sha256 === after) return { fits: true, content: current };
  if (current?.sha256 === before) {
    const base = source ? around.known(source.sha256) : current?.source;
    if (source && !base) return { fits: false };
    return {
      fits: true,
      content: after === undefined ? undefined : await newContent(mod, operation, base, around.scratch),
    };
  }
  if (!current || !before || !merge || current.source.size > MERGE_LIMIT_BYTES) return { fits: false };

  const patch = await mod.json(merge);
  const bytes = current.source.read();
  const [keys, lines] = await Promise.all([import('../merge/key-patch.js'), import('../merge/line-patch.js')]);
  const base = around.known(before);
  let merged: { bytes?: Uint8Array; key?: string };
  if (keys.isKeyPatch(patch)) merged = await keys.applyKeyPatch(patch, bytes, around.facts);
  else if (!lines.isLinePatch(patch)) {
    throw new GrafsError('damaged', `"${merge}" is no patch by line or by key`, { file: mod.source.name });
  } else if (base && (operation.size as number) <= MERGE_LIMIT_BYTES) {
    const theirs = await newContent(mod, operation, base, around.scratch);
    merged = { bytes: await mergeLines(base.read(), bytes, theirs.source.read()) };
  } else merged = { bytes: await lines.applyLinePatch(patch, bytes) };
  return merged.bytes
    ? { fits: true, content: await hashed(new MemorySource(merged.bytes)) }
    : { fits: false, key: merged.key };
}

async function newContent(mod: Mod, operation: Operation, base: Source | undefined, scratch: Scratch): Promise<Hashed> {
  const { data, after, size } = operation as Required<Operation>;
  const name = displayPath(operation.path);
  // A delta of nothing but single bytes takes a few of its own for each.
  const file = await mod.file(data, base ? 4 * size + 65_536 : size);
  const content = await hashed(
    base ? await keepAll(scratch, decodeDelta(base, file, size), name) : file.slice(0, file.size, name),
  );
  if (content.sha256 === after) return content;
  throw new GrafsError('damaged', `its content for ${name} has the wrong SHA-256`, { file: mod.source.name });
}

/**
 * Takes out of `current` the change that turned `before` into `after`, where something else has since changed other
 * lines or keys. Undefined if that cannot be done.
 */
export async function revert(
  before: Hashed,
  after: Hashed,
  current: Hashed,
  facts: TableFacts,
): Promise<Hashed | undefined> {
  if ([before, after, current].some(({ source }) => source.size > MERGE_LIMIT_BYTES)) return undefined;
  const [old, modded, now] = [before, after, current].map(({ source }) => source.read());
  const { makeKeyPatch, applyKeyPatch } = await import('../merge/key-patch.js');
  const patch = await makeKeyPatch(modded, old, facts);
  const bytes = patch
    ? (await applyKeyPatch(patch, now, facts, { skipsClashes: true })).bytes
    : await mergeLines(modded, now, old);
  return bytes && hashed(new MemorySource(bytes));
}
