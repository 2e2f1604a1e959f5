import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

// After a build, `npx vitest run test/docs --update` writes the page from the declarations.

const root = fileURLToPath(new URL('../..', import.meta.url));
const ENTRIES = { grafs: 'index', 'grafs/node': 'node/index', 'grafs/plugin': 'plugin' };
const MANUAL = [
  'library.md',
  'adding-a-format.md',
  ...readdirSync(join(root, 'docs/guides')).map((name) => `guides/${name}`),
];
/** A doc comment, then a statement that ends at the first line which closes it. */
const DECLARATION =
  /^(\/\*\*(?:(?!\*\/)[\s\S])*\*\/\n)?export (?:declare )?(?:abstract )?(function|class|const|interface|type) (\w+)(?:.*[;}]$|[\s\S]*?\n(?=\S).*[;}]$)/gm;
const CONNECTION = /^(import|export) (?:type )?(?:\*|\{(.*)\}) from '(\..*)\.js';$/gm;
const modules = new Map();

/** A module's declarations by name: those that it exports, and all that it can name. */
function moduleAt(path) {
  if (modules.has(path)) return modules.get(path);
  const [exported, scope] = [new Map(), new Map()];
  modules.set(path, { exported, scope });
  const text = readFileSync(`${path}.d.ts`, 'utf8');
  for (const [code, , kind, name] of text.matchAll(DECLARATION)) {
    const shown = code.replace(/^( +\/\*\*.*\n)? +(private|protected) .*\n/gm, '').replace(/^export (declare )?/m, '');
    for (const names of [exported, scope]) names.set(name, { name, kind, scope, code: shown.replaceAll('    ', '  ') });
  }
  for (const [, direction, list, target] of text.matchAll(CONNECTION)) {
    const theirs = moduleAt(join(dirname(path), target)).exported;
    for (const name of list?.replaceAll('type ', '').match(/\w+/g) ?? theirs.keys()) {
      if (theirs.has(name)) (direction === 'export' ? exported : scope).set(name, theirs.get(name));
    }
  }
  return modules.get(path);
}

test('the API reference follows the declarations of all that the manual names', async () => {
  const manual = MANUAL.map((page) => readFileSync(join(root, 'docs', page), 'utf8')).join('\n');
  const named = new Set(
    (manual.match(/```(js|javascript|ts)\n.*?```|`[^`\n]+`/gs) ?? []).flatMap((code) => code.match(/\w+/g)),
  );
  const shown = new Set();
  const byName = (items) => items.toSorted((left, right) => left.name.localeCompare(right.name, 'en'));
  const block = (items) =>
    `\`\`\`ts\n${byName(items)
      .map(({ code }) => code)
      .join('\n\n')}\n\`\`\``;
  const sections = Object.entries(ENTRIES).map(([title, path]) => {
    const all = [...moduleAt(join(root, 'dist/lib', path)).exported.values()];
    const values = all.filter(
      (item) => named.has(item.name) && !shown.has(item) && /function|class|const/.test(item.kind),
    );
    for (const value of values) shown.add(value);
    return `## ${title}\n\n${block(values)}`;
  });
  const typesIn = (text, scope) =>
    (text.replace(/\/\*\*.*?\*\//gs, '').match(/\b[A-Z]\w+/g) ?? [])
      .map((word) => scope.get(word))
      .filter((type) => type && !shown.has(type) && (type.kind !== 'class' || type.name === 'Archive'));
  const types = new Set([...shown].flatMap(({ code, scope }) => typesIn(code, scope)));
  for (const { code, scope } of types)
    for (const base of typesIn(/ extends .*/.exec(code)?.[0] ?? '', scope)) types.add(base);
  await expect(`# API reference

This page is generated from the declarations of every name that [the library's manual](library.md) and
[the guide to plug-ins](guides/plugin.md) show. Other exports serve the browser app, and may change between releases.

${sections.join('\n\n')}

## Types

These are the arguments and results of the calls above. An editor shows the types that they name in turn.

${block([...types])}
`).toMatchFileSnapshot('../../docs/api.md');
});
