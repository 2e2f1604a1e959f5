import type { Command } from './command.js';

/** Each command is loaded only when it runs. */
export const COMMANDS: Record<string, [summary: string, load: () => Promise<{ command: Command }>]> = {
  list: ["List an archive's entries", () => import('./commands/list.js')],
  extract: ['Write entries to a folder', () => import('./commands/extract.js')],
  show: ["Write one entry's bytes to standard output", () => import('./commands/show.js')],
  update: ["Put a folder's edits back into an archive or a game", () => import('./commands/update.js')],
  rename: ['Rename an entry, or a folder of them', () => import('./commands/rename.js')],
  restore: ["Put an archive's newest backup back", () => import('./commands/restore.js')],
  create: ['Make a new archive from a folder', () => import('./commands/create.js')],
  mod: ['Make, install, uninstall and list mods', () => import('./commands/mod.js')],
  identify: ['Say which format or script reads each file', () => import('./commands/identify.js')],
  guess: ["Work out an unknown archive's layout, and write a script for it", () => import('./commands/guess.js')],
  verify: ['Decode every entry and check stored checksums', () => import('./commands/verify.js')],
  convert: ['Convert pictures, text, sound and models, and back', () => import('./commands/convert.js')],
  diff: ['Compare two archives or game folders', () => import('./commands/diff.js')],
  grep: ['Find the entries and files that hold a text', () => import('./commands/grep.js')],
  formats: ['List the formats, converters, codecs and ciphers', () => import('./commands/formats.js')],
  check: ['Name what a script needs that is not supported', () => import('./commands/check.js')],
  bms: ["Run a script with QuickBMS's own arguments", () => import('./commands/bms.js')],
  ui: ['Serve the browser app on this computer', () => import('./commands/ui.js')],
};
