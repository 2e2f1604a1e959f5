import { type Content, JoinedSource, type Source, toSource } from '../../io/index.js';

interface Run {
  offset: number;
  content: Source;
}

/**
 * The bytes of an archive whose kept files must not move, since their keys depend on their places. New content goes
 * into the first gap that is large enough, or to the end. Gaps read as zeros.
 */
export class Space {
  end: number;
  private readonly runs: Run[] = [];
  private readonly gaps: { offset: number; size: number }[] = [];

  /** `kept` are ranges of `old`, which may overlap. */
  constructor(old: Source, kept: readonly { offset: number; size: number }[]) {
    this.end = 0;
    for (const { offset, size } of kept.toSorted((a, b) => a.offset - b.offset)) {
      const [start, end] = [Math.max(offset, this.end), Math.min(offset + size, old.size)];
      if (end <= start) continue;
      if (start > this.end) this.gaps.push({ offset: this.end, size: start - this.end });
      this.runs.push({ offset: start, content: old.slice(start, end - start) });
      this.end = end;
    }
  }

  /** Finds room, which `put` must then fill. */
  reserve(size: number): number {
    const gap = this.gaps.find((candidate) => candidate.size >= size);
    if (!gap) return this.reserveAtEnd(size);
    gap.offset += size;
    gap.size -= size;
    return gap.offset - size;
  }

  reserveAtEnd(size: number): number {
    this.end += size;
    return this.end - size;
  }

  put(offset: number, content: Content): void {
    this.runs.push({ offset, content: toSource(content) });
  }

  join(name: string): Source {
    const zeros = new Uint8Array(2 ** 16);
    const pieces: Content[] = [];
    let position = 0;
    for (const { offset, content } of this.runs
      .filter((run) => run.content.size > 0)
      .sort((a, b) => a.offset - b.offset)) {
      for (; position < offset; position += zeros.length) pieces.push(zeros.subarray(0, offset - position));
      pieces.push(content);
      position = offset + content.size;
    }
    return new JoinedSource(name, pieces);
  }
}
