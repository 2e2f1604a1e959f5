/** A file in a format that ordinary programs open. */
export interface PlainFile {
  /** With its dot, such as `.png`. */
  extension: string;
  bytes: Uint8Array;
}

/** A plain file that is made as it is written. Each chunk is valid until the next is taken. */
export interface StreamedFile {
  extension: string;
  chunks: Iterable<Uint8Array>;
}
