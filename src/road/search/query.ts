import { GrafsError, messageOf } from '../../io/index.js';

/** What `grep` looks for. Text is sought as UTF-8, as UTF-16LE and in `encoding`, and bytes as they are. */
export interface Query {
  text: string | Uint8Array;
  ignoreCase?: boolean;
  /** The text is a regular expression, matched against each line. */
  regex?: boolean;
  /** Gives the lines that match. */
  lines?: boolean;
  encoding?: string;
}

export interface Line {
  /** From 1. */
  number: number;
  text: string;
  /** Set where the line is in a file that `--convert` would write: that file's name. */
  file?: string;
}

const POSIX_CLASSES: Record<string, string | undefined> = {
  alnum: 'A-Za-z0-9',
  alpha: 'A-Za-z',
  blank: ' \\t',
  digit: '0-9',
  lower: 'a-z',
  print: ' -~',
  punct: '!-/:-@\\[-`{-~',
  space: '\\s',
  upper: 'A-Z',
  xdigit: '0-9A-Fa-f',
};

/** JavaScript's syntax, with the classes such as `[[:digit:]]` that users of `grep -E` type. */
export function patternOf({ text, regex, ignoreCase }: Query & { text: string }): RegExp {
  const source = regex
    ? text.replace(/\[:(\w+):\]/g, (written, name) => POSIX_CLASSES[name] ?? written)
    : text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  try {
    return new RegExp(source, ignoreCase ? 'gim' : 'gm');
  } catch (cause) {
    throw new GrafsError('usage', messageOf(cause).replace(/^I/, 'i'), { cause });
  }
}
