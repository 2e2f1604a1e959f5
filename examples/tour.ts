import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { exampleArchives } from './example-archives.js';
import { exampleGame } from './example-game.js';
import { exampleUnknown } from './example-unknown.js';

// What `npm start` runs: extract, edit and repack, on archives of our own making.
const CLI = fileURLToPath(new URL('../dist/cli/grafs.cjs', import.meta.url));
const outputs = fileURLToPath(new URL('../example-output', import.meta.url));

// Each run gets a new folder, since the user may have gone on editing in the last one.
mkdirSync(outputs, { recursive: true });
const folder = mkdtempSync(join(outputs, 'run-'));

function grafs(...args: string[]): void {
  console.log(`\n$ grafs ${args.join(' ')}`);
  const { status } = spawnSync(process.execPath, [CLI, ...args], { cwd: folder, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

for (const [name, bytes] of Object.entries({
  ...(await exampleArchives()),
  ...(await exampleGame()),
  ...(await exampleUnknown()),
})) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), bytes);
}
grafs('list', 'game.arf');
grafs('extract', 'game.arf', '-o', 'game');
console.log('\nTranslating game/text/menu.txt…');
writeFileSync(join(folder, 'game/text/menu.txt'), 'Neues Spiel\r\nEinstellungen\r\nBeenden\r\n');
grafs('update', 'game.arf', 'game');
grafs('show', 'game.arf', 'text/menu.txt');
grafs('extract', 'cards.cat', 'windmill.pak', '--convert');
console.log(`\nThe files are in ${relative(process.cwd(), folder)}. Next: npx grafs --help, or npx grafs ui`);
