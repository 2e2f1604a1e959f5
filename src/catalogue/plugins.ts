import type { Format } from '../archive/index.js';
import type { Converter } from '../assets/index.js';
import { type Codec, codecs } from '../codecs/index.js';
import { GrafsError } from '../io/index.js';
import { converters, formats } from './index.js';

/** What a plug-in's module exports by default. */
export interface Plugin {
  formats?: readonly Format[];
  converters?: readonly Converter[];
  /** By the name that entries and scripts ask for. */
  codecs?: Readonly<Record<string, Codec>>;
}

const KINDS = ['picture', 'sound', 'text', 'model', 'file'];
const used = new WeakSet<Plugin>();

export function definePlugin(plugin: Plugin): Plugin {
  return plugin;
}

/** Adds a plug-in's formats, converters and codecs on this thread. They are tried before grafs's own. */
export function usePlugin(plugin: Plugin): void {
  if (used.has(plugin)) return;
  check(plugin);
  used.add(plugin);
  const describe = (definition: Format | Converter) => ({
    id: definition.id,
    extensions: definition.extensions,
    isPlugin: true,
    load: async () => ({ definition }),
  });
  for (const format of plugin.formats ?? [])
    formats.descriptors.push({ ...describe(format), holdsAssets: format.holdsAssets });
  for (const converter of plugin.converters ?? [])
    converters.descriptors.push({ ...describe(converter), kind: converter.kind });
  for (const [name, codec] of Object.entries(plugin.codecs ?? {})) {
    const writes = Boolean(codec.encode ?? codec.loadEncoder);
    codecs.registrations.push({ names: [name.toLowerCase()], writes, load: async () => codec });
  }
}

/** Plug-ins are often plain JavaScript, and a slip in one should be named now, not crash a job later. */
function check(plugin: Plugin): void {
  demand(
    Boolean(plugin?.formats ?? plugin?.converters ?? plugin?.codecs),
    'a plug-in is an object with formats, converters or codecs, and a module exports it by default',
  );
  demand(
    Array.isArray(plugin.formats ?? []) && Array.isArray(plugin.converters ?? []),
    'formats and converters are arrays',
  );
  for (const format of plugin.formats ?? []) {
    checkDefinition('format', format, formats.find(format?.id) !== undefined, ['detect', 'read']);
    demand(Array.isArray(format.games), `the format "${format.id}" needs a list of games`);
  }
  for (const converter of plugin.converters ?? []) {
    checkDefinition('converter', converter, converters.find(converter?.id) !== undefined, ['detect', 'decode']);
    demand(KINDS.includes(converter.kind), `the converter "${converter.id}" needs a kind: ${KINDS.join(', ')}`);
  }
  for (const [name, codec] of Object.entries(plugin.codecs ?? {})) {
    demand(!codecs.find(name.toLowerCase()), `there is a codec named "${name}" already`);
    demand(typeof codec?.decode === 'function', `the codec "${name}" needs a function decode`);
  }
}

function checkDefinition<Definition extends Format | Converter>(
  what: string,
  definition: Definition,
  isTaken: boolean,
  functions: (keyof Definition & string)[],
): void {
  const id = definition?.id;
  demand(typeof id === 'string' && /^[a-z0-9-]+$/.test(id), `a ${what} needs an id of small letters, digits and "-"`);
  demand(!isTaken, `there is a ${what} named "${id}" already`);
  demand(typeof definition.title === 'string', `the ${what} "${id}" needs a title`);
  demand(Array.isArray(definition.extensions), `the ${what} "${id}" needs a list of extensions`);
  for (const name of functions)
    demand(typeof definition[name] === 'function', `the ${what} "${id}" needs a function ${name}`);
}

function demand(condition: boolean, reason: string): void {
  if (!condition) throw new GrafsError('usage', reason, { hint: 'The page on plug-ins in the manual builds one.' });
}
