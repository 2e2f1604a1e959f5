import { type JobOptions, Meter, totalSize } from '../archive/index.js';
import { changedByAnother, copyFile, type FileStat, type FileSystem, type OpenFile, withFile } from '../files/index.js';
import { GrafsError, Source } from '../io/index.js';
import type { Commit } from './change.js';
import type { Step } from './journal.js';
import { type Version, Versions, versionHasher } from './version.js';
import type { Workspace } from './workspace.js';

/** Each holds a file open. */
const FLUSHES_AT_ONCE = 32;
const OPEN_AT_ONCE = 128;

/** A commit's new files in the workspace. */
export class Staging {
  /** The disk catches up in the background, until these resolve. */
  readonly flushes: Promise<void>[] = [];
  private readonly workspace: Workspace;
  private readonly files: FileSystem;
  private readonly change: Commit;
  private readonly versions: Versions;
  private readonly meter: Meter;
  private readonly steps: Step[] = [];
  /** The steps whose content is a file that the commit replaces or deletes, with that file. */
  private readonly links = new Map<Step, string>();

  constructor(workspace: Workspace, change: Commit, versions: Versions, job: JobOptions) {
    this.workspace = workspace;
    this.files = workspace.files;
    this.change = change;
    this.versions = versions;
    this.meter = new Meter(
      'writing',
      totalSize([...change.writes.values()].filter((each) => each instanceof Source)),
      job,
    );
  }

  /** Returns the steps that change something. `targets` has every path of the commit, and what is there now. */
  async write(targets: ReadonlyMap<string, FileStat | undefined>): Promise<Step[]> {
    const { files, steps } = this;
    const { writes, deletions = [], accessLike } = this.change;
    for (const [path, given] of writes) {
      const content = typeof given === 'function' ? await given(await this.newVersions()) : given;
      const staged = this.workspace.newPath();
      const step: Step = { path, staged, before: null, after: null };
      steps.push(step);
      if (!(content instanceof Source) && targets.has(content.copyOf)) {
        this.links.set(step, content.copyOf);
        continue;
      }
      const write = (source: Source): Promise<Version> => this.writeFile(staged, source);
      step.after = await (content instanceof Source ? write(content) : withFile(files, content.copyOf, write)).catch(
        (error) => {
          throw renamed(error, files.nameOf(staged), files.nameOf(path));
        },
      );
      const model = targets.get(path) ? path : content instanceof Source ? accessLike?.get(path) : content.copyOf;
      if (model) await files.copyAccess?.(model, staged);
    }
    await this.newVersions();
    for (const path of deletions) steps.push({ path, before: null, after: null });
    for (const step of steps) step.before = await this.versions.of(step.path);
    return steps.filter(isChange);
  }

  async verify(): Promise<void> {
    const { files, change } = this;
    if (!change.verify) return;
    const opened: OpenFile[] = [];
    try {
      const written = new Map<string, Source>();
      const archiveFiles = new Set(change.archives?.flat());
      for (const step of this.steps) {
        const { path, staged, after } = step;
        const content = change.writes.get(path);
        if (!staged || this.links.has(step)) continue;
        if (opened.length < OPEN_AT_ONCE || archiveFiles.has(path)) {
          const file = await files.open(staged);
          opened.push(file);
          written.set(path, file.slice(0, file.size, files.nameOf(path)));
          continue;
        }
        // More loose files may change than a process can have open. One that has the right version equals its source.
        if (!(await new Versions(files).is(staged, after))) throw changedByAnother(files.nameOf(staged));
        if (content instanceof Source) written.set(path, content);
      }
      await change.verify(written);
    } finally {
      for (const file of opened) file.close();
    }
  }

  /** Comes after the last check of the files' stamps, which a new link changes. */
  async link(): Promise<void> {
    const changing = new Set(this.steps.filter(isChange).map(({ path }) => path));
    for (const [step, from] of this.links) {
      if (!isChange(step)) continue;
      if (changing.has(from)) await this.workspace.duplicate(from, step.staged);
      else await copyFile(this.files, from, step.staged as string);
    }
  }

  /** A linked file's version is asked for late, as another thread may be reading it. */
  private async newVersions(): Promise<Map<string, Version>> {
    for (const [step, from] of this.links) step.after = await this.versions.of(from);
    return new Map(this.steps.map(({ path, after }) => [path, after]));
  }

  private async writeFile(staged: string, content: Source): Promise<Version> {
    const { meter } = this;
    const hasher = await versionHasher();
    async function* chunks(): AsyncGenerator<Uint8Array> {
      for (const chunk of content.chunks()) {
        hasher.update(chunk);
        yield chunk;
        await meter.add(chunk.length);
      }
    }
    this.flushes.push((await this.files.write(staged, chunks())).durable);
    await this.flushes.at(-FLUSHES_AT_ONCE);
    return hasher.version();
  }
}

function isChange({ before, after }: Step): boolean {
  return before !== after;
}

/** The user knows the file that a staged one is to become. */
function renamed(error: unknown, staged: string, target: string): unknown {
  if (!(error instanceof GrafsError) || error.file !== staged) return error;
  return new GrafsError(error.code, error.reason, { file: target, hint: error.hint, cause: error.cause });
}
