import { useEffect, useState } from 'preact/hooks';
import type { Problem } from '../../protocol.js';
import type { Row } from '../../state/rows.js';

/** Lets a few requests run at a time. Those that nobody waits for any more are skipped. */
export class Queue {
  private readonly waiting = new Set<() => Promise<unknown>>();
  private free: number;

  constructor(atOnce: number) {
    this.free = atOnce;
  }

  /** Returns a way to withdraw the request. */
  add(request: () => Promise<unknown>): () => void {
    this.waiting.add(request);
    this.next();
    return () => this.waiting.delete(request);
  }

  private next(): void {
    const [request] = this.waiting;
    if (!request || this.free === 0) return;
    this.waiting.delete(request);
    this.free--;
    request().finally(() => {
      this.free++;
      this.next();
    });
  }
}

export interface Answer<Value> {
  value?: Value;
  problem?: Problem;
}

/** The worker's latest answer, asked for again when `inputs` change. */
export function useAnswer<Value>(queue: Queue, ask: () => Promise<Value>, inputs: unknown[]): Answer<Value> {
  const [answer, setAnswer] = useState<Answer<Value>>({});
  useEffect(
    () =>
      queue.add(() =>
        ask().then(
          (value) => setAnswer({ value }),
          (problem) => setAnswer({ problem }),
        ),
      ),
    inputs,
  );
  return answer;
}

export function useObjectUrl(blob: Blob | undefined): string | undefined {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const made = blob && URL.createObjectURL(blob);
    setUrl(made);
    return () => made && URL.revokeObjectURL(made);
  }, [blob]);
  return url;
}

/** A key that changes with an entry's content. */
export function contentKey({ path, change }: Row): string {
  return change?.content ? `${path}\n${change.id}` : path;
}
