import { readdirSync, rmSync } from 'node:fs';
import { createModFile, installModFile, listModsIn, uninstallModFrom } from '../../src/node/index.js';
import { arf, contentsOf, within } from '../safety/support.js';
import { bytesOf, le32, noise, textOf } from '../support/bytes.js';
import { sandbox } from '../support/cli.js';

export const lines = (changes = {}, end = '\n') =>
  Array.from({ length: 12 }, (_, at) => `setting ${at} = ${changes[at] ?? 'default'}${end}`).join('');
export const binary = (seed, length = 3000) => `\0${textOf(noise(length, seed))}`;
export const ENTRIES = {
  'cfg/game.cfg': lines(),
  'art/a.bin': binary(1),
  'art/b.bin': binary(2),
  'art/c.bin': binary(3),
};

/** A table of text, in Westwood's layout. */
export function csf(messages) {
  const rows = Object.entries(messages).map(([key, text]) => [
    [' LBL', le32(1), le32(key.length), key],
    [' RTS', le32(text.length), Buffer.from(text, 'utf16le').map((byte) => ~byte)],
  ]);
  return textOf(bytesOf(' FSC', [3, rows.length, rows.length, 0, 0].map(le32), rows));
}

export const without = (contents) => Object.fromEntries(Object.entries(contents).filter(([, value]) => value !== null));

/** A game of one archive, `data/main.arf`, and a loose file. In changes, null takes an entry or file away. */
export function gameFiles(entries = {}, loose = {}) {
  return without({
    'data/main.arf': arf(without({ ...ENTRIES, ...entries })),
    'readme.txt': lines({}, '\r\n'),
    ...loose,
  });
}

export function modding(files = gameFiles()) {
  const box = sandbox({ ...within('game', files), ...within('original', files) });
  const game = box.path('game');
  return {
    ...box,
    game,
    async make(name, edited, options = {}) {
      rmSync(box.path('edited'), { recursive: true, force: true });
      box.write(within('edited', edited));
      const output = box.path(`${name}.grafsmod`);
      return createModFile(box.path('original'), box.path('edited'), { output, ...options });
    },
    install: (name, options) => installModFile(box.path(`${name}.grafsmod`), game, options),
    uninstall: (name, options) => uninstallModFrom(name, game, options),
    mods: () => listModsIn(game),
    entries: () => contentsOf(box.path('game/data/main.arf')),
    patch: (patched) => box.write(within('game', patched)),
    /** Every file and folder, hidden ones too. */
    snapshot: (folder = 'game') => [readdirSync(box.path(folder), { recursive: true }).sort(), box.tree(folder)],
  };
}
