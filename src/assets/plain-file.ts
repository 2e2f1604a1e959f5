/** A file in a format that ordinary programs open. */
export interface PlainFile {
  /** With its dot, such as `.png`. */
  extension: string;
  bytes: Uint8Array;
}
