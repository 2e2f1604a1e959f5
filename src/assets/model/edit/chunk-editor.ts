import { Archive, type Entry, planUpdate } from '../../../archive/index.js';
import { type ChunkEntry, crytekCgf } from '../../../formats/crytek/index.js';
import { keyText } from '../../../formats/crytek/names.js';
import { EMPTY_FOLDER, GrafsError, MEMORY_SCRATCH, MemorySource, UTF8 } from '../../../io/index.js';
import type { ChunkFile } from '../cry/chunk-file.js';
import { ChunkWriter } from '../cry/chunk-writer.js';

const VERSIONS = {
  SourceInfo: 0,
  Timing: 0x918,
  Node: 0x823,
  Mtl: 0x746,
  Mesh: 0x744,
  Helper: 0x744,
  MeshMorphTarget: 1,
};
const COMPILED_KINDS = ['MtlName', 'DataStream', 'MeshSubsets', 'CompiledBones'];

/** Collects changes to a model's chunks. Every other chunk keeps its bytes and its place. */
export class ChunkEditor {
  private readonly isFarCry: boolean;
  private readonly replaced = new Map<number, Uint8Array>();
  private readonly removed = new Set<number>();
  private readonly added = new Map<number, keyof typeof VERSIONS>();
  private lastId: number;

  constructor(file: ChunkFile) {
    const { version, chunks } = file.container;
    this.lastId = chunks.reduce((highest, { id }) => Math.max(highest, id), -1);
    this.isFarCry =
      version === 0x744 &&
      chunks.every(
        ({ kind, version, bigEndian }) =>
          !bigEndian && !COMPILED_KINDS.includes(kind) && (kind !== 'Mesh' || version === VERSIONS.Mesh),
      );
  }

  /** Call it before working a change out, since that takes Far Cry's layouts for granted. */
  requireWritable(): void {
    if (this.isFarCry) return;
    throw new GrafsError('refused', 'there is no way back to the compiled models of Crysis and later games', {
      hint: "Only Far Cry's models take edits. Undo that edit, or export with the game's own tools.",
    });
  }

  /** Gives a new chunk its id and its place after the others. `set` gives it its content. */
  add(kind: keyof typeof VERSIONS): number {
    this.requireWritable();
    this.added.set(++this.lastId, kind);
    return this.lastId;
  }

  set(id: number, payload: Uint8Array): number {
    this.requireWritable();
    this.replaced.set(id, payload);
    return id;
  }

  remove(id: number): void {
    this.requireWritable();
    this.removed.add(id);
  }

  async write(original: Uint8Array): Promise<Uint8Array> {
    if (this.replaced.size + this.removed.size === 0) return original;
    const context = { fileName: '', folder: EMPTY_FOLDER, encoding: UTF8, names: [], scratch: MEMORY_SCRATCH };
    const archive = await Archive.read(new MemorySource(original), crytekCgf, context);
    const byId = new Map(archive.entries.map((entry) => [(entry as Entry & ChunkEntry).chunk.id, entry]));
    const pathOf = (id: number): string => {
      const kind = this.added.get(id);
      return kind
        ? `${keyText({ id, kind, version: VERSIONS[kind], bigEndian: false })}.bin`
        : (byId.get(id) as Entry).path;
    };
    const put = [...this.replaced]
      .sort(([left], [right]) => left - right)
      .map(([id, payload]) => [pathOf(id), payload] as const);
    const remove = [...this.removed].flatMap((id) => byId.get(id) ?? []);
    return (await planUpdate(archive, { put, remove })).archive.read();
  }
}

/** A geometry file with only the two chunks that Crytek's exporter starts every file with. */
export async function emptyModel(open: (bytes: Uint8Array) => ChunkFile): Promise<Uint8Array> {
  const blank = new ChunkWriter().text('CryTek', 8).i32(0xffff0000, 0x744, 20, 0).finish();
  const chunks = new ChunkEditor(open(blank));
  // The source file, the date and the author. They stay empty, so that the same GLB gives the same bytes anywhere.
  chunks.set(chunks.add('SourceInfo'), new ChunkWriter().text('grafs', 8).finish());
  chunks.set(
    chunks.add('Timing'),
    new ChunkWriter()
      .f32(1 / 4800)
      .i32(160)
      .text('GlobalRange', 32)
      .i32(0, 100, 0)
      .finish(),
  );
  return chunks.write(blank);
}
