import { signal } from '@preact/signals';
import type { Download, JobOptions, Progress } from 'grafs';
import type { Problem } from '../protocol.js';

export interface Job {
  title: string;
  progress?: Progress;
  /** It runs while the user goes on typing, so it takes neither the focus nor the last message away. */
  isQuiet?: boolean;
  cancel(): void;
}

export interface Offer {
  label: string;
  run(): void;
}

export interface Notice {
  tone: 'done' | 'warning' | 'error';
  title: string;
  text?: string;
  /** One line for each entry that it concerns. */
  details?: string[];
  actions?: Offer[];
}

export const job = signal<Job | undefined>();
export const notice = signal<Notice | undefined>();

export function tell(news: Notice | undefined): void {
  notice.value = news;
}

let last: Promise<unknown> = Promise.resolve();

/** Runs `work` when all that the user asked for earlier is done. It must not wait for another turn itself. */
export function inTurn<Result>(work: () => Result | Promise<Result>): Promise<Result> {
  const result = last.then(work);
  last = result.catch(() => {});
  return result;
}

export type Explain = (problem: Problem) => Omit<Notice, 'tone'> | Promise<Omit<Notice, 'tone'>>;

/** Runs one thing at a time, with progress and cancel. A failure becomes a notice, and the result is then undefined. */
export function runJob<Result>(
  title: string,
  work: (options: JobOptions) => Promise<Result>,
  explain: Explain,
  isQuiet = false,
): Promise<Result | undefined> {
  return inTurn(async () => {
    const controller = new AbortController();
    const started: Job = { title, isQuiet, cancel: () => controller.abort() };
    job.value = started;
    if (!isQuiet) tell(undefined);
    try {
      return await work({
        signal: controller.signal,
        onProgress(progress) {
          job.value = { ...started, progress };
        },
      });
    } catch (problem) {
      if (!controller.signal.aborted) tell({ tone: 'error', ...(await explain(problem as Problem)) });
      return undefined;
    } finally {
      job.value = undefined;
    }
  });
}

/** A problem as sentences, without the name of a file that is on show. Advice on command-line options is left out. */
export function inWords({ message, hint = '' }: Problem, file?: string): string {
  const cause = file && message.split(`${file}: `).at(-1);
  const text = cause && cause !== message ? cause[0].toUpperCase() + cause.slice(1) : message;
  const advice = hint.split(/(?<=\.) +/).filter((sentence) => !/(^|\s)--\w|grafs guess/.test(sentence));
  return [withoutFlags(text).replace(/(?<![.!?])$/, '.'), ...advice].join(' ').trim();
}

export function withoutFlags(text: string): string {
  return text
    .replace(' (--key)', '')
    .replace(/Oodle needs the package .*\)/, 'Oodle can be unpacked only on the command line')
    .replace(/--names\b/, 'a list of names')
    .replace(/--encoding\b/, 'the encoding');
}

export function failedTo(what: string): (problem: Problem) => Omit<Notice, 'tone'> {
  return (problem) => ({ title: `Could not ${what}`, text: inWords(problem) });
}

/**
 * The browser's "save as" picker is not used. It empties the chosen file at once, and that could be the very archive
 * that is still to be copied from.
 */
export async function download({ name, blob }: Download): Promise<void> {
  // A browser that has no room left for Blobs hands out broken ones, and a download of one fails with no word to the page.
  await blob
    .slice(-1)
    .arrayBuffer()
    .catch(() => {
      const hint = 'A private window has less. Use an ordinary window, a folder, or fewer entries at a time.';
      throw { message: `The browser has no room to hold ${name}`, hint } satisfies Problem;
    });
  const link = document.createElement('a');
  link.href = URL.createObjectURL(blob.slice(0, blob.size, 'application/octet-stream'));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
