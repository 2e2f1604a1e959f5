/** A string as it is stored. `unicode` is UTF-8; otherwise these are bytes, or a string of Python 2. */
export interface Text {
  bytes: Uint8Array;
  unicode: boolean;
}

/** One use of a string, and the opcode that makes it: the string itself, or a reference to an earlier one. */
export interface PlacedText extends Text {
  start: number;
  end: number;
  /** The end of the opcode that puts it in the memo, if one follows. */
  memoEnd?: number;
  /** Whether a later use refers to it. */
  isRecalled?: boolean;
}

/** The name of a Python callable. It is only ever compared. */
export class Global {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }
}

export class Dictionary {
  /** Keys and values in turn, unless the reader converts them. */
  readonly items: unknown[] = [];
}

/** What a call would have made. Whatever is added to it as a list or a dictionary goes into `items`. */
export class Instance extends Dictionary {
  readonly className: string;
  readonly parameters: Value[];
  state: Value = null;

  constructor(className: string, parameters: Value[]) {
    super();
    this.className = className;
    this.parameters = parameters;
  }
}

/** Lists, tuples and sets are all arrays, and truth values are numbers. */
export type Value = null | number | Text | Global | Value[] | Dictionary;

export function isText(value: Value | undefined): value is Text {
  return typeof value === 'object' && value !== null && 'bytes' in value;
}
