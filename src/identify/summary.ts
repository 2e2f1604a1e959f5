import type { Identity } from './identity.js';

/** What a folder holds. Each list has the largest first. */
export interface FolderSummary {
  /** `unknown` is among the kinds. */
  kinds: { kind: string; files: number; bytes: number }[];
  engines: { engine: string; files: number; example: string }[];
  /** The files that nothing is known of, where an archive that nobody has described would be. */
  unknown: Identity[];
}

export function summariseIdentities(identities: readonly Identity[]): FolderSummary {
  const readable = identities.filter(({ isUnreadable }) => !isUnreadable).sort((a, b) => b.size - a.size);
  const kinds = new Map<string, FolderSummary['kinds'][number]>();
  const engines = new Map<string, FolderSummary['engines'][number]>();
  for (const { kind = 'unknown', size, engine, path } of readable) {
    const { files, bytes } = kinds.get(kind) ?? { files: 0, bytes: 0 };
    kinds.set(kind, { kind, files: files + 1, bytes: bytes + size });
    if (!engine) continue;
    const seen = engines.get(engine) ?? { files: 0, example: path };
    engines.set(engine, { engine, files: seen.files + 1, example: seen.example });
  }
  return {
    kinds: [...kinds.values()].sort((a, b) => b.bytes - a.bytes),
    engines: [...engines.values()],
    unknown: readable.filter(({ kind }) => kind === undefined),
  };
}
