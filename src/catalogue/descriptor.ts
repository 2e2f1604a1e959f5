import { latin1Bytes, latin1Text } from '../io/index.js';

/**
 * One line of the catalogue: when a format or converter is worth loading, and where it is. Any one of the conditions
 * will do, and a line with none is loaded for every file that no other is sure of. Its `detect` then decides.
 */
export interface Descriptor {
  id: string;
  /** Bytes, as Latin-1 text, that the file starts with or has at an offset within its first MAGIC_BYTES. */
  magic?: readonly (string | readonly [offset: number, bytes: string])[];
  /** In lower case, with their dots. */
  extensions?: readonly string[];
  /** Types of content that containers give as an entry's hint. */
  hints?: readonly string[];
  /** The ids of formats in which any entry may be of this kind. */
  containers?: readonly string[];
  /** Also tried on files that meet no condition, as a format that may follow a program must be. */
  fallback?: boolean;
  /** A format of assets, such as a sound bank, which converting and searching open unasked. */
  holdsAssets?: boolean;
  /** A user's own, which is tried on every file, before the others. */
  isPlugin?: boolean;
  /** A module that exports the definition with this `id`. */
  load(): Promise<object>;
}

/** What descriptors are matched against. */
export interface Clues {
  head: Uint8Array;
  path: string;
  container?: string;
  hint?: { type: string };
}

export const MAGIC_BYTES = 256;

/** The descriptors of one kind of definition, in order of precedence. Code is loaded on first use. */
export class Catalogue<Definition extends { id: string }, Line extends Descriptor = Descriptor> {
  readonly descriptors: Line[];
  private readonly loaded = new Map<Line, Definition>();
  private index?: Index<Line>;

  constructor(descriptors: readonly Line[]) {
    this.descriptors = [...descriptors];
  }

  /** The descriptors with a condition that the file meets, those whose magic it has first. */
  matching({ head, path, container, hint }: Clues): Line[] {
    const name = path.toLowerCase();
    if (!hint && !this.mayMatch(head, name, container)) return [];
    const start = latin1Text(head.subarray(0, MAGIC_BYTES));
    const hasMagic = ({ magic }: Line): boolean | undefined =>
      magic?.some((sign) => (typeof sign === 'string' ? start.startsWith(sign) : start.startsWith(sign[1], sign[0])));
    const isHinted = ({ hints }: Line): boolean | undefined => hint && hints?.includes(hint.type);
    const fitsPlace = ({ extensions, containers }: Line): boolean | undefined =>
      extensions?.some((extension) => name.endsWith(extension)) || containers?.includes(container ?? '');
    return [...new Set([isHinted, hasMagic, fitsPlace].flatMap((meets) => this.descriptors.filter(meets)))];
  }

  /** Every descriptor that may read the file: plug-ins, the matching ones, then those that are tried on any file. */
  candidates(clues: Clues): readonly Line[] {
    const { plugins, alwaysTried, unconditional } = this.indexed();
    const matching = this.matching(clues);
    return matching.length === 0 ? unconditional : [...new Set([...plugins, ...matching, ...alwaysTried])];
  }

  /** A quick no for most files, since every entry of an archive may be asked about. */
  private mayMatch(head: Uint8Array, name: string, container: string | undefined): boolean {
    const { signs, endings, dotless, containers } = this.indexed();
    const hasSign = ({ offset, bytes }: Sign): boolean =>
      head[offset] === bytes[0] && bytes.every((byte, at) => head[offset + at] === byte);
    const hasEnding = endings.has(lastExtension(name)) || dotless.some((ending) => name.endsWith(ending));
    return hasEnding || containers.has(container) || signs.some(hasSign);
  }

  /** Plug-ins add lines, so the index is made again when their number changes. */
  private indexed(): Index<Line> {
    if (this.index?.count !== this.descriptors.length) this.index = indexOf(this.descriptors);
    return this.index;
  }

  find(id: string): Line | undefined {
    return this.descriptors.find((descriptor) => descriptor.id === id);
  }

  /** Whether this is the catalogue's own definition, which its id is enough to find again. */
  holds(definition: Definition): boolean {
    const descriptor = this.find(definition.id);
    return descriptor !== undefined && this.loaded.get(descriptor) === definition;
  }

  async load(descriptor: Line): Promise<Definition> {
    const known = this.loaded.get(descriptor);
    if (known) return known;
    const exported: (Definition | undefined)[] = Object.values(await descriptor.load());
    const definition = exported.find((candidate) => candidate?.id === descriptor.id);
    if (!definition) throw new Error(`The catalogue's module for "${descriptor.id}" does not export it`);
    this.loaded.set(descriptor, definition);
    return definition;
  }

  loadAll(): Promise<Definition[]> {
    return Promise.all(this.descriptors.map((descriptor) => this.load(descriptor)));
  }
}

interface Sign {
  offset: number;
  bytes: Uint8Array;
}

interface Index<Line> {
  count: number;
  signs: Sign[];
  endings: Set<string>;
  dotless: string[];
  containers: Set<string | undefined>;
  plugins: Line[];
  alwaysTried: Line[];
  /** The candidates for a file that meets no condition. */
  unconditional: Line[];
}

function lastExtension(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

function indexOf<Line extends Descriptor>(lines: Line[]): Index<Line> {
  const plugins = lines.filter(({ isPlugin }) => isPlugin);
  const alwaysTried = lines.filter(
    ({ fallback, magic, extensions, hints, containers }) => fallback ?? !(magic || extensions || hints || containers),
  );
  const magics = lines.flatMap(({ magic = [] }) =>
    magic.map((sign) => (typeof sign === 'string' ? ([0, sign] as const) : sign)),
  );
  return {
    count: lines.length,
    signs: magics.map(([offset, text]) => ({ offset, bytes: latin1Bytes(text) })),
    endings: new Set(lines.flatMap(({ extensions = [] }) => extensions.map(lastExtension))),
    dotless: lines.flatMap(({ extensions = [] }) => extensions.filter((ending) => !ending.includes('.'))),
    containers: new Set(lines.flatMap(({ containers = [] }) => containers)),
    plugins,
    alwaysTried,
    unconditional: [...new Set([...plugins, ...alwaysTried])],
  };
}
