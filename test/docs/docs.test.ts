import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { exampleArchives } from '../../examples/example-archives.js';
import { exampleGame } from '../../examples/example-game.js';
import { exampleUnknown } from '../../examples/example-unknown.js';
import { COMMANDS } from '../../src/cli/commands.js';
import { sandbox } from '../support/cli.js';

const root = fileURLToPath(new URL('../..', import.meta.url));
const pages = [
  'README.md',
  ...readdirSync(join(root, 'docs'), { recursive: true }).map((name) => join('docs', name)),
].filter((name) => name.endsWith('.md'));
const textOf = (page) => readFileSync(join(root, page), 'utf8');
const blocksOf = (page) =>
  [...textOf(page).matchAll(/^```(\w*)\n(.*?)^```$/gms)].map(([, language, body]) => ({ language, body }));
const having = (language) => pages.filter((page) => blocksOf(page).some((block) => block.language === language));

const examples = { ...(await exampleArchives()), ...(await exampleGame()), ...(await exampleUnknown()) };
for (const name of readdirSync(join(root, 'scripts'))) examples[`scripts/${name}`] = textOf(join('scripts', name));

describe('examples', () => {
  // A page's `console` blocks run in order, beside the example archives. What a command prints starts as shown.
  // A `po` block is saved as the file that its first line names.
  test.each(having('console'))('the commands of %s', (page) => {
    const box = sandbox(examples);
    const session = blocksOf(page).flatMap(({ language, body }) =>
      language === 'console' ? body.split(/^\$ /m).slice(1) : language === 'po' ? [body] : [],
    );
    for (const step of session) {
      const [command, ...shown] = step.split('\n');
      const [program, ...args] = command.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ''));
      if (program === 'echo') box.write({ [args.at(-1)]: `${args.slice(0, -2).join(' ')}\n` });
      else if (program === '#') box.write({ [args[0]]: step });
      else {
        const { status, out, err } = box.grafs(...args);
        expect({ command, status, err }).toMatchObject({ status: args[0] === 'diff' ? 1 : 0, err: '' });
        expect(out.slice(0, shown.join('\n').length)).toBe(shown.join('\n'));
      }
    }
  });

  // A `js` block runs against the built package, and prints the `text` block after it.
  test.each(having('js'))('the programs of %s', (page) => {
    const blocks = blocksOf(page);
    for (const [index, { language, body }] of blocks.entries()) {
      if (language !== 'js') continue;
      const box = sandbox({ ...examples, 'example.mjs': body });
      mkdirSync(box.path('node_modules'));
      symlinkSync(root, box.path('node_modules/grafs'), 'junction');
      const { stdout, stderr } = spawnSync(process.execPath, ['example.mjs'], {
        cwd: box.root,
        encoding: 'utf8',
        env: { ...process.env, FORCE_COLOR: undefined },
      });
      expect({ stdout, stderr }).toEqual({ stdout: blocks[index + 1].body, stderr: '' });
    }
  });
});

test.each(pages)('the links of %s lead somewhere', (page) => {
  const targets = [...textOf(page).matchAll(/\]\((?!https?:)([^)#]+)[^)]*\)/g)].map(([, target]) => target);
  expect(targets.filter((target) => !existsSync(join(root, dirname(page), target)))).toEqual([]);
});

test('every command is documented', () => {
  expect(Object.keys(COMMANDS).filter((name) => !textOf('docs/commands.md').includes(`| \`${name}`))).toEqual([]);
});
