#!/usr/bin/env node
import { GrafsError, messageOf } from '../io/index.js';
import { fromSystem } from '../node/system-errors.js';
import { type Command, columns, HelpRequest, helpText } from './command.js';
import { COMMANDS } from './commands.js';
import { Interrupted } from './job.js';
import { reportError } from './report.js';
import { ClosedPipe, clearStatus, output, tell } from './terminal.js';

const USAGE_STATUS = 2;

function overview(): string {
  return `grafs opens, extracts, converts and repacks game archives.

Usage: grafs COMMAND [arguments]

${columns(Object.entries(COMMANDS).map(([name, [summary]]) => [name, summary]))}

Examples:
  grafs list MedArt.cat
  grafs extract MedArt.cat -o art --convert
  grafs update MedArt.cat art

"grafs COMMAND --help" has each command's options and examples.
`;
}

async function main(args: string[]): Promise<number> {
  const [name, ...rest] = args[0] === 'help' && args.length > 1 ? [args[1], '--help'] : args;
  let command: Command | undefined;
  try {
    if (name === undefined) {
      for (const line of overview().trimEnd().split('\n')) tell(line);
      return USAGE_STATUS;
    }
    if (['help', '--help', '-h'].includes(name)) output(overview());
    else if (['--version', '-V'].includes(name)) output(`${(await import('./version.js')).VERSION}\n`);
    else if (!Object.hasOwn(COMMANDS, name)) {
      throw new GrafsError('usage', `unknown command "${name}"`, { hint: 'grafs --help lists the commands.' });
    } else {
      command = (await COMMANDS[name][1]()).command;
      return await command.main(rest);
    }
    return 0;
  } catch (error) {
    if (!(error instanceof HelpRequest && command)) return failure(error, name, command);
    output(`${helpText(name, COMMANDS[name][0], command)}\n`);
    return 0;
  } finally {
    clearStatus();
  }
}

function failure(thrown: unknown, name: string, command: Command | undefined): number {
  const error = fromSystem(thrown instanceof Error && thrown.cause instanceof Interrupted ? thrown.cause : thrown);
  if (error instanceof ClosedPipe) return 0;
  if (error instanceof Interrupted) return error.exitCode;
  if (error instanceof GrafsError) {
    reportError(error);
    if (error.code !== 'usage') return command?.errorStatus ?? 1;
    if (!error.hint) tell(`  grafs ${name} --help shows how to call it.`);
    return USAGE_STATUS;
  }
  if (process.env.GRAFS_DEBUG) throw error;
  tell(`grafs: internal error: ${messageOf(error)}`);
  tell('  This is a bug in grafs. Please report it with the output of a run with GRAFS_DEBUG=1.');
  return command?.errorStatus ?? 1;
}

void main(process.argv.slice(2)).then((status) => {
  process.exitCode = status;
});
