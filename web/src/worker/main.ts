import { changedOnDisk, GrafsError, type JobOptions, Project } from 'grafs';
import type { Problem, Reply, Request } from '../protocol.js';
import { METHODS, type Methods } from './methods.js';

const running = new Map<number, AbortController>();
let project = new Project({ name: '', files: [], settings: {} });

function reply(message: Reply): void {
  postMessage(message);
}

function problemOf(error: unknown): Problem {
  const cause = error instanceof GrafsError ? error.cause : error;
  const isStale = cause instanceof DOMException && /^Not(Readable|Found)Error$/.test(cause.name);
  const told = isStale ? changedOnDisk((error as GrafsError).file ?? 'The file') : error;
  if (told instanceof GrafsError)
    return { message: told.message, hint: told.hint, code: told.code, missingFile: told.missingFile };
  return { message: told instanceof Error ? told.message : String(told) };
}

async function run(id: number, method: keyof Methods, input: unknown): Promise<void> {
  const controller = new AbortController();
  const job: JobOptions = { signal: controller.signal, onProgress: (progress) => reply({ id, progress }) };
  running.set(id, controller);
  try {
    reply({ id, result: await METHODS[method](project, input as never, job) });
  } catch (error) {
    reply({ id, problem: problemOf(error) });
  } finally {
    running.delete(id);
  }
}

addEventListener('message', ({ data }: MessageEvent<Request>) => {
  if (data.type === 'files') project = new Project(data.files);
  else if (data.type === 'edits') project.setEdits(data.edits);
  else if (data.type === 'abort') running.get(data.id)?.abort();
  else run(data.id, data.method as keyof Methods, data.input);
});
