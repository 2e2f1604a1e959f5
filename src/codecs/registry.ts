import { GrafsError } from '../io/index.js';

/** What is known of an algorithm without loading its code. */
export interface Registration<Algorithm> {
  /** In lower case. The first is the main name. */
  names: readonly string[];
  /** Whether it can also compress or encrypt, which repacking needs. */
  writes: boolean;
  load(): Promise<Algorithm>;
}

/** Algorithms by name, each loaded on first use. */
export class Registry<Algorithm> {
  private readonly kind: string;
  private readonly list: () => Registration<Algorithm>[];
  private listed?: Registration<Algorithm>[];
  private readonly loaded = new Map<string, Algorithm>();

  /** The list is made on first use too, since listing an archive needs none of it. */
  constructor(kind: string, list: () => Registration<Algorithm>[]) {
    this.kind = kind;
    this.list = list;
  }

  get registrations(): Registration<Algorithm>[] {
    this.listed ??= this.list();
    return this.listed;
  }

  find(name: string): Registration<Algorithm> | undefined {
    return this.registrations.find(({ names }) => names.includes(name));
  }

  async load(name: string): Promise<Algorithm> {
    const ready = this.loaded.get(name);
    if (ready) return ready;
    const registration = this.find(name);
    if (!registration) throw new GrafsError('unsupported', `the ${this.kind} "${name}" is not supported`);
    const algorithm = await registration.load();
    this.loaded.set(name, algorithm);
    return algorithm;
  }

  /** For synchronous code: the algorithm, if `load` has finished for this name. */
  ready(name: string): Algorithm | undefined {
    return this.loaded.get(name);
  }
}
