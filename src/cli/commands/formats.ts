import { type AlgorithmInfo, capabilities } from '../../library/capabilities.js';
import { columns, defineCommand } from '../command.js';
import { JSON_OPTION, PLUGIN_OPTION } from '../options.js';
import { output } from '../terminal.js';

export const command = defineCommand({
  operands: '',
  options: { ...JSON_OPTION, ...PLUGIN_OPTION },
  examples: ['formats', 'formats --json'],
  async run(_, values) {
    if (values.plugin) await (await import('../../node/plugins.js')).loadPlugins(values.plugin);
    const all = await capabilities();
    if (values.json) {
      output(`${JSON.stringify(all, null, 2)}\n`);
      return 0;
    }
    const formats = all.formats.map(({ id, title, extensions, update, create, variants }) => [
      id,
      title,
      ['read', update && 'update', create && 'create'].filter(Boolean).join(', '),
      extensions.join(' ') + (variants.length > 0 ? `  (--variant ${variants.join('|')})` : ''),
    ]);
    const converters = all.converters.map(({ title, extensions, output, back }) => [
      title,
      extensions.join(' '),
      `to ${output}${back ? ' and back' : ''}`,
    ]);
    const sections = [
      `Archives:\n${columns(formats)}`,
      `Pictures, text, sound and models:\n${columns(converters)}`,
      `Codecs (* can also compress, which repacking needs):\n${names(all.codecs)}`,
      `Ciphers (* can also encrypt):\n${names(all.ciphers)}`,
    ];
    output(`${sections.join('\n\n')}\n`);
    return 0;
  },
});

function names(algorithms: AlgorithmInfo[]): string {
  const words = algorithms.map(({ name, encode }) => `${name}${encode ? '*' : ''}`).join(' ');
  return words.replace(/(.{1,100})(?: |$)/g, '  $1\n').trimEnd();
}
