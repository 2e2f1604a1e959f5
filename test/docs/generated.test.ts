import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { capabilities } from '../../src/index.js';

// `npx vitest run test/docs/generated --update` writes the page.

const table = (headings, rows) =>
  [headings, headings.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
const byTitle = (items) => items.toSorted((left, right) => left.title.localeCompare(right.title, 'en'));
const linked = (title, page) =>
  existsSync(new URL(`../../docs/${page}`, import.meta.url)) ? `[${title}](${page})` : title;
const named = (algorithms, writes) =>
  algorithms
    .filter(({ name, encode }) => encode === writes && !name.endsWith('_compress'))
    .map(({ name }) => `\`${name}\``)
    .sort()
    .join(', ');

test('the page of formats follows the catalogue', async () => {
  const { formats, converters, codecs } = await capabilities();
  const archives = byTitle(formats).map(
    ({ id, title, games, extensions, versions = '', operations, create, variants }) => [
      linked(title, `formats/${id}.md`),
      `\`${id}\``,
      games.join(', '),
      extensions.join(' '),
      versions,
      [...operations, ...(create ? ['create'] : [])].join(', ') +
        (variants.length > 1 ? ` (${variants.join(', ')})` : '') || 'only read',
    ],
  );
  const assets = (kind) =>
    table(
      ['format', 'games', 'extensions', 'goes back'],
      byTitle(converters.filter((converter) => converter.kind === kind)).map(({ title, games, extensions, back }) => [
        title,
        games.join(', '),
        extensions.join(' '),
        back ? 'yes' : 'no',
      ]),
    );
  await expect(`# Formats

This page is generated from the catalogue, as is \`grafs formats\`. For anything else there are
[\`guess\`](guides/unknown-file.md), [scripts](scripts.md) and [plug-ins](guides/plugin.md).

## Archives

A format has a page where it has something to explain. The words in brackets are what \`create --variant\` takes.

${table(['format', 'id', 'games', 'extensions', 'versions', 'changes'], archives)}

## [Pictures](images.md), to PNG

${assets('picture')}

## [Text](text.md), to PO or CSV

${assets('text')}

## [Sound](sound.md), to WAV or as the stream that it holds

${assets('sound')}

## [Models](models.md), to GLB

${assets('model')}

## Wrapped files, to what they hold

${assets('file')}

## [Codecs](codecs.md)

Both ways: ${named(codecs, true)}.

Unpacking only: ${named(codecs, false)}.
`).toMatchFileSnapshot('../../docs/formats.md');
});
