/** Files that assets can refer to: one archive, or one folder. Paths have `/` between folders, and the root is `''`. */
export interface FileLayer {
  /** The names directly inside a folder. */
  list(folder: string): readonly string[];
  /** Undefined if there is no such file. */
  find(path: string): LayerFile | undefined;
}

export interface LayerFile {
  read(): Promise<Uint8Array>;
  /** What errors call it. */
  name: string;
  size?: number;
  /** Its nested path, if it lies in the tree that is being worked on, where an edit can reach it. */
  path?: readonly string[];
}

/** The same files, for a tree from which they can only be read. */
export function readOnly(layer: FileLayer): FileLayer {
  return {
    list: layer.list,
    find(path) {
      const file = layer.find(path);
      return file && { ...file, path: undefined };
    },
  };
}
