import { foldPath } from '../../archive/index.js';
import { GrafsError, JoinedSource, type Scratch, type Source } from '../../io/index.js';
import type { EditedFolder } from '../edits/folder.js';
import { History } from './history.js';
import { parseRecord, serialiseFiles, serialiseRecord } from './json.js';
import { type Extraction, RECORD_FOLDER, RECORD_PATH, UNFINISHED_PATH } from './record.js';
import { SAVED_PREFIX, SavedContent, savedFile } from './saved-content.js';

/** The record of an extracted folder, which is empty if it has none. */
export class FolderRecord {
  readonly extractions: Extraction[];
  /** The folder's path in the edited one, ending in `/`, or empty. */
  readonly prefix: string;
  private readonly name: string;
  private readonly saved: SavedContent;
  private readonly histories = new Map<Extraction, History>();
  private readonly parked = new Map<Extraction, Source>();

  constructor(folder: EditedFolder, prefix = '') {
    this.prefix = prefix;
    this.name = folder.nameOf(prefix);
    if (folder.open(prefix + UNFINISHED_PATH)) {
      const hint = 'Run that extraction again first.';
      throw new GrafsError('conflict', 'an extraction into this folder was interrupted', { file: this.name, hint });
    }
    const file = folder.open(prefix + RECORD_PATH);
    this.extractions = file ? parseRecord(file) : [];
    const own = prefix + RECORD_FOLDER;
    const isSaved = ({ name }: { name: string }): boolean => name.startsWith(SAVED_PREFIX);
    this.saved = new SavedContent((): Source[] =>
      folder
        .list(own)
        .filter(isSaved)
        .flatMap(({ name }) => folder.open(`${own}/${name}`) ?? []),
    );
  }

  /** The extraction that is to go back into an archive. A folder from one archive also serves a renamed copy of it. */
  extractionFor(fileName: string): Extraction | undefined {
    const archives = this.extractions.filter(({ isGame }) => !isGame);
    const named = archives.find(({ archive }) => foldPath(archive) === foldPath(fileName));
    if (named || archives.length === 1 || this.extractions.length === 0) return named ?? archives[0];
    const sources = this.extractions.map(({ archive }) => archive).join(', ');
    const hint = archives.length === 0 ? "Give update the game's folder." : '--no-record goes by content alone.';
    const reason = `it was extracted from ${sources}, and not from ${fileName}`;
    throw new GrafsError('conflict', reason, { file: this.name, hint });
  }

  historyOf(extraction: Extraction): History {
    const others = this.extractions.filter((other) => other !== extraction);
    const history = this.histories.get(extraction) ?? new History(extraction, others, this.saved);
    this.histories.set(extraction, history);
    return history;
  }

  /** Moves the lines out of memory. The record can still learn versions and be saved, but has no lines to ask about. */
  park(scratch: Scratch): void {
    for (const extraction of this.extractions) {
      const runs = Array.from(serialiseFiles(extraction.files), (run) => scratch.keep(run));
      this.parked.set(extraction, new JoinedSource(this.name, runs));
      extraction.files.length = 0;
    }
  }

  /** The files to write, in order, for the folder to remember what has been noted since the last call. */
  takeWrites(): { path: string; chunks: Iterable<Uint8Array> }[] {
    const changed = [...this.histories.values()].filter(({ isChanged }) => isChanged);
    if (changed.length === 0) return [];
    for (const history of changed) history.isChanged = false;
    const added = this.saved.added.take();
    const record = { path: RECORD_PATH, chunks: serialiseRecord(this.extractions, this.parked) };
    return [...(added.length > 0 ? [savedFile(added)] : []), record].map(({ path, chunks }) => ({
      path: this.prefix + path,
      chunks,
    }));
  }
}
