import {
  baseName,
  collectDropped,
  type JobOptions,
  Meter,
  type NestedChange,
  PooledBlob,
  type Source,
  snapshotOf,
  splitExtension,
  stageGame,
  toBlob,
  ZipWriter,
} from 'grafs';
import type { Change, Drop, Saved, Staged, Step } from '../protocol.js';
import { openPlace, openWorkspace, requireUnchanged, scriptOf, versionOf } from './places.js';

/** Turns dropped files into changes, as `grafs update` would. */
export async function stage({ place, files, earlier, onto, into }: Drop, job: JobOptions): Promise<Staged> {
  const tree = await openPlace(place);
  const sources = files.map(({ path, file }) => [path, new PooledBlob(file, path)] as const);
  const unsaved = new Map(Array.from(earlier, ([path, blob]) => [path, blob && new PooledBlob(blob, path)]));
  const version = (path: readonly string[]): string | undefined => (path.length === 1 ? versionOf(path[0]) : undefined);
  const { edits, needsEncoding } = await collectDropped(tree, sources, {
    ...job,
    onto,
    into,
    unsaved,
    versionOf: version,
  });
  const blobs = new Map(Array.from(earlier, ([path, blob]) => [[...tree.path, path].join('\n'), blob]));
  for (const change of edits.changes) {
    if (change.operation === 'put') blobs.set(change.path.join('\n'), await snapshotOf(change.content as Source));
  }
  const steps = new Map<string, Step>(place.map((step, depth) => [tree.path.slice(0, depth + 1).join('\n'), step]));
  const stepAt = (path: readonly string[]): Step => {
    const key = path.join('\n');
    const step = steps.get(key) ?? { id: Math.random(), path: path[path.length - 1], content: blobs.get(key) };
    steps.set(key, step);
    return step;
  };
  const changes = edits.changes.map(({ path }): Change => {
    const { origin, sizeBefore, content } = edits.describe(path);
    const kind = !content ? 'remove' : sizeBefore === undefined ? 'add' : 'replace';
    const own = path.slice(0, -1).map((_, depth) => stepAt(path.slice(0, depth + 1)));
    return {
      place: own,
      kind,
      path: path[path.length - 1],
      content: content && blobs.get(path.join('\n')),
      sizeBefore,
      notes: origin ? [`From ${origin}`] : [],
    };
  });
  return { changes, notes: edits.notes, needsEncoding };
}

/** Builds and verifies the new archives. The dropped files are only read. */
export async function save(changes: Change[], job: JobOptions): Promise<Saved> {
  const game = await openWorkspace();
  for (const top of new Set(changes.map(({ place, path }) => place[0]?.path ?? path))) requireUnchanged(game, top);
  const nested: NestedChange[] = [];
  for (const { place, path: name, content } of changes) {
    const path = [...place.map((step) => step.path), name];
    nested.push(
      content ? { operation: 'put', path, content: new PooledBlob(content, name) } : { operation: 'remove', path },
    );
  }
  const scripted = changes.flatMap(({ place }) =>
    place.flatMap((step, depth) => (step.script ? [[step.id, place.slice(0, depth + 1)] as const] : [])),
  );
  for (const steps of new Map(scripted).values()) {
    game.setReading(
      steps.map(({ path }) => path),
      { format: await scriptOf(steps[steps.length - 1]) },
    );
  }
  const { writes, verify } = await stageGame(game, nested, job);
  await verify(writes);
  const paths = [...writes.keys()];
  for (const path of paths) requireUnchanged(game, path);
  if (paths.length === 0) return { paths };
  if (paths.length === 1)
    return { paths, download: { name: baseName(paths[0]), blob: toBlob([...writes.values()][0]) } };
  const zip = new ZipWriter();
  const meter = new Meter('writing', writes.size, job);
  for (const [path, source] of writes) {
    await zip.add(path, toBlob(source), job.signal);
    await meter.add(1);
  }
  return { paths, download: { name: `${splitExtension(baseName(paths[0]))[0]}-edited.zip`, blob: zip.finish() } };
}
