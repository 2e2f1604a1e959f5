import { type FileStat, type FileSystem, isPlainPath } from '../files/index.js';
import { folderOfPath, GrafsError } from '../io/index.js';

/** Checks the paths that a commit writes to. They may come from a stranger's script, mod or journal. */
export class TargetChecker {
  /** The folders that the checked paths need and that do not exist yet. */
  readonly missingFolders = new Set<string>();
  private readonly files: FileSystem;
  private readonly checkedFiles = new Set<string>();
  private readonly checkedFolders = new Set(['']);

  constructor(files: FileSystem) {
    this.files = files;
  }

  /** Throws unless the path stays inside the folder, passes through no link, and is a plain file or free. */
  async check(path: string): Promise<FileStat | undefined> {
    if (!isPlainPath(path)) throw this.refusal(path, "it lies outside the archive's folder");
    await this.checkFolder(folderOfPath(path));
    if (this.missingFolders.has(path)) throw this.refusal(path, 'it cannot be both a file and a folder');
    this.checkedFiles.add(path);
    const stat = await this.files.stat(path);
    if (stat?.kind === 'link') throw this.refusal(path, 'it is a link, which grafs does not write through');
    if (stat && stat.kind !== 'file') throw this.refusal(path, 'it exists and is not a regular file');
    return stat;
  }

  async checkFolder(folder: string): Promise<void> {
    if (this.checkedFolders.has(folder)) return;
    await this.checkFolder(folderOfPath(folder));
    const kind = (await this.files.stat(folder))?.kind;
    if (kind === undefined && !this.checkedFiles.has(folder)) this.missingFolders.add(folder);
    else if (kind === 'link') throw this.refusal(folder, 'it is a link, which may lead outside the folder');
    else if (kind !== 'folder') throw this.refusal(folder, 'it is a file where a folder is needed');
    this.checkedFolders.add(folder);
  }

  private refusal(path: string, reason: string): GrafsError {
    return new GrafsError('refused', reason, { file: this.files.nameOf(path), hint: 'Nothing was changed.' });
  }
}
