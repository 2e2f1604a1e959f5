import { dirname } from 'node:path';
import { GrafsError } from '../../io/index.js';
import type { ModResult } from '../../mods/install.js';
import { createModFile, installModFile, listModsIn, uninstallModFrom } from '../../node/mods/index.js';
import { displayPath } from '../../road/tree.js';
import { defineCommand } from '../command.js';
import { readingJob, writingJob } from '../job.js';
import { FORCE_OPTION, JSON_OPTION, OPEN_OPTIONS, openOptions } from '../options.js';
import { printBackups } from '../summary.js';
import { byteSize, count, outputEach, outputJsonList, print, printable, tell } from '../terminal.js';

const ACTIONS: Record<string, string[] | undefined> = {
  create: ['ORIGINAL', 'EDITED'],
  install: ['FILE', 'GAME'],
  uninstall: ['NAME', 'GAME'],
  list: ['GAME'],
};

export const command = defineCommand({
  operands: 'ACTION [ARGUMENT…]',
  details: [
    '  mod create ORIGINAL EDITED -o FILE   EDITED is a changed copy, or a folder extracted from ORIGINAL',
    '  mod install FILE GAME                all of its files or none',
    '  mod uninstall NAME GAME              in any order',
    '  mod list GAME',
    "ORIGINAL and GAME are a game's folder or one archive.",
  ].join('\n'),
  options: {
    output: { short: 'o', value: 'FILE', help: 'create: where the mod goes' },
    name: { value: 'NAME', help: "create: the mod's name (default: its file's)" },
    description: { value: 'TEXT', help: 'create: what players read about it' },
    remove: { value: 'GLOB', repeatable: true, help: 'create: with an extracted folder, entries to remove' },
    installer: { value: 'FILE.html', help: 'create: also write a page that installs it' },
    overlay: { help: "create: write the engine's own overlay to -o, a file or a folder" },
    'allow-programs': { help: 'install: agree to a mod that adds or changes a program or library' },
    ...FORCE_OPTION,
    ...JSON_OPTION,
    ...OPEN_OPTIONS,
  },
  examples: [
    'mod create Game Game_files -o brighter.grafsmod --installer brighter.html',
    'mod create DOOM2.WAD edits --overlay -o brighter.wad',
    'mod install brighter.grafsmod Game',
    'mod uninstall brighter Game',
  ],
  async run([action, ...operands], values) {
    const { output, name, description, installer, overlay, force, json, key } = values;
    // `--overlay FILE` reads as naturally as `--installer FILE`.
    const overlayPath = action === 'create' && overlay && operands.length === 3 ? operands.pop() : undefined;
    requireOperands(action, operands);
    const [first, second] = operands;
    if (values.plugin) await (await import('../../node/plugins.js')).loadPlugins(values.plugin);
    if (action === 'list') return list(first, key, json);
    const job = { ...writingJob(), force, key };
    if (action === 'install') {
      printInstalled(await installModFile(first, second, { ...job, allowPrograms: values['allow-programs'] }));
    } else if (action === 'uninstall') {
      const result = await uninstallModFrom(first, second, job);
      for (const path of result.wiped) print(`left     ${path}: a patch or an edit had wiped the mod's change`);
      print(`uninstalled "${result.name}": ${count(result.files.length, 'file')} changed`);
    } else {
      const isOverlayOnly = overlay && !overlayPath && !/\.grafsmod$/i.test(output ?? '');
      const outputs = isOverlayOnly
        ? { overlay: output ?? '.' }
        : { output, overlay: overlay ? (overlayPath ?? dirname(output as string)) : undefined };
      const made = await createModFile(first, second, {
        ...openOptions(values),
        ...job,
        ...outputs,
        installer,
        name,
        description,
        remove: values.remove,
      });
      outputEach(made.manifest?.operations ?? [], ({ path, before, after }) => {
        const kind = before && after ? 'changes' : after ? 'adds' : 'removes';
        return `${kind.padEnd(8)} ${printable(displayPath(path))}\n`;
      });
      for (const { path, size } of made.written) print(`wrote ${path} (${byteSize(size)})`);
      printBackups(made.backups);
      for (const note of made.notes) tell(`grafs: ${note}`);
    }
    return 0;
  },
});

function requireOperands(action: string, operands: string[]): void {
  const names = Object.hasOwn(ACTIONS, action) ? ACTIONS[action] : undefined;
  if (!names) throw new GrafsError('usage', `mod takes ${Object.keys(ACTIONS).join(', ')}, not "${action}"`);
  if (operands.length < names.length) throw new GrafsError('usage', `${names[operands.length]} is missing`);
  if (operands.length > names.length) throw new GrafsError('usage', `unexpected argument "${operands[names.length]}"`);
}

function printInstalled({ name, files, merged, wasInstalled, notes }: ModResult): void {
  for (const note of notes) tell(`grafs: ${note}`);
  outputEach(merged, (path) => `merged   ${printable(path)}\n`);
  if (wasInstalled && files.length === 0) print(`"${name}" is installed already`);
  else print(`installed "${name}"${wasInstalled ? ' again' : ''}: ${count(files.length, 'file')} changed`);
}

async function list(game: string, key: string | undefined, json: boolean | undefined): Promise<number> {
  const mods = await listModsIn(game, { ...readingJob(), key });
  if (json) outputJsonList(mods);
  else if (mods.length === 0) print(`${game}: no mods`);
  for (const { name, changes, files, wiped } of json ? [] : mods) {
    print(`${name}: ${count(changes, 'change')} in ${count(files.length, 'file')}`);
    for (const path of wiped) print(`  wiped by a patch or an edit: ${path}`);
  }
  return 0;
}
