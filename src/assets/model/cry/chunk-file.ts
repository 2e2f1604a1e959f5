import { type Chunk, type Container, readContainer } from '../../../formats/crytek/container.js';
import { GrafsError, hex, type Source } from '../../../io/index.js';
import type { Job } from '../job.js';
import { ChunkCursor } from './chunk-cursor.js';

/** A parser for each version of one kind of chunk. */
export type Parsers<Result> = Record<number, (cursor: ChunkCursor) => Result>;

const LEAST_CHUNK_COST = 256;

/** The chunks of a model or clip, by id and by kind. */
export class ChunkFile {
  readonly job: Job;
  readonly isAnimation: boolean;
  private readonly name: string;
  readonly container: Container;
  private readonly byId = new Map<number, Chunk>();
  private readonly byKind = new Map<string, Chunk[]>();
  private readonly label: string;

  /** `label` starts each warning, where the file is not the model itself. */
  constructor(source: Source, job: Job, label = '') {
    this.job = job;
    this.name = source.name;
    this.label = label;
    this.container = readContainer(source);
    this.isAnimation = this.container.isAnimation;
    job.admit(source);
    if (this.container.recovery) this.warn(this.container.recovery);
    for (const chunk of this.container.chunks) {
      if (chunk.dead) {
        if (!this.isAnimation) this.warn(`${chunk.kind} chunks that are listed but not in the file were left out`);
        continue;
      }
      this.byId.set(chunk.id, chunk);
      if (!this.byKind.get(chunk.kind)?.push(chunk)) this.byKind.set(chunk.kind, [chunk]);
      if (chunk.damage) this.fail(chunk, new GrafsError('damaged', chunk.damage));
    }
  }

  warn(text: string): void {
    this.job.warn(this.label + text);
  }

  /** In table order. */
  all(kind: string): readonly Chunk[] {
    return this.byKind.get(kind) ?? [];
  }

  get(id: number, kind: string): Chunk | undefined {
    const chunk = this.byId.get(id);
    return chunk?.kind === kind ? chunk : undefined;
  }

  /** Gives undefined for no chunk, and with a warning for one that is not understood. */
  parse<Result>(chunk: Chunk | undefined, parsers: Parsers<Result>): Result | undefined {
    if (!chunk) return undefined;
    this.job.spend(chunk.payload.size + LEAST_CHUNK_COST);
    const parser = parsers[chunk.version];
    if (!parser) {
      this.warn(`${chunk.kind} chunks of version ${hex(chunk.version)} are not supported and were left out`);
      return undefined;
    }
    try {
      return parser(new ChunkCursor(chunk.payload, 0, !chunk.bigEndian));
    } catch (error) {
      if (!(error instanceof GrafsError) || error.code === 'limit') throw error;
      if (error.code !== 'unsupported') this.fail(chunk, error);
      else this.warn(`${chunk.kind} chunks with ${error.reason} are not supported and were left out`);
      return undefined;
    }
  }

  parseAll<Result>(kind: string, parsers: Parsers<Result | undefined>): Result[] {
    return this.all(kind).flatMap((chunk) => {
      const result = this.parse(chunk, parsers);
      return result === undefined ? [] : [result];
    });
  }

  /** Damage is an error, except in a file that is known to be unfinished and is only being salvaged. */
  private fail(chunk: Chunk, cause: GrafsError): void {
    const isShort = cause.offset !== undefined;
    const reason = `${chunk.kind} chunk ${chunk.id}: ${isShort ? 'it is shorter than its content needs' : cause.reason}`;
    if (!this.container.recovery) {
      throw new GrafsError('damaged', reason, { file: this.name, hint: 'The file may be cut off or damaged.', cause });
    }
    this.warn(`left out ${reason}`);
  }
}
